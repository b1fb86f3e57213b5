//! Deciding which threads to wake, start and let go.
//!
//! Waking a thread costs more than many brief jobs do. So nobody is woken while a worker is
//! searching for a job, and while jobs are brief a backlog gets only a lookout. No job is stranded,
//! because whoever stops searching, working or looking out says so first and checks the queue after.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crossbeam_utils::CachePadded;

use super::caller::Pause;
use super::hand::Hand;
use super::lookups::Lookups;
use super::owed_ring::OwedRing;
use super::pace::{Lengths, Pace};
use super::queue::Queue;
use super::roster::{Duty, Member, Nudge, Place, Roster};
use super::worker;
use crate::abi::{Errno, Result};
use crate::mem::Ptr;
use crate::reactor::Spinner;
use crate::sys::sync::{AtomicBool, AtomicU32, AtomicUsize, Mutex, MutexGuard, cpus, lock, thread};

pub const MOST_SPARES: usize = 128;
/// A smaller backlog is gone by the time that another thread has woken up to help.
const WORTH_SHARING_NS: u64 = 16_000;

// The bits of `Crew::outline`, below the number of threads at work.
const HAS_ROOM: u32 = 1;
const WANTS_LOOKOUT: u32 = 2;
const HAS_LOOKOUT: u32 = 4;
const ONE_WORKING: u32 = 8;

/// Written by workers for every job, so kept away from what submitters read.
#[derive(Default)]
pub struct Activity {
    /// Workers that are between jobs.
    pub searching: AtomicUsize,
    pub started: AtomicU64,
    pub lengths: Lengths,
}

pub struct Crew {
    pub queue: Queue,
    pub activity: CachePadded<Activity>,
    /// As much of the roster as a submitter needs, without the mutex.
    outline: AtomicU32,
    /// Threads that have been called to work and have yet to get a core.
    pub summoned: AtomicU32,
    /// How many threads there are, and how many of them work: for those who must not wait.
    pub headcount: [AtomicUsize; 2],
    /// The `Pace` of the recent jobs, where submitters can read it cheaply.
    pace: AtomicU32,
    /// Whether the lookout, if there is one, wakes often enough to ring in a worker's place.
    pub is_glancing: AtomicBool,
    pub pause: Pause,
    cpus: u32,
    pub is_staffed: AtomicBool,
    roster: CachePadded<Mutex<Roster>>,
    /// Locked by the one worker that may spin.
    pub spinner: CachePadded<Mutex<Spinner>>,
    pub hand: CachePadded<Hand>,
    pub owed_ring: CachePadded<OwedRing>,
    pub lookups: Lookups,
}

impl Crew {
    pub fn new(queue: Queue) -> Crew {
        Crew {
            queue,
            activity: Default::default(),
            outline: AtomicU32::new(0),
            summoned: AtomicU32::new(0),
            headcount: Default::default(),
            pace: AtomicU32::new(Pace::Long as u32),
            is_glancing: AtomicBool::new(false),
            pause: Pause::default(),
            cpus: cpus::usable() as u32,
            is_staffed: AtomicBool::new(false),
            roster: Default::default(),
            spinner: Mutex::new(Spinner::for_pool()).into(),
            hand: Default::default(),
            owed_ring: Default::default(),
            lookups: Lookups::default(),
        }
    }

