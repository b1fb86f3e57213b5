//! The one thread that monitoring adds. Since it makes the report, a signal handler can ask for that.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Duration;

use super::trace::TraceFile;
use super::{blocked, ending, output, report, session};
use crate::abi::Result;
use crate::sys::{clock, futex, signals, thread};

/// Room for a program's callback in another language.
const STACK_SIZE: usize = 2 << 20;
/// How often the trace is written, and the signal handlers are put back.
const CHORES_NS: u64 = 100 * clock::NS_PER_MS;
/// A signal may have stopped a thread that holds a lock which the report needs, such as `malloc`'s.
const PATIENCE_NS: u64 = 5_000 * clock::NS_PER_MS;

/// The process in which the thread runs, or 0. The child of a `vfork` shares this memory.
static PROCESS: AtomicU32 = AtomicU32::new(0);
static THREAD: AtomicU64 = AtomicU64::new(0);
static BELL: AtomicU32 = AtomicU32::new(0);
static WAS_LOST_IN_FORK: AtomicBool = AtomicBool::new(false);
/// The thread that is waiting for the report, or 0.
static FINISHER: AtomicU64 = AtomicU64::new(0);
static HAS_FINISHED: AtomicU32 = AtomicU32::new(0);

/// Starts the thread, unless it is running.
pub fn start() -> Result {
    if PROCESS.swap(std::process::id(), SeqCst) != 0 {
        return Ok(());
    }
    FINISHER.store(0, SeqCst);
    HAS_FINISHED.store(0, SeqCst);
    let mut id = MaybeUninit::uninit();
    signals::blocking(&[], || thread::spawn(&mut id, STACK_SIZE, main, std::ptr::null_mut()))
        .inspect_err(|_| PROCESS.store(0, SeqCst))?;
    // SAFETY: `spawn` succeeded, so it set the id.
    THREAD.store(unsafe { id.assume_init() }, SeqCst);
    Ok(())
}

#[inline]
pub fn has_started() -> bool {
    PROCESS.load(SeqCst) != 0
}

pub fn wake() {
    BELL.fetch_add(1, SeqCst);
    futex::wake(&BELL);
}

pub fn after_fork() {
    WAS_LOST_IN_FORK.fetch_or(PROCESS.swap(0, SeqCst) != 0, Relaxed);
}

#[inline]
pub fn resume_after_fork() {
    if WAS_LOST_IN_FORK.load(Relaxed) && WAS_LOST_IN_FORK.swap(false, Relaxed) {
        start().unwrap_or_else(|error| output::say_failed("monitor a forked child", error));
    }
}

/// Has the thread write what is left and end, and returns whether it did. Safe in a signal handler.
pub fn finish() -> bool {
    if PROCESS.load(SeqCst) != std::process::id() || super::lock::is_any_held() {
        return false;
    }
    let _ = FINISHER.compare_exchange(0, thread::current(), SeqCst, SeqCst);
    wake();
    let deadline = clock::now_ns() + PATIENCE_NS;
    while HAS_FINISHED.load(SeqCst) == 0 && clock::now_ns() < deadline {
        futex::wait(&HAS_FINISHED, 0, Some(Duration::from_millis(10)));
    }
    HAS_FINISHED.load(SeqCst) != 0
}

pub fn finish_and_join() {
    if finish() && PROCESS.swap(0, SeqCst) != 0 {
        let _ = thread::join(THREAD.load(SeqCst));
    }
}

extern "C-unwind" fn main(_: *mut c_void) -> *mut c_void {
    let _ = thread::set_name(c"uvite-monitor");
    let mut trace = TraceFile::default();
    loop {
        let bell = BELL.load(SeqCst);
        if FINISHER.load(SeqCst) != 0 {
            break;
        }
        let mut next = blocked::look();
        if ending::has_last_words() {
            trace.flush();
            ending::catch_signals();
            next = next.min(clock::now_ns() + CHORES_NS);
        }
        let pause =
            (next != u64::MAX).then(|| Duration::from_nanos(next.saturating_sub(clock::now_ns())));
        futex::wait(&BELL, bell, pause);
    }
    if let Some(session) = session::current() {
        report::deliver(session, FINISHER.load(SeqCst));
        trace.close();
    }
    HAS_FINISHED.store(1, SeqCst);
    futex::wake(&HAS_FINISHED);
    std::ptr::null_mut()
}
