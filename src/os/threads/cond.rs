//! Condition variables.

use std::ffi::c_int;

use super::insist;
use super::mutex::Mutex;
use crate::abi::{Errno, Status};
use crate::mem::{Out, Ptr};
use crate::sys::{clock, locks};

/// A place where threads wait for news of what a mutex guards.
pub type Cond = libc::pthread_cond_t;

/// Makes a condition variable, whose timeouts ignore changes to the date. Returns 0.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_cond_init(cond: Out<Cond>) -> c_int {
    locks::init_monotonic_cond(cond).status()
}

/// Ends the life of a condition variable that nobody is waiting on.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_cond_destroy(cond: Ptr<Cond>) {
    locks::pthread_cond_destroy(cond);
}

/// Wakes at least one waiter, if there is any.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_cond_signal(cond: Ptr<Cond>) {
    insist("uv_cond_signal", locks::pthread_cond_signal(cond));
}

/// Wakes every waiter.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_cond_broadcast(cond: Ptr<Cond>) {
    insist("uv_cond_broadcast", locks::pthread_cond_broadcast(cond));
}

/// Releases `mutex`, waits to be woken, and takes `mutex` again. It may also wake for no reason,
/// so call it in a loop that checks what you are waiting for.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_cond_wait(cond: Ptr<Cond>, mutex: Ptr<Mutex>) {
    insist("uv_cond_wait", locks::pthread_cond_wait(cond, mutex));
}

/// As `uv_cond_wait`, but returns `UV_ETIMEDOUT`, holding `mutex`, after `timeout` nanoseconds.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_cond_timedwait(
    cond: Ptr<Cond>,
    mutex: Ptr<Mutex>,
    timeout: u64,
) -> c_int {
    let deadline = std::time::Duration::from_nanos(clock::now_ns().saturating_add(timeout));
    let (tv_sec, tv_nsec) = (deadline.as_secs() as i64, deadline.subsec_nanos().into());
    let deadline = libc::timespec { tv_sec, tv_nsec };
    Errno::check(locks::pthread_cond_timedwait(cond, mutex, &deadline)).status()
}
