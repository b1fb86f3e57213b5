//! How Rust's names become C's: by rule, and by a table where libuv follows none.
//!
//! | Rust | C |
//! |---|---|
//! | `struct FsPoll` | `uv_fs_poll_t`, with the tag `uv_fs_poll_s` |
//! | `enum RunMode` | `uv_run_mode` |
//! | `type TimerCb` | `uv_timer_cb` |
//! | `type OsFd` | `uv_os_fd_t` |
//!
//! A type that only `uvite_*` functions lead to starts with `uvite_` instead.

const EXCEPTIONS: &[(&str, &str)] = &[
    ("CpuTimes", "struct uv_cpu_times_s"),
    ("DirentType", "uv_dirent_type_t"),
    ("File", "uv_file"),
    ("PollEvent", "enum uv_poll_event"),
    ("ProcessFlags", "enum uv_process_flags"),
    ("TcpFlags", "enum uv_tcp_flags"),
    ("UdpFlags", "enum uv_udp_flags"),
    ("Watcher", "struct uv__io_s"),
    ("TtyMode", "uv_tty_mode_t"),
    ("TtyVtermstate", "uv_tty_vtermstate_t"),
];

/// Structs that libuv declares with no tag. C++ puts tags in symbol names, so they must match.
const UNTAGGED: &[&str] =
    &["Lib", "Rusage", "Stat", "Timespec", "Timespec64", "Timeval", "Timeval64"];

/// Aliases and wrappers that C knows by name. It sees through all others, except callbacks.
const ALIASES: &[&str] = &[
    "Barrier", "Cond", "File", "Gid", "Key", "Mutex", "Once", "OsFd", "OsSock", "Pid", "Rwlock",
    "Sem", "Thread", "Uid",
];

/// The C library's structs and types. `templates/ffi.h` has to declare each one again.
const SYSTEM_STRUCTS: &[&str] =
    &["addrinfo", "sockaddr", "sockaddr_in", "sockaddr_in6", "sockaddr_storage"];
const SYSTEM_TYPES: &[&str] = &[
    "FILE",
    "gid_t",
    "mode_t",
    "off_t",
    "pid_t",
    "pthread_barrier_t",
    "pthread_cond_t",
    "pthread_key_t",
    "pthread_mutex_t",
    "pthread_once_t",
    "pthread_rwlock_t",
    "pthread_t",
    "sem_t",
    "uid_t",
];

/// How C refers to a type, and the tag that its definition carries.
#[derive(Clone)]
pub struct Name {
    pub spelling: String,
    pub tag: Option<String>,
}

impl Name {
    pub fn of_struct(rust: &str, prefix: &str) -> Name {
        let mut name = Name::new(rust, format!("{prefix}{}_t", snake_case(rust)));
        if rust == "Buf" {
            name.tag = Some(name.spelling.clone());
        } else if !UNTAGGED.contains(&rust) {
            name.tag =
                name.tag.or(name.spelling.strip_suffix("_t").map(|stem| format!("{stem}_s")));
        }
        name
    }

    /// libuv's unions have no names, so ours get private ones.
    pub fn of_union(rust: &str, prefix: &str) -> Name {
        Name::new(rust, format!("union {prefix}_{}", snake_case(rust)))
    }

    pub fn of_enum(rust: &str, prefix: &str) -> Name {
        Name::new(rust, format!("{prefix}{}", snake_case(rust)))
    }

    /// `None` if C has no name for this alias.
    pub fn of_alias(rust: &str, prefix: &str) -> Option<Name> {
        let stem = format!("{prefix}{}", snake_case(rust));
        if rust.ends_with("Cb") || rust.ends_with("Func") {
            return Some(Name::new(rust, stem));
        }
        ALIASES.contains(&rust).then(|| Name::new(rust, stem + "_t"))
    }

    /// Reads a name as C writes it: `uv_run_mode` or `enum uv_poll_event`.
    pub fn spelled(spelling: &str) -> Name {
        let tag = spelling.split_once(' ').map(|(_, tag)| tag.to_owned());
        Name { spelling: spelling.to_owned(), tag }
    }

    /// The `typedef` that lets a tagged struct be used before its definition.
    pub fn forward_declaration(&self) -> Option<String> {
        let tag = self.tag.as_ref().filter(|_| !self.spelling.contains(' '))?;
        Some(format!("typedef struct {tag} {};", self.spelling))
    }

    fn new(rust: &str, by_rule: String) -> Name {
        let exception = EXCEPTIONS.iter().find(|(name, _)| *name == rust);
        Name::spelled(exception.map_or(&by_rule, |(_, spelling)| spelling))
    }
}

pub fn system_type(rust: &str) -> Option<String> {
    if SYSTEM_STRUCTS.contains(&rust) {
        return Some(format!("struct {rust}"));
    }
    SYSTEM_TYPES.contains(&rust).then(|| rust.to_owned())
}

/// The name of a field or a parameter, without what only Rust's keywords and lints need.
pub fn member(rust: &str) -> String {
    match rust {
        "event_loop" | "loop_" => "loop".to_owned(),
        "type_" => "type".to_owned(),
        _ => rust.trim_start_matches('_').to_owned(),
    }
}

pub fn snake_case(camel: &str) -> String {
    let mut snake = String::new();
    for letter in camel.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
