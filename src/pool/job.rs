//! A job's way from its loop to a worker and back.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use super::caller::Caller;
use super::crew::Crew;
use super::global;
use super::ticket::{Stub, Stubs, Ticket};
use crate::abi::{Errno, ReqType, Result};
use crate::event_loop::{Loop, Req, Service};
use crate::mem::alloc::Reserve;
use crate::mem::{Parcel, Ptr, contains};
use crate::reactor::{Letter, Ring};
use crate::sys::sync::clock;

/// What a job may wait for, which decides who may run it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// The program's own work, and any other that needs a CPU.
    Work,
    File,
    Lookup,
}

pub struct JobKind {
    pub r#type: ReqType,
    pub lane: Lane,
    /// Runs on a worker.
    pub run: fn(Ptr<Job>),
    /// Runs on the loop's thread, with `ECANCELED` if `run` never did.
    pub finish: fn(Ptr<Job>, Result),
}

/// The part of a request that the pool works with. It takes five words, and is best last.
#[repr(C)]
pub struct Job {
    kind: &'static JobKind,
    /// For a job that went into the queue: held until it is cancelled or comes back.
    stub: Cell<Option<Stub>>,
    /// Last, since a reply brings along only what lies before its letter.
    letter: Letter,
}
contains!(Job: Letter = letter);

/// In the stamp of a job's letter.
const CANCELLED: u64 = 1;

/// A job that a worker has taken on.
pub struct Claimed {
    job: Parcel<Job>,
    pub kind: &'static JobKind,
    pub event_loop: Ptr<Loop>,
    queued_at: u64,
}

impl Claimed {
    #[inline]
    pub fn new(job: Parcel<Job>, event_loop: Ptr<Loop>, queued_at: u64) -> Claimed {
        Claimed { job, kind: job.content().kind, event_loop, queued_at }
    }

    #[inline]
    pub fn handed(job: Parcel<Job>, event_loop: Ptr<Loop>) -> Claimed {
        job.prefetch();
        Claimed::new(job, event_loop, 0)
    }

    #[inline]
    pub fn run(&self) {
        let job = self.job.content();
        let Some(observer) = global::observer() else { return (self.kind.run)(job) };
        let start = clock::now_ns();
        (self.kind.run)(job);
        let queued_at = if self.queued_at == 0 { start } else { self.queued_at };
        observer.job_ran(self.kind, queued_at, start, clock::now_ns());
    }

    #[inline]
    pub fn send_back(self) {
        self.event_loop.inbox().post(self.job.part());
    }

    #[inline]
    pub fn send_back_quietly(self) -> Option<Ring> {
        self.event_loop.inbox().post_quietly(self.job.part())
    }
}

/// What each loop keeps in order to submit jobs.
pub struct Desk {
    pub event_loop: Ptr<Loop>,
    stubs: Stubs,
    /// Jobs that went into the queue, and have neither come back nor been cancelled.
    queued: Cell<usize>,
    caller: Caller,
    /// For the queue, which aborts if it cannot grow.
    reserve: Reserve,
}

impl Desk {
    #[inline]
    fn take_back(&self, job: &Job) {
        self.queued.update(|count| count - 1);
        job.stub.take().into_iter().for_each(Stub::discard);
    }
}

impl Service for Desk {
    fn new(event_loop: Ptr<Loop>) -> Result<Desk> {
        let (stubs, queued, caller, reserve) = Default::default();
        Ok(Desk { event_loop, stubs, queued, caller, reserve })
    }
}

impl Job {
    #[inline]
    pub fn new(kind: &'static JobKind) -> Job {
        Job { letter: Letter::new(come_back, 0), kind, stub: Cell::new(None) }
    }

    fn is_cancelled(&self) -> bool {
        self.letter.stamp.load(Relaxed) == CANCELLED
    }
}

impl Ptr<Job> {
    /// Queues the job and begins `req`, which holds it. On failure neither has happened.
    #[inline]
    pub fn submit(self, event_loop: Ptr<Loop>, req: Ptr<Req>) -> Result {
        let (crew, desk) = (global::crew()?, event_loop.service::<Desk>()?);
        req.letter().set(Some(self.part()));
        req.begin(event_loop);
        // A job must not overtake those in the queue, nor a look-up the limit on look-ups.
        // A pool of a set size keeps that order across loops too.
        let is_first = desk.queued.get() == 0 && (crew.queue.is_elastic || crew.queue.is_empty());
        let may_skip_queue = is_first && self.kind.lane != Lane::Lookup;
        let parcel = Parcel::spanning(req, self);
        if may_skip_queue && crew.hand.give(event_loop, parcel) {
            crew.hand.set_awaited(event_loop.note_awaited());
            return Ok(());
        }
        enqueue(parcel, crew, desk).inspect_err(|_| _ = req.end())
    }
}

#[inline]
fn enqueue(job: Parcel<Job>, crew: &'static Crew, desk: Ptr<Desk>) -> Result {
    let (kind, stub) = (job.content().kind, desk.stubs.issue(desk)?);
    if kind.lane == Lane::Lookup {
        stub.mark_as_lookup();
    }
    job.content().stub.set(Some(stub));
    desk.queued.update(|count| count + 1);
    let queued_at = if global::observer().is_some() { clock::now_ns() } else { 0 };
    let push = || crew.queue.push(kind, Ticket { job, stub, queued_at });
    desk.reserve.cover(push).inspect_err(|_| desk.take_back(&job.content()))?;
    desk.caller.announce_job(crew, desk.event_loop, desk.queued.get());
    Ok(())
}

fn job_of(letter: Ptr<Letter>) -> Ptr<Job> {
    // SAFETY: `come_back` opens only the letters of jobs, and requests point to no others.
    unsafe { letter.whole() }
}

fn come_back(letter: Ptr<Letter>) {
    let job = job_of(letter);
    if let Some(desk) = job.stub.get().map(Stub::desk) {
        desk.caller.note_reply(desk.event_loop, desk.queued.get());
        desk.take_back(&job);
    }
    (job.kind.finish)(job, if job.is_cancelled() { Err(Errno::ECANCELED) } else { Ok(()) });
}

/// Cancels the job of `req`, unless it has started or is not in the pool: then returns `EBUSY`.
pub fn cancel(req: Ptr<Req>) -> Result {
    let letter = req.letter().get().filter(|_| req.is_active()).ok_or(Errno::EBUSY)?;
    let job = job_of(letter);
    if !job.is_cancelled() {
        let stub = job.stub.get().ok_or(Errno::EBUSY)?;
        let desk = stub.desk();
        stub.void().ok_or(Errno::EBUSY)?;
        desk.take_back(&job);
        letter.stamp.store(CANCELLED, Relaxed);
        desk.event_loop.inbox().post(Parcel::bare(letter));
    }
    Ok(())
}
