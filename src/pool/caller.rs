//! How a loop calls on the crew for the jobs that it has queued.
//!
//! Where callbacks take longer than their jobs, the loop is what everything waits for. It then wakes
//! one worker for several jobs, and a lookout steps in should a callback not return.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::crew::Crew;
use super::global;
use super::pace::Pace;
use super::roster::Place;
use crate::event_loop::Loop;
use crate::mem::Ptr;
use crate::sys::sync::clock;

const PAUSE_NS: u64 = 400_000;
/// Opening a reply takes up to this long even if its callback does next to nothing.
const QUICK_REPLY_NS: u64 = 1_200;

#[derive(Default)]
pub struct Caller {
    /// The turn from which another job gets a thread of its own, if the crew still has a latecomer.
    backup_turn: Cell<Option<u64>>,
    /// The loop's time when it last woke a thread.
    last_call_ms: Cell<u64>,
    /// The loop's time when it last shared its core.
    last_sharing_ms: Cell<u64>,
    /// When this turn's first reply was opened, and how many were behind it.
    round: Cell<Option<(u64, usize)>>,
    /// What a reply took in the last turn that had several.
    reply_ns: Cell<u64>,
    /// Whether a job has been queued since the first of those replies.
    has_refilled: Cell<bool>,
    owes_call: Cell<bool>,
    /// Whether the job before had others beside it.
    had_company: Cell<bool>,
}

impl Caller {
    #[inline]
    pub fn announce_job(&self, crew: &'static Crew, event_loop: Ptr<Loop>, own_jobs: usize) {
        let has_called = crew.has_vacancy(own_jobs) && self.call(crew, event_loop, own_jobs);
        self.has_refilled.set(true);
        self.had_company.set(own_jobs > 1);
        let turn = event_loop.turns();
        let is_overdue = self.backup_turn.take().is_some_and(|due| due <= turn);
        if crew.has_latecomer() {
            let opens_burst = has_called && self.opens_burst(crew, event_loop);
            self.backup_turn.set(Some(if opens_burst { turn } else { turn + 1 }));
            if is_overdue && !has_called {
                crew.back_up_latecomers();
            }
        }
        leave_cores_to(crew, event_loop);
    }

    /// Whether a second job should bring a second worker from here, and not wait for the first to.
    fn opens_burst(&self, crew: &Crew, event_loop: Ptr<Loop>) -> bool {
        let follows_lull = self.last_call_ms.replace(event_loop.now()) != event_loop.now();
        match (crew.has_brief_jobs(), self.is_bottleneck(crew)) {
            // The first is slow to wake, and would call a lookout, which costs as much.
            (true, false) => follows_lull,
            // The first would call one on its own core, and the loop's would stay idle.
            (false, true) => event_loop.unopened_replies() == 0,
            _ => false,
        }
    }

    /// Comes before each reply's callback, so a call that was put off is made before they run out.
    #[inline]
    pub fn note_reply(&self, event_loop: Ptr<Loop>, own_jobs: usize) {
        let Some(crew) = global::current() else { return };
        match (self.round.get(), event_loop.unopened_replies()) {
            (None, behind @ 1..) => {
                self.round.set(Some((clock::now_ns(), behind)));
                self.has_refilled.set(false);
            }
            (Some((start, opened)), 0) => {
                self.round.set(None);
                self.reply_ns.set((clock::now_ns() - start) / opened as u64);
                crew.set_refilled(self.has_refilled.get());
                crew.set_in_flight(own_jobs);
                crew.set_loops_core();
                self.share_core(crew, event_loop);
            }
            _ => {}
        }
        if self.owes_call.take() && crew.has_vacancy(own_jobs) {
            self.call(crew, event_loop, own_jobs);
        }
        leave_cores_to(crew, event_loop);
    }

