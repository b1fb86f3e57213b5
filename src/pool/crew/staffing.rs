//! Waking, starting and letting go of threads.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::{Crew, HAS_LOOKOUT, HAS_ROOM, ONE_WORKING};
use crate::abi::{Errno, Result};
use crate::mem::Ptr;
use crate::pool::member::{Duty, Member};
use crate::pool::roster::{Place, Roster};
use crate::pool::worker;
use crate::sys::sync::{MutexGuard, cpus, tether, thread};

impl Crew {
    /// Returns whether a lookout will see to the queue.
    pub fn post_lookout(&self) -> bool {
        if self.outline.load(SeqCst) & HAS_LOOKOUT != 0 {
            return true;
        }
        let roster = self.roster();
        let member = roster.rested(Place::Elsewhere).filter(|_| roster.lookout.is_none());
        member.map(|member| self.call_up(roster, member, Duty::LookOut)).is_some()
    }

    /// Makes sure that what is in the queue will be seen to. Returns whether that took a thread.
    #[inline]
    pub fn attend(&'static self, place: Place) -> bool {
        self.vacancy().map(|_| self.fill_vacancy(place)).is_some()
    }

    fn fill_vacancy(&'static self, place: Place) {
        let mut roster = self.roster();
        let Some(duty) = self.vacancy() else { return };
        // Threads that took turns here would never rest for long enough to retire.
        let has_choice = self.cpus > 1 && !(place == Place::Here && self.is_overstaffed());
        let place = if has_choice { place } else { Place::Anywhere };
        // If no thread can be had, those at work will get to the job in the end.
        let member =
            roster.rested(place).or(roster.lookout).or_else(|| self.hire(&mut roster).ok());
        if let Some(member) = member {
            self.call_up(roster, member, duty);
        }
    }

    /// Gives a sleeping member a duty, and wakes it once the roster is unlocked.
    fn call_up(&self, mut roster: MutexGuard<'_, Roster>, member: Ptr<Member>, duty: Duty) {
        if duty == Duty::Work {
            member.note_call();
        }
        let nudge = self.assign(&mut roster, member, duty);
        drop(roster);
        nudge.send();
    }

    /// Calls one more worker beside any that have yet to get a core. They may be stuck behind another
    /// thread's time slice, while the next would get another core at once.
    #[cold]
    pub fn back_up_latecomers(&self) {
        let (summoned, outline) = (self.summoned.load(Relaxed), self.outline.load(Relaxed));
        // Two workers of brief jobs on one core would only get in each other's way.
        let has_core = !(self.has_brief_jobs() && self.takes_every_core());
        if self.cpus > 1
            && has_core
            && outline & HAS_ROOM != 0
            && self.needs_more_than((outline / ONE_WORKING).saturating_sub(summoned), || {
                self.queue.len()
            })
        {
            self.call_here();
        }
    }

    pub fn call_here(&self) {
        let roster = self.roster();
        if let Some(member) = roster.rested(Place::Here).filter(|_| self.has_room(&roster)) {
            self.call_up(roster, member, Duty::Work);
        }
    }

    /// As `attend`, but makes the kernel wake the worker on this core. Returns whether it called one.
    #[inline(never)]
    pub fn call_tethered(&self, now: u64) -> bool {
        if !self.may_tether.unwrap_or_else(|| !tether::is_filtered()) {
            self.tethering.give_up(now);
            return false;
        }
        let mut roster = self.roster();
        let is_needed = |_: &Ptr<Member>| self.vacancy() == Some(Duty::Work);
        let Some(member) = roster.rested(Place::Here).filter(is_needed) else { return false };
        member.note_call();
        member.hold();
        let (sleeper, nudge) = (member.thread.get(), self.assign(&mut roster, member, Duty::Work));
        drop(roster);
        let was_tethered = tether::with_tether(sleeper, || nudge.send()).is_ok();
        member.release(was_tethered);
        if !was_tethered {
            nudge.send();
            self.tethering.give_up(now);
        }
        true
    }

