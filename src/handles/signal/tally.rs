//! The signals that have been caught for one loop: all that it shares with the signal handler.
//!
//! Counters cannot fill up, so no burst loses anything. A short log beside them tells the order of
//! arrival and the senders. It is only a hint, and may be overwritten or read too early.

use std::ffi::c_int;
use std::num::NonZeroU8;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64};

use crate::abi::{Errno, Pid, Result};
use crate::event_loop::{Loop, Notifier};
use crate::mem::{Ptr, contains};
use crate::sys::signals;

pub const SIGNALS: usize = signals::LAST as usize;
const LOG_LENGTH: u64 = 256;

/// The number of a signal that exists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Number(NonZeroU8);

impl Number {
    pub const CHILD: Number = Number(NonZeroU8::new(libc::SIGCHLD as u8).unwrap());

    pub fn new(signum: c_int) -> Result<Number> {
        let number = NonZeroU8::new(signum as u8).filter(|_| (1..=signals::LAST).contains(&signum));
        number.map(Number).ok_or(Errno::EINVAL)
    }

    pub fn get(self) -> c_int {
        self.0.get().into()
    }

    pub fn index(self) -> usize {
        usize::from(self.0.get() - 1)
    }

    fn bit(self) -> u64 {
        1 << self.index()
    }
}

/// A set of signals, which yields the lowest first.
#[derive(Clone, Copy)]
pub struct Numbers(u64);

impl Iterator for Numbers {
    type Item = Number;

    fn next(&mut self) -> Option<Number> {
        let lowest = Number::new(self.0.lowest_one()? as c_int + 1).ok()?;
        self.0 &= !lowest.bit();
        Some(lowest)
    }
}

pub struct Tally {
    pub event_loop: Ptr<Loop>,
    pub notifier: Notifier,
    /// The catcher's chain of all tallies.
    pub next: AtomicPtr<Tally>,
    wanted: AtomicU64,
    unsettled: AtomicU64,
    caught: [AtomicU64; SIGNALS],
    /// Each entry is a sender's pid, which has 22 bits at most, above a byte for the signal.
    log: [AtomicU32; LOG_LENGTH as usize],
    logged: AtomicU64,
}
contains!(Tally: Notifier = notifier);

impl Tally {
    pub fn new(event_loop: Ptr<Loop>, notifier: Notifier) -> Tally {
        Tally {
            event_loop,
            notifier,
            next: AtomicPtr::default(),
            wanted: AtomicU64::new(0),
            unsettled: AtomicU64::new(0),
            caught: [const { AtomicU64::new(0) }; _],
            log: [const { AtomicU32::new(0) }; _],
            logged: AtomicU64::new(0),
        }
    }

    /// Only the loop's thread calls this.
    pub fn set_wanted(&self, number: Number, is_wanted: bool) {
        let others = self.wanted.load(Relaxed) & !number.bit();
        self.wanted.store(if is_wanted { others | number.bit() } else { others }, SeqCst);
    }

    pub fn caught(&self, number: Number) -> u64 {
        self.caught[number.index()].load(SeqCst)
    }

    /// The signals whose counts have grown since the last call.
    pub fn take_unsettled(&self) -> Numbers {
        Numbers(self.unsettled.swap(0, SeqCst))
    }

    pub fn logged(&self) -> u64 {
        self.logged.load(SeqCst)
    }

    /// The signals and senders between two values of `logged`, as far as the log still has them.
    pub fn arrivals(&self, from: u64, to: u64) -> impl Iterator<Item = (Number, Pid)> {
        (from.max(to.saturating_sub(LOG_LENGTH))..to).filter_map(|position| {
            let entry = self.log[(position % LOG_LENGTH) as usize].load(Relaxed);
            Some((Number::new((entry & 0xff) as c_int).ok()?, (entry >> 8) as Pid))
        })
    }
}

impl Ptr<Tally> {
    /// Counts a signal and tells the loop, if it wants it. Safe in a signal handler.
    pub fn record(self, number: Number, sender: Pid) {
        if self.wanted.load(SeqCst) & number.bit() != 0 {
            let position = self.logged.fetch_add(1, Relaxed);
            let entry = (sender as u32) << 8 | number.get() as u32;
            self.log[(position % LOG_LENGTH) as usize].store(entry, Relaxed);
            self.caught[number.index()].fetch_add(1, SeqCst);
            self.unsettled.fetch_or(number.bit(), SeqCst);
            self.part::<Notifier>().notify(self.event_loop);
        }
    }
}
