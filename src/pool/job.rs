//! A job's way from its loop to a worker and back.

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};

use super::caller::Caller;
use super::crew::Crew;
use super::global;
use crate::abi::{Errno, ReqType, Result};
use crate::event_loop::{Loop, Req, Service};
use crate::mem::alloc::Reserve;
use crate::mem::{Link, List, Parcel, Ptr, contains};
use crate::reactor::{Letter, Ring};
use crate::sys::sync::{AtomicPtr, clock};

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
    ticket: Cell<Option<Ptr<Ticket>>>,
    /// Last, since a reply brings along only what lies before its letter.
    letter: Letter,
}
contains!(Job: Letter = letter);

/// In the stamp of a job's letter.
const CANCELLED: u64 = 1;

/// A job's place in the queue. Nothing can be taken out of the middle of that, yet a cancelled
/// request may be freed at once; so the queue holds tickets, and whoever empties one has the job.
pub struct Ticket {
    job: AtomicPtr<Job>,
    event_loop: Ptr<Loop>,
    pub kind: Cell<&'static JobKind>,
    /// Zero unless the pool is being observed.
    queued_at: Cell<u64>,
    link: Link<Ticket>,
}
contains!(Ticket: Link<Ticket> = link);

impl Ticket {
    fn claim(&self) -> Option<Parcel<Job>> {
        let job = self.job.swap(ptr::null_mut(), AcqRel);
        // SAFETY: a job stays alive until whoever claims it has posted it back.
        (!job.is_null()).then(|| unsafe { Parcel::from_raw(job) })
    }
}

/// A job that a worker has taken on.
pub struct Claimed {
    job: Parcel<Job>,
    pub kind: &'static JobKind,
    pub event_loop: Ptr<Loop>,
    queued_at: u64,
}

impl Ptr<Ticket> {
    /// For a ticket out of the queue. One whose job was cancelled is freed.
    #[inline]
    pub(super) fn redeem(self) -> Option<Claimed> {
        let Some(job) = self.claim() else {
            // SAFETY: tickets come from `allocate`, and cancelling left this one to the queue.
            unsafe { self.free() };
            return None;
        };
        let (kind, queued_at) = (self.kind.get(), self.queued_at.get());
        Some(Claimed { job, kind, event_loop: self.event_loop, queued_at })
    }
}

impl Claimed {
    #[inline]
    pub fn handed(job: Parcel<Job>, event_loop: Ptr<Loop>) -> Claimed {
        job.prefetch();
        Claimed { job, kind: job.content().kind, event_loop, queued_at: 0 }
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

/// What each loop keeps in order to submit jobs without allocating.
#[derive(Default)]
struct Desk {
    spare_tickets: List<Ticket>,
    spare_count: Cell<usize>,
    /// Tickets whose jobs have neither come back nor been cancelled.
    issued: Cell<usize>,
    caller: Caller,
    /// For the queue, which aborts if it cannot grow.
    reserve: Reserve,
}

impl Desk {
    const MOST_SPARE_TICKETS: usize = 4096;

    #[inline]
    fn issue(&self, event_loop: Ptr<Loop>, kind: &'static JobKind) -> Result<Ptr<Ticket>> {
        let ticket = match self.spare_tickets.pop_front() {
            Some(spare) => {
                self.spare_count.update(|count| count - 1);
                spare.kind.set(kind);
                spare
            }
            None => Ptr::allocate(Ticket {
                job: AtomicPtr::default(),
                event_loop,
                kind: Cell::new(kind),
                queued_at: Cell::new(0),
                link: Link::new(),
            })?,
        };
        self.issued.update(|count| count + 1);
        Ok(ticket)
    }

    #[inline]
    fn take_back(&self, ticket: Ptr<Ticket>) {
        self.issued.update(|count| count - 1);
        if self.spare_count.get() < Desk::MOST_SPARE_TICKETS {
            self.spare_count.update(|count| count + 1);
            self.spare_tickets.push_back(ticket);
        } else {
            // SAFETY: the ticket came from `issue`, and neither the queue nor a job has it.
            unsafe { ticket.free() };
        }
    }
}

impl Service for Desk {
    fn new(_: Ptr<Loop>) -> Result<Desk> {
        Ok(Desk::default())
    }

    fn close(desk: Ptr<Desk>, _: Ptr<Loop>) {
        while let Some(ticket) = desk.spare_tickets.pop_front() {
            // SAFETY: spare tickets came from `issue`, and only the list has them.
            unsafe { ticket.free() };
        }
    }
}

impl Job {
    #[inline]
    pub fn new(kind: &'static JobKind) -> Job {
        Job { letter: Letter::new(come_back, 0), kind, ticket: Cell::new(None) }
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
        let is_first = desk.issued.get() == 0 && (crew.queue.is_elastic || crew.queue.is_empty());
        let may_skip_queue = is_first && self.kind.lane != Lane::Lookup;
        let parcel = Parcel::spanning(req, self);
        if may_skip_queue && crew.hand.give(event_loop, parcel) {
            crew.hand.set_awaited(event_loop.note_awaited());
            return Ok(());
        }
        enqueue(parcel, crew, &desk, event_loop).inspect_err(|_| _ = req.end())
    }
}

#[inline]
fn enqueue(job: Parcel<Job>, crew: &'static Crew, desk: &Desk, event_loop: Ptr<Loop>) -> Result {
    let ticket = desk.issue(event_loop, job.content().kind)?;
    ticket.job.store(job.into_raw(), Relaxed);
    ticket.queued_at.set(if global::observer().is_some() { clock::now_ns() } else { 0 });
    job.content().ticket.set(Some(ticket));
    desk.reserve.cover(|| crew.queue.push(ticket, job)).inspect_err(|_| desk.take_back(ticket))?;
    desk.caller.announce_job(crew, event_loop, desk.issued.get());
    Ok(())
}

fn job_of(letter: Ptr<Letter>) -> Ptr<Job> {
    // SAFETY: `come_back` opens only the letters of jobs, and requests point to no others.
    unsafe { letter.whole() }
}

fn come_back(letter: Ptr<Letter>) {
    let job = job_of(letter);
    if let Some(ticket) = job.ticket.take()
        && let Some(desk) = ticket.event_loop.existing_service::<Desk>()
    {
        desk.caller.note_reply(ticket.event_loop, desk.issued.get());
        desk.take_back(ticket);
    }
    (job.kind.finish)(job, if job.is_cancelled() { Err(Errno::ECANCELED) } else { Ok(()) });
}

/// Cancels the job of `req`, unless it has started or is not in the pool: then returns `EBUSY`.
pub fn cancel(req: Ptr<Req>) -> Result {
    let letter = req.letter().get().filter(|_| req.is_active()).ok_or(Errno::EBUSY)?;
    let job = job_of(letter);
    if !job.is_cancelled() {
        let ticket = job.ticket.get().ok_or(Errno::EBUSY)?;
        // Once emptied, the ticket may be freed at any moment.
        let event_loop = ticket.event_loop;
        let desk = event_loop.service::<Desk>()?;
        ticket.claim().ok_or(Errno::EBUSY)?;
        desk.issued.update(|count| count - 1);
        job.ticket.set(None);
        letter.stamp.store(CANCELLED, Relaxed);
        event_loop.inbox().post(Parcel::bare(letter));
    }
    Ok(())
}
