//! Notices when a spin is itself what keeps the other party from answering, and sits that out.
//!
//! A crowded host may run two virtual CPUs on one core, where each runs only once the other halts. A
//! yield does not reach the host, which parts them only after both have been runnable for a millisecond
//! or more. Until then every spin of the usual length fails, and every sleep is at its dearest.

use std::cell::Cell;

/// Each spin that is answered only once it has ended makes the next this many times as long.
const GROWTH: u32 = 4;
const LONGEST_SPIN_NS: u32 = 3_000_000;
const MOST_SAVINGS_NS: u32 = 8_000_000;

#[derive(Default)]
pub struct Standoff {
    /// How long the next spin may be, or zero if there is no standoff.
    length_ns: Cell<u32>,
    /// How long the last spin was, if it failed although it should not have.
    missed_ns: Cell<u32>,
    /// The last wait that no such spin has lengthened.
    usual_wait_ns: Cell<u32>,
    /// What spinning has gained beyond its credit, which alone pays for standoffs.
    savings_ns: Cell<u32>,
}

fn narrow(ns: impl TryInto<u32>) -> u32 {
    ns.try_into().unwrap_or(u32::MAX)
}

impl Standoff {
    /// The length of the next spin, if there is a standoff. Its cost is then counted here.
    #[inline]
    pub fn length_ns(&self) -> Option<i64> {
        (self.length_ns.get() > 0).then(|| self.length_ns.get().into())
    }

    /// Records a spin that had that length to use.
    #[cold]
    pub fn note_spin(&self, spun_ns: i64, found: bool) {
        self.savings_ns.update(|savings| savings.saturating_sub(narrow(spun_ns)));
        let was_held_up = narrow(spun_ns) / 2 > self.usual_wait_ns.get();
        self.set_length(if found && was_held_up { self.length_ns.get() } else { 0 });
    }

    /// Records a failed spin that no thread on this CPU can have been waiting behind.
    #[inline]
    pub fn note_miss(&self, spun_ns: i64) {
        let should_have_found = narrow(spun_ns) > self.usual_wait_ns.get();
        self.missed_ns.set(if should_have_found { narrow(spun_ns) } else { 0 });
    }

    /// Records a wait that ended in sleep. Returns whether it shows a standoff.
    #[inline]
    pub fn note_sleep(&self, wait_ns: u64) -> bool {
        let missed = self.missed_ns.take();
        if missed == 0 {
            self.usual_wait_ns.set(narrow(wait_ns));
        }
        // The other party may have answered with a longer spin of its own.
        let was_held_up = narrow(wait_ns) / (GROWTH + 2) < missed;
        self.set_length(if was_held_up { missed.saturating_mul(GROWTH) } else { 0 });
        self.length_ns().is_some()
    }

    #[inline]
    fn set_length(&self, wanted_ns: u32) {
        let length_ns = wanted_ns.min(LONGEST_SPIN_NS);
        self.length_ns.set(if length_ns <= self.savings_ns.get() { length_ns } else { 0 });
    }

    #[inline]
    pub fn save(&self, gain_ns: i64) {
        self.savings_ns
            .update(|savings| MOST_SAVINGS_NS.min(savings.saturating_add(narrow(gain_ns))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST_SPIN_NS: i64 = 100_000;

    /// The spins that follow a probe, among waits of 70 µs. `answer` says when the other party would
    /// answer a spin of some length.
    fn spins(standoff: &Standoff, answer: impl Fn(i64) -> i64) -> Vec<i64> {
        standoff.note_sleep(70_000);
        standoff.note_miss(FIRST_SPIN_NS);
        standoff.note_sleep(answer(FIRST_SPIN_NS) as u64);
        let spin = || {
            let length = standoff.length_ns()?;
            let (spun, found) = (length.min(answer(length)), answer(length) <= length);
            standoff.note_spin(spun, found);
            if !found {
                standoff.note_miss(spun);
                standoff.note_sleep(answer(length) as u64);
            }
            Some(spun / 1000)
        };
        std::iter::from_fn(spin).collect()
    }

    #[test]
    fn spins_grow_while_they_hold_up_the_answer_and_savings_last() {
        let (standoff, held_up) = (Standoff::default(), |length| length + 70_000);
        assert_eq!(spins(&standoff, held_up), []);
        standoff.save(1_000_000_000);
        assert_eq!(spins(&standoff, held_up), [400, 1600, 3000, 3000]);
        assert_eq!(spins(&standoff, held_up), []);
    }

    #[test]
    fn an_answer_that_is_merely_late_gets_one_more_spin_at_most() {
        let standoff = Standoff::default();
        standoff.save(1_000_000_000);
        assert_eq!(spins(&standoff, |_| 110_000), [110]);
        assert_eq!(spins(&standoff, |_| 1_000_000), []);
    }
}
