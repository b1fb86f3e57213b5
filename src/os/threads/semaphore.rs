//! Counting semaphores.

use std::ffi::{c_int, c_uint};

use crate::abi::{Errno, Result, Status};
use crate::mem::{Out, Ptr};
use crate::sys::{self, locks};

/// A count that threads raise, and wait to lower.
pub type Sem = libc::sem_t;

/// Unlike the pthread calls, those on semaphores use `errno`, and signals interrupt them.
#[inline(always)]
fn run(call: extern "C-unwind" fn(Ptr<Sem>) -> c_int, sem: Ptr<Sem>) -> Result {
    sys::retry(|| (call(sem) == 0).ok_or_else(Errno::last))
}

/// As `run`, for a failure that has no way back to the caller.
#[inline(always)]
fn run_or_abort(name: &str, call: extern "C-unwind" fn(Ptr<Sem>) -> c_int, sem: Ptr<Sem>) {
    if call(sem) != 0 {
        try_again(name, call, sem);
    }
}

#[cold]
#[inline(never)]
fn try_again(name: &str, call: extern "C-unwind" fn(Ptr<Sem>) -> c_int, sem: Ptr<Sem>) {
    run(call, sem).unwrap_or_else(|error| sys::fatal(name, error));
}

/// Makes a semaphore whose count is `value`. Returns `UV_EINVAL` if that is above `INT_MAX`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_sem_init(sem: Out<Sem>, value: c_uint) -> c_int {
    locks::init_semaphore(sem, value).status()
}

/// Ends the life of a semaphore that nobody is waiting on.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_sem_destroy(sem: Ptr<Sem>) {
    locks::sem_destroy(sem);
}

/// Adds one to the count, waking a waiter. Safe in a signal handler. Aborts, saying why, if the
/// count would overflow.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_sem_post(sem: Ptr<Sem>) {
    run_or_abort("uv_sem_post", locks::sem_post, sem);
}

/// Waits for the count to be above zero, and takes one from it. Signals do not end the wait.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_sem_wait(sem: Ptr<Sem>) {
    run_or_abort("uv_sem_wait", locks::sem_wait, sem);
}

/// Takes one from the count. Returns `UV_EAGAIN` if it is zero.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_sem_trywait(sem: Ptr<Sem>) -> c_int {
    run(locks::sem_trywait, sem).status()
}
