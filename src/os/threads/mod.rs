//! Threads and what they synchronise with. Each type is its POSIX counterpart, as programs assume.

mod affinity;
mod barrier;
mod cond;
mod key;
mod mutex;
mod once;
mod priority;
mod rwlock;
mod semaphore;
mod thread;

use std::ffi::c_int;

pub use thread::stack_size;

use crate::abi::{Errno, Result};
use crate::sys;

/// Checks a pthread result that has no way back to the caller. Going on without a lock or a
/// wake-up would corrupt data or hang. A failure to destroy does neither, so it is let pass.
#[inline(always)]
fn insist(call: &str, number: c_int) {
    if number != 0 {
        sys::fatal(call, Errno(-number));
    }
}

/// The result of trying a lock. Too many holders is one more way of being busy.
#[inline(always)]
fn attempt(number: c_int) -> Result {
    Errno::check(if number == libc::EAGAIN { libc::EBUSY } else { number })
}
