//! Clocks, and sleeping.

use std::ffi::{c_int, c_uint};

use crate::abi::{Errno, Result, Status, Unchecked, assert_layout};
use crate::mem::Out;
use crate::os::output::put;
use crate::sys::{clock, procfs, system};

/// A clock for `uv_clock_gettime`.
#[allow(non_camel_case_types)]
#[derive(Clone, Copy)]
#[repr(C)]
pub enum ClockId {
    /// Counts from some moment in the past, and never goes back.
    UV_CLOCK_MONOTONIC,
    /// Counts from the start of 1970, and jumps when the date is set.
    UV_CLOCK_REALTIME,
}

/// A time in seconds and nanoseconds.
#[repr(C)]
pub struct Timespec64 {
    pub tv_sec: i64,
    pub tv_nsec: i32,
}
assert_layout!(Timespec64, 16);

/// A time in seconds and microseconds.
#[repr(C)]
pub struct Timeval64 {
    pub tv_sec: i64,
    pub tv_usec: i32,
}
assert_layout!(Timeval64, 16);

#[inline]
fn read(id: Unchecked<ClockId>) -> Result<Timespec64> {
    let time = clock::read(match id {
        _ if id.is(ClockId::UV_CLOCK_MONOTONIC) => libc::CLOCK_MONOTONIC,
        _ if id.is(ClockId::UV_CLOCK_REALTIME) => libc::CLOCK_REALTIME,
        _ => return Err(Errno::EINVAL),
    })?;
    Ok(Timespec64 { tv_sec: time.tv_sec, tv_nsec: time.tv_nsec as i32 })
}

fn seconds_since_boot() -> Result<f64> {
    // Some containers replace the file, to show their own age.
    procfs::number_in(c"/proc/uptime", 0).or_else(|_| {
        clock::read(libc::CLOCK_BOOTTIME).map(|time| time.tv_sec as f64 + time.tv_nsec as f64 / 1e9)
    })
}

/// Returns nanoseconds since some moment in the past, on a clock that never goes back.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_hrtime() -> u64 {
    clock::now_ns()
}

/// Reads a clock. Returns `UV_EFAULT` if `ts` is NULL, and `UV_EINVAL` for an unknown clock.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_clock_gettime(
    clock_id: Unchecked<ClockId>,
    ts: Option<Out<Timespec64>>,
) -> c_int {
    ts.ok_or(Errno::EFAULT).and_then(|ts| put(Some(ts), || read(clock_id))).status()
}

/// Stores the time since the start of 1970. Returns `UV_EINVAL` for NULL.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_gettimeofday(tv: Option<Out<Timeval64>>) -> c_int {
    let convert =
        |time: libc::timeval| Timeval64 { tv_sec: time.tv_sec, tv_usec: time.tv_usec as i32 };
    put(tv, || system::time_of_day().map(convert)).status()
}

/// Stores the seconds since the system started. Returns `UV_EINVAL` for NULL.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_uptime(uptime: Option<Out<f64>>) -> c_int {
    put(uptime, seconds_since_boot).status()
}

/// Blocks the calling thread for `msec` milliseconds. Signals do not cut that short.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_sleep(msec: c_uint) {
    system::sleep_ms(msec);
}
