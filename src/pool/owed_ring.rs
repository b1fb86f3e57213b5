//! Waking a sleeping loop for several replies at once.
//!
//! With brief jobs queued, a worker posts its reply but puts off ringing the loop's bell. Should the
//! next job turn out to be long, the lookout rings instead.

use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::crew::Crew;
use super::pace::Pace;
use crate::mem::Ptr;
use crate::reactor::{Bell, Ring};
use crate::sys::sync::AtomicPtr;

/// How long a ring may be put off: for several jobs, and a few times what it costs to wake a loop.
const JOBS_PER_RING: u64 = 8;
const LEAST_DELAY_NS: u64 = 40_000;
/// With no core free, each ring also stops a worker.
const SHARED_CORE_DELAY_NS: u64 = 500_000;

/// When a ring is to be sent: at a time, or once the queue is this short.
#[derive(Clone, Copy)]
pub struct Due {
    pub time: u64,
    backlog: usize,
}

impl Due {
    /// For a ring that is put off `now`, after a job of `job_ns`.
    pub fn after(crew: &Crew, now: u64, job_ns: u64) -> Due {
        // Workers that block leave their cores free.
        let has_no_free_core = crew.takes_every_core() && crew.pace() != Pace::Long;
        let least = if has_no_free_core { SHARED_CORE_DELAY_NS } else { LEAST_DELAY_NS };
        let delay = if crew.pause.covers(now) { 0 } else { least.max(JOBS_PER_RING * job_ns) };
        // In time for the loop to refill the queue before it runs dry. That is later if the loop will
        // take a worker's core, since the queue then drains more slowly; and a loop that waits for a
        // whole batch would take that core for nothing.
        let backlog = match (has_no_free_core, crew.is_refilled()) {
            (false, _) => crew.queue.len() / 2,
            (true, true) => crew.queue.len() / 4,
            (true, false) => 0,
        };
        Due { time: now + delay, backlog }
    }

    /// Whether the calling worker is to ring. With no core free, the one on the loop's core goes
    /// first: in a virtual machine, interrupting another core takes several times as long.
    #[inline]
    pub fn has_come(self, crew: &Crew, now: u64, job_ns: u64) -> bool {
        let is_past = |time, backlog| now >= time || crew.queue.len() <= backlog;
        let may_ring = || {
            crew.shares_loops_core() != Some(false)
                || is_past(self.time + 2 * job_ns, self.backlog / 2)
        };
        !crew.is_streaming() || (is_past(self.time, self.backlog) && may_ring())
    }
}

#[derive(Default)]
pub struct OwedRing {
    bell: AtomicPtr<Bell>,
    /// Workers may mix these up between rings, which only makes one early or late.
    time: AtomicU64,
    backlog: AtomicUsize,
}

impl OwedRing {
    /// Keeps `ring` for later, in place of any other.
    pub fn put_off(&self, ring: Ring, due: Due) {
        self.time.store(due.time, Relaxed);
        self.backlog.store(due.backlog, Relaxed);
        self.exchange(ring.0.as_ptr());
    }

    #[inline]
    pub fn due(&self) -> Option<Due> {
        let due = || Due { time: self.time.load(Relaxed), backlog: self.backlog.load(Relaxed) };
        (!self.bell.load(SeqCst).is_null()).then(due)
    }

    #[inline]
    pub fn settle(&self) {
        if !self.bell.load(SeqCst).is_null() {
            self.exchange(ptr::null_mut());
        }
    }

    fn exchange(&self, next: *mut Bell) {
        // SAFETY: the pointer came from a `Ring`, whose bell stays until it is sent, and the swap
        // gives it to one thread only.
        if let Some(bell) = unsafe { Ptr::from_raw(self.bell.swap(next, SeqCst)) } {
            Ring(bell).send();
        }
    }
}
