//! One of the pool's threads, as the others see it: its duty, and how it is called to that.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

use crate::mem::{Link, contains};
use crate::sys::sync::{AtomicU32, clock, cpus, futex, yield_now};

// The states of `Member::tether`.
const UNTETHERED: u32 = 0;
const HELD: u32 = 1;
const RELEASED: u32 = 2;
/// A worker of a higher priority than its caller's cannot give way by yielding.
const MOST_YIELDS: u32 = 16;
const NAP: Duration = Duration::from_micros(100);

/// How a thread has come to work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    /// On another core than its caller's.
    Far,
    Near,
    Tethered,
}

/// What a thread is to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Duty {
    Rest,
    /// Take jobs for as long as there are any.
    Work,
    /// Take none, but step in if the queue stalls.
    LookOut,
    Leave,
}

/// A pool thread. Only the holder of the crew's mutex changes its duty.
pub struct Member {
    duty: AtomicU32,
    pub link: Link<Member>,
    /// The CPU on which it last went to rest from a duty.
    pub last_cpu: Cell<Option<c_int>>,
    /// When, and from which CPU, it was called to work. That is its own once it has seen its duty.
    call: Cell<Option<(u64, Option<c_int>)>>,
    /// Whether its caller is changing its affinity, or has done so and put it back.
    tether: AtomicU32,
    pub thread: Cell<libc::pthread_t>,
}
contains!(Member: Link<Member> = link);

impl Member {
    pub fn new() -> Member {
        Member {
            duty: AtomicU32::new(Duty::Rest as u32),
            link: Link::new(),
            last_cpu: Cell::new(None),
            call: Cell::new(None),
            tether: AtomicU32::new(UNTETHERED),
            thread: Default::default(),
        }
    }

    pub fn duty(&self) -> Duty {
        [Duty::Rest, Duty::Work, Duty::LookOut, Duty::Leave][self.duty.load(Acquire) as usize]
    }

    pub fn set_duty(&self, duty: Duty) -> Nudge {
        self.duty.store(duty as u32, Release);
        Nudge(&self.duty)
    }

    pub fn note_call(&self) {
        self.call.set(Some((clock::now_ns(), cpus::current().ok())));
    }

    /// Comes before the duty, so that the member starts no job until `release`.
    pub fn hold(&self) {
        self.tether.store(HELD, Relaxed);
    }

    pub fn release(&self, was_tethered: bool) {
        self.tether.store(if was_tethered { RELEASED } else { UNTETHERED }, Release);
    }

    /// On its own thread: waits to be released, and tells how it has come and how long that took.
    pub fn arrive(&self) -> Option<(Arrival, u64)> {
        let (time, cpu) = self.call.take()?;
        for tries in (0..).take_while(|_| self.tether.load(Acquire) == HELD) {
            if tries < MOST_YIELDS {
                yield_now();
            } else {
                futex::wait(&self.tether, HELD, Some(NAP));
            }
        }
        let arrival = match self.tether.swap(UNTETHERED, Relaxed) {
            RELEASED => Arrival::Tethered,
            _ if cpu == cpus::current().ok() => Arrival::Near,
            _ => Arrival::Far,
        };
        Some((arrival, clock::now_ns().saturating_sub(time)))
    }

    /// Sleeps while the duty is `duty`. Returns whether `timeout` ran out first.
    pub fn sleep_through(&self, duty: Duty, timeout: Option<Duration>) -> bool {
        let deadline = timeout.map(|timeout| Instant::now() + timeout);
        while self.duty() == duty {
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            if futex::wait(&self.duty, duty as u32, left) {
                return true;
            }
        }
        false
    }
}

/// Wakes a member whose duty has changed. Use it after unlocking, or the member may wake only to wait
/// for the mutex.
#[must_use]
pub struct Nudge(*const AtomicU32);

impl Nudge {
    pub fn send(&self) {
        futex::wake(self.0);
    }
}
