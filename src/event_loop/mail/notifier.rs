//! A letter that any thread may ask to have posted, again and again.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::abi::Result;
use crate::event_loop::Loop;
use crate::mem::{Parcel, Ptr, contains};
use crate::reactor::{Letter, Spinner};
use crate::sys::keeping_errno;
use crate::sys::sync::{cpus, fence, fence_after_exchange, yield_now};

// A notifier's stamp: two flags and a mark, below its rank.
const PENDING: u64 = 1;
const CLOSED: u64 = 2;
/// Zero, or the `cpu_mark` of the first sender to find it pending already.
const REPEATER: u64 = 0xff << 2;
pub const RANK_STEP: u64 = 1 << 10;
pub const LATE: u64 = 1 << 63;

#[inline]
pub fn rank_of(letter: Ptr<Letter>) -> u64 {
    letter.stamp.load(Relaxed) & !(RANK_STEP - 1)
}

/// Tells this CPU from most others, and is never zero.
fn cpu_mark() -> u64 {
    (keeping_errno(cpus::current).unwrap_or(0) as u64 % 0xff + 1) << 2
}

/// Runs a function on a loop's thread when asked to from anywhere. Requests that come before it has
/// started are merged.
#[repr(transparent)]
pub struct Notifier {
    letter: Letter,
}
contains!(Notifier: Letter = letter);

impl Notifier {
    /// `open` receives the notifier's letter. The notifier must be closed, and then finished.
    pub fn new(event_loop: Ptr<Loop>, open: fn(Ptr<Letter>)) -> Result<Notifier> {
        Ok(Notifier { letter: Letter::new(open, event_loop.private.mail.enrol()?) })
    }

    /// The notifier whose `open` function has received `letter`.
    pub fn of(letter: Ptr<Letter>) -> Ptr<Notifier> {
        // SAFETY: a notifier is nothing but a letter.
        unsafe { letter.whole() }
    }

    /// One that runs after all other events of its poll phase.
    pub fn late(event_loop: Ptr<Loop>, open: fn(Ptr<Letter>)) -> Result<Notifier> {
        Ok(Notifier { letter: Letter::new(open, event_loop.private.mail.enrol()? | LATE) })
    }
}

/// While a notifier's letter waits in `Mail::notifications`, it points to itself.
fn is_queued(letter: Ptr<Letter>) -> bool {
    letter.next() == Some(letter)
}

impl Ptr<Notifier> {
    /// Safe on any thread and in a signal handler. The function will see all that came before.
    #[inline(always)]
    pub fn notify(self, event_loop: Ptr<Loop>) {
        let stamp = &self.letter.stamp;
        if stamp.load(Relaxed) & PENDING != 0 {
            // Senders that merely read do not fight over the cache line. Without the fence the
            // function could start between their last store and their look, and miss that store.
            fence(SeqCst);
            let seen = stamp.load(Relaxed);
            if seen & PENDING != 0 {
                if seen & (REPEATER | CLOSED) == 0 {
                    self.mark_repeat(seen);
                }
                return;
            }
        }
        self.post(event_loop);
    }

    #[inline(never)]
    fn post(self, event_loop: Ptr<Loop>) {
        if self.letter.stamp.fetch_or(PENDING, SeqCst) & PENDING == 0 {
            event_loop.inbox().post(Parcel::bare(self.part()));
            Spinner::note_sent_from_thread();
        }
    }

    #[inline(never)]
    fn mark_repeat(self, seen: u64) {
        let _ = self.letter.stamp.compare_exchange(seen, seen | cpu_mark(), Relaxed, Relaxed);
    }

    /// Returns whether the function is to run. If so, any request from now on is a new one.
    #[inline]
    pub(super) fn accept(self, event_loop: Ptr<Loop>) -> bool {
        let stamp = self.letter.stamp.load(Relaxed);
        if stamp & CLOSED != 0 {
            return false;
        }
        self.letter.stamp.fetch_and(!(PENDING | REPEATER), SeqCst);
        // Pairs with the fence of a sender who still saw the flag.
        fence_after_exchange();
        if stamp & REPEATER != 0 && stamp & REPEATER != cpu_mark() {
            event_loop.private.spinner.begin_gathering();
        }
        true
    }

    /// The function will not run again.
    pub fn close(self, event_loop: Ptr<Loop>) {
        if self.letter.stamp.fetch_or(PENDING | CLOSED, SeqCst) & (PENDING | CLOSED) == PENDING {
            event_loop.collect_mail();
            while !is_queued(self.part()) {
                // A sender is half-way through posting.
                yield_now();
                event_loop.collect_mail();
            }
        }
    }

    /// After `close`: lets the notifier's memory go.
    pub fn finish(self, event_loop: Ptr<Loop>) {
        let mail = &event_loop.private.mail;
        mail.notifiers.update(|count| count - 1);
        if is_queued(self.part()) {
            // All closed ones at once, so that closing many takes one pass.
            mail.change_agenda(|agenda| {
                agenda.retain(|letter| {
                    let is_open = letter.stamp.load(Relaxed) & CLOSED == 0;
                    letter.set_next(is_open.then_some(letter));
                    is_open
                })
            });
        }
    }

    /// In a forked child: drops a notification that was meant for the parent.
    pub fn after_fork(self) {
        self.letter.set_next(None);
        if self.letter.stamp.load(Relaxed) & CLOSED == 0 {
            self.letter.stamp.fetch_and(!PENDING, Relaxed);
        }
    }
}
