//! What libc knows of a running thread. Callers pass one that is neither joined nor gone.

use std::ffi::c_int;
use std::ops::RangeInclusive;

use libc::pthread_t;

use super::syscall;
use crate::abi::{Errno, Result};

pub fn detach(thread: pthread_t) -> Result {
    // SAFETY: the thread is live.
    Errno::check(unsafe { libc::pthread_detach(thread) })
}

/// The thread's name, padded with NULs.
pub fn name(thread: pthread_t) -> Result<[u8; 16]> {
    let mut name = [0; 16];
    // SAFETY: the thread is live, and the length is the buffer's.
    Errno::check(unsafe { libc::pthread_getname_np(thread, name.as_mut_ptr().cast(), 16) })?;
    Ok(name)
}

/// The thread's scheduling policy, and its priority under that policy.
pub fn policy(thread: pthread_t) -> Result<(c_int, c_int)> {
    let (mut policy, mut parameters) = (0, libc::sched_param { sched_priority: 0 });
    // SAFETY: the thread is live.
    Errno::check(unsafe { libc::pthread_getschedparam(thread, &mut policy, &mut parameters) })?;
    Ok((policy, parameters.sched_priority))
}

pub fn set_policy(thread: pthread_t, policy: c_int, priority: c_int) -> Result {
    let parameters = libc::sched_param { sched_priority: priority };
    // SAFETY: the thread is live.
    Errno::check(unsafe { libc::pthread_setschedparam(thread, policy, &parameters) })
}

pub fn priorities(policy: c_int) -> Result<RangeInclusive<c_int>> {
    // The kernel reports this flag as part of the policy, yet refuses it here.
    let policy = policy & !libc::SCHED_RESET_ON_FORK;
    Ok(syscall!(sched_get_priority_min(policy))?..=syscall!(sched_get_priority_max(policy))?)
}
