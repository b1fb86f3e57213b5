//! Barriers.

use std::ffi::{c_int, c_uint};

use super::insist;
use crate::abi::{Errno, Status};
use crate::mem::{Out, Ptr};
use crate::sys::locks;

/// A point that a set number of threads pass together.
pub type Barrier = libc::pthread_barrier_t;

/// Makes a barrier for `count` threads. Returns `UV_EINVAL` for NULL or a count of zero.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_barrier_init(barrier: Option<Out<Barrier>>, count: c_uint) -> c_int {
    barrier.ok_or(Errno::EINVAL).and_then(|barrier| locks::init_barrier(barrier, count)).status()
}

/// Ends the life of a barrier, once the threads that it last released have left it.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_barrier_destroy(barrier: Ptr<Barrier>) {
    locks::pthread_barrier_destroy(barrier);
}

/// Waits for the other threads to arrive. Returns 1 to one of them, which may then destroy the
/// barrier, and 0 to the rest.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_barrier_wait(barrier: Ptr<Barrier>) -> c_int {
    let result = locks::pthread_barrier_wait(barrier);
    if result == libc::PTHREAD_BARRIER_SERIAL_THREAD {
        return 1;
    }
    insist("uv_barrier_wait", result);
    0
}
