//! Descriptors that become readable at a time on the monotonic clock.

use std::os::fd::RawFd;

use super::{fd, syscall};
use crate::abi::Result;

const NS_PER_SECOND: u64 = 1_000_000_000;

pub fn open() -> Result<fd::Internal> {
    let flags = libc::TFD_CLOEXEC | libc::TFD_NONBLOCK;
    syscall!(timerfd_create(libc::CLOCK_MONOTONIC, flags))
        .map(fd::adopt)
        .and_then(fd::Internal::new)
}

/// Makes `fd` readable from `deadline` on, and not before. The kernel adds no slack, and takes a
/// deadline beyond its range as never.
pub fn set(fd: RawFd, deadline_ns: u64) -> Result {
    // Zero would switch the timer off.
    let deadline_ns = deadline_ns.max(1);
    let setting = libc::itimerspec {
        it_interval: libc::timespec { tv_sec: 0, tv_nsec: 0 },
        it_value: libc::timespec {
            tv_sec: (deadline_ns / NS_PER_SECOND) as libc::time_t,
            tv_nsec: (deadline_ns % NS_PER_SECOND) as libc::c_long,
        },
    };
    syscall!(timerfd_settime(fd, libc::TFD_TIMER_ABSTIME, &setting, std::ptr::null_mut())).map(drop)
}
