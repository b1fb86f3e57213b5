//! Checks that spinning has saved the sleeps that it is credited with.
//!
//! A loop may go from spinning straight to sleeping on something else, such as Python's global lock.
//! Only the kernel's count of its sleeps shows that.

use std::cell::Cell;

use crate::sys::system;

const AUDIT_AFTER_SPINNING_NS: i64 = 100_000;

#[derive(Default)]
pub struct Audit {
    /// That count when this run of spins began, unless the loop has since slept for want of events.
    sleeps: Cell<Option<i64>>,
    spins: Cell<i64>,
    spun: Cell<i64>,
}

impl Audit {
    /// Records a spin, and returns whether most of the recent ones were followed by a sleep.
    #[inline]
    pub fn has_slept_elsewhere(&self, spun: i64) -> bool {
        self.spins.update(|spins| spins + 1);
        self.spun.update(|total| total + spun);
        if self.spun.get() < AUDIT_AFTER_SPINNING_NS {
            return false;
        }
        self.spun.set(0);
        let (spins, sleeps) = (self.spins.take(), system::sleeps_of_thread());
        sleeps
            .zip(self.sleeps.replace(sleeps))
            .is_some_and(|(now, before)| now - before > spins / 2)
    }

    #[inline]
    pub fn note_sleep(&self) {
        self.sleeps.set(None);
    }
}
