//! The pool's threads and what each is doing. All of it is used under the crew's mutex.

use std::cell::Cell;

use super::member::{Duty, Member, Nudge};
use crate::mem::{List, Ptr};
use crate::sys::sync::cpus;

/// How many threads of a large pool are looked at to choose one.
const MOST_CANDIDATES: usize = 32;

/// A CPU, as seen by the calling thread. The kernel wakes a thread on an idle core if there is one,
/// and otherwise mostly where it last ran, however long it must wait there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Anywhere,
    /// Unless a worker is here already.
    Here,
    Elsewhere,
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
        member.set_duty(duty)
    }
}
