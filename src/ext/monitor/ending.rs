//! Getting the report out however the process ends: by `exit`, by Ctrl-C, or by being told to stop.
//!
//! A signal is caught only while it would end the process, or while its handler is for one use, as
//! Node's is. A program with a lasting handler decides for itself how to end.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::lock::{self, Lock};
use super::{session, watchdog};
use crate::abi::{Errno, Result};
use crate::sys::{keeping_errno, signals, syscall};

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// Each signal, and the one-use handler that ours stands in front of, or `SIG_DFL`.
static SIGNALS: [(c_int, AtomicUsize); 3] = [
    (libc::SIGINT, AtomicUsize::new(libc::SIG_DFL)),
    (libc::SIGTERM, AtomicUsize::new(libc::SIG_DFL)),
    (libc::SIGHUP, AtomicUsize::new(libc::SIG_DFL)),
];

/// Held while handlers are changed.
pub static CATCHING: Lock<()> = Lock::new(());

pub fn has_last_words() -> bool {
    session::wants_report() || session::current().is_some_and(|session| session.trace.is_some())
}

pub fn finish_at_exit() -> Result {
    extern "C" fn at_exit() {
        shut_down();
    }
    // SAFETY: libc also runs and forgets the function if this library is unloaded.
    (unsafe { libc::atexit(at_exit) } == 0).ok_or(Errno::ENOMEM)
}

/// Writes the report and the trace, and leaves no thread or handler behind.
#[inline(always)]
pub fn shut_down() {
    if watchdog::has_started() || session::current().is_some() {
        wind_up();
    }
}

#[inline(never)]
fn wind_up() {
    watchdog::finish_and_join();
    if has_last_words() {
        for (signal, theirs) in SIGNALS.iter().filter(|(signal, _)| is_ours(*signal)) {
            let action = exchange(*signal, None);
            let (sa_sigaction, sa_flags) =
                (theirs.load(SeqCst), action.sa_flags | libc::SA_RESETHAND);
            exchange(*signal, Some(libc::sigaction { sa_sigaction, sa_flags, ..action }));
        }
    }
}

/// Programs restore a signal's default when they stop handling it, so this is done again and again.
pub fn catch_signals() {
    let _catching = CATCHING.lock();
    for (signal, theirs) in SIGNALS.iter().filter(|_| has_last_words()) {
        let action = exchange(*signal, None);
        let is_for_one_use =
            action.sa_flags & libc::SA_RESETHAND != 0 && action.sa_sigaction != libc::SIG_IGN;
        if action.sa_sigaction == libc::SIG_DFL || is_for_one_use {
            theirs.store(action.sa_sigaction, SeqCst);
            let restart = if action.sa_sigaction == libc::SIG_DFL { libc::SA_RESTART } else { 0 };
            let sa_flags = action.sa_flags & !(libc::SA_RESETHAND | libc::SA_NODEFER)
                | libc::SA_SIGINFO
                | restart;
            let ours =
                libc::sigaction { sa_sigaction: on_signal as Handler as usize, sa_flags, ..action };
            let replaced = exchange(*signal, Some(ours));
            // The program has set a handler between our two calls.
            if replaced.sa_sigaction != action.sa_sigaction {
                exchange(*signal, Some(replaced));
            }
        }
    }
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let Some((_, theirs)) = SIGNALS.iter().find(|(known, _)| *known == signal) else { return };
    keeping_errno(|| match theirs.swap(libc::SIG_DFL, SeqCst) {
        // A later handler is passing the signal along, which it would not do to the default action.
        libc::SIG_DFL if !is_ours(signal) => {}
        libc::SIG_DFL if lock::is_any_held() => lock::defer(signal),
        libc::SIG_DFL => {
            watchdog::finish();
            let _ = signals::set_action(signal, signals::Action::Default);
            let _ = syscall!(raise(signal));
        }
        // SAFETY: it was this signal's handler, and on Linux one that takes fewer arguments ignores
        // the rest. If it raises the signal again, that comes back here.
        handler => unsafe { std::mem::transmute::<usize, Handler>(handler)(signal, info, context) },
    });
}

fn is_ours(signal: c_int) -> bool {
    exchange(signal, None).sa_sigaction == on_signal as Handler as usize
}

/// Returns a signal's action, after setting a new one if that is given.
fn exchange(signal: c_int, new: Option<libc::sigaction>) -> libc::sigaction {
    // SAFETY: all zeros is the default action.
    let mut old = unsafe { std::mem::zeroed() };
    let _ = syscall!(sigaction(
        signal,
        new.as_ref().map_or(std::ptr::null(), std::ptr::from_ref),
        &mut old
    ));
    old
}

/// Writes, now and for good, the report and the trace that the environment asked for. That happens by
/// itself on `exit`, `SIGINT`, `SIGTERM` and `SIGHUP`; call this before `_exit`, `exec` or `abort`.
/// It is safe in a signal handler, and does nothing if neither was asked for.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_monitor_finish() {
    if has_last_words() {
        keeping_errno(|| _ = watchdog::finish());
    }
}
