//! A worker at work: finding jobs, running them and sending them back.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::block_detector::BlockDetector;
use super::crew::Crew;
use super::heap_anchor::HeapAnchor;
use super::job::Claimed;
use super::owed_ring::Due;
use super::pace::{INTERRUPTION_NS, Pace};
use super::queue::Permit;
use super::roster::Place;
use super::ticket::Ticket;
use crate::reactor::Spinner;
use crate::sys::sync::{MutexGuard, clock, yield_now};

/// Reading the clock is a good part of a tiny job.
const TINY_JOBS_PER_LAP: u32 = 8;

enum Find {
    Queued(Ticket),
    Handed(Claimed),
}

type Found = Option<(Find, Option<Permit<'static>>)>;

pub struct Shift {
    crew: &'static Crew,
    /// When the last timed job ended, or the search for one did.
    now: u64,
    /// How long the last job took.
    job_ns: u64,
    blocks: BlockDetector,
    pub anchor: HeapAnchor,
    prefers_limited: bool,
    /// Whether this worker stops spinning, and lets another take over. Each does after its first job,
    /// since programs may count on jobs reaching every thread. So does one that shares its loop's
    /// core: the kernel takes tens of milliseconds to move it, but may wake the next elsewhere.
    makes_way: bool,
    /// If its loop woke it on its own core, and there has been no backlog since: the thread's CPU
    /// time before the current job.
    tethered_at: Option<u64>,
}

impl Shift {
    pub fn new(crew: &'static Crew) -> Shift {
        Shift {
            crew,
            now: 0,
            job_ns: 0,
            blocks: BlockDetector::default(),
            anchor: HeapAnchor::default(),
            prefers_limited: false,
            makes_way: true,
            tethered_at: None,
        }
    }

    /// Works until there is nothing to do. Returns whether the thread should make way for the others.
    pub fn work(&mut self, was_tethered: bool) -> bool {
        self.tethered_at = was_tethered.then(clock::thread_ns);
        let (crew, rest_ns) = (self.crew, self.lap());
        crew.summoned.fetch_sub(1, Relaxed);
        self.blocks.begin_shift(self.now);
        if let Ok(spinner) = crew.spinner.try_lock() {
            spinner.slept(rest_ns);
            if was_tethered {
                spinner.stand_by();
            }
        }
        let mut found = self.search();
        let has_worked = found.is_some();
        while let Some((find, permit)) = found {
            crew.activity.searching.fetch_sub(1, SeqCst);
            let done = self.work_through(find, permit);
            // The loop may answer with another job at once, and must find this worker searching.
            crew.activity.searching.fetch_add(1, SeqCst);
            found = match done {
                Some(done) => self.send_back(done),
                None => self.search(),
            };
        }
        has_worked && std::mem::take(&mut self.makes_way)
    }

    /// Goes straight from job to job while there is a backlog. Returns the last, if it has run.
    #[inline]
    fn work_through(
        &mut self,
        mut find: Find,
        mut permit: Option<Permit<'static>>,
    ) -> Option<Claimed> {
        let crew = self.crew;
        crew.activity.started.fetch_add(1, Relaxed);
        let mut untimed = 0;
        loop {
            if crew.attend(Place::Elsewhere) {
                // Waking a thread is no part of the job's length.
                self.lap();
                untimed = 0;
            }
            self.prefers_limited = permit.is_none();
            let was_queued = matches!(find, Find::Queued(_));
            let done = self.carry_out(find);
            let next = was_queued.then(|| self.take(permit, done.is_none())).flatten();
            untimed += 1;
            if next.is_none() || untimed == TINY_JOBS_PER_LAP || crew.pace() != Pace::Tiny {
                self.time_jobs(std::mem::take(&mut untimed));
            }
            let Some((ticket, next_permit)) = next else { return done };
            self.tethered_at = None;
            crew.activity.started.fetch_add(1, Relaxed);
            done.into_iter().for_each(|done| self.post(done));
            (find, permit) = (Find::Queued(ticket), next_permit);
        }
    }

    /// Cancelled jobs come in runs, and their loop wants their cache lines itself. Elsewhere, looking
    /// at a stub first would only put off the prefetch.
    #[inline]
    fn take(
        &self,
        mut permit: Option<Permit<'static>>,
        may_be_void: bool,
    ) -> Option<(Ticket, Option<Permit<'static>>)> {
        loop {
            let ticket;
            (ticket, permit) = self.crew.queue.take(self.prefers_limited, permit)?;
            if !(may_be_void && ticket.discard_if_void()) {
                ticket.prefetch();
                return Some((ticket, permit));
            }
        }
    }

    /// Learns from the `count` jobs since the last lap.
    #[inline]
    fn time_jobs(&mut self, count: u32) {
        let (crew, lap_ns) = (self.crew, self.lap());
        // Shared out among tiny jobs, a long one would pass for an interruption.
        self.job_ns = if lap_ns < INTERRUPTION_NS.end { lap_ns / u64::from(count) } else { lap_ns };
        if self.blocks.has_blocked(self.now, lap_ns, || crew.job_ns()) {
            crew.activity.lengths.add_block(lap_ns, self.now);
        }
        crew.note_job(self.job_ns, self.now);
        self.anchor.note_job(self.job_ns);
        if let Some(used) = &mut self.tethered_at {
            let before = std::mem::replace(used, clock::thread_ns());
            crew.tethering.note_job(*used - before, self.now);
        }
    }

    /// The time since the last call.
    fn lap(&mut self) -> u64 {
        let before = std::mem::replace(&mut self.now, clock::now_ns());
        self.now - before
    }

    /// A worker that shares its loop's core would only keep the loop from bringing jobs.
    fn spinner(&self) -> Option<MutexGuard<'static, Spinner>> {
        if self.tethered_at.is_some() || self.crew.shares_loops_core() == Some(true) {
            return None;
        }
        let spinner = self.crew.spinner.try_lock().ok()?;
        (!self.makes_way && spinner.is_willing(self.now)).then_some(spinner)
    }

    #[inline]
    fn spin(&mut self, spinner: &Spinner, is_ready: impl Fn() -> bool) -> bool {
        let found = spinner.spin(self.now, u64::MAX, |_| is_ready());
        self.makes_way = spinner.should_move();
        found
    }

    fn search(&mut self) -> Found {
        let queue = &self.crew.queue;
        loop {
            if let Some((ticket, permit)) = self.take(None, false) {
                return Some((Find::Queued(ticket), permit));
            }
            self.crew.owed_ring.settle();
            self.spin(&*self.spinner()?, || queue.has_work()).then_some(())?;
            self.lap();
        }
    }

    /// Sends a job back and finds the next: with a hand held out, if the queue is empty.
    #[inline]
    fn send_back(&mut self, done: Claimed) -> Found {
        let (queue, hand, event_loop) = (&self.crew.queue, &self.crew.hand, done.event_loop);
        if self.crew.pace() == Pace::Tiny && event_loop.inbox().has_mail() && queue.is_empty() {
            self.post(done);
            self.let_jobs_gather();
            return self.search();
        }
        let means = || Some((self.spinner()?, queue.permit()?));
        let Some((spinner, permit)) = queue.is_empty().then(means).flatten() else {
            self.post(done);
            return self.search();
        };
        hand.hold_out(event_loop);
        done.send_back();
        self.crew.owed_ring.settle();
        if hand.is_awaited() {
            spinner.note_awaited();
        }
        let found = self.spin(&spinner, || hand.is_full() || !queue.is_empty());
        let handed = hand.withdraw().map(|job| Claimed::handed(job, event_loop));
        drop(spinner);
        self.lap();
        let Some(job) = handed else {
            drop(permit);
            return if found { self.search() } else { None };
        };
        let permit = queue.is_limited(job.kind).then_some(permit);
        Some((Find::Handed(job), permit))
    }

    /// For a worker that has caught up with a busy loop. Taking each job as it comes would take the
    /// loop's cache lines, or its only core, each time.
    fn let_jobs_gather(&mut self) {
        self.crew.owed_ring.settle();
        if let Some(spinner) = self.spinner() {
            spinner.let_gather(self.now, self.crew.gathering_ns());
        } else if self.crew.cpus == 1 {
            yield_now();
        }
        self.lap();
    }

    #[inline]
    fn post(&mut self, done: Claimed) {
        let (crew, owed_ring) = (self.crew, &self.crew.owed_ring);
        if let Some(ring) = done.send_back_quietly() {
            owed_ring.put_off(ring, Due::after(crew, self.now, self.job_ns));
        }
        if owed_ring.due().is_some_and(|due| due.has_come(crew, self.now, self.job_ns)) {
            owed_ring.settle();
        }
    }

    /// Returns the job that has run, unless it was cancelled or postponed.
    #[inline]
    fn carry_out(&self, find: Find) -> Option<Claimed> {
        let Crew { queue, lookups, .. } = self.crew;
        let run = |ticket: Ticket| ticket.redeem().inspect(Claimed::run);
        match find {
            Find::Handed(job) => Some(job).inspect(Claimed::run),
            Find::Queued(ticket) if queue.is_elastic || !ticket.is_for_lookup() => run(ticket),
            Find::Queued(ticket) => {
                lookups.admit(ticket, queue.size()).then_some(())?;
                let mut done = run(ticket);
                while let Some(postponed) = lookups.next() {
                    done.into_iter().for_each(Claimed::send_back);
                    done = run(postponed);
                }
                done
            }
        }
    }
}
