//! Making child processes, the calls with which they prepare for `exec`, and reaping them.
//!
//! What a child calls is neither a cancellation point nor allocates.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::os::fd::RawFd;
use std::ptr;

use super::{retry, signals, syscall};
use crate::abi::{Errno, Gid, Pid, Result, Uid};
use crate::mem::alloc;

/// Generous, since a preloaded library may wrap `execve`. Only the pages touched cost anything.
const STACK_SIZE: usize = 96 * 1024;
/// How a child that could not run its program ends.
const FAILED: c_int = 127;
/// `pthread_atfork` handlers may need these, and blocking a fault makes it fatal.
const FAULTS: [c_int; 6] =
    [libc::SIGABRT, libc::SIGBUS, libc::SIGILL, libc::SIGSEGV, libc::SIGSYS, libc::SIGTRAP];

/// Runs `child` in a copy of this process, with signals blocked. It ends when `child` returns.
pub fn fork(child: &dyn Fn()) -> Result<Pid> {
    signals::blocking(&FAULTS, || {
        let pid = syscall!(fork())?;
        if pid == 0 {
            child();
            // SAFETY: no preconditions.
            unsafe { libc::_exit(FAILED) }
        }
        Ok(pid)
    })
}

/// As `fork`, but the child borrows this process's memory, and this thread waits until it gives
/// that back by ending or by `exec`. Emulators may make a copy after all, and not wait.
///
/// `child` must take no lock, and must call `signals::reset_for_exec` before unblocking a signal.
pub fn vfork(child: &dyn Fn()) -> Result<Pid> {
    extern "C" fn enter(child: *mut c_void) -> c_int {
        // SAFETY: this is the argument below, whose thread is waiting or has been copied.
        unsafe { (*child.cast::<&dyn Fn()>())() };
        FAILED
    }
    let mut stack = alloc::try_vec::<u8>(STACK_SIZE)?;
    let top = stack.as_mut_ptr().wrapping_add(STACK_SIZE).map_addr(|address| address & !15);
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    let argument = ptr::from_ref(&child).cast_mut().cast();
    signals::blocking(&[], || syscall!(clone(enter, top.cast(), flags, argument)))
}

/// Reaps `pid` if it has ended, and returns its wait status.
pub fn try_reap(pid: Pid) -> Option<c_int> {
    let mut status = 0;
    (syscall!(waitpid(pid, &mut status, libc::WNOHANG)) == Ok(pid)).then_some(status)
}

/// Waits for `pid` to end, and reaps it.
pub fn reap(pid: Pid) {
    let _ = retry(|| syscall!(waitpid(pid, ptr::null_mut(), 0)));
}

/// Returns only on failure.
///
/// # Safety
/// Each list must be null, or C strings followed by a null pointer.
pub unsafe fn exec(path: &CStr, args: *const *const c_char, env: *const *const c_char) -> Errno {
    // SAFETY: the caller's promise.
    unsafe { libc::execve(path.as_ptr(), args, env) };
    Errno::last()
}

pub fn start_session() -> Result {
    syscall!(setsid()).map(drop)
}

pub fn enter_directory(path: &CStr) -> Result {
    syscall!(chdir(path.as_ptr())).map(drop)
}

/// Only after `fork`: the C library applies these three to each thread that it knows of.
pub fn leave_groups() -> Result {
    syscall!(setgroups(0, ptr::null())).map(drop)
}

pub fn set_group(gid: Gid) -> Result {
    syscall!(setgid(gid)).map(drop)
}

pub fn set_user(uid: Uid) -> Result {
    syscall!(setuid(uid)).map(drop)
}

/// A close-on-exec copy of `fd`, numbered `lowest` or higher.
pub fn copy_above(fd: RawFd, lowest: RawFd) -> Result<RawFd> {
    syscall!(fcntl(fd, libc::F_DUPFD_CLOEXEC, lowest))
}

/// Makes `target` a copy of `source` that survives `exec`.
pub fn hand_down(source: RawFd, target: RawFd) -> Result {
    if source == target {
        return super::fd::set_cloexec(target, false);
    }
    syscall!(syscall(libc::SYS_dup3, source, target, 0)).map(drop)
}

/// Opens `/dev/null` as the lowest free descriptor, which survives `exec`.
pub fn open_null(access: c_int) -> Result {
    syscall!(syscall(libc::SYS_openat, libc::AT_FDCWD, c"/dev/null".as_ptr(), access)).map(drop)
}

/// Writes `error` to a pipe, whole.
pub fn report(pipe: RawFd, error: Errno) {
    let _ = retry(|| super::fd::write_raw(pipe, &error.0.to_ne_bytes()));
}
