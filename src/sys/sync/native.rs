//! The standard library's and the kernel's.

use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::compiler_fence;
pub use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, fence};
pub use std::sync::{Mutex, MutexGuard};

pub use crossbeam_deque::Injector;

use crate::abi::Result;
pub use crate::sys::thread::yield_now;
pub use crate::sys::{clock, cpus, futex, lock, tether, thread};

/// A full fence just after a `SeqCst` exchange, which on x86-64 is one already.
#[inline(always)]
pub fn fence_after_exchange() {
    if cfg!(target_arch = "x86_64") { compiler_fence(SeqCst) } else { fence(SeqCst) }
}

/// Makes the system call that rings a loop's bell.
#[inline(always)]
pub fn ring<T>(write: impl FnOnce() -> Result<T>) -> Result<T> {
    write()
}

/// Makes the system call that a bell ends, and that returns a number of events.
#[inline(always)]
pub fn listen(timeout: c_int, wait: impl Fn(c_int) -> Result<c_int>) -> Result<c_int> {
    wait(timeout)
}
