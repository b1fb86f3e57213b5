//! A loop's alarms while they are few: one list, in the order they were set. Going through all of
//! them is quicker than fetching the wheel's slots.

use super::Alarm;
use crate::mem::{List, Ptr};

/// With more, the wheel finds a lone due alarm much sooner.
pub const MOST: u32 = 12;

#[derive(Default)]
pub struct Handful(List<Alarm>);

impl Handful {
    #[inline(always)]
    pub fn insert(&self, alarm: Ptr<Alarm>) {
        self.0.push_back(alarm);
    }

    /// Takes out the one that was set first.
    pub fn pop(&self) -> Option<Ptr<Alarm>> {
        self.0.pop_front()
    }

    /// Moves every alarm that is due at `now` to `due`, in order. Returns when the next is.
    #[inline]
    pub fn advance(&self, now: u64, due: &List<Alarm>) -> u64 {
        // A lone alarm, or several with one delay, need not be moved one by one.
        if self.deadlines().chain([now]).is_sorted() {
            due.append(&self.0);
        }
        let mut earliest = u64::MAX;
        for alarm in self.0.iter_cold() {
            let deadline = alarm.timeout.get();
            if deadline <= now {
                alarm.alarm_private.link.unlink();
                due.insert_after(due.iter_back().find(|it| it.timeout.get() <= deadline), alarm);
            } else {
                earliest = earliest.min(deadline);
            }
        }
        earliest
    }

    pub fn first_deadline(&self) -> Option<u64> {
        self.deadlines().min()
    }

    fn deadlines(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|alarm| alarm.timeout.get())
    }
}
