//! What spinning has gained beyond its credit. That pays for getting it going again once it has stopped.

use std::cell::Cell;

const MOST_NS: u32 = 8_000_000;
/// There is one loan for each 2 to this power of nanoseconds: 0.4% of the time.
const LOAN_PERIOD_BITS: u32 = 31;

#[derive(Default)]
pub struct Savings {
    ns: Cell<u32>,
    /// In which period the last loan was taken, counting round from 1.
    last_loan: Cell<u8>,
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
    fn they_are_neither_overdrawn_nor_hoarded() {
        let savings = Savings::default();
        savings.add(-5);
        savings.add(10);
        assert!(savings.cover(10) && !savings.cover(11));
        savings.add(1_000_000_000_000);
        assert!(savings.cover(8_000_000) && !savings.cover(8_000_001));
    }
}
