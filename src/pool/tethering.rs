//! Decides when a loop's lone job is worth starting on the loop's own core.
//!
//! The kernel wakes a worker on an idle core, which can take longer than the job. On the core that
//! its loop is about to leave, it starts at once. But it waits if the loop stays, and a long job can
//! keep the loop waiting in turn. Losses of either kind bring a pause, in proportion.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::pace::SHORT_NS;

/// Where waking takes less, a tether costs as much CPU as it saves.
const SLOW_WAKING_NS: u64 = 12_000;
/// About the longest that one thread waits behind another.
const TIME_SLICE_NS: u64 = 4_000_000;
const MOST_GAINS_NS: u64 = 2 * TIME_SLICE_NS;
/// A loss that earlier gains do not cover brings a pause this many times as long.
const PAUSE_FACTOR: u64 = 256;
/// After so many tethers the kernel is left to choose again: some would choose the same core.
const LONGEST_RUN: u32 = 255;

/// Updates may be lost, which does no harm.
#[derive(Default)]
pub struct Tethering {
    gains_ns: AtomicU64,
    paused_until: AtomicU64,
    /// How many more tethers there may be.
    allowance: AtomicU32,
}

impl Tethering {
    /// For jobs that have been taking `job_ns`.
    #[inline]
    pub fn would_pay(&self, job_ns: u64, now: u64) -> bool {
        self.allowance.load(Relaxed) > 0
            && job_ns < SHORT_NS
            && now >= self.paused_until.load(Relaxed)
    }

    /// Records a wake-up on another core, which as a rule takes `waking_ns`.
    pub fn note_far_start(&self, waking_ns: u64) {
        self.allowance.store(if waking_ns >= SLOW_WAKING_NS { LONGEST_RUN } else { 0 }, Relaxed);
    }

    /// Records a wake-up that came to the waker's core without a tether.
    pub fn note_near_start(&self) {
        self.allowance.store(0, Relaxed);
    }

    /// A tether saves the worker's wake-up, and about every other time its loop's too.
    pub fn note_tethered_start(&self, delay_ns: u64, waking_ns: u64, now: u64) {
        self.allowance.store(self.allowance.load(Relaxed).saturating_sub(1), Relaxed);
        let gains_ns = self.gains_ns.load(Relaxed) + waking_ns * 3 / 2;
        let delay_ns = delay_ns.min(TIME_SLICE_NS);
        self.gains_ns.store(gains_ns.saturating_sub(delay_ns).min(MOST_GAINS_NS), Relaxed);
        self.pause_for_loss(delay_ns.saturating_sub(gains_ns), now);
    }

    /// Records the CPU time of a job on the loop's core. Blocking keeps nobody waiting.
    pub fn note_job(&self, used_ns: u64, now: u64) {
        if used_ns > SHORT_NS {
            self.give_up(now);
        }
    }

    /// Begins the longest pause, of about a second.
    pub fn give_up(&self, now: u64) {
        self.gains_ns.store(0, Relaxed);
        self.pause_for_loss(TIME_SLICE_NS, now);
    }

    fn pause_for_loss(&self, loss_ns: u64, now: u64) {
        self.paused_until.fetch_max(now + loss_ns * PAUSE_FACTOR, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WAKING_NS: u64 = 30_000;

    /// How many of 100,000 jobs are tethered, at one in 0.1 ms, if a tether gives that delay.
    fn tethers(waking_ns: u64, delay_ns: impl Fn(u64) -> u64) -> usize {
        let tethering = Tethering::default();
        let call = |&job: &u64| {
            let now = job * 100_000;
            let is_tethered = tethering.would_pay(1_000, now);
            match is_tethered {
                true => tethering.note_tethered_start(delay_ns(job), waking_ns, now),
                false => tethering.note_far_start(waking_ns),
            }
            is_tethered
        };
        (0..100_000).filter(call).count()
    }

    #[test]
    fn nearly_all_jobs_are_tethered_where_waking_is_slow_and_none_where_it_is_quick() {
        assert_eq!(tethers(WAKING_NS, |_| 15_000), 100_000 - 100_000_usize.div_ceil(256));
        assert_eq!(tethers(6_000, |_| 5_000), 0);
    }

    #[test]
    fn a_loop_that_stays_on_its_core_loses_little() {
        for loss_ns in [20_000, 1_000_000] {
            let count = tethers(WAKING_NS, |_| WAKING_NS * 3 / 2 + loss_ns) as u64;
            assert!(count > 0 && count * loss_ns < 10_000_000_000 / 200, "{count}");
        }
    }

    #[test]
    fn earlier_gains_cover_a_rare_delay() {
        let delay_ns = |job| if job % 1000 == 999 { 3_000_000 } else { 15_000 };
        assert_eq!(tethers(WAKING_NS, delay_ns), tethers(WAKING_NS, |_| 15_000));
    }

    #[test]
    fn a_job_that_computes_for_long_brings_a_pause() {
        let tethering = Tethering::default();
        tethering.note_far_start(WAKING_NS);
        assert!(!tethering.would_pay(SHORT_NS, 0));
        tethering.note_job(SHORT_NS, 0);
        assert!(tethering.would_pay(1_000, 0));
        tethering.note_job(SHORT_NS + 1, 0);
        assert!(!tethering.would_pay(1_000, 1_000_000_000));
        assert!(tethering.would_pay(1_000, 1_100_000_000));
    }

    #[test]
    fn a_kernel_that_chooses_the_same_core_is_left_to_it() {
        let tethering = Tethering::default();
        tethering.note_far_start(WAKING_NS);
        assert!(tethering.would_pay(1_000, 0));
        tethering.note_near_start();
        assert!(!tethering.would_pay(1_000, 0));
    }
}
