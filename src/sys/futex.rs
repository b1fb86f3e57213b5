//! Sleeping on a word of memory.

use std::ptr;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

use super::{cancellation, syscall};
use crate::abi::Errno;

/// Sleeps while `word` is `expected`, and may wake for no reason. Returns whether time ran out.
pub fn wait(word: &AtomicU32, expected: u32, timeout: Option<Duration>) -> bool {
    let timeout = timeout.map(|timeout| libc::timespec {
        tv_sec: timeout.as_secs() as libc::time_t,
        tv_nsec: timeout.subsec_nanos().into(),
    });
    let timeout = timeout.as_ref().map_or(ptr::null(), ptr::from_ref);
    let operation = libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG;
    syscall!(syscall(libc::SYS_futex, word.as_ptr(), operation, expected, timeout))
        == Err(Errno::ETIMEDOUT)
}

/// As `wait`, but a cancellation point.
pub fn wait_cancellably(word: &AtomicU32, expected: u32, timeout: Option<Duration>) -> bool {
    // SAFETY: `wait` is a system call and no more.
    unsafe { cancellation::during(|| wait(word, expected, timeout)) }
}

/// Wakes a thread that sleeps on `word`. Only the address matters, so the word may be gone.
pub fn wake(word: *const AtomicU32) {
    let _ =
        syscall!(syscall(libc::SYS_futex, word, libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG, 1));
}
