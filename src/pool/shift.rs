//! A worker at work: finding jobs, running them and sending them back.

use std::sync::MutexGuard;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::crew::Crew;
use super::job::{Claimed, Lane, Ticket};
use super::queue::Permit;
use crate::mem::Ptr;
use crate::reactor::Spinner;
use crate::sys::clock;

/// Each brief job adds one to a worker's confidence that the next will be brief, and each other job
/// takes away this many. So one that was merely interrupted changes nothing.
const DOUBT: u32 = 16;
const ENOUGH_CONFIDENCE: u32 = 2 * DOUBT;

enum Find {
    Queued(Ptr<Ticket>),
    Handed(Claimed),
}

type Found = Option<(Find, Option<Permit<'static>>)>;

pub struct Shift {
    crew: &'static Crew,
    /// When the last job ended, or the search for one did.
    now: u64,
    confidence: u32,
    prefers_limited: bool,
    is_new: bool,
}

impl Shift {
    pub fn new(crew: &'static Crew) -> Shift {
        Shift { crew, now: 0, confidence: 0, prefers_limited: false, is_new: true }
    }

    /// Works until there is nothing to do. Returns whether the thread should make way for the others,
    /// as each does after its first job: programs may count on jobs reaching every thread.
    pub fn work(&mut self) -> bool {
        let (crew, rest_ns) = (self.crew, self.lap());
        if let Ok(spinner) = crew.spinner.try_lock() {
            spinner.slept(rest_ns);
        }
        let mut found = self.search();
        let makes_way = self.is_new && found.is_some();
        while let Some((find, permit)) = found {
            crew.activity.searching.fetch_sub(1, SeqCst);
            crew.activity.started.fetch_add(1, Relaxed);
            if crew.attend() {
                // Waking a thread is no part of the job's length.
                self.lap();
            }
            self.prefers_limited = permit.is_none();
            let done = self.carry_out(find);
            // The loop may answer with another job at once, and must find this worker searching.
            drop(permit);
            crew.activity.searching.fetch_add(1, SeqCst);
            self.note_length();
            found = match done {
                Some(done) => self.send_back(done),
                None => self.search(),
            };
        }
        self.is_new &= !makes_way;
        makes_way
    }

    /// The time since the last call.
    fn lap(&mut self) -> u64 {
        let before = std::mem::replace(&mut self.now, clock::now_ns());
        self.now - before
    }

    fn spinner(&self) -> Option<MutexGuard<'static, Spinner>> {
        let spinner = self.crew.spinner.try_lock().ok()?;
        (!self.is_new && spinner.is_willing(self.now)).then_some(spinner)
    }

    fn search(&mut self) -> Found {
        let queue = &self.crew.queue;
        loop {
            if let Some((ticket, permit)) = queue.take(self.prefers_limited) {
                return Some((Find::Queued(ticket), permit));
            }
            self.spinner()?.spin(self.now, || queue.has_work()).then_some(())?;
            self.lap();
        }
    }

    /// Sends a job back and finds the next: with a hand held out, if the queue is empty.
    #[inline]
    fn send_back(&mut self, done: Claimed) -> Found {
        let (queue, hand, event_loop) = (&self.crew.queue, &self.crew.hand, done.event_loop);
        let means = || Some((self.spinner()?, queue.permit()?));
        let Some((spinner, permit)) = queue.is_empty().then(means).flatten() else {
            done.send_back();
            return self.search();
        };
        hand.hold_out(event_loop);
        done.send_back();
        let found = spinner.spin(self.now, || hand.is_full() || !queue.is_empty());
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

    /// Returns the job that has run, unless it was cancelled or postponed.
    #[inline]
    fn carry_out(&self, find: Find) -> Option<Claimed> {
        let Crew { queue, lookups, .. } = self.crew;
        let run = |ticket: Ptr<Ticket>| ticket.redeem().inspect(Claimed::run);
        match find {
            Find::Handed(job) => Some(job).inspect(Claimed::run),
            Find::Queued(ticket) if queue.is_elastic || ticket.kind.get().lane != Lane::Lookup => {
                run(ticket)
            }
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

    fn note_length(&mut self) {
        let is_brief = self.lap() < self.crew.brief_ns;
        let changed =
            if is_brief { self.confidence + 1 } else { self.confidence.saturating_sub(DOUBT) };
        self.confidence = changed.min(2 * ENOUGH_CONFIDENCE);
        let is_sure = is_brief == (self.confidence >= ENOUGH_CONFIDENCE);
        if is_sure && self.crew.jobs_are_brief.load(Relaxed) != is_brief {
            self.crew.jobs_are_brief.store(is_brief, Relaxed);
        }
    }
}
