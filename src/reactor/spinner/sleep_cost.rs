//! What a sleep costs on this machine: a few microseconds on bare metal, and many in a virtual one.

use std::ops::RangeInclusive;

use crate::reactor::Estimate;
use crate::sys::clock;

/// It is low, since a thread that spins too little goes on to sleep, and so to measure.
const FIRST_GUESS_NS: u64 = 5_000;
const PLAUSIBLE_NS: RangeInclusive<u64> = 1_500..=40_000;
/// A spin counts on saving more than this only if steady sleeps cost more too.
const SURE_SAVING_NS: u64 = 13_000;
const LEAST_SCALE_NS: u64 = 5_000;
/// The sleeper can measure only its own part. The waker's is about as large.
const SLEEPERS_SHARE_PERCENT: u64 = 45;
/// A wait that is off the CPU for less than this found its event in time, and never slept.
const SHORTEST_SLEEP_NS: u64 = 500;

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
        self.any.in_ns().min(self.steady.in_ns().max(SURE_SAVING_NS))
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

/// The unit for the lengths of spins and waits. Waking a thread takes up to three of them.
#[inline]
pub fn scale_ns() -> i64 {
    (COSTS.any.in_ns() / 2).max(LEAST_SCALE_NS) as i64
}

/// Learns from `sleep`, unless it lasts over `longest_ns`: a core that has gone cold costs more.
/// Returns whether it was far dearer than expected.
#[cold]
pub fn measure(longest_ns: u64, is_steady: bool, sleep: impl FnOnce()) -> bool {
    let (began, used_before, fell_asleep) = (clock::now_ns(), clock::thread_ns(), clock::now_ns());
    sleep();
    let (used, ended) = (clock::thread_ns().saturating_sub(used_before), clock::now_ns());
    let (length, reading) = (ended - fell_asleep, fell_asleep - began);
    (used + SHORTEST_SLEEP_NS..longest_ns).contains(&length)
        && COSTS.add(used.saturating_sub(reading) * 100 / SLEEPERS_SHARE_PERCENT, is_steady)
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
        assert_eq!(saving_us_after(30_000, false), 13);
        assert_eq!(saving_us_after(30_000, true), 30);
        assert_eq!(saving_us_after(4_000, false), 4);
    }

    #[test]
    fn catching_up_ends_even_if_the_cost_is_beyond_belief() {
        let costs = Costs::new();
        assert_eq!((0..100).take_while(|_| costs.add(1_000_000, true)).count(), 14);
    }
}
