//! The priorities of threads.

use std::ffi::c_int;

use super::thread::Thread;
use crate::abi::{Errno, Result, Status};
use crate::mem::Out;
use crate::os::output::put;
use crate::sys::{self, scheduling, system};

pub const UV_THREAD_PRIORITY_HIGHEST: c_int = 2;
pub const UV_THREAD_PRIORITY_ABOVE_NORMAL: c_int = 1;
pub const UV_THREAD_PRIORITY_NORMAL: c_int = 0;
pub const UV_THREAD_PRIORITY_BELOW_NORMAL: c_int = -1;
pub const UV_THREAD_PRIORITY_LOWEST: c_int = -2;

/// From the lowest, evenly spaced over a policy's range.
const LEVELS: [c_int; 5] = [
    UV_THREAD_PRIORITY_LOWEST,
    UV_THREAD_PRIORITY_BELOW_NORMAL,
    UV_THREAD_PRIORITY_NORMAL,
    UV_THREAD_PRIORITY_ABOVE_NORMAL,
    UV_THREAD_PRIORITY_HIGHEST,
];

/// The ordinary policy has only nice values, and libc gives no way to reach another thread's.
fn goes_by_nice(thread: Thread, policy: c_int) -> bool {
    policy == libc::SCHED_OTHER && thread == sys::thread::current()
}

fn get(thread: Thread) -> Result<c_int> {
    let (policy, priority) = scheduling::policy(thread)?;
    if goes_by_nice(thread, policy) { system::nice(0) } else { Ok(priority) }
}

fn set(thread: Thread, level: c_int) -> Result {
    let quarters = LEVELS.iter().position(|&known| known == level).ok_or(Errno::EINVAL)?;
    let (policy, present) = scheduling::policy(thread)?;
    if goes_by_nice(thread, policy) {
        return system::set_nice(0, -2 * level);
    }
    let (lowest, highest) = scheduling::priorities(policy)?.into_inner();
    let wanted = lowest + (highest - lowest) * quarters as c_int / 4;
    if wanted == present { Ok(()) } else { scheduling::set_policy(thread, policy, wanted) }
}

/// Stores a thread's real-time priority. Under the ordinary policy, that is the nice value for the
/// calling thread and 0 for any other. Returns `UV_EINVAL` if `priority` is NULL.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_thread_getpriority(tid: Thread, priority: Option<Out<c_int>>) -> c_int {
    put(priority, || get(tid)).status()
}

/// Sets a thread's priority to one of `UV_THREAD_PRIORITY_*`. Under the ordinary policy, this sets
/// the calling thread's nice value, from 4 to -4, and does nothing to any other thread. Returns
/// `UV_EINVAL` for other values, and `UV_EACCES` or `UV_EPERM` if raising it is not allowed.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_thread_setpriority(tid: Thread, priority: c_int) -> c_int {
    set(tid, priority).status()
}
