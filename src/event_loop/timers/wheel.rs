//! A hierarchical timing wheel that spans all of `u64`.
//!
//! Read a time as digits of six bits. An alarm lies on the level of the highest digit in which its
//! deadline differs from the cursor, in the slot named by that digit, and moves down when the cursor
//! reaches that slot. Equal deadlines therefore always share a slot, and keep their order.

use std::cell::Cell;

use super::Alarm;
use super::slot::Slot;
use crate::abi::Result;
use crate::mem::{List, Ptr};

const DIGIT_BITS: u32 = 6;
pub const SLOTS_PER_LEVEL: usize = 1 << DIGIT_BITS;
const LAST_DIGIT: u64 = SLOTS_PER_LEVEL as u64 - 1;
const LEVELS: usize = u64::BITS.div_ceil(DIGIT_BITS) as usize;

pub fn digit(time: u64, level: usize) -> usize {
    (time >> (level as u32 * DIGIT_BITS)) as usize % SLOTS_PER_LEVEL
}

/// In this order, so that near deadlines touch one page.
#[repr(C)]
struct Slots {
    /// Never later than the loop's time, nor than any deadline.
    cursor: Cell<u64>,
    /// For each level, the slots that may hold alarms. Leaving a slot does not clear its bit.
    occupied: [Cell<u64>; LEVELS],
    search_credit: Cell<u64>,
    levels: [[Slot; SLOTS_PER_LEVEL]; LEVELS],
}

impl Slots {
    #[inline(always)]
    fn occupy(&self, level: usize, deadline: u64) -> &Slot {
        let index = digit(deadline, level);
        self.occupied[level].update(|bits| bits | 1 << index);
        &self.levels[level][index]
    }

    /// Moves the slots of level 0 that `now` has reached, each as a whole.
    #[inline]
    fn empty_lowest_level(&self, now: u64, due: &List<Alarm>) {
        let last = digit(now.min(self.cursor.get() | LAST_DIGIT), 0);
        let mut reached = self.occupied[0].get() & u64::MAX >> (LAST_DIGIT as usize - last);
        self.occupied[0].update(|bits| bits ^ reached);
        while let Some(index) = reached.lowest_one() {
            due.append(&self.levels[0][index as usize].alarms);
            reached &= reached - 1;
        }
    }
}

/// The slot with the earliest alarms.
struct First {
    slot: Ptr<Slot>,
    level: usize,
    /// The first time that it covers.
    start: u64,
}

pub struct Wheel {
    slots: Cell<Option<Ptr<Slots>>>,
}

impl Wheel {
    pub fn new(now: u64) -> Result<Wheel> {
        // SAFETY: an empty list is all zeros. Built on the stack, the slots could overflow it.
        let slots: Ptr<Slots> = unsafe { Ptr::allocate_zeroed() }?;
        slots.cursor.set(now);
        Ok(Wheel { slots: Cell::new(Some(slots)) })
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
        match deadline ^ slots.cursor.get() {
            // A slot of the lowest level has one deadline, and so no order to keep track of.
            ..=LAST_DIGIT => slots.occupy(0, deadline).alarms.push_back(alarm),
            differing => slots
                .occupy((differing.ilog2() / DIGIT_BITS) as usize, deadline)
                .add(alarm, deadline),
        }
    }

    #[inline(always)]
    fn first(&self) -> Option<First> {
        let slots = self.slots.get()?;
        for (level, occupied) in slots.occupied.iter().enumerate() {
            while let Some(index) = occupied.get().lowest_one() {
                let slot = slots.field(|slots| &slots.levels[level][index as usize]);
                if !slot.alarms.is_empty() {
                    let shift = level as u32 * DIGIT_BITS;
                    let higher_digits = slots.cursor.get() >> shift & !LAST_DIGIT;
                    return Some(First {
                        slot,
                        level,
                        start: (higher_digits | u64::from(index)) << shift,
                    });
                }
                slot.reset();
                occupied.update(|bits| bits & (bits - 1));
            }
        }
        None
    }

    /// As `first`, after moving down the alarms of every slot that `now` has reached.
    #[inline(always)]
    fn first_at(&self, now: u64) -> Option<First> {
        loop {
            let first = self.first()?;
            if first.level == 0 || first.start > now {
                return Some(first);
            }
            self.slots.get()?.cursor.set(first.start);
            for alarm in first.slot.alarms.iter_cold() {
                alarm.alarm_private.link.unlink();
                self.insert(alarm);
            }
            first.slot.reset();
        }
    }

    /// Moves every alarm that is due at `now` to `due`, in order. Returns a time before which no
    /// other is.
    #[inline]
    pub fn advance(&self, now: u64, due: &List<Alarm>) -> u64 {
        let Some(slots) = self.slots.get() else { return u64::MAX };
        let earliest = loop {
            slots.empty_lowest_level(now, due);
            match self.first_at(now) {
                None => break u64::MAX,
                Some(first) if first.start > now => break first.start,
                Some(_) => {}
            }
        };
        slots.cursor.set(now);
        earliest
    }

    /// The earliest deadline and `true`; or, where that is dear and not `must_be_exact`, some earlier
    /// time after `now` and `false`.
    pub fn first_deadline(&self, now: u64, must_be_exact: bool) -> Option<(u64, bool)> {
        let First { slot, level, start } = self.first_at(now)?;
        if level == 0 {
            return Some((start, true));
        }
        let (deadline, is_exact) =
            slot.earliest(level, must_be_exact, &self.slots.get()?.search_credit)?;
        Some((deadline.max(start), is_exact))
    }
}
