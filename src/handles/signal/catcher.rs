//! The process's side of signals: their actions, and the handler that counts them for each loop.
//!
//! The handler takes no lock, so nothing needs to block signals. It follows a chain of tallies, and
//! whoever takes one out waits for the handlers that are running.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};
use std::time::Duration;

use super::tally::{Number, SIGNALS, Tally};
use crate::abi::{Pid, Result};
use crate::mem::Ptr;
use crate::sys::after_fork::AfterFork;
use crate::sys::signals::{self, Action};

/// What a subscriber needs. The greatest among a signal's subscribers decides its action.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    Once,
    Lasting,
    /// Lasting, and with the senders' pids. Not for general use: a program that chains to our
    /// handler, or saves and restores it with `signal`, expects libuv's, which has one parameter.
    Senders,
}

static FIRST_TALLY: AtomicPtr<Tally> = AtomicPtr::new(ptr::null_mut());
static RUNNING_HANDLERS: AtomicU32 = AtomicU32::new(0);
/// For each signal, how many subscribers have each interest.
static SUBSCRIBERS: [[AtomicU32; 3]; SIGNALS] = [const { [const { AtomicU32::new(0) }; _] }; _];
/// Guards changes to the chain and the subscribers. Unlike a mutex, a forked child can reset it.
static IS_LOCKED: AtomicBool = AtomicBool::new(false);

fn locked<T>(action: impl FnOnce() -> T) -> T {
    wait_until(|| !IS_LOCKED.swap(true, Acquire));
    let result = action();
    IS_LOCKED.store(false, Release);
    result
}

/// For waits of about one system call. Yielding alone would never let a lower priority finish.
fn wait_until(is_over: impl Fn() -> bool) {
    let backoff = crossbeam_utils::Backoff::new();
    while !is_over() {
        if backoff.is_completed() {
            std::thread::sleep(Duration::from_micros(50));
        }
        backoff.snooze();
    }
}

fn follow(link: &AtomicPtr<Tally>) -> Option<Ptr<Tally>> {
    // SAFETY: a tally lives until it is out of the chain and no handler is running.
    unsafe { Ptr::from_raw(link.load(SeqCst)) }
}

fn tallies() -> impl Iterator<Item = Ptr<Tally>> {
    std::iter::successors(follow(&FIRST_TALLY), |tally| follow(&tally.next))
}

fn count(signum: c_int, sender: Pid) {
    if let Ok(number) = Number::new(signum) {
        RUNNING_HANDLERS.fetch_add(1, SeqCst);
        tallies().for_each(|tally| tally.record(number, sender));
        RUNNING_HANDLERS.fetch_sub(1, SeqCst);
    }
}

extern "C" fn catch(signum: c_int) {
    count(signum, 0);
}

extern "C" fn catch_with_sender(signum: c_int, details: &libc::siginfo_t, _: *mut c_void) {
    count(signum, signals::sender(details));
}

/// The threads that held the lock or were in the handler do not exist in a forked child.
extern "C" fn forget_other_threads() {
    IS_LOCKED.store(false, Relaxed);
    RUNNING_HANDLERS.store(0, Relaxed);
}

pub fn add(tally: Ptr<Tally>) -> Result {
    static AFTER_FORK: AfterFork = AfterFork::new(forget_other_threads);
    AFTER_FORK.arrange()?;
    locked(|| {
        tally.next.store(FIRST_TALLY.load(Relaxed), Relaxed);
        FIRST_TALLY.store(tally.as_ptr(), SeqCst);
    });
    Ok(())
}

/// Afterwards no handler touches the tally or its loop.
pub fn remove(tally: Ptr<Tally>) {
    locked(|| {
        let previous = tallies().find(|other| follow(&other.next) == Some(tally));
        let link = previous.as_ref().map_or(&FIRST_TALLY, |previous| &previous.next);
        link.store(tally.next.load(Relaxed), SeqCst);
    });
    wait_until(|| RUNNING_HANDLERS.load(SeqCst) == 0);
}

fn greatest_interest(number: Number) -> Option<Interest> {
    let is_held = |interest: &Interest| subscribers(number, *interest).load(Relaxed) > 0;
    [Interest::Senders, Interest::Lasting, Interest::Once].into_iter().find(is_held)
}

fn subscribers(number: Number, interest: Interest) -> &'static AtomicU32 {
    &SUBSCRIBERS[number.index()][interest as usize]
}

fn serve(number: Number, interest: Option<Interest>) -> Result {
    let action = match interest {
        None => Action::Default,
        Some(Interest::Once) => Action::CallOnce(catch),
        Some(Interest::Lasting) => Action::Call(catch),
        Some(Interest::Senders) => Action::CallWithDetails(catch_with_sender),
    };
    signals::set_action(number.get(), action)
}

pub fn subscribe(number: Number, interest: Interest) -> Result {
    locked(|| {
        let before = greatest_interest(number);
        // The handler of an earlier one-shot may have been used up.
        if Some(interest) > before || before == Some(Interest::Once) {
            serve(number, Some(interest))?;
        }
        subscribers(number, interest).fetch_add(1, Relaxed);
        Ok(())
    })
}

pub fn unsubscribe(number: Number, interest: Interest) {
    locked(|| {
        subscribers(number, interest).fetch_sub(1, Relaxed);
        let after = greatest_interest(number);
        if after < Some(interest) {
            // It cannot fail for a signal whose action has been set before.
            let _ = serve(number, after);
        }
    });
}
