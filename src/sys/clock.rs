//! Clocks.

use super::syscall;
use crate::abi::Result;

pub const NS_PER_MS: u64 = 1_000_000;
/// Reading the clock takes longer. So a count of readings ends a spin even if the clock stands
/// still, as tools that fake the time can make it.
pub const QUICKEST_READING_NS: u64 = 5;

#[inline]
pub fn read(clock: libc::clockid_t) -> Result<libc::timespec> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    syscall!(clock_gettime(clock, &mut time))?;
    Ok(time)
}

/// A reading of a clock that every Linux has.
#[derive(Clone, Copy)]
pub struct Reading {
    seconds: u64,
    nanoseconds: u32,
}

impl Reading {
    #[inline]
    fn of(clock: libc::clockid_t) -> Reading {
        let time = read(clock).unwrap_or(libc::timespec { tv_sec: 0, tv_nsec: 0 });
        Reading { seconds: time.tv_sec as u64, nanoseconds: time.tv_nsec as u32 }
    }

    #[inline]
    pub fn in_ns(self) -> u64 {
        self.seconds * 1_000_000_000 + u64::from(self.nanoseconds)
    }

    #[inline]
    pub fn in_ms(self) -> u64 {
        self.seconds * 1000 + u64::from(self.nanoseconds) / NS_PER_MS
    }
}

/// Reads the monotonic clock.
#[inline]
pub fn now() -> Reading {
    Reading::of(libc::CLOCK_MONOTONIC)
}

/// Nanoseconds on the monotonic clock.
#[inline]
pub fn now_ns() -> u64 {
    now().in_ns()
}

/// Spins until `length_ns` after `start`.
#[inline]
pub fn spin_through(start: u64, length_ns: u64) {
    for _ in (0..length_ns / QUICKEST_READING_NS).take_while(|_| now_ns() < start + length_ns) {
        std::hint::spin_loop();
    }
}

/// The CPU time that this thread has used. Reading it takes a system call.
pub fn thread_ns() -> u64 {
    Reading::of(libc::CLOCK_THREAD_CPUTIME_ID).in_ns()
}
