//! The pool's threads as a whole.
//!
//! Waking a thread costs more than many brief jobs do. So no worker is woken while another is
//! searching for a job, and while jobs are brief a small backlog gets only a lookout. No job is
//! stranded, because whoever stops searching, working or looking out says so first and checks the
//! queue after.

mod demand;
mod staffing;

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicI32, AtomicU64};

use crossbeam_utils::CachePadded;

use super::caller::Pause;
use super::hand::Hand;
use super::lookups::Lookups;
use super::member::{Duty, Member, Nudge};
use super::owed_ring::OwedRing;
use super::pace::{Lengths, Pace};
use super::queue::Queue;
use super::roster::Roster;
use super::tethering::Tethering;
use crate::mem::Ptr;
use crate::reactor::{Estimate, Spinner};
use crate::sys::settings;
use crate::sys::sync::{AtomicBool, AtomicU32, AtomicUsize, Mutex, MutexGuard, cpus, lock};

pub const MOST_SPARES: usize = 128;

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
    /// How many threads there are, for those who must not wait.
    pub headcount: AtomicUsize,
    /// The `Pace` and the length of the recent jobs, where submitters can read them cheaply.
    pace: AtomicU32,
    job_ns: AtomicU64,
    /// Whether the lookout, if there is one, wakes often enough to ring in a worker's place.
    pub is_glancing: AtomicBool,
    /// Whether loops answer replies with more jobs, and do not wait for a whole batch.
    is_refilled: AtomicBool,
    /// How many jobs the last busy loop had in flight, rounded up to a power of two.
    in_flight: AtomicUsize,
    /// The CPU on which it ran.
    loops_cpu: AtomicI32,
    pub pause: Pause,
    /// From calling a thread until it runs, if that is on another core.
    pub wake_delay: Estimate,
    pub tethering: CachePadded<Tethering>,
    /// How many may run at once, and on how many cores. A quota makes these differ.
    pub cpus: u32,
    cores: u32,
    pub may_spin: bool,
    /// Unless the user has said, it may where no system call filter is in force.
    may_tether: Option<bool>,
    pub is_staffed: AtomicBool,
    roster: CachePadded<Mutex<Roster>>,
    /// Locked by the one worker that may spin.
    pub spinner: CachePadded<Mutex<Spinner>>,
    pub hand: Hand,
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
            job_ns: AtomicU64::new(Lengths::default().mean_ns()),
            is_glancing: AtomicBool::new(false),
            is_refilled: AtomicBool::new(true),
            in_flight: AtomicUsize::new(0),
            loops_cpu: AtomicI32::new(-1),
            pause: Pause::default(),
            wake_delay: Estimate::new(5_000, 5_000..=30_000),
            tethering: Default::default(),
            may_tether: settings::switch(c"UVITE_TETHER"),
            cpus: cpus::usable() as u32,
            cores: cpus::allowed() as u32,
            may_spin: settings::may_spin(),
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
        self.headcount.store(roster.members.len(), Relaxed);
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
}
