//! What a sleep costs on this machine: a few microseconds on bare metal, and many in a virtual one.

use std::cell::Cell;
use std::ops::RangeInclusive;

use crate::reactor::Estimate;
use crate::sys::clock;

/// It is low, since a thread that spins too little goes on to sleep, and so to measure.
const FIRST_GUESS_NS: u64 = 5_000;
const PLAUSIBLE_NS: RangeInclusive<u64> = 1_500..=40_000;
/// A spin counts on saving more than this only if steady sleeps cost more too.
const SURE_SAVING_NS: u64 = 13_000;
/// Spins that counted on all of that cost would use more CPU than sleeps under light load.
const TRUSTED_PERCENT: u64 = 75;
const LEAST_SCALE_NS: u64 = 5_000;
/// The sleeper can measure only its own part. The waker's is about as large.
const SLEEPERS_SHARE_PERCENT: u64 = 45;
/// A wait that is off the CPU for less than this found its event in time, and never slept.
const SHORTEST_SLEEP_NS: u64 = 500;
/// A core that has been idle for longer has gone cold, and costs more to wake.
const LONGEST_MEASURED_NS: u64 = 160_000;
/// Measuring takes two system calls, so only one sleep in this many is measured, unless an estimate
/// is catching up.
const MEASURING_PERIOD: u8 = 16;
/// After so many sleeps with no spin, the kernel has placed the threads as it would for libuv.
const STEADY_RUN: u8 = 8;

/// The CPU time that a sleep and its wake-up take from the two threads.
struct Costs {
    any: Estimate,
    /// With no spin for a while. Spinning keeps two threads on two cores, where each wake-up is dear,
    /// but some kernels would run them on one if they only slept.
    steady: Estimate,
}

static COSTS: Costs = Costs::new();

impl Costs {
    const fn new() -> Costs {
        Costs {
            any: Estimate::new(FIRST_GUESS_NS, PLAUSIBLE_NS),
            steady: Estimate::new(FIRST_GUESS_NS, PLAUSIBLE_NS),
        }
    }

    #[inline]
    fn saving_ns(&self) -> u64 {
        self.any.in_ns().min((self.steady.in_ns() * TRUSTED_PERCENT / 100).max(SURE_SAVING_NS))
    }

    /// Returns whether an estimate is still far below `cost_ns`.
    fn add(&self, cost_ns: u64, is_steady: bool) -> bool {
        let lags = |estimate: &Estimate| {
            estimate.add(cost_ns);
            cost_ns.min(*PLAUSIBLE_NS.end()) > estimate.in_ns() / 2 * 3
        };
        lags(&self.any) | (is_steady && lags(&self.steady))
    }
}

/// What a spin can count on saving.
#[inline]
pub fn saving_ns() -> i64 {
    COSTS.saving_ns() as i64
}

#[inline]
pub fn sure_saving_ns() -> u64 {
    COSTS.any.in_ns().min(SURE_SAVING_NS)
}

/// The unit for the lengths of spins and waits. Waking a thread takes up to three of them.
#[inline]
pub fn scale_ns() -> i64 {
    (COSTS.any.in_ns() / 2).max(LEAST_SCALE_NS) as i64
}

/// One thread's part in measuring.
#[derive(Default)]
pub struct Meter {
    /// Sleeps that were short enough to measure.
    naps: Cell<u8>,
    /// Sleeps since the last spin.
    run: Cell<u8>,
}

impl Meter {
    #[inline]
    pub fn note_sleep(&self, wait_ns: u64) {
        self.run.update(|run| run.saturating_add(1));
        self.naps.update(|naps| naps.saturating_add((wait_ns < LONGEST_MEASURED_NS).into()));
    }

    /// For a spin. Returns whether it follows a sleep.
    #[inline]
    pub fn end_run_of_sleeps(&self) -> bool {
        self.run.take() > 0
    }

    #[inline]
    pub fn is_due(&self) -> bool {
        self.naps.get() >= MEASURING_PERIOD
    }

    /// Runs `sleep`, and learns from it.
    #[cold]
    pub fn measure(&self, sleep: impl FnOnce()) {
        let (began, used_before, fell_asleep) =
            (clock::now_ns(), clock::thread_ns(), clock::now_ns());
        sleep();
        let (used, ended) = (clock::thread_ns().saturating_sub(used_before), clock::now_ns());
        let (length, reading) = (ended - fell_asleep, fell_asleep - began);
        let cost = used.saturating_sub(reading) * 100 / SLEEPERS_SHARE_PERCENT;
        let is_catching_up = (used + SHORTEST_SLEEP_NS..LONGEST_MEASURED_NS).contains(&length)
            && COSTS.add(cost, self.run.get() >= STEADY_RUN);
        self.naps.set(if is_catching_up { MEASURING_PERIOD } else { 0 });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_steady_sleeps_make_a_long_spin_worth_while() {
        let costs = Costs::new();
        let saving_us_after = |cost_ns, is_steady| {
            (0..100).for_each(|_| _ = costs.add(cost_ns, is_steady));
            (costs.saving_ns() + 500) / 1000
        };
        assert_eq!(saving_us_after(32_000, false), 13);
        assert_eq!(saving_us_after(32_000, true), 24);
        assert_eq!(saving_us_after(4_000, false), 4);
    }

    #[test]
    fn catching_up_ends_even_if_the_cost_is_beyond_belief() {
        let costs = Costs::new();
        assert_eq!((0..100).take_while(|_| costs.add(1_000_000, true)).count(), 14);
    }
}
