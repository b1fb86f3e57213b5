//! Gets the report out when the process ends itself without calling `exit`.
//!
//! Python, npm and many others answer Ctrl-C by tidying up, restoring the signal's default action
//! and sending it to themselves. The library cannot see that coming.

use std::ffi::c_int;

use crate::loader::Next;
use crate::tell;

// SAFETY: this is the function's type.
static FINISH: Next<extern "C" fn()> = unsafe { Next::new(c"uvite_monitor_finish") };
// SAFETY: likewise.
static EXIT: Next<extern "C" fn(c_int) -> !> = unsafe { Next::new(c"_exit") };
// SAFETY: likewise.
static KILL: Next<extern "C" fn(libc::pid_t, c_int) -> c_int> = unsafe { Next::new(c"kill") };
// SAFETY: likewise.
static RAISE: Next<extern "C" fn(c_int) -> c_int> = unsafe { Next::new(c"raise") };

#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = at_exit;

extern "C" fn at_exit() {
    tell::ending();
}

pub fn prepare() {
    let _ = (FINISH.find(), EXIT.find(), KILL.find(), RAISE.find());
}

#[unsafe(no_mangle)]
pub extern "C" fn _exit(status: c_int) -> ! {
    last_words();
    EXIT.find().map_or_else(|| std::process::abort(), |exit| exit(status))
}

#[unsafe(no_mangle)]
pub extern "C" fn kill(pid: libc::pid_t, signal: c_int) -> c_int {
    if (pid == 0 || pid.unsigned_abs() == std::process::id()) && is_fatal(signal) {
        last_words();
    }
    KILL.find().map_or(-1, |kill| kill(pid, signal))
}

#[unsafe(no_mangle)]
pub extern "C" fn raise(signal: c_int) -> c_int {
    if is_fatal(signal) {
        last_words();
    }
    RAISE.find().map_or(-1, |raise| raise(signal))
}

fn is_fatal(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and a null new action only reads the current one.
    [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].contains(&signal)
        && unsafe {
            let mut action = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_DFL
        }
}

fn last_words() {
    if let Some(finish) = FINISH.found() {
        finish();
    }
    tell::ending();
}
