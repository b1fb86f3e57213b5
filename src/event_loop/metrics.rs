//! libuv's loop metrics.

use std::cell::Cell;
use std::ffi::c_int;
use std::ptr;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use super::state::Loop;
use crate::abi::assert_layout;
use crate::mem::{Out, Ptr};
use crate::sys::clock;

/// Counts of what a loop has done.
#[repr(C)]
pub struct Metrics {
    /// Turns begun.
    pub loop_count: u64,
    /// Events handled in the poll phase.
    pub events: u64,
    /// Those events that were ready before the loop would have waited. They are counted only with
    /// `UV_METRICS_IDLE_TIME`.
    pub events_waiting: u64,
    reserved: [*mut u64; 13],
}
assert_layout!(Metrics, 128);

#[derive(Default)]
pub struct Counters {
    pub turns: Cell<u64>,
    events: Cell<u64>,
    events_waiting: Cell<u64>,
    pub times_idle: Cell<bool>,
    /// One word, so that other threads can read it. Its low bit says that a wait is going on. The
    /// rest is the idle time of past waits, less the time at which the current one began.
    idle: AtomicI64,
}

impl Counters {
    #[inline]
    pub fn count_events(&self, events: usize, were_waiting: bool) {
        self.events.update(|count| count + events as u64);
        if were_waiting && self.times_idle.get() {
            self.events_waiting.update(|count| count + events as u64);
        }
    }

    #[inline]
    pub fn begin_wait(&self, now: u64) {
        if self.times_idle.get() {
            self.idle.store((self.idle_time(|| now) as i64 - now as i64) << 1 | 1, Relaxed);
        }
    }

    #[inline]
    pub fn end_wait(&self, now: u64) {
        if self.times_idle.get() {
            self.idle.store((self.idle_time(|| now) as i64) << 1, Relaxed);
        }
    }

    fn idle_time(&self, now: impl FnOnce() -> u64) -> u64 {
        let idle = self.idle.load(Relaxed);
        ((idle >> 1) + if idle & 1 == 1 { now() as i64 } else { 0 }) as u64
    }
}

/// Copies the loop's counts into `metrics`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_metrics_info(r#loop: Ptr<Loop>, metrics: Out<Metrics>) -> c_int {
    let counters = &r#loop.private.counters;
    metrics.write(Metrics {
        loop_count: counters.turns.get(),
        events: counters.events.get(),
        events_waiting: counters.events_waiting.get(),
        reserved: [ptr::null_mut(); _],
    });
    0
}

/// Returns the nanoseconds that the loop has spent waiting, asleep or spinning, since
/// `UV_METRICS_IDLE_TIME` was set. It is thread-safe.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_metrics_idle_time(r#loop: Ptr<Loop>) -> u64 {
    r#loop.private.counters.idle_time(clock::now_ns)
}