    pub fn roster(&self) -> MutexGuard<'_, Roster> {
        lock(&self.roster)
    }

    /// Whether one more thread may work.
    pub fn has_room(&self, roster: &Roster) -> bool {
        roster.working < self.queue.size() + roster.spares
    }

    pub fn can_grow(&self, roster: &Roster) -> bool {
        self.queue.is_elastic && roster.spares < MOST_SPARES
    }

    fn publish(&self, roster: &Roster) {
        let has_room = self.has_room(roster);
        let wants_lookout = roster.lookout.is_none() && (has_room || self.can_grow(roster));
        let outline = roster.working as u32 * ONE_WORKING
            + u32::from(has_room) * HAS_ROOM
            + u32::from(wants_lookout) * WANTS_LOOKOUT
            + u32::from(roster.lookout.is_some()) * HAS_LOOKOUT;
        self.outline.store(outline, SeqCst);
        self.headcount[0].store(roster.members.len(), Relaxed);
        self.headcount[1].store(roster.working, Relaxed);
    }

    /// Changes a member's duty. One that starts to work counts as searching from here on.
    pub fn assign(&self, roster: &mut Roster, member: Ptr<Member>, duty: Duty) -> Nudge {
        if duty == Duty::Work {
            self.activity.searching.fetch_add(1, SeqCst);
            self.summoned.fetch_add(1, Relaxed);
        }
        let was_lookout = roster.lookout == Some(member);
        let nudge = roster.assign(member, duty);
        self.publish(roster);
        if was_lookout {
            // Only now can no worker still count on the lookout to ring for it.
            self.owed_ring.settle();
        }
        nudge
    }

    #[inline]
    pub fn note_job(&self, length_ns: u64, now: u64) {
        self.set_pace(self.activity.lengths.add(length_ns, now));
    }

    pub fn expect_jobs_of(&self, length_ns: u64) {
        self.set_pace(self.activity.lengths.start_from(length_ns));
    }

    #[inline]
    fn set_pace(&self, pace: Pace) {
        if self.pace() != pace {
            self.pace.store(pace as u32, Relaxed);
        }
    }

    #[inline]
    pub fn pace(&self) -> Pace {
        Pace::from_number(self.pace.load(Relaxed))
    }

    /// Whether one more than `working` is worth waking.
    #[inline]
    fn needs_more_than(&self, working: u32) -> bool {
        let work_for_each = || self.queue.len() as u64 * self.job_ns() / u64::from(working);
        working == 0
            || match self.pace() {
                Pace::Tiny => false,
                Pace::Brief => {
                    working < self.cpus && work_for_each() > WORTH_SHARING_NS && !self.pause.is_on()
                }
                Pace::Short | Pace::Long => true,
            }
    }

    /// The mean length of the recent jobs.
    #[inline]
    pub fn job_ns(&self) -> u64 {
        self.activity.lengths.mean_ns()
    }

    #[inline]
    pub fn has_brief_jobs(&self) -> bool {
        self.pace() <= Pace::Brief
    }

    #[inline]
    pub fn working(&self) -> u32 {
        self.outline.load(Relaxed) / ONE_WORKING
    }

    #[inline]
    pub fn takes_every_core(&self) -> bool {
        self.working() >= self.cpus
    }

    /// Whether jobs like the recent ones would spend much of their time on waking the loop.
    #[inline]
    pub fn gains_by_fewer_rings(&self) -> bool {
        self.has_brief_jobs() || self.is_crowded()
    }

    #[inline]
    fn is_crowded(&self) -> bool {
        self.pace() == Pace::Short && self.takes_every_core()
    }

    /// Whether a ring is worth putting off, and a lookout will soon send it if the next job is long.
    #[inline]
    pub fn is_streaming(&self) -> bool {
        self.outline.load(SeqCst) & HAS_LOOKOUT != 0
            && self.is_glancing.load(SeqCst)
            && self.gains_by_fewer_rings()
    }

    /// The duty that another thread should take up, if any.
    #[inline]
    fn vacancy(&self) -> Option<Duty> {
        let outline = self.outline.load(SeqCst);
        let duty = if outline & HAS_ROOM != 0 && self.needs_more_than(outline / ONE_WORKING) {
            Duty::Work
        } else if outline & WANTS_LOOKOUT != 0 {
            Duty::LookOut
        } else {
            return None;
        };
        let is_needed = || match duty {
            Duty::Work => self.queue.has_work(),
            _ => self.is_worth_watching(),
        };
        (self.activity.searching.load(SeqCst) == 0 && is_needed()).then_some(duty)
    }

    /// Whether a lookout could be of use: to start a job, or to let workers put off their rings.
    #[inline]
    pub fn is_worth_watching(&self) -> bool {
        self.queue.has_work() || (self.is_crowded() && !self.queue.is_empty())
    }

    #[inline]
    pub fn has_vacancy(&self) -> bool {
        self.vacancy().is_some()
    }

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
        // If no thread can be had, those at work will get to the job in the end.
        let member =
            roster.rested(place).or(roster.lookout).or_else(|| self.hire(&mut roster).ok());
        if let Some(member) = member {
            self.call_up(roster, member, duty);
        }
    }

    /// Gives a sleeping member a duty, and wakes it once the roster is unlocked.
    fn call_up(&self, mut roster: MutexGuard<'_, Roster>, member: Ptr<Member>, duty: Duty) {
        let nudge = self.assign(&mut roster, member, duty);
        drop(roster);
        nudge.send();
    }

    /// Whether a thread has been called to work and has yet to get a core.
    #[inline]
    pub fn has_latecomer(&self) -> bool {
        self.summoned.load(Relaxed) > 0
    }

    /// For when there has been a latecomer since an earlier turn. It may be stuck behind another
    /// thread's time slice, while the next would get a core at once.
    #[cold]
    pub fn back_up_latecomers(&self) {
        let (summoned, outline) = (self.summoned.load(Relaxed), self.outline.load(Relaxed));
        if outline & HAS_ROOM != 0
            && self.needs_more_than((outline / ONE_WORKING).saturating_sub(summoned))
        {
            let roster = self.roster();
            if let Some(member) = roster.rested(Place::Here).filter(|_| self.has_room(&roster)) {
                self.call_up(roster, member, Duty::Work);
            }
        }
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
        self.headcount[0].load(Relaxed) > self.queue.size()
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
