//! System calls as safe functions that return `Result`.

pub mod accounts;
pub mod after_fork;
pub mod cancellation;
pub mod cgroup;
pub mod clock;
pub mod cpus;
pub mod direct;
pub mod directory;
pub mod entropy;
pub mod environment;
pub mod fd;
pub mod file;
pub mod futex;
pub mod inotify;
pub mod interfaces;
pub mod loader;
pub mod locks;
pub mod objects;
pub mod process;
pub mod procfs;
pub mod resolver;
pub mod scheduling;
pub mod settings;
pub mod signals;
pub mod socket;
pub mod splice;
pub mod stat;
pub mod sync;
pub mod system;
pub mod terminal;
pub mod tether;
pub mod thread;
pub mod timer_fd;

use crate::abi::{Errno, Result};

/// Calls a libc function that returns -1 and sets `errno` on failure, or its stand-in from `direct`.
macro_rules! syscall {
    (syscall($number:expr $(, $argument:expr)* $(,)?)) => {
        $crate::sys::syscall!(numbered($number, [$($argument as usize),*]))
    };
    ($function:ident($($argument:expr),* $(,)?)) => {{
        // SAFETY: each wrapper that uses this macro passes pointers that are valid for the call,
        // with their true lengths.
        let result = unsafe { $crate::sys::direct::$function($($argument),*) };
        if $crate::mem::seldom(result == -1) { Err($crate::abi::Errno::last()) } else { Ok(result) }
    }};
}
pub(crate) use syscall;

/// Repeats `call` for as long as signals interrupt it.
#[inline]
pub fn retry<T>(mut call: impl FnMut() -> Result<T>) -> Result<T> {
    loop {
        match call() {
            Err(Errno::EINTR) => {}
            result => return result,
        }
    }
}

fn errno<'a>() -> &'a std::cell::Cell<libc::c_int> {
    // SAFETY: libc returns this thread's own, live `errno`, and a `&Cell` cannot leave the thread.
    unsafe { &*libc::__errno_location().cast() }
}

/// Runs `action` and leaves `errno` as it was, as code in a signal handler must.
pub fn keeping_errno<T>(action: impl FnOnce() -> T) -> T {
    let errno = errno();
    let saved = errno.get();
    let result = action();
    errno.set(saved);
    result
}

/// Ends the process after a failure that the API has no way to report, saying why first.
#[cold]
pub fn fatal(what: &str, error: Errno) -> ! {
    use std::io::Write;
    let message = error.describe().map_or("unknown error", |(_, text)| text.trim_end_matches('\0'));
    let _ = writeln!(std::io::stderr(), "uvite: {what}: {message}");
    std::process::abort()
}

/// Locks one of the library's mutexes. Nothing panics while holding one, so poison means nothing.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
