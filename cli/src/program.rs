//! Follows a command to the executable that will run, and judges it with its libraries.

use std::ffi::{CStr, CString, OsStr};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use uvite_inspect::{Binary, Node, Obstacle, PathBuffer, as_path, search};

use crate::Failure;

/// The kernel follows no more `#!` lines than this.
const MAX_SCRIPTS: usize = 5;

pub struct Program {
    /// The file that the command names, then the interpreter of each script. The last one runs.
    pub files: Vec<CString>,
}

pub enum Verdict {
    /// This file, the executable or one of its libraries, links libuv dynamically.
    Linked(CString),
    /// A Node.js with libuv built in. Whether it can be taken over is settled as it starts.
    Node(Binary),
    NoLibuv,
    /// `pass_on` is set if the preload does the program no harm and can reach its children.
    Refused {
        reason: String,
        pass_on: bool,
    },
}

impl Program {
    pub fn find(name: &OsStr) -> Result<Self, Failure> {
        let not_found = || cannot_run(name, &io::Error::from_raw_os_error(libc::ENOENT));
        let first = locate(name.as_bytes()).ok_or_else(not_found)?;
        let metadata = as_path(&first).metadata().map_err(|error| cannot_run(name, &error))?;
        if !metadata.is_file() {
            return Err(cannot_run(name, &io::Error::other("it is not a file")));
        }
        // SAFETY: `first` is a C string.
        if unsafe { libc::access(first.as_ptr(), libc::X_OK) } != 0 {
            return Err(cannot_run(name, &io::Error::last_os_error()));
        }
        let files =
            std::iter::successors(Some(first), |file| interpreter(file)).take(1 + MAX_SCRIPTS);
        Ok(Self { files: files.collect() })
    }

    pub fn executable(&self) -> &CStr {
        &self.files[self.files.len() - 1]
    }

    pub fn judge(&self, libuv: &CStr) -> Verdict {
        let path = self.executable();
        let program = match Binary::open(path) {
            Ok(program) => program,
            Err(error) => {
                return Verdict::Refused {
                    reason: format!("it cannot be read: {error}"),
                    pass_on: false,
                };
            }
        };
        match Obstacle::to_preloading(path, &program, libuv) {
            Some(obstacle) => refused(obstacle),
            None if !program.is_elf() => Verdict::NoLibuv,
            None if !program.contains_libuv() => judge_libraries(path, &program, libuv),
            None if Node::resembles(&program) => Verdict::Node(program),
            None => refused(Obstacle::BuiltIn),
        }
    }
}

fn refused(obstacle: Obstacle) -> Verdict {
    Verdict::Refused { reason: format!("it {obstacle}"), pass_on: obstacle == Obstacle::Static }
}

fn judge_libraries(path: &CStr, program: &Binary, libuv: &CStr) -> Verdict {
    let mut user = program.libuv_imports().next().map(|_| path.to_owned());
    for file in libraries(path) {
        let Ok(library) = Binary::open(&file) else { continue };
        let built_in = library.contains_libuv().then_some(Obstacle::BuiltIn);
        if let Some(obstacle) = built_in.or_else(|| Obstacle::to_linking(&library, libuv)) {
            let reason = format!("its library {:?} {obstacle}", as_path(&file));
            return Verdict::Refused { reason, pass_on: false };
        }
        user = user.or(library.libuv_imports().next().map(|_| file));
    }
    user.map_or(Verdict::NoLibuv, Verdict::Linked)
}

/// Fails with the status that a shell would give.
pub fn cannot_run(name: &OsStr, error: &io::Error) -> Failure {
    let status = if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 };
    Failure { message: format!("cannot run {name:?}: {error}"), status }
}

fn locate(name: &[u8]) -> Option<CString> {
    let mut buffer: PathBuffer = [0; _];
    search(&CString::new(name).ok()?, &mut buffer).map(CStr::to_owned)
}

/// The program named by a script's `#!` line, looking through `env`.
fn interpreter(script: &CStr) -> Option<CString> {
    let script = Binary::open(script).ok()?;
    let line = script.bytes().strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    let mut words = line.split(|byte| b" \t".contains(byte)).filter(|word| !word.is_empty());
    let first = words.next()?;
    let named = words
        .find(|word| !word.starts_with(b"-"))
        .filter(|word| first.ends_with(b"/env") && !word.contains(&b'='));
    named
        .and_then(locate)
        .or_else(|| CString::new(first).ok())
        .filter(|file| as_path(file).is_file())
}

/// The libraries that `program` loads at start-up, except libuv itself.
///
/// The list comes from our own loader, which runs nothing. The one that the program names might.
fn libraries(program: &CStr) -> Vec<CString> {
    let listing = || {
        let own = Binary::open(c"/proc/self/exe").ok()?;
        let mut loader = std::process::Command::new(Path::new(OsStr::from_bytes(own.loader()?)));
        // $ORIGIN is the folder of the real file, not of a link to it.
        loader
            .arg("--list")
            .arg(as_path(program).canonicalize().ok()?)
            .env_remove("LD_PRELOAD")
            .output()
            .ok()
    };
    let listing = listing().map(|output| output.stdout).unwrap_or_default();
    let file = |line: &[u8]| {
        // Each line reads "NAME => FILE (ADDRESS)".
        let arrow = line.windows(4).position(|part| part == b" => ")?;
        let end = line.iter().rposition(|&byte| byte == b' ')?;
        let file =
            line.get(arrow + 4..end).filter(|_| line[..arrow].trim_ascii() != b"libuv.so.1")?;
        CString::new(file).ok()
    };
    listing.split(|&byte| byte == b'\n').filter_map(file).collect()
}
