//! Stands in front of libc's ways to start a program, to give each the environment it should have.

use std::ffi::{CStr, c_char, c_int, c_void};

use uvite_inspect::{Binary, Obstacle, PathBuffer, as_path, search};

use crate::environment::{self, Strings};
use crate::loader::Next;
use crate::{START, Start, tell};

type Exec = unsafe extern "C" fn(*const c_char, Strings, Strings) -> c_int;
type Spawn = unsafe extern "C" fn(
    *mut libc::pid_t,
    *const c_char,
    *const c_void,
    *const c_void,
    Strings,
    Strings,
) -> c_int;

// SAFETY: this is the function's type.
static EXECVE: Next<Exec> = unsafe { Next::new(c"execve") };
// SAFETY: likewise.
static EXECVPE: Next<Exec> = unsafe { Next::new(c"execvpe") };
// SAFETY: likewise.
static POSIX_SPAWN: Next<Spawn> = unsafe { Next::new(c"posix_spawn") };
// SAFETY: likewise.
static POSIX_SPAWNP: Next<Spawn> = unsafe { Next::new(c"posix_spawnp") };

unsafe extern "C" {
    static mut environ: Strings;
}

pub fn prepare() {
    let _ = (EXECVE.find(), EXECVPE.find(), POSIX_SPAWN.find(), POSIX_SPAWNP.find());
}

/// Defines one of libc's functions as a call of `$next` with an amended `$env`.
macro_rules! launcher {
    ($name:ident($($parameter:ident: $type:ty),*) = $next:ident($($argument:ident),*), $via:ident($file:ident, $env:ident)) => {
        /// # Safety
        /// As for libc's function of this name.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($parameter: $type),*) -> c_int {
            // SAFETY: the caller gives what libc's function needs.
            unsafe { $via($file, $env, &|env| $next.find().map_or(-1, |next| next($($argument),*, env))) }
        }
    };
}

launcher!(execve(file: *const c_char, args: Strings, env: Strings) = EXECVE(file, args), by_path(file, env));
launcher!(execv(file: *const c_char, args: Strings) = EXECVE(file, args), by_path(file, environ));
launcher!(execvpe(file: *const c_char, args: Strings, env: Strings) = EXECVPE(file, args), by_name(file, env));
launcher!(execvp(file: *const c_char, args: Strings) = EXECVPE(file, args), by_name(file, environ));
launcher!(
    posix_spawn(pid: *mut libc::pid_t, file: *const c_char, actions: *const c_void, how: *const c_void, args: Strings, env: Strings)
        = POSIX_SPAWN(pid, file, actions, how, args), by_path(file, env)
);
launcher!(
    posix_spawnp(pid: *mut libc::pid_t, file: *const c_char, actions: *const c_void, how: *const c_void, args: Strings, env: Strings)
        = POSIX_SPAWNP(pid, file, actions, how, args), by_name(file, env)
);

/// # Safety
/// As for `by_path`.
unsafe fn by_name(name: *const c_char, env: Strings, launch: &dyn Fn(Strings) -> c_int) -> c_int {
    let mut buffer: PathBuffer = [0; _];
    // SAFETY: `name` is a C string.
    let file = search(unsafe { CStr::from_ptr(name) }, &mut buffer);
    // SAFETY: passed on from the caller.
    unsafe { by_path(file.map_or(name, CStr::as_ptr), env, launch) }
}

/// # Safety
/// `file` is null or a C string, and `env` is null or a list of C strings that ends in null.
unsafe fn by_path(file: *const c_char, env: Strings, launch: &dyn Fn(Strings) -> c_int) -> c_int {
    let Some(start) = START.get().filter(|_| !file.is_null()) else { return launch(env) };
    // SAFETY: passed on from the caller.
    let (file, env) = unsafe { (CStr::from_ptr(file), environment::Environment::new(env)) };
    env.amended(start, may_preload(start, file), launch)
}

/// Whether `file` may be given our libraries. Speaks up if it uses libuv and will not get ours.
fn may_preload(start: &Start, file: &CStr) -> bool {
    let Ok(program) = Binary::open(file) else { return true };
    let Some(obstacle) = Obstacle::to_preloading(file, &program, &start.libraries.libuv) else {
        return true;
    };
    if program.libuv_imports().next().is_some() || program.contains_libuv() {
        tell::not_on_uvite(format_args!("{:?} runs without uvite: it {obstacle}", as_path(file)));
    }
    // A static program ignores the preload, and hands it on to its own children.
    obstacle == Obstacle::Static
}
