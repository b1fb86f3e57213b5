//! How many threads the queued jobs are worth. None of this takes the roster's mutex.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::{Crew, HAS_LOOKOUT, HAS_ROOM, ONE_WORKING, WANTS_LOOKOUT};
use crate::pool::member::{Arrival, Duty};
use crate::pool::pace::{BRIEF_NS, Pace, TINY_NS};
use crate::sys::sync::{clock, cpus};

/// About half of what a loop takes to open a reply and queue the next job.
const GATHERING_NS_PER_JOB: u64 = 30;
const LONGEST_GATHERING_NS: u64 = 16_000;
/// About what it costs to switch from a worker to its loop, and back.
const CORE_SHARING_NS: u64 = 8_000;

impl Crew {
    #[inline]
    pub fn note_job(&self, length_ns: u64, now: u64) {
        self.set_pace(self.activity.lengths.add(length_ns, now));
        let mean_ns = self.activity.lengths.mean_ns();
        if self.job_ns().abs_diff(mean_ns) > mean_ns / 8 {
            self.job_ns.store(mean_ns, Relaxed);
        }
    }

    pub fn note_arrival(&self, (arrival, delay_ns): (Arrival, u64)) {
        match arrival {
            Arrival::Far => {
                self.wake_delay.add(delay_ns);
                self.tethering.note_far_start(self.wake_delay.in_ns());
            }
            Arrival::Near => self.tethering.note_near_start(),
            Arrival::Tethered => self.tethering.note_tethered_start(
                delay_ns,
                self.wake_delay.in_ns(),
                clock::now_ns(),
            ),
        }
    }

    pub fn expect_jobs_of(&self, length_ns: u64) {
        self.set_pace(self.activity.lengths.start_from(length_ns));
        self.job_ns.store(length_ns, Relaxed);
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
    pub(super) fn needs_more_than(&self, working: u32, backlog: impl Fn() -> usize) -> bool {
        let work_for_each = || self.shareable_ns(backlog()) / u64::from(working);
        working == 0
            || match self.pace() {
                Pace::Tiny => false,
                Pace::Brief => {
                    working < self.cpus
                        && work_for_each() > self.worth_sharing_ns()
                        && !self.pause.is_on()
                }
                Pace::Short => !self.pause.is_on(),
                Pace::Long => true,
            }
    }

    #[inline]
    fn shareable_ns(&self, backlog: usize) -> u64 {
        backlog as u64 * self.job_ns().saturating_sub(TINY_NS)
    }

    /// Whether one core is left without a worker, and the backlog is worth one there.
    #[inline]
    pub fn has_use_for_last_core(&self) -> bool {
        let working = self.working();
        self.pace() == Pace::Brief
            && working > 0
            && working + 1 == self.cores
            && self.cpus == self.cores
            && self.shareable_ns(self.queue.len()) > u64::from(working) * CORE_SHARING_NS
    }

    #[inline]
    pub fn set_refilled(&self, is_refilled: bool) {
        if self.is_refilled() != is_refilled {
            self.is_refilled.store(is_refilled, Relaxed);
        }
    }

    #[inline]
    pub fn is_refilled(&self) -> bool {
        self.is_refilled.load(Relaxed)
    }

    #[inline]
    pub fn set_in_flight(&self, jobs: usize) {
        if self.in_flight.load(Relaxed) != jobs.next_power_of_two() {
            self.in_flight.store(jobs.next_power_of_two(), Relaxed);
        }
    }

    #[inline]
    pub fn set_loops_core(&self) {
        if let Ok(cpu) = cpus::current()
            && cpu != self.loops_cpu.load(Relaxed)
        {
            self.loops_cpu.store(cpu, Relaxed);
        }
    }

    /// Whether this thread is on the loop's core, if the crew is so large that one worker should be.
    #[inline]
    pub fn shares_loops_core(&self) -> Option<bool> {
        (self.working() >= self.cores).then(|| cpus::current() == Ok(self.loops_cpu.load(Relaxed)))
    }

    /// How long tiny jobs may gather before their loop could run out of replies.
    #[inline]
    pub fn gathering_ns(&self) -> u64 {
        (self.in_flight.load(Relaxed) as u64 * GATHERING_NS_PER_JOB).min(LONGEST_GATHERING_NS)
    }

    /// Sharing a smaller backlog takes more time in wake-ups than it saves.
    #[inline]
    fn worth_sharing_ns(&self) -> u64 {
        2 * self.wake_delay.in_ns()
    }

    /// The mean length of the recent jobs, to within an eighth.
    #[inline]
    pub fn job_ns(&self) -> u64 {
        self.job_ns.load(Relaxed)
    }

    #[inline]
    pub fn has_brief_jobs(&self) -> bool {
        self.pace() <= Pace::Brief
    }

    #[inline]
    pub fn has_short_jobs(&self) -> bool {
        self.pace() == Pace::Short
    }

    /// Jobs also count as long before any have run, and after one has blocked.
    #[inline]
    pub fn is_known_not_brief(&self) -> bool {
        self.has_short_jobs() || self.job_ns() > 4 * BRIEF_NS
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
        let is_mostly_brief = || self.pace() == Pace::Long && self.job_ns() < BRIEF_NS;
        (self.has_short_jobs() || is_mostly_brief()) && self.takes_every_core()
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
    pub(super) fn vacancy(&self) -> Option<Duty> {
        self.vacancy_for(|| self.queue.len())
    }

    #[inline]
    fn vacancy_for(&self, backlog: impl Fn() -> usize) -> Option<Duty> {
        let outline = self.outline.load(SeqCst);
        let duty =
            if outline & HAS_ROOM != 0 && self.needs_more_than(outline / ONE_WORKING, backlog) {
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
        if self.activity.searching.load(SeqCst) == 0 {
            return is_needed().then_some(duty);
        }
        // A latecomer may wait out a time slice, and meanwhile each reply would ring.
        let is_unwatched = outline & WANTS_LOOKOUT != 0 && self.has_latecomer();
        (is_unwatched && self.is_crowded() && !self.queue.is_empty()).then_some(Duty::LookOut)
    }

    /// Whether a lookout could be of use: to start a job, or to let workers put off their rings.
    #[inline]
    pub fn is_worth_watching(&self) -> bool {
        self.queue.has_work() || (self.is_crowded() && !self.queue.is_empty())
    }

    /// For a loop, which judges by its own jobs: reading the queue's length would slow the workers,
    /// and they will do so themselves.
    #[inline]
    pub fn has_vacancy(&self, own_jobs: usize) -> bool {
        self.vacancy_for(|| own_jobs).is_some()
    }

    /// Whether a thread has been called to work and has yet to get a core.
    #[inline]
    pub fn has_latecomer(&self) -> bool {
        self.summoned.load(Relaxed) > 0
    }
}
