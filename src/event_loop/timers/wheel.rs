//! A hierarchical timing wheel that spans all of `u64`.
//!
//! Read a time as digits of six bits. An alarm lies on the level of the highest digit in which its
//! deadline differs from the cursor, in the slot named by that digit, and moves down when the cursor
//! reaches that slot. Equal deadlines therefore always share a slot, and keep their order.

use std::cell::Cell;

use super::Alarm;
use crate::abi::Result;
use crate::mem::{List, Ptr};

const DIGIT_BITS: u32 = 6;
const SLOTS_PER_LEVEL: usize = 1 << DIGIT_BITS;
const LAST_DIGIT: u64 = SLOTS_PER_LEVEL as u64 - 1;
const LEVELS: usize = u64::BITS.div_ceil(DIGIT_BITS) as usize;
/// A slot this short is searched sooner than slept on.
const FEW: usize = 8;
const UNSORTED: u64 = u64::MAX;

fn digit(time: u64, level: usize) -> usize {
    (time >> (level as u32 * DIGIT_BITS)) as usize % SLOTS_PER_LEVEL
}

#[derive(Default)]
struct Slot {
    alarms: List<Alarm>,
    /// The deadline added last, as long as they have come in order; otherwise `UNSORTED`. It means
    /// nothing on level 0, where all of a slot's deadlines are equal.
    latest: Cell<u64>,
}

impl Slot {
    /// A stable radix sort on the digits below `level`, the only ones that differ within the slot.
    fn sort(&self, level: usize) {
        let buckets = [const { List::new() }; SLOTS_PER_LEVEL];
        for lower in 0..level {
            while let Some(alarm) = self.alarms.pop_front() {
                buckets[digit(alarm.timeout.get(), lower)].push_back(alarm);
            }
            buckets.iter().for_each(|bucket| self.alarms.append(bucket));
        }
        self.latest.set(self.alarms.back().map_or(0, |last| last.timeout.get()));
    }
}

struct Slots {
    /// For each level, the slots that may hold alarms. Leaving a slot does not clear its bit.
    occupied: [Cell<u64>; LEVELS],
    levels: [[Slot; SLOTS_PER_LEVEL]; LEVELS],
}

/// The slot with the earliest alarms.
struct First {
    slot: Ptr<Slot>,
    level: usize,
    /// The first time that it covers.
    start: u64,
}

pub struct Wheel {
    /// Never later than the loop's time, nor than any deadline.
    cursor: Cell<u64>,
    slots: Cell<Option<Ptr<Slots>>>,
}

impl Wheel {
    pub fn new(now: u64) -> Result<Wheel> {
        // SAFETY: an empty list is all zeros. Built on the stack, the slots could overflow it.
        let slots = unsafe { Ptr::allocate_zeroed() }?;
        Ok(Wheel { cursor: Cell::new(now), slots: Cell::new(Some(slots)) })
    }

    pub fn close(&self) {
        if let Some(slots) = self.slots.take() {
            // SAFETY: `new` allocated the slots, and this was the only lasting pointer to them.
            unsafe { slots.free() };
        }
    }

    #[inline(always)]
    pub fn insert(&self, alarm: Ptr<Alarm>) {
        let Some(slots) = self.slots.get() else { return };
        let deadline = alarm.timeout.get();
        let level = (((deadline ^ self.cursor.get()) | 1).ilog2() / DIGIT_BITS) as usize;
        let index = digit(deadline, level);
        let slot = &slots.levels[level][index];
        slots.occupied[level].update(|bits| bits | 1 << index);
        slot.latest.update(|latest| {
            std::hint::select_unpredictable(deadline >= latest, deadline, UNSORTED)
        });
        slot.alarms.push_back(alarm);
    }

    fn first(&self) -> Option<First> {
        let slots = self.slots.get()?;
        for (level, occupied) in slots.occupied.iter().enumerate() {
            while occupied.get() != 0 {
                let index = occupied.get().trailing_zeros() as usize;
                let slot = slots.field(|slots| &slots.levels[level][index]);
                if !slot.alarms.is_empty() {
                    let shift = level as u32 * DIGIT_BITS;
                    let higher_digits = self.cursor.get() >> shift & !LAST_DIGIT;
                    return Some(First {
                        slot,
                        level,
                        start: (higher_digits | index as u64) << shift,
                    });
                }
                slot.latest.set(0);
                occupied.update(|bits| bits & (bits - 1));
            }
        }
        None
    }

    /// As `first`, after moving down the alarms of every slot that `now` has reached.
    fn first_at(&self, now: u64) -> Option<First> {
        loop {
            let first = self.first()?;
            if first.level == 0 || first.start > now {
                return Some(first);
            }
            self.cursor.set(first.start);
            while let Some(alarm) = first.slot.alarms.pop_front() {
                self.insert(alarm);
            }
        }
    }

    /// Moves every alarm that is due at `now` to `due`, in order. Returns a time before which no
    /// other is.
    #[inline]
    pub fn advance(&self, now: u64, due: &List<Alarm>) -> u64 {
        let earliest = loop {
            self.empty_lowest_level(now, due);
            match self.first_at(now) {
                None => break u64::MAX,
                Some(first) if first.start > now => break first.start,
                Some(_) => {}
            }
        };
        self.cursor.set(now);
        earliest
    }

    /// Moves the slots of level 0 that `now` has reached, each as a whole.
    #[inline]
    fn empty_lowest_level(&self, now: u64, due: &List<Alarm>) {
        let Some(slots) = self.slots.get() else { return };
        let last = digit(now.min(self.cursor.get() | LAST_DIGIT), 0);
        let mut reached = slots.occupied[0].get() & u64::MAX >> (LAST_DIGIT as usize - last);
        slots.occupied[0].update(|bits| bits ^ reached);
        while reached != 0 {
            due.append(&slots.levels[0][reached.trailing_zeros() as usize].alarms);
            reached &= reached - 1;
        }
    }

    /// The earliest deadline and `true`; or, where that is dear and not `must_be_exact`, some earlier
    /// time after `now` and `false`.
    pub fn first_deadline(&self, now: u64, must_be_exact: bool) -> Option<(u64, bool)> {
        let First { slot, level, start } = self.first_at(now)?;
        let deadlines = || slot.alarms.iter().map(|alarm| alarm.timeout.get());
        if level > 0 && slot.latest.get() == UNSORTED {
            if deadlines().nth(FEW).is_none() {
                return Some((deadlines().min()?, true));
            } else if !must_be_exact {
                return Some((start, false));
            }
            slot.sort(level);
        }
        Some((deadlines().next()?, true))
    }
}
