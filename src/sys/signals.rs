//! Sending signals, and choosing what happens when they arrive.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr;

use super::syscall;
use crate::abi::{Pid, Result};

/// Signals are numbered from 1 to this.
pub const LAST: c_int = 64;

/// What a signal does. A handler must be async-signal-safe; it runs with all signals blocked.
#[derive(Clone, Copy)]
pub enum Action {
    Default,
    /// The default returns as the handler is called.
    CallOnce(extern "C" fn(c_int)),
    Call(extern "C" fn(c_int)),
    CallWithDetails(extern "C" fn(c_int, &libc::siginfo_t, *mut c_void)),
}

pub fn set_action(signal: c_int, action: Action) -> Result {
    let (handler, flags) = match action {
        Action::Default => (libc::SIG_DFL, 0),
        Action::CallOnce(handler) => (handler as usize, libc::SA_RESTART | libc::SA_RESETHAND),
        Action::Call(handler) => (handler as usize, libc::SA_RESTART),
        Action::CallWithDetails(handler) => (handler as usize, libc::SA_RESTART | libc::SA_SIGINFO),
    };
    let action = libc::sigaction {
        sa_sigaction: handler,
        sa_mask: all_but(&[]),
        sa_flags: flags,
        sa_restorer: None,
    };
    syscall!(sigaction(signal, &action, ptr::null_mut())).map(drop)
}

pub fn sender(details: &libc::siginfo_t) -> Pid {
    // SAFETY: the kernel fills the whole union, and any bits are a valid number.
    unsafe { details.si_pid() }
}

pub fn send(pid: Pid, signal: c_int) -> Result {
    syscall!(kill(pid, signal)).map(drop)
}

fn all_but(exceptions: &[c_int]) -> libc::sigset_t {
    let mut set = MaybeUninit::zeroed();
    // SAFETY: all zeros is an empty set, which the calls then change.
    unsafe {
        libc::sigfillset(set.as_mut_ptr());
        exceptions.iter().for_each(|&signal| _ = libc::sigdelset(set.as_mut_ptr(), signal));
        set.assume_init()
    }
}

/// The signals that are blocked now, and `signal` too.
pub fn blocked_with(signal: c_int) -> libc::sigset_t {
    let mut mask = MaybeUninit::zeroed();
    // SAFETY: all zeros is an empty set, which both calls then fill in.
    unsafe {
        libc::pthread_sigmask(libc::SIG_BLOCK, ptr::null(), mask.as_mut_ptr());
        libc::sigaddset(mask.as_mut_ptr(), signal);
        mask.assume_init()
    }
}

/// Runs `action` while this thread blocks all signals but `exceptions`.
pub fn blocking<T>(exceptions: &[c_int], action: impl FnOnce() -> T) -> T {
    let mut saved = MaybeUninit::zeroed();
    // SAFETY: both sets are valid.
    unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, &all_but(exceptions), saved.as_mut_ptr()) };
    let result = action();
    // SAFETY: the first call filled the set in.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, saved.as_ptr(), ptr::null_mut()) };
    result
}

/// In a new child: removes all handlers, stops ignoring the standard signals, and unblocks all.
///
/// The calls are raw because libraries that wrap `sigaction` keep tables in memory, which the child
/// may be sharing with its parent.
pub fn reset_for_exec() {
    const FIRST_REAL_TIME: c_int = 32;
    const SET_SIZE: usize = size_of::<u64>();
    /// The kernel's own struct, which starts with the handler. All zeros is the default.
    type RawAction = [usize; 4];
    let exchange = |signal: c_int, new: &RawAction| {
        let mut old = RawAction::default();
        let _ = syscall!(syscall(
            libc::SYS_rt_sigaction,
            signal,
            ptr::from_ref(new),
            &raw mut old,
            SET_SIZE
        ));
        old
    };
    for signal in (1..=LAST).filter(|signal| ![libc::SIGKILL, libc::SIGSTOP].contains(signal)) {
        let old = exchange(signal, &RawAction::default());
        if signal >= FIRST_REAL_TIME && old[0] == libc::SIG_IGN {
            exchange(signal, &old);
        }
    }
    let no_copy = ptr::null_mut::<u64>();
    let _ = syscall!(syscall(
        libc::SYS_rt_sigprocmask,
        libc::SIG_SETMASK,
        ptr::from_ref(&0u64),
        no_copy,
        SET_SIZE
    ));
}
