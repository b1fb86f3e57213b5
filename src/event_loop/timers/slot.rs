//! A slot of the wheel, and finding its earliest deadline.
//!
//! A slot is a sorted run, followed by the alarms that have arrived since. Those are searched until
//! that has cost as much as sorting them in would. An alarm leaves without telling its slot, so what
//! the slot knows of its arrivals are bounds.

use std::cell::Cell;

use super::Alarm;
use super::wheel::{SLOTS_PER_LEVEL, digit};
use crate::mem::{List, Ptr};

/// So few alarms are searched sooner than slept on or sorted.
const FEW: u64 = 16;

/// An empty one is all zeros.
pub struct Slot {
    pub alarms: List<Alarm>,
    /// The complement of a time before which no arrival is due.
    not_least: Cell<u64>,
    /// How many of the last alarms may be out of order.
    arrivals: Cell<u64>,
}

impl Slot {
    #[inline(always)]
    pub fn add(&self, alarm: Ptr<Alarm>, deadline: u64) {
        self.not_least.update(|not_least| not_least.max(!deadline));
        self.arrivals.update(|count| count + 1);
        self.alarms.push_back(alarm);
    }

    /// For a slot that is empty or in order.
    #[inline]
    pub fn reset(&self) {
        self.not_least.set(0);
        self.arrivals.set(0);
    }

    /// The earliest deadline and `true`; or, unless `must_be_exact`, maybe an earlier time and `false`.
    /// `credit` is how many more alarms may be searched before the next sort.
    #[inline]
    pub fn earliest(
        &self,
        level: usize,
        must_be_exact: bool,
        credit: &Cell<u64>,
    ) -> Option<(u64, bool)> {
        let first = self.alarms.front()?;
        let (front, least) = (first.timeout.get(), !self.not_least.get());
        if front <= least || self.alarms.after(first).is_none() {
            return Some((front, true));
        }
        let is_dear =
            || self.arrivals.get() > FEW && self.alarms.iter().nth(FEW as usize).is_some();
        if !must_be_exact && is_dear() {
            return Some((least, false));
        }
        let least = self.search_arrivals();
        if self.arrivals.get() > FEW {
            let left = credit.get().checked_sub(self.arrivals.get());
            credit.set(left.unwrap_or_else(|| self.sort(level)));
        }
        Some((front.min(least), true))
    }

    /// Returns the earliest of the arrivals, and tightens the bounds on them.
    fn search_arrivals(&self) -> u64 {
        let (mut least, mut following) = (u64::MAX, u64::MAX);
        let searched = 0..=self.arrivals.get();
        let mut disorder = (0, u64::MAX);
        for (passed, alarm) in searched.zip(self.alarms.iter_back()) {
            let deadline = alarm.timeout.get();
            disorder =
                std::hint::select_unpredictable(deadline > following, (passed, least), disorder);
            (least, following) = (least.min(deadline), deadline);
        }
        self.arrivals.set(disorder.0);
        self.not_least.set(!disorder.1);
        disorder.1
    }

    /// A stable radix sort on the digits below `level`, the only ones that differ within the slot.
    /// Returns how many steps it took.
    #[cold]
    fn sort(&self, level: usize) -> u64 {
        let (buckets, mut steps) = ([const { List::new() }; SLOTS_PER_LEVEL], 0);
        for lower in 0..level {
            while let Some(alarm) = self.alarms.pop_front() {
                buckets[digit(alarm.timeout.get(), lower)].push_back(alarm);
                steps += 1;
            }
            buckets.iter().for_each(|bucket| self.alarms.append(bucket));
        }
        self.reset();
        steps
    }
}
