//! How long recent jobs have taken, which decides how many threads are worth waking for them.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

pub const TINY_NS: u64 = 700;
pub const BRIEF_NS: u64 = 8_000;
pub const SHORT_NS: u64 = 300_000;
/// Helping short jobs may take another thread, so it waits for this many in a row.
const SHORT_RUN: u32 = 256;
/// Each job's weight in the running mean is one in this many.
const SMOOTHING: u64 = 32;
/// A job counts as no further above the mean than this, so that an interruption changes little.
const GREATEST_EXCESS_NS: u64 = 8 * BRIEF_NS;
/// A job that is longer than the mean by this much may have lost its core for a moment.
pub const INTERRUPTION_NS: Range<u64> = 4_000..100_000;
/// It is taken to have, and left out, if this many jobs have passed without an outlier.
const CALM_RUN: u32 = 32;
const LONGEST_AFTERMATH_NS: u64 = 100_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    /// Jobs cost more to share out between cores than to do.
    Tiny,
    /// They cost more to switch threads between than to do.
    Brief,
    /// They are much delayed by a loop that takes their core for each reply.
    Short,
    Long,
}

impl Pace {
    #[inline]
    pub fn from_number(number: u32) -> Pace {
        match number {
            0 => Pace::Tiny,
            1 => Pace::Brief,
            2 => Pace::Short,
            _ => Pace::Long,
        }
    }
}

/// Updates may be lost, which does a running mean no harm.
pub struct Lengths {
    mean_ns: AtomicU64,
    /// For how many jobs the mean has been short or brief. Uneven jobs take it from one to the other.
    short_run: AtomicU32,
    calm_run: AtomicU32,
    /// Until when jobs count as long whatever their mean, since one has blocked.
    long_until: AtomicU64,
}

impl Default for Lengths {
    fn default() -> Lengths {
        Lengths {
            mean_ns: AtomicU64::new(2 * BRIEF_NS),
            short_run: AtomicU32::new(0),
            calm_run: AtomicU32::new(0),
            long_until: AtomicU64::new(0),
        }
    }
}

impl Lengths {
    #[inline]
    pub fn add(&self, length_ns: u64, now: u64) -> Pace {
        let mean = self.mean_ns.load(Relaxed);
        let counted = if self.was_interrupted(length_ns.saturating_sub(mean)) {
            mean
        } else {
            length_ns.min(mean.min(SHORT_NS) + GREATEST_EXCESS_NS)
        };
        let pace =
            self.set((mean * (SMOOTHING - 1) + counted) / SMOOTHING, self.short_run.load(Relaxed));
        if now < self.long_until.load(Relaxed) { Pace::Long } else { pace }
    }

    #[inline]
    fn was_interrupted(&self, excess_ns: u64) -> bool {
        let run = self.calm_run.load(Relaxed);
        let is_calm = excess_ns < INTERRUPTION_NS.start;
        self.calm_run.store(if is_calm { CALM_RUN.min(run + 1) } else { 0 }, Relaxed);
        run == CALM_RUN && INTERRUPTION_NS.contains(&excess_ns)
    }

    /// Blocks that come closer than a few times their length would hold up much of a small crew.
    pub fn add_block(&self, length_ns: u64, now: u64) {
        self.long_until.fetch_max(now + LONGEST_AFTERMATH_NS.min(5 * length_ns), Relaxed);
    }

    #[inline]
    pub fn mean_ns(&self) -> u64 {
        self.mean_ns.load(Relaxed)
    }

    /// Forgets the jobs so far.
    pub fn start_from(&self, mean_ns: u64) -> Pace {
        self.set(mean_ns, 0)
    }

    #[inline]
    fn set(&self, mean_ns: u64, earlier_run: u32) -> Pace {
        let run =
            if (TINY_NS..SHORT_NS).contains(&mean_ns) { SHORT_RUN.min(earlier_run + 1) } else { 0 };
        self.mean_ns.store(mean_ns, Relaxed);
        self.short_run.store(run, Relaxed);
        match mean_ns {
            ..TINY_NS => Pace::Tiny,
            TINY_NS..BRIEF_NS => Pace::Brief,
            _ if run == SHORT_RUN => Pace::Short,
            _ => Pace::Long,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paces(lengths: &Lengths, length_ns: u64) -> Vec<Pace> {
        let mut paces: Vec<_> = (0..1000).map(|_| lengths.add(length_ns, 0)).collect();
        paces.dedup();
        paces
    }

    #[test]
    fn jobs_count_as_short_only_if_they_stay_so() {
        let lengths = Lengths::default();
        assert_eq!(paces(&lengths, 20_000), [Pace::Long, Pace::Short]);
        assert_eq!(paces(&lengths, 1_000_000), [Pace::Short, Pace::Long]);
        assert_eq!(paces(&lengths, 100), [Pace::Long, Pace::Brief, Pace::Tiny]);
    }

    #[test]
    fn one_interrupted_job_does_not_call_every_worker() {
        let lengths = Lengths::default();
        lengths.start_from(2_000);
        assert_eq!(lengths.add(4_000_000, 0), Pace::Brief);
    }

    #[test]
    fn a_rare_outlier_is_left_out_but_frequent_ones_count() {
        let greatest_mean = |period| {
            let lengths = Lengths::default();
            lengths.start_from(1_000);
            let means = (1..1000).map(|job| {
                lengths.add(if job % period == 0 { 50_000 } else { 1_000 }, 0);
                lengths.mean_ns()
            });
            means.max()
        };
        assert_eq!(greatest_mean(50), Some(1_000));
        assert!(greatest_mean(10) > Some(5_000));
    }

    #[test]
    fn uneven_jobs_are_short_when_they_are_not_brief() {
        let lengths = Lengths::default();
        for _ in 0..3 {
            paces(&lengths, 1_000);
            assert_eq!(paces(&lengths, 20_000), [Pace::Brief, Pace::Short]);
        }
    }

    #[test]
    fn a_job_that_blocked_calls_every_worker_for_a_while() {
        let lengths = Lengths::default();
        lengths.start_from(2_000);
        lengths.add_block(1_000_000, 0);
        assert_eq!(lengths.add(2_000, 4_000_000), Pace::Long);
        assert_eq!(lengths.add(2_000, 6_000_000), Pace::Brief);
    }
}
