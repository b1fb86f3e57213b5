//! Clocks.

use super::syscall;
use crate::abi::Result;

pub const NS_PER_MS: u64 = 1_000_000;

#[inline]
pub fn read(clock: libc::clockid_t) -> Result<libc::timespec> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    syscall!(clock_gettime(clock, &mut time))?;
    Ok(time)
}

/// Nanoseconds on the monotonic clock.
#[inline]
pub fn now_ns() -> u64 {
    nanoseconds(libc::CLOCK_MONOTONIC)
}

/// The CPU time that this thread has used. Reading it takes a system call.
pub fn thread_ns() -> u64 {
    nanoseconds(libc::CLOCK_THREAD_CPUTIME_ID)
}

/// For a clock that every Linux has.
#[inline]
fn nanoseconds(clock: libc::clockid_t) -> u64 {
    read(clock).map_or(0, |t| t.tv_sec as u64 * 1_000_000_000 + t.tv_nsec as u64)
}
