//! What a sleep costs on this machine: a few microseconds on bare metal, and many in a virtual one.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use crate::sys::clock;

/// Low, since a thread that spins too little goes on to sleep, and so to measure.
const FIRST_GUESS_NS: i64 = 5_000;
const PLAUSIBLE_NS: std::ops::RangeInclusive<i64> = 1_500..=40_000;
const LEAST_SCALE_NS: i64 = 5_000;
/// The sleeper can measure only its own part. The waker's is about as large.
const SLEEPERS_SHARE_PERCENT: i64 = 45;
/// Each sample's weight in the running mean is one in this many.
const SMOOTHING: i64 = 8;
/// A wait that is off the CPU for less than this found its event in time, and never slept.
const SHORTEST_SLEEP_NS: u64 = 500;

/// Updates may be lost, which does a running mean no harm.
static MEAN_NS: AtomicI64 = AtomicI64::new(FIRST_GUESS_NS);

/// The CPU time that a sleep and its wake-up take from the two threads.
#[inline]
pub fn in_ns() -> i64 {
    MEAN_NS.load(Relaxed)
}

/// The unit for the lengths of spins and waits. Waking a thread takes up to three of them.
#[inline]
pub fn scale_ns() -> i64 {
    (in_ns() / 2).max(LEAST_SCALE_NS)
}

/// Learns from `sleep`, unless it lasts over `longest_ns`: a core that has gone cold costs more.
#[cold]
pub fn measure(longest_ns: u64, sleep: impl FnOnce()) {
    let (began, used_before, fell_asleep) = (clock::now_ns(), clock::thread_ns(), clock::now_ns());
    sleep();
    let (used, ended) = (clock::thread_ns().saturating_sub(used_before), clock::now_ns());
    let (length, reading) = (ended - fell_asleep, fell_asleep - began);
    if (used + SHORTEST_SLEEP_NS..longest_ns).contains(&length) {
        MEAN_NS.store(blend(in_ns(), used.saturating_sub(reading) as i64), Relaxed);
    }
}

fn blend(mean: i64, sleepers_part: i64) -> i64 {
    let sample = (sleepers_part * 100 / SLEEPERS_SHARE_PERCENT).clamp(mean / 2, mean * 2);
    (mean + (sample - mean) / SMOOTHING).clamp(*PLAUSIBLE_NS.start(), *PLAUSIBLE_NS.end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_finds_a_machines_cost_and_shrugs_off_an_interruption() {
        for cost in [2_000, 7_000, 18_000] {
            let part = cost * SLEEPERS_SHARE_PERCENT / 100;
            let mean = (0..40).fold(FIRST_GUESS_NS, |mean, _| blend(mean, part));
            assert!((mean - cost).abs() < cost / 20, "{mean} for {cost}");
            assert!(blend(mean, 60_000) <= mean + mean / SMOOTHING);
        }
    }
}