    /// Starts a thread, at rest.
    fn hire(&'static self, roster: &mut Roster) -> Result<Ptr<Member>> {
        if roster.is_closing {
            return Err(Errno::ECANCELED);
        }
        roster.members.try_reserve(1)?;
        let member = worker::start(self)?;
        roster.members.push(member);
        let _ = self.assign(roster, member, Duty::Rest);
        Ok(member)
    }

    /// Gives each idle thread a duty.
    fn rouse_all(&self, roster: &mut Roster, duty: Duty) {
        while let Some(idle) = roster.rested(Place::Anywhere).or(roster.lookout) {
            self.assign(roster, idle, duty).send();
        }
    }

    /// Starts threads up to the pool's size, or has those beyond it retire in time. It is enough if
    /// there is one.
    pub fn staff(&'static self) -> Result {
        let mut roster = self.roster();
        if roster.members.len() > self.queue.size() {
            // Each then decides afresh how long to rest.
            self.rouse_all(&mut roster, Duty::Work);
        }
        let mut hired = Ok(());
        while hired.is_ok() && roster.members.len() < self.queue.size() {
            hired = self.hire(&mut roster).map(drop);
        }
        self.publish(&roster);
        self.is_staffed.store(!roster.members.is_empty(), SeqCst);
        if roster.members.is_empty() { hired } else { Ok(()) }
    }

    /// Takes a thread off its duty, and then sees to the queue: with that thread again, unless it
    /// makes way.
    pub fn stand_down(&'static self, member: Ptr<Member>, from: Duty, makes_way: bool) {
        let mut roster = self.roster();
        if member.duty() != from {
            return;
        }
        let _ = self.assign(&mut roster, member, Duty::Rest);
        member.last_cpu.set(cpus::current().ok());
        if from == Duty::Work {
            self.activity.searching.fetch_sub(1, SeqCst);
        }
        if roster.is_closing {
            let duty = if self.queue.has_work() { Duty::Work } else { Duty::Leave };
            let _ = self.assign(&mut roster, member, duty);
        } else if makes_way {
            roster.call_last(member);
            drop(roster);
            self.attend(Place::Anywhere);
        } else if let Some(duty) = self.vacancy() {
            let _ = self.assign(&mut roster, member, duty);
        }
    }

    /// Takes no lock, on which new threads would queue up while the rest are started.
    pub fn is_overstaffed(&self) -> bool {
        self.headcount.load(Relaxed) > self.queue.size()
    }

    /// Lets a thread go that has rested for long, if the pool has more than its size.
    pub fn retire(&self, member: Ptr<Member>) {
        let mut roster = self.roster();
        let size = self.queue.size();
        if member.duty() != Duty::Rest || roster.members.len() <= size {
            return;
        }
        roster.members.retain(|&other| other != member);
        roster.spares = roster.spares.min(roster.members.len() - size);
        let _ = self.assign(&mut roster, member, Duty::Leave);
        // It has no use for the mutex any more, so this cannot wait long.
        roster.retired.replace(member).into_iter().for_each(worker::join);
    }

    /// Lets the queue run dry and joins every thread. Returns whether it could: a job that ends the
    /// process cannot wait for itself.
    pub fn dismiss(&self) -> bool {
        let mut roster = self.roster();
        roster.is_closing = true;
        self.rouse_all(&mut roster, if self.queue.is_empty() { Duty::Leave } else { Duty::Work });
        let (members, retired) = (std::mem::take(&mut roster.members), roster.retired.take());
        drop(roster);
        let is_other = |member: &Ptr<Member>| member.thread.get() != thread::current();
        let all_are_others = members.iter().all(is_other);
        members.into_iter().chain(retired).filter(is_other).for_each(worker::join);
        all_are_others
    }
}