    /// A loop that refills the queue and then sleeps takes turns with a worker on its own core. No core
    /// then falls idle, so each wake-up is a cheap one. Where that does not last, it is seldom tried.
    fn share_core(&self, crew: &Crew, event_loop: Ptr<Loop>) {
        let mostly_sleeps = self.has_refilled.get() && !self.is_bottleneck(crew);
        let is_new_try = || self.last_sharing_ms.replace(event_loop.now()) != event_loop.now();
        if mostly_sleeps && crew.has_use_for_last_core() && is_new_try() {
            crew.call_here();
        }
    }

    fn is_bottleneck(&self, crew: &Crew) -> bool {
        self.reply_ns.get() > QUICK_REPLY_NS.max(crew.job_ns() / 2)
    }

    /// Whether a single worker would keep up with the loop.
    fn needs_one_worker(&self, crew: &Crew) -> bool {
        match crew.pace() {
            Pace::Tiny | Pace::Brief => self.is_bottleneck(crew),
            Pace::Short => self.reply_ns.get() > crew.job_ns(),
            Pace::Long => false,
        }
    }

    /// Whether the loop has replies to open for longer than it would take to wake a worker, and for
    /// that to empty the queue. With none at work, each job that is not queued has its reply.
    fn outlasts_backlog(&self, crew: &Crew, own_jobs: usize) -> bool {
        let backlog = crew.queue.len();
        let replies = own_jobs.saturating_sub(backlog + 1) as u64;
        replies * self.reply_ns.get() > 2 * crew.wake_delay.in_ns() + backlog as u64 * crew.job_ns()
    }

    /// Returns whether that took a thread.
    #[inline(never)]
    fn call(&self, crew: &'static Crew, event_loop: Ptr<Loop>, own_jobs: usize) -> bool {
        let (replies, is_bottleneck) = (event_loop.unopened_replies(), self.is_bottleneck(crew));
        let is_first = crew.working() == 0;
        if !crew.has_brief_jobs() {
            event_loop.spinner().note_slow_answer();
        }
        if is_first && self.needs_one_worker(crew) {
            let can_wait = crew.pause.is_on() && self.outlasts_backlog(crew, own_jobs);
            if can_wait && crew.post_lookout() {
                self.owes_call.set(true);
                return false;
            }
            crew.pause.begin();
        }
        let needs_own_core = if is_first { replies > 0 || own_jobs > 1 } else { is_bottleneck };
        let is_lone = is_first && !needs_own_core && !self.had_company.get();
        if is_lone && tether(crew, event_loop) {
            return true;
        }
        // Its own core will soon fall free, and a hand-off there is the cheapest. But a lone worker
        // of brief jobs gains more by spinning on another.
        let shares_core = !is_first || crew.is_known_not_brief() || !crew.may_spin;
        crew.attend(match (needs_own_core, shares_core) {
            (true, _) => Place::Elsewhere,
            (false, true) => Place::Here,
            (false, false) => Place::Anywhere,
        })
    }
}

/// Starts a lone job on this core, if that pays and spinning does not. Returns whether it did.
fn tether(crew: &Crew, event_loop: Ptr<Loop>) -> bool {
    let now = clock::now_ns();
    crew.tethering.would_pay(crew.job_ns(), now)
        && event_loop.spinner().is_dormant(now)
        && crew.call_tethered(now)
}

/// A loop that spun while the crew has every core would take one from a worker.
#[inline]
fn leave_cores_to(crew: &Crew, event_loop: Ptr<Loop>) {
    if crew.takes_every_core() {
        event_loop.spinner().forgo();
    }
}

/// The time just after such a loop has woken its worker. A second worker might take the loop's core,
/// so none is called; and the loop is rung for the first reply.
#[derive(Default)]
pub struct Pause {
    end_ns: AtomicU64,
}

impl Pause {
    fn begin(&self) {
        self.end_ns.store(clock::now_ns() + PAUSE_NS, Relaxed);
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.covers(clock::now_ns())
    }

    #[inline]
    pub fn covers(&self, now: u64) -> bool {
        now < self.end_ns.load(Relaxed)
    }
}
