//! What spinning has gained beyond its credit. That pays for keeping it going, and for starting it again.

use std::cell::Cell;

const MOST_NS: u32 = 8_000_000;
/// There is one loan for each 2 to this power of nanoseconds: 0.4% of the time.
const LOAN_PERIOD_BITS: u32 = 31;
/// After so many finds in a row, a party that is late has probably just been interrupted.
const TRUSTED_RUN: u8 = 64;
const GRACE_NS: i64 = 250_000;

#[derive(Default)]
pub struct Savings {
    ns: Cell<u32>,
    /// In which period the last loan was taken, counting round from 1.
    last_loan: Cell<u8>,
    /// Spins that have found their event since the last sleep.
    finds: Cell<u8>,
}

impl Savings {
    #[inline]
    pub fn add(&self, gain_ns: i64) {
        self.ns.update(|ns| (i64::from(ns) + gain_ns).clamp(0, MOST_NS.into()) as u32);
    }

    #[inline]
    pub fn cover(&self, cost_ns: i64) -> bool {
        cost_ns <= self.ns.get().into()
    }

    #[inline]
    pub fn note_find(&self) {
        self.finds.update(|finds| finds.saturating_add(1));
    }

    #[inline]
    pub fn note_sleep(&self) {
        self.finds.set(0);
    }

    /// How much longer they let the next spin last, since a sleep would risk a standoff.
    #[inline]
    pub fn grace_ns(&self) -> i64 {
        if self.finds.get() >= TRUSTED_RUN && self.cover(GRACE_NS) { GRACE_NS } else { 0 }
    }

    /// Fills them up, unless that has been done lately. Returns whether it did.
    pub fn borrow(&self, now: u64) -> bool {
        let period = ((now >> LOAN_PERIOD_BITS) % u64::from(u8::MAX)) as u8 + 1;
        let is_granted = self.last_loan.replace(period) != period;
        if is_granted {
            self.ns.set(MOST_NS);
        }
        is_granted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loans_come_to_a_small_share_of_the_time() {
        let savings = Savings::default();
        let loans = (0..1_000_000).filter(|ms| savings.borrow(ms * 1_000_000)).count();
        assert_eq!(loans, 466, "in 1000 s");
    }

    #[test]
    fn a_grace_takes_both_a_run_of_finds_and_the_means() {
        let savings = Savings::default();
        (0..300).for_each(|_| savings.note_find());
        assert_eq!(savings.grace_ns(), 0);
        savings.add(1_000_000);
        assert_eq!(savings.grace_ns(), 250_000);
        savings.note_sleep();
        assert_eq!(savings.grace_ns(), 0);
    }

    #[test]
    fn they_are_neither_overdrawn_nor_hoarded() {
        let savings = Savings::default();
        savings.add(-5);
        savings.add(10);
        assert!(savings.cover(10) && !savings.cover(11));
        savings.add(1_000_000_000_000);
        assert!(savings.cover(8_000_000) && !savings.cover(8_000_001));
    }
}
