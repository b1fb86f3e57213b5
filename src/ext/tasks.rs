//! Ticks, microtasks and immediates. The loop itself keeps and runs the queues.

use std::ffi::{c_int, c_uint, c_void};

use crate::abi::{Errno, Status};
use crate::event_loop::{Loop, Task, TaskKind};
use crate::mem::Ptr;

/// A tick, a microtask or an immediate.
pub type TaskCb = Option<extern "C-unwind" fn(arg: *mut c_void)>;

#[inline(always)]
fn queue(event_loop: Ptr<Loop>, kind: TaskKind, cb: TaskCb, argument: *mut c_void) -> c_int {
    let Some(function) = cb else { return Errno::EINVAL.0 };
    event_loop.queue_task(kind, Task { function, argument }).status()
}

/// Runs `cb(arg)` as soon as the current callback has returned, or on entering `uv_run`, as Node's
/// `process.nextTick` does. Call it on the loop's thread. A waiting task keeps the loop alive, and
/// cannot be cancelled. Returns `UV_EINVAL` without a `cb`, or `UV_ENOMEM`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_next_tick(r#loop: Ptr<Loop>, cb: TaskCb, arg: *mut c_void) -> c_int {
    queue(r#loop, TaskKind::Tick, cb, arg)
}

/// As `uvite_next_tick`, but all ticks run first, as with `queueMicrotask`. A tick that a microtask
/// queues waits until no microtask is left.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_queue_microtask(
    r#loop: Ptr<Loop>,
    cb: TaskCb,
    arg: *mut c_void,
) -> c_int {
    queue(r#loop, TaskKind::Microtask, cb, arg)
}

/// As `uvite_next_tick`, but in the check phase, after the check handles, as with `setImmediate`.
/// An immediate that is queued while immediates run waits for the next turn.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_set_immediate(
    r#loop: Ptr<Loop>,
    cb: TaskCb,
    arg: *mut c_void,
) -> c_int {
    queue(r#loop, TaskKind::Immediate, cb, arg)
}

/// Lets at most `budget` ticks and microtasks run in a row, so that an endless chain of them cannot
/// starve I/O and timers. The rest wait for the end of the next callback, or for the check phase.
/// The default, 0, means no limit, which is Node's order. It can fail with `UV_ENOMEM`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_set_task_budget(r#loop: Ptr<Loop>, budget: c_uint) -> c_int {
    r#loop.set_task_budget(if budget == 0 { u64::MAX } else { budget.into() }).status()
}
