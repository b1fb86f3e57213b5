//! Decides when a spinning thread gives way.
//!
//! The kernel may put both parties on one core, where only a yield lets the other answer. That leaves
//! both runnable, so that one is soon moved. But a yield that loses the core to a stranger costs a
//! whole time slice.

use std::cell::Cell;

use crate::sys::{clock, thread};

pub const YIELD_PERIOD_NS: i64 = 10_000;
/// While yields are what works, the first comes sooner: halved up to this many times.
const MOST_HURRY: u32 = 4;
/// So many in a row show that the two share a core.
const TELLING_RUN: u32 = 8;
const STRANGERS_TURN_NS: u64 = 500_000;
/// After one of those, there are no yields for 2 to this power of nanoseconds. That grows fourfold
/// while they keep coming.
const BAN_BITS: std::ops::RangeInclusive<u8> = 26..=32;

#[derive(Default)]
pub struct Yielder {
    banned_until: Cell<u64>,
    ban_bits: Cell<u8>,
    /// How many spins in a row a yield has ended.
    run: Cell<u32>,
}

impl Yielder {
    /// How far into a spin that begins `now` the first yield is due.
    #[inline]
    pub fn first_due(&self, now: u64) -> i64 {
        if self.is_banned(now) {
            i64::MAX
        } else {
            YIELD_PERIOD_NS >> self.run.get().min(MOST_HURRY)
        }
    }

    #[inline]
    pub fn is_banned(&self, now: u64) -> bool {
        now < self.banned_until.get()
    }

    pub fn give_way(&self, now: u64) {
        thread::yield_now();
        self.note_absence(now, clock::now_ns());
    }

    fn note_absence(&self, from: u64, to: u64) {
        if to.saturating_sub(from) > STRANGERS_TURN_NS {
            let (least, most) = BAN_BITS.into_inner();
            let is_repeat = from < self.banned_until.get() + (1 << self.ban_bits.get());
            self.ban_bits.update(|bits| if is_repeat { most.min(bits + 2) } else { least });
            self.banned_until.set(to + (1 << self.ban_bits.get()));
        }
    }

    /// Records whether a yield is what ended a spin.
    #[inline]
    pub fn note_spin(&self, has_helped: bool) {
        self.run.update(|run| if has_helped { run.saturating_add(1) } else { 0 });
    }

    /// Whether to try for another core, which is ever more rarely so while that fails.
    #[inline]
    pub fn should_move(&self) -> bool {
        self.run.get() >= TELLING_RUN && self.run.get().is_power_of_two()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: u64 = clock::NS_PER_MS;

    #[test]
    fn strangers_get_few_time_slices_and_are_forgotten() {
        let (yielder, mut slices) = (Yielder::default(), 0);
        for now in (1000..11_000).map(|ms| ms * MS) {
            if yielder.first_due(now) == YIELD_PERIOD_NS {
                yielder.note_absence(now, now + MS);
                slices += 1;
            }
        }
        assert_eq!(slices, 5);
        yielder.note_absence(60_000 * MS, 60_001 * MS);
        assert_eq!(yielder.first_due(60_100 * MS), YIELD_PERIOD_NS);
    }

    #[test]
    fn a_thread_that_keeps_sharing_its_core_tries_ever_more_rarely_to_move() {
        let yielder = Yielder::default();
        for _ in 0..2 {
            let moves = (1..100).filter(|_| (yielder.note_spin(true), yielder.should_move()).1);
            assert!(moves.eq([8, 16, 32, 64]));
            yielder.note_spin(false);
        }
    }

    #[test]
    fn a_partner_on_the_same_core_brings_no_ban() {
        let yielder = Yielder::default();
        yielder.note_absence(MS, MS + 30_000);
        yielder.note_spin(true);
        assert_eq!(yielder.first_due(2 * MS), YIELD_PERIOD_NS / 2);
    }
}
