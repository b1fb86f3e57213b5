//! The process's one crew: starting it on first use, forking, resizing and shutting down.

use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, SeqCst};

use super::crew::Crew;
use super::job::JobKind;
use super::queue::Queue;
use super::roster::Place;
use crate::abi::{Errno, Result};
use crate::mem::alloc;
use crate::sys::after_fork::AfterFork;
use crate::sys::settings;

const DEFAULT_SIZE: usize = 4;
const LARGEST_SIZE: usize = 1024;

static CREW: AtomicPtr<Crew> = AtomicPtr::new(ptr::null_mut());
static OBSERVER: OnceLock<&'static dyn JobObserver> = OnceLock::new();

pub fn current() -> Option<&'static Crew> {
    // SAFETY: a crew is freed only by `shut_down`, after which the library is not to be used.
    unsafe { CREW.load(Acquire).as_ref() }
}

/// The crew, with at least one thread.
#[inline]
pub fn crew() -> Result<&'static Crew> {
    match current() {
        Some(crew) if crew.is_staffed.load(Relaxed) => Ok(crew),
        _ => start(),
    }
}

#[cold]
fn start() -> Result<&'static Crew> {
    let crew = unstaffed()?;
    crew.staff()?;
    Ok(crew)
}

/// Takes no lock, which a fork could leave locked: of two threads that race here, one backs out.
fn unstaffed() -> Result<&'static Crew> {
    loop {
        if let Some(crew) = current() {
            return Ok(crew);
        }
        forget_in_forked_children()?;
        let size = size_from_environment();
        let queue = Queue::new(size.unwrap_or(DEFAULT_SIZE), size.is_none())?;
        let mut crew = alloc::try_box(Crew::new(queue))?;
        if CREW.compare_exchange(ptr::null_mut(), &raw mut *crew, AcqRel, Acquire).is_ok() {
            std::mem::forget(crew);
        }
    }
}

/// Zero means one thread, as in libuv. Anything but a number means that none was asked for.
fn size_from_environment() -> Option<usize> {
    settings::number::<u128>(c"UV_THREADPOOL_SIZE")
        .map(|size| size.clamp(1, LARGEST_SIZE as u128) as usize)
}

/// A child has none of the threads, and their mutex and queue may be in any state.
fn forget_in_forked_children() -> Result {
    extern "C" fn forget() {
        CREW.store(ptr::null_mut(), Relaxed);
    }
    static AFTER_FORK: AfterFork = AfterFork::new(forget);
    AFTER_FORK.arrange()
}

/// Sets how many of the program's jobs run at once. Threads beyond that retire when idle.
pub fn resize(size: usize) -> Result {
    if !(1..=LARGEST_SIZE).contains(&size) {
        return Err(Errno::EINVAL);
    }
    let crew = unstaffed()?;
    crew.queue.size.store(size, SeqCst);
    crew.staff()?;
    crew.attend(Place::Anywhere);
    Ok(())
}

/// Waits for all jobs and ends the threads. With `frees`, a later job starts a new pool; without,
/// threads that still submit jobs while the process exits do no harm.
#[inline(always)]
pub fn shut_down(frees: bool) {
    if current().is_some_and(Crew::dismiss) && frees {
        // SAFETY: `unstaffed` leaked this box, and every thread that used it has been joined.
        drop(unsafe { Box::from_raw(CREW.swap(ptr::null_mut(), AcqRel)) });
    }
}

/// The pool at one moment.
pub struct Stats {
    pub size: usize,
    pub threads: usize,
    pub running: usize,
    pub queued: usize,
    pub started: u64,
}

pub fn stats() -> Stats {
    let Some(crew) = current() else {
        let size = size_from_environment().unwrap_or(DEFAULT_SIZE);
        return Stats { size, threads: 0, running: 0, queued: 0, started: 0 };
    };
    let (threads, working) = (crew.headcount.load(Relaxed), crew.working() as usize);
    Stats {
        size: crew.queue.size(),
        threads,
        running: working.saturating_sub(crew.activity.searching.load(Relaxed)),
        queued: crew.queue.len(),
        started: crew.activity.started.load(Relaxed),
    }
}

/// Is told of each job, on its worker's thread, with times from `clock::now_ns`.
pub trait JobObserver: Sync {
    fn job_ran(&self, kind: &'static JobKind, queued_at: u64, started_at: u64, ended_at: u64);
}

/// Sets the process's observer, once.
pub fn set_observer(observer: &'static dyn JobObserver) {
    let _ = OBSERVER.set(observer);
}

#[inline]
pub fn observer() -> Option<&'static dyn JobObserver> {
    OBSERVER.get().copied()
}
