//! The pool's threads and what each is doing. All of it is used under the crew's mutex.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::{Duration, Instant};

use crate::mem::{Link, List, Ptr, contains};
use crate::sys::sync::{AtomicU32, clock, cpus, futex};

/// How many threads of a large pool are looked at to choose one.
const MOST_CANDIDATES: usize = 32;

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

/// A CPU, as seen by the calling thread. The kernel wakes a thread on an idle core if there is one,
/// and otherwise mostly where it last ran, however long it must wait there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Anywhere,
    /// Unless a worker is here already.
    Here,
    Elsewhere,
}

/// A pool thread. Only the holder of the crew's mutex changes its duty.
pub struct Member {
    duty: AtomicU32,
    link: Link<Member>,
    /// The CPU on which it last went to rest from a duty.
    pub last_cpu: Cell<Option<c_int>>,
    /// When, and from which CPU, it was called to work. That is its own once it has seen its duty.
    call: Cell<Option<(u64, Option<c_int>)>>,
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
            thread: Default::default(),
        }
    }

    pub fn duty(&self) -> Duty {
        [Duty::Rest, Duty::Work, Duty::LookOut, Duty::Leave][self.duty.load(Acquire) as usize]
    }

    pub fn note_call(&self) {
        self.call.set(Some((clock::now_ns(), cpus::current().ok())));
    }

    /// On its own thread: how long ago it was called, if that was from another core.
    pub fn take_wake_delay(&self) -> Option<u64> {
        let (time, cpu) = self.call.take()?;
        (cpu != cpus::current().ok()).then(|| clock::now_ns().saturating_sub(time))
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
    pub fn send(self) {
        futex::wake(self.0);
    }
}

#[derive(Default)]
pub struct Roster {
    pub members: Vec<Ptr<Member>>,
    /// The one that rested last comes first: its caches are warm, and the others can retire.
    resting: List<Member>,
    /// How often no member was to be had on the caller's core. It wraps.
    tries: Cell<u8>,
    pub lookout: Option<Ptr<Member>>,
    pub working: usize,
    /// How many may work beyond the pool's size.
    pub spares: usize,
    /// A thread that has left and is yet to be joined.
    pub retired: Option<Ptr<Member>>,
    pub is_closing: bool,
}

// SAFETY: members are on the heap until joined, and their plain fields are used under the mutex.
unsafe impl Send for Roster {}

impl Roster {
    /// A resting member: if possible one that went to rest in `place`, or has yet to work.
    pub fn rested(&self, place: Place) -> Option<Ptr<Member>> {
        let here = cpus::current().ok();
        let ran_here = |member: &Ptr<Member>| member.last_cpu.get() == here;
        let mut workers =
            self.members.iter().take(MOST_CANDIDATES).filter(|m| m.duty() == Duty::Work);
        let wants_here = match place {
            Place::Anywhere => return self.resting.front(),
            Place::Here => !workers.any(ran_here),
            Place::Elsewhere => false,
        };
        let suits = |member: &Ptr<Member>| {
            member.last_cpu.get().is_none() || ran_here(member) == wants_here
        };
        let mut suited = self.resting.iter().take(MOST_CANDIDATES).filter(suits);
        // Some kernels leave a thread on its waker's core only while it is little used.
        if wants_here && self.working == 0 {
            return suited.last().or_else(|| self.likely_to_come());
        }
        suited.next().or(self.resting.front())
    }

    /// A member that the kernel may move to this core. With cores idle, that tends to be one that is
    /// little used, and with all of them busy one that is much used. So this tries each for a while.
    fn likely_to_come(&self) -> Option<Ptr<Member>> {
        self.tries.update(|tries| tries.wrapping_add(1));
        if self.tries.get() < u8::MAX / 2 { self.resting.front() } else { self.resting.back() }
    }

    /// Puts a resting member behind all the others.
    pub fn call_last(&mut self, member: Ptr<Member>) {
        member.link.unlink();
        self.resting.push_back(member);
    }

    pub fn assign(&mut self, member: Ptr<Member>, duty: Duty) -> Nudge {
        match member.duty() {
            Duty::Rest => member.link.unlink(),
            Duty::Work => self.working -= 1,
            Duty::LookOut => self.lookout = None,
            Duty::Leave => {}
        }
        match duty {
            Duty::Rest => self.resting.push_front(member),
            Duty::Work => self.working += 1,
            Duty::LookOut => self.lookout = Some(member),
            Duty::Leave => {}
        }
        member.duty.store(duty as u32, Release);
        Nudge(&member.duty)
    }
}
