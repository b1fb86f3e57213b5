//! A running estimate of how long something takes on this machine.

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Each sample's weight in the running mean is one in this many.
const SMOOTHING: u64 = 8;

/// Updates may be lost, which does a running mean no harm.
pub struct Estimate {
    mean_ns: AtomicU64,
    plausible_ns: RangeInclusive<u64>,
}

impl Estimate {
    pub const fn new(first_guess_ns: u64, plausible_ns: RangeInclusive<u64>) -> Estimate {
        Estimate { mean_ns: AtomicU64::new(first_guess_ns), plausible_ns }
    }

    #[inline]
    pub fn in_ns(&self) -> u64 {
        self.mean_ns.load(Relaxed)
    }

    pub fn add(&self, sample_ns: u64) {
        let mean = self.in_ns();
        let blend = (mean * (SMOOTHING - 1) + sample_ns.clamp(mean / 2, mean * 2)) / SMOOTHING;
        let (least, most) = self.plausible_ns.clone().into_inner();
        self.mean_ns.store(blend.clamp(least, most), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_length_and_shrugs_off_an_interruption() {
        for (length, found) in [(500, 1_500), (2_000, 2_000), (18_000, 18_000), (90_000, 40_000)] {
            let estimate = Estimate::new(5_000, 1_500..=40_000);
            (0..40).for_each(|_| estimate.add(length));
            let mean = estimate.in_ns();
            assert!(mean.abs_diff(found) < found / 20, "{mean} for {length}");
            estimate.add(4_000_000);
            assert!(estimate.in_ns() <= mean + mean / SMOOTHING);
        }
    }
}
