//! Tells a job that blocked from one that was interrupted.
//!
//! Among shorter jobs, both look like a rare long one. But only a blocked job leaves its core idle, so
//! that the others want more threads. The kernel counts a thread's sleeps; asking it takes a system
//! call, so a worker does that only for a while after such a job.

use super::pace::BRIEF_NS;
use crate::sys::system;

/// A briefer block costs less than the threads that would make up for it.
const OUTLIER_NS: u64 = 5 * BRIEF_NS;
const WARY_NS: u64 = 20_000_000;

#[derive(Default)]
pub struct BlockDetector {
    wary_until: u64,
    /// The count of this thread's sleeps, unless it has rested since.
    sleeps: Option<i64>,
}

impl BlockDetector {
    #[inline]
    pub fn begin_shift(&mut self, now: u64) {
        self.sleeps = (now < self.wary_until).then(system::sleeps_of_thread).flatten();
    }

    /// Whether the job that ends `now` has blocked, and is one that the mean would hide.
    #[inline]
    pub fn has_blocked(&mut self, now: u64, job_ns: u64, mean_ns: impl FnOnce() -> u64) -> bool {
        if job_ns < OUTLIER_NS || job_ns < 3 * mean_ns() {
            return false;
        }
        self.wary_until = now + WARY_NS;
        let before = std::mem::replace(&mut self.sleeps, system::sleeps_of_thread());
        before.is_some() && self.sleeps > before
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const MS: u64 = 1_000_000;

    #[test]
    fn only_a_sleep_inside_a_job_is_a_block() {
        let (mut detector, nap) =
            (BlockDetector::default(), || std::thread::sleep(Duration::from_millis(5)));
        assert!(!detector.has_blocked(MS, MS, || 0));
        nap();
        assert!(detector.has_blocked(2 * MS, MS, || 0));
        // A page fault can be a sleep too, so one try of several will do.
        assert!((0..10).any(|_| {
            nap();
            detector.begin_shift(3 * MS);
            !detector.has_blocked(4 * MS, MS, || 0)
        }));
    }
}
