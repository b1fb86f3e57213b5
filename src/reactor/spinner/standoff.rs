//! Notices when a spin is itself what keeps the other party from answering, and sits that out.
//!
//! A crowded host may run two virtual CPUs on one core, where each runs only once the other halts. A
//! yield does not reach the host, which parts them only after both have been runnable for half a
//! millisecond or more. Until then every spin of the usual length fails, and every sleep is at its dearest.

use std::cell::Cell;

use super::savings::Savings;

/// Each spin that is answered only once it has ended makes the next this many times as long.
const GROWTH: u32 = 4;
const LONGEST_SPIN_NS: u32 = 3_000_000;
const SHORTEST_PARTING_NS: u32 = 500_000;
/// So many failed spins in a row, each of which put off its answer, are no accident.
const TELLING_RUN: u8 = 2;
/// One wait takes the usual one to at most this, or twice what it was.
const FIRST_USUAL_NS: u32 = 20_000;

#[derive(Default)]
pub struct Standoff {
    /// How long the next spin may be, or zero if there is no standoff.
    length_ns: Cell<u32>,
    /// How long the last spin was, if it failed, until the sleep that follows has been recorded.
    missed_ns: Cell<u32>,
    /// The last wait that no such spin has lengthened.
    usual_wait_ns: Cell<u32>,
    /// How many spins in a row have put off their answers.
    run: Cell<u8>,
}

fn narrow(ns: impl TryInto<u32>) -> u32 {
    ns.try_into().unwrap_or(u32::MAX)
}

impl Standoff {
    /// The length of the next spin, if there is a standoff. Savings then pay for it.
    #[inline]
    pub fn length_ns(&self) -> Option<i64> {
        (self.length_ns.get() > 0).then(|| self.length_ns.get().into())
    }

    #[inline]
    pub fn is_certain(&self) -> bool {
        self.run.get() == TELLING_RUN
    }

    /// Records a spin that had that length to use.
    #[cold]
    pub fn note_spin(&self, spun_ns: i64, found: bool, savings: &Savings) {
        savings.add(-spun_ns);
        let was_held_up = narrow(spun_ns) / 2 > self.usual_wait_ns.get();
        self.set_length(if found && was_held_up { self.length_ns.get() } else { 0 }, savings);
    }

    /// Records a failed spin that no thread on this CPU can have been waiting behind.
    #[inline]
    pub fn note_miss(&self, spun_ns: i64) {
        self.missed_ns.set(narrow(spun_ns));
    }

    /// For a spin that found its event, or that could not yield and so tells nothing.
    #[inline]
    pub fn end_run(&self) {
        self.run.set(0);
    }

    /// Records a wait that ended in sleep. Returns whether the next one should begin with a spin.
    /// `borrow` tries to fill `savings`.
    #[inline]
    pub fn note_sleep(&self, wait_ns: u64, savings: &Savings, borrow: impl Fn() -> bool) -> bool {
        let (missed, usual) = (self.missed_ns.take(), self.usual_wait_ns.get());
        let wait = narrow(wait_ns);
        if missed == 0 {
            self.usual_wait_ns.set(wait.min(usual.saturating_mul(2).max(FIRST_USUAL_NS)));
            self.length_ns.set(0);
            // The other party may have sat it out, and then goes on spinning only in company.
            return wait >= SHORTEST_PARTING_NS && self.run.get() > 0;
        }
        // The other party may have answered with a longer spin of its own.
        let was_prompt = wait / (GROWTH + 2) < missed;
        let was_put_off = was_prompt && wait > usual.saturating_add(missed / 2);
        self.run.update(|run| if was_put_off { TELLING_RUN.min(run + 1) } else { 0 });
        if self.is_certain() && !savings.cover(LONGEST_SPIN_NS.into()) && borrow() {
            self.set_length(LONGEST_SPIN_NS, savings);
        } else {
            let is_likely = was_prompt && missed > usual;
            self.set_length(if is_likely { missed.saturating_mul(GROWTH) } else { 0 }, savings);
        }
        self.length_ns().is_some()
    }

    #[inline]
    fn set_length(&self, wanted_ns: u32, savings: &Savings) {
        let length_ns = wanted_ns.min(LONGEST_SPIN_NS);
        self.length_ns.set(if savings.cover(length_ns.into()) { length_ns } else { 0 });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST_SPIN_NS: i64 = 100_000;
    const WAIT_NS: i64 = 70_000;

    #[derive(Default)]
    struct Party {
        standoff: Standoff,
        savings: Savings,
        may_borrow: bool,
    }

    impl Party {
        fn sleep(&self, wait_ns: i64) -> bool {
            let borrow = || self.may_borrow && self.savings.borrow(0);
            self.standoff.note_sleep(wait_ns as u64, &self.savings, borrow)
        }

        /// The spins that follow a probe, in µs. `answer` says when the other party would answer a
        /// spin of some length.
        fn spins(&self, answer: impl Fn(i64) -> i64) -> Vec<i64> {
            assert!(!(0..4).any(|_| self.sleep(WAIT_NS)));
            self.standoff.note_miss(FIRST_SPIN_NS);
            self.sleep(answer(FIRST_SPIN_NS));
            let spin = || {
                let length = self.standoff.length_ns()?;
                let (spun, found) = (length.min(answer(length)), answer(length) <= length);
                self.standoff.note_spin(spun, found, &self.savings);
                if !found {
                    self.standoff.note_miss(spun);
                    self.sleep(answer(length));
                }
                Some(spun / 1000)
            };
            std::iter::from_fn(spin).collect()
        }
    }

    fn held_up(length_ns: i64) -> i64 {
        length_ns + WAIT_NS
    }

    #[test]
    fn spins_grow_while_they_hold_up_the_answer_and_savings_last() {
        let party = Party::default();
        assert_eq!(party.spins(held_up), []);
        party.savings.add(1_000_000_000);
        assert_eq!(party.spins(held_up), [400, 1600, 3000, 3000]);
        assert_eq!(party.spins(held_up), []);
    }

    #[test]
    fn an_answer_that_is_merely_late_gets_one_more_spin_at_most() {
        let party = Party::default();
        party.savings.add(1_000_000_000);
        assert_eq!(party.spins(|_| 110_000), [110]);
        assert_eq!(party.spins(|_| 1_000_000), []);
    }

    #[test]
    fn one_loan_follows_the_second_answer_that_was_put_off() {
        let party = Party { may_borrow: true, ..Party::default() };
        for answer_ns in [105_000, 105_000, 1_000_000, 1_000_000] {
            assert_eq!(party.spins(|_| answer_ns), []);
        }
        assert_eq!(party.spins(held_up), []);
        assert_eq!(party.spins(held_up), [3000, 3000]);
        party.savings.add(-1_000_000_000);
        assert_eq!(party.spins(held_up), []);
    }

    #[test]
    fn a_party_that_has_seen_a_standoff_joins_one_that_sat_it_out() {
        let party = Party::default();
        assert!(!party.sleep(2_000_000));
        party.spins(held_up);
        assert!(party.sleep(2_000_000));
        party.standoff.note_miss(FIRST_SPIN_NS);
        assert!(!party.sleep(2_000_000), "nobody was there");
        assert!(!party.sleep(2_000_000));
    }
}
