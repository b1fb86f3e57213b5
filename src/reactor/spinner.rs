//! Decides when to spin before sleeping.
//!
//! Spinning must pay for itself. A wait that ends while spinning earns what the sleep would have
//! cost, every moment spun is charged, and with no credit left the thread just sleeps. To start
//! again it probes now and then, ever more rarely while probes fail: as they do under light load,
//! and when the other party has no core to run on.

use std::cell::Cell;

use crate::sys::{clock, cpus, settings};

/// What a sleep and its wake-up cost the two threads in CPU time.
const SLEEP_COST_NS: i64 = 10_000;
/// Long enough for a party that was asleep to wake up and answer.
const LONGEST_SPIN_NS: i64 = 50_000;
const MOST_CREDIT_NS: i64 = 4 * LONGEST_SPIN_NS;
/// Only a wait as short as this, wake-ups included, suggests that a probe could succeed.
const PROMISING_WAIT_NS: u64 = 80_000;
/// Probes are due on multiples of a power of two, so that two parties, even in different processes,
/// probe together. One that probed alone would always find the other asleep.
const PROBE_PERIOD_BITS: std::ops::RangeInclusive<u32> = 17..=25;
const CPU_CHECK_PERIOD_NS: u64 = 1_000_000_000;

#[derive(Default)]
pub struct Spinner {
    credit: Cell<i64>,
    next_probe: Cell<u64>,
    next_cpu_check: Cell<u64>,
    failed_probes: Cell<u32>,
    promising: Cell<bool>,
    allowed: Cell<bool>,
}

impl Spinner {
    /// Whether to spin for a wait that begins `now`.
    #[inline]
    pub fn is_willing(&self, now: u64) -> bool {
        self.credit.get() > 0
            || (self.promising.get() && now >= self.next_probe.get() && self.probe(now))
    }

    fn probe(&self, now: u64) -> bool {
        if now >= self.next_cpu_check.get() {
            self.next_cpu_check.set(now + CPU_CHECK_PERIOD_NS);
            self.allowed.set(settings::number(c"UVITE_SPIN") != Some(0) && cpus::usable() > 1);
        }
        let bits =
            (PROBE_PERIOD_BITS.start() + self.failed_probes.get()).min(*PROBE_PERIOD_BITS.end());
        self.failed_probes.set(bits - PROBE_PERIOD_BITS.start() + 1);
        self.next_probe.set(((now >> bits) + 1) << bits);
        if self.allowed.get() {
            self.credit.set(LONGEST_SPIN_NS);
        }
        self.allowed.get()
    }

    /// Spins from `start` until `is_ready`, which has just said no, or until it stops paying.
    #[inline]
    pub fn spin(&self, start: u64, mut is_ready: impl FnMut() -> bool) -> bool {
        let budget = self.credit.get().min(LONGEST_SPIN_NS);
        let mut spun = 0;
        while spun < budget {
            if is_ready() {
                let credit = self.credit.get() - spun + SLEEP_COST_NS;
                if credit >= MOST_CREDIT_NS {
                    self.failed_probes.set(0);
                }
                self.credit.set(credit.min(MOST_CREDIT_NS));
                return true;
            }
            std::hint::spin_loop();
            spun = clock::now_ns().saturating_sub(start) as i64;
        }
        self.credit.set(self.credit.get() - spun);
        false
    }

    /// Records the whole length of a wait that ended in sleep.
    #[inline]
    pub fn slept(&self, wait_ns: u64) {
        self.promising.set(wait_ns < PROMISING_WAIT_NS);
    }
}
