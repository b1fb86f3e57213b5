//! Decides when a thread that has stopped spinning tries again.
//!
//! It probes only after a run of short waits, and ever more rarely while probes fail: as they do under
//! light load, and when the cores are taken. Once several have failed at the longest period, most are
//! left out for as long as the load stays the same.

use std::cell::Cell;
use std::ops::RangeInclusive;

/// The run doubles in length with each probe that fails.
const PROMISING_RUN: RangeInclusive<u32> = 4..=64;
const LONGEST_RUN: u8 = 2 * *PROMISING_RUN.end() as u8;
/// A long wait takes only this many off the run, since wake-ups are sometimes late. Between
/// two that take turns it takes one: a late wake-up is then its likeliest cause.
const LONG_WAITS_WEIGHT: u8 = 4;
/// Probes are due on multiples of a power of two, so that two parties, even in different processes,
/// probe together. One that probed alone would always find the other asleep.
const PERIOD_BITS: RangeInclusive<u32> = 17..=24;
const EAGER_PERIOD_BITS: u32 = 19;
/// After so many probes at the longest period have failed under one load, one in `RARITY` is made.
const TELLING_FAILURES: u8 = 3;
const RARITY: u64 = 16;

#[derive(Default)]
pub struct Prober {
    next_probe: Cell<u64>,
    /// How many probes there have been since spinning last paid well.
    tries: Cell<u8>,
    run: Cell<u8>,
    /// The waits since a probe was last due, and between the two times before.
    waits: Cell<u16>,
    earlier_waits: Cell<u16>,
    /// For how many periods in a row those have been about as many.
    steady_periods: Cell<u8>,
}

impl Prober {
    /// Whether to probe `now`.
    #[inline]
    pub fn take_turn(&self, now: u64) -> bool {
        self.is_due(now) && self.end_period(now)
    }

    /// Whether probes have become rare, or the waits give no reason for one, and none is due `now`.
    pub fn is_dormant(&self, now: u64) -> bool {
        let is_unpromising = u32::from(self.run.get()) < *PROMISING_RUN.start();
        is_unpromising || (self.is_at_longest_period() && !self.is_due(now))
    }

    #[inline]
    fn is_due(&self, now: u64) -> bool {
        let (shortest, longest) = PROMISING_RUN.into_inner();
        let needed = longest.min(shortest << self.tries.get().saturating_sub(1));
        u32::from(self.run.get()) >= needed && now >= self.next_probe.get()
    }

    fn is_at_longest_period(&self) -> bool {
        PERIOD_BITS.start() + u32::from(self.tries.get()) > *PERIOD_BITS.end()
    }

    /// Returns whether a probe could tell anything new.
    fn end_period(&self, now: u64) -> bool {
        let waits = self.waits.take();
        let is_same_load = waits.abs_diff(self.earlier_waits.replace(waits)) <= waits / 5;
        let is_steady = is_same_load && self.is_at_longest_period();
        self.steady_periods.update(|periods| if is_steady { periods.saturating_add(1) } else { 0 });
        self.postpone(now, PERIOD_BITS.start() + u32::from(self.tries.get()));
        self.steady_periods.get() < TELLING_FAILURES
            || (now >> PERIOD_BITS.end()).is_multiple_of(RARITY)
    }

    /// For when probes fail for a reason that may pass at any moment.
    #[inline]
    pub fn keep_trying(&self) {
        self.steady_periods.set(0);
    }

    /// Whatever the waits have been, the next turn that time allows is taken.
    pub fn stand_by(&self) {
        self.keep_trying();
        self.run.set(LONGEST_RUN);
    }

    fn postpone(&self, now: u64, bits: u32) {
        let bits = bits.min(*PERIOD_BITS.end());
        self.tries.set((bits - PERIOD_BITS.start() + 1) as u8);
        self.next_probe.set(((now >> bits) + 1) << bits);
    }

    /// For a probe that has been paid for, and so need not make the next ones rare.
    pub fn stay_eager(&self, now: u64) {
        let bits = PERIOD_BITS.start() + u32::from(self.tries.get()) - 1;
        self.postpone(now, bits.min(EAGER_PERIOD_BITS));
    }

    pub fn back_off(&self, now: u64) {
        self.postpone(now, *PERIOD_BITS.end());
    }

    #[inline]
    pub fn note_success(&self) {
        self.tries.set(0);
    }

    #[inline]
    pub fn note_wait(&self, is_short: bool, takes_turns: bool) {
        self.waits.update(|waits| waits.saturating_add(1));
        self.run.update(|run| match is_short {
            true => (run + 1).min(LONGEST_RUN),
            false => run.saturating_sub(if takes_turns { 1 } else { LONG_WAITS_WEIGHT }),
        });
    }

    #[inline]
    pub fn forget_waits(&self) {
        self.run.set(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When the probes come in a second of waits, if all of them fail.
    fn probes(first_ns: u64, is_short: impl Fn(u64) -> bool) -> Vec<u64> {
        let prober = Prober::default();
        let times = (0..10_000).inspect(|&wait| prober.note_wait(is_short(wait), false));
        times.map(|wait| first_ns + wait * 100_000).filter(|&now| prober.take_turn(now)).collect()
    }

    #[test]
    fn late_wake_ups_do_not_stop_the_probes() {
        assert!((10..16).contains(&probes(0, |_| true).len()));
        assert!((10..16).contains(&probes(0, |wait| wait % 10 != 0).len()));
    }

    #[test]
    fn probes_are_rare_only_while_the_load_stays_the_same() {
        let prober = Prober::default();
        let count = |ms: std::ops::Range<u64>, gap_ns| {
            let times = (ms.start * 1_000_000..ms.end * 1_000_000).step_by(gap_ns);
            times.inspect(|_| prober.note_wait(true, true)).filter(|&t| prober.take_turn(t)).count()
        };
        count(0..1000, 100_000);
        assert_eq!(count(1000..11_000, 100_000), 37);
        assert_eq!(count(11_020..11_100, 60_000), 5);
        assert_eq!(count(11_100..11_200, 60_000), 0);
        prober.keep_trying();
        assert_eq!(count(11_200..11_250, 60_000), 2);
    }

    #[test]
    fn a_few_short_waits_among_long_ones_bring_none() {
        assert_eq!(probes(0, |wait| wait % 4 != 0), []);
    }

    #[test]
    fn probes_that_are_paid_for_stay_frequent() {
        let prober = Prober::default();
        let times =
            (0..10_000).inspect(|_| prober.note_wait(true, true)).map(|wait| wait * 100_000);
        let due = times.filter(|&now| prober.take_turn(now));
        assert!((1900..1920).contains(&due.inspect(|&now| prober.stay_eager(now)).count()));
    }

    #[test]
    fn two_parties_come_to_probe_together() {
        let (one, other) = (probes(0, |_| true), probes(3_050_000, |_| true));
        let is_shared = |&time: &u64| other.iter().any(|its| its.abs_diff(time) < 100_000);
        assert!(one[7..].iter().all(is_shared));
    }
}
