//! The life of a pool thread.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use super::crew::Crew;
use super::job::{Claimed, Lane, Ticket};
use super::queue::Taken;
use super::roster::{Duty, Member};
use super::{global, lookout};
use crate::abi::Result;
use crate::mem::{Ptr, contains};
use crate::sys::{clock, thread};

const STACK_SIZE: usize = 8 << 20;
const RETIRE_AFTER: Duration = Duration::from_secs(2);
/// A job this short is done sooner than another thread could be woken for the next.
pub const BRIEF_NS: u64 = 4_000;
/// How many brief jobs in a row suggest that the next ones will be brief too.
const BRIEF_STREAK: u32 = 32;

struct Worker {
    member: Member,
    crew: &'static Crew,
}
contains!(Worker: Member = member);

pub fn start(crew: &'static Crew) -> Result<Ptr<Member>> {
    let worker = Ptr::allocate(Worker { member: Member::new(), crew })?;
    let mut id = MaybeUninit::uninit();
    let started = thread::spawn(&mut id, STACK_SIZE, main, worker.as_ptr().cast());
    // SAFETY: on success the id is set; on failure no thread has the worker.
    unsafe {
        started.inspect_err(|_| worker.free())?;
        worker.member.thread.set(id.assume_init());
    }
    Ok(worker.part())
}

/// Waits for a member that is leaving, and frees it.
pub fn join(member: Ptr<Member>) {
    let _ = thread::join(member.thread.get());
    // SAFETY: `start` allocated the worker, and its thread has ended.
    unsafe { member.whole::<Worker>().free() };
}

extern "C-unwind" fn main(worker: *mut c_void) -> *mut c_void {
    let _ = thread::set_name(c"libuv-worker");
    // SAFETY: `start` passes a worker, which lives until this thread is joined.
    if let Some(worker) = unsafe { Ptr::<Worker>::from_raw(worker.cast()) } {
        Shift {
            crew: worker.crew,
            member: worker.part(),
            brief_streak: 0,
            idle_since: 0,
            is_new: true,
        }
        .serve();
    }
    ptr::null_mut()
}

struct Shift {
    crew: &'static Crew,
    member: Ptr<Member>,
    brief_streak: u32,
    /// When the last job ended.
    idle_since: u64,
    /// A new thread makes way for the others after its first job: programs may count on jobs reaching
    /// every thread, as in libuv.
    is_new: bool,
}

impl Shift {
    fn serve(&mut self) {
        loop {
            match self.member.duty() {
                Duty::Work => self.work(),
                Duty::LookOut => lookout::keep_watch(self.crew, self.member),
                Duty::Rest => {
                    let timeout = self.crew.is_overstaffed().then_some(RETIRE_AFTER);
                    if self.member.sleep_through(Duty::Rest, timeout) {
                        self.crew.retire(self.member);
                    }
                }
                Duty::Leave => return,
            }
        }
    }

    fn work(&mut self) {
        let crew = self.crew;
        let mut now = clock::now_ns();
        if let Ok(spinner) = crew.spinner.try_lock() {
            spinner.slept(now - self.idle_since);
        }

        let (mut prefers_limited, mut has_worked) = (false, false);
        loop {
            if let Some(taken) = crew.queue.take(prefers_limited) {
                (prefers_limited, has_worked) = (!taken.is_limited, true);
                crew.activity.searching.fetch_sub(1, SeqCst);
                crew.activity.started.fetch_add(1, Relaxed);
                crew.attend();
                self.carry_out(&taken);
                let start = std::mem::replace(&mut now, clock::now_ns());
                self.note_length(now - start);
            } else if !self.is_new && self.spin(now) {
                now = clock::now_ns();
            } else {
                break;
            }
        }
        self.idle_since = now;
        let makes_way = self.is_new && has_worked;
        self.is_new &= !has_worked;
        crew.stand_down(self.member, Duty::Work, makes_way);
    }

    fn spin(&self, now: u64) -> bool {
        let Ok(spinner) = self.crew.spinner.try_lock() else { return false };
        spinner.is_willing(now) && spinner.spin(now, || self.crew.queue.has_work())
    }

    #[inline]
    fn carry_out(&self, taken: &Taken) {
        let (crew, ticket) = (self.crew, taken.ticket);
        let mut done = None;
        if crew.queue.is_elastic || ticket.kind.get().lane != Lane::Lookup {
            done = run(ticket);
        } else if crew.lookups.admit(ticket, crew.queue.size()) {
            done = run(ticket);
            while let Some(postponed) = crew.lookups.next() {
                done.into_iter().for_each(Claimed::send_back);
                done = run(postponed);
            }
        }
        // The loop may answer with another job at once, and must find this worker searching.
        crew.queue.release(taken);
        crew.activity.searching.fetch_add(1, SeqCst);
        done.into_iter().for_each(Claimed::send_back);
    }

    fn note_length(&mut self, length_ns: u64) {
        self.brief_streak =
            if length_ns < BRIEF_NS { self.brief_streak.saturating_add(1) } else { 0 };
        let are_brief = self.brief_streak >= BRIEF_STREAK;
        let is_news = are_brief || self.brief_streak == 0;
        if is_news && self.crew.jobs_are_brief.load(Relaxed) != are_brief {
            self.crew.jobs_are_brief.store(are_brief, Relaxed);
        }
    }
}

#[inline]
fn run(ticket: Ptr<Ticket>) -> Option<Claimed> {
    let claimed = ticket.redeem()?;
    match global::observer() {
        None => claimed.run(),
        Some(observer) => {
            let start = clock::now_ns();
            claimed.run();
            let queued_at = Some(ticket.queued_at.get()).filter(|&time| time != 0);
            observer.job_ran(ticket.kind.get(), queued_at.unwrap_or(start), start, clock::now_ns());
        }
    }
    Some(claimed)
}
