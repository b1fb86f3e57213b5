//! The calling thread's set of blocked signals.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::ptr;

/// The signals that are blocked now, and `signal` too.
pub fn current_with(signal: c_int) -> libc::sigset_t {
    let mut mask = MaybeUninit::zeroed();
    // SAFETY: all zeros is an empty set, which both calls then fill in.
    unsafe {
        libc::pthread_sigmask(libc::SIG_BLOCK, ptr::null(), mask.as_mut_ptr());
        libc::sigaddset(mask.as_mut_ptr(), signal);
        mask.assume_init()
    }
}
