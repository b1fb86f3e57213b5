//! What becomes of letters once the loop has taken them from its inbox.
//!
//! Each poll phase opens one round: replies from the pool in order of arrival, then notifications in
//! the order that their notifiers were made, and, after the descriptors' events, the late ones. A
//! late one that came during the wait is left for the next round: programs count on that turn to read
//! the end of a child's output before they hear of its exit.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::state::Loop;
use crate::abi::Result;
use crate::mem::{Parcel, Ptr, contains};
use crate::reactor::{Inbox, Letter, Letters};
use crate::sys::keeping_errno;
use crate::sys::sync::{cpus, fence, fence_after_exchange, yield_now};

// A notifier's stamp: two flags and a mark, below its rank.
const PENDING: u64 = 1;
const CLOSED: u64 = 2;
/// Zero, or the `cpu_mark` of the first sender to find it pending already.
const REPEATER: u64 = 0xff << 2;
const RANK_STEP: u64 = 1 << 10;
const LATE: u64 = 1 << 63;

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
    #[inline]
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
        if stamp.fetch_or(PENDING, SeqCst) & PENDING == 0 {
            event_loop.inbox().post(Parcel::bare(self.part()));
        }
    }

    #[inline(never)]
    fn mark_repeat(self, seen: u64) {
        let _ = self.letter.stamp.compare_exchange(seen, seen | cpu_mark(), Relaxed, Relaxed);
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
            mail.notifications.borrow_mut().retain(|Reverse(Queued { letter, .. })| {
                let is_open = letter.stamp.load(Relaxed) & CLOSED == 0;
                letter.set_next(is_open.then_some(*letter));
                is_open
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

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Queued {
    round: u64,
    rank: u64,
    letter: Ptr<Letter>,
}

#[derive(Default)]
pub struct Mail {
    first_reply: Cell<Option<Ptr<Letter>>>,
    last_reply: Cell<Option<Ptr<Letter>>>,
    replies: Cell<usize>,
    /// Always has room for every notifier.
    notifications: RefCell<BinaryHeap<Reverse<Queued>>>,
    notifiers: Cell<usize>,
    last_rank: Cell<u64>,
    round: Cell<u64>,
    /// The rank that the current round has got to; zero between rounds.
    reached: Cell<u64>,
}

impl Mail {
    fn enrol(&self) -> Result<u64> {
        let mut notifications = self.notifications.borrow_mut();
        let additional = self.notifiers.get() + 1 - notifications.len();
        notifications.try_reserve(additional)?;
        self.notifiers.update(|count| count + 1);
        self.last_rank.update(|rank| rank + RANK_STEP);
        Ok(self.last_rank.get())
    }

    pub fn close(&self) {
        self.notifications.take();
    }

    #[inline]
    pub fn has_unopened(&self) -> bool {
        self.replies.get() > 0 || !self.notifications.borrow().is_empty()
    }

    fn sort(&self, letters: Letters) {
        let (mut oldest_reply, mut newest_reply) = (None, None);
        for letter in letters {
            let rank = letter.stamp.load(Relaxed) & !(RANK_STEP - 1);
            if rank == 0 {
                letter.set_next(oldest_reply.replace(letter));
                newest_reply = newest_reply.or(oldest_reply);
                self.replies.update(|count| count + 1);
            } else {
                let reached = self.reached.get();
                let is_in_time = reached == 0 || (reached < rank && rank < LATE);
                let round = self.round.get() + u64::from(!is_in_time);
                letter.set_next(Some(letter));
                self.notifications.borrow_mut().push(Reverse(Queued { round, rank, letter }));
            }
        }
        if newest_reply.is_some() {
            match self.last_reply.replace(newest_reply) {
                Some(last) => last.set_next(oldest_reply),
                None => self.first_reply.set(oldest_reply),
            }
        }
    }

    fn pop_reply(&self) -> Option<Ptr<Letter>> {
        let reply = self.first_reply.get()?;
        self.first_reply.set(reply.next());
        if reply.next().is_none() {
            self.last_reply.set(None);
        }
        self.replies.update(|count| count - 1);
        Some(reply)
    }

    /// The next notification of this round with a rank up to `last_rank`.
    #[inline]
    fn pop_notification(&self, last_rank: u64) -> Option<Ptr<Letter>> {
        let mut notifications = self.notifications.borrow_mut();
        let Reverse(first) = notifications.peek()?;
        if (first.round, first.rank) > (self.round.get(), last_rank) {
            return None;
        }
        let Reverse(Queued { rank, letter, .. }) = notifications.pop()?;
        self.reached.set(rank);
        letter.set_next(None);
        Some(letter)
    }
}

impl Ptr<Loop> {
    /// Where any thread can post a reply: a letter with a rank of zero.
    #[inline]
    pub fn inbox(self) -> Ptr<Inbox> {
        self.part()
    }

    /// How many replies the loop has yet to open in this turn.
    #[inline]
    pub fn unopened_replies(self) -> usize {
        self.private.mail.replies.get()
    }

    #[inline]
    fn collect_mail(self) {
        if let Some(letters) = self.private.inbox.take() {
            self.private.mail.sort(letters);
        }
    }

    pub(super) fn forget_notifications(self) {
        self.collect_mail();
        self.private.mail.notifications.borrow_mut().clear();
    }

    /// Just before a look for events: takes in the late letters that may follow what it finds.
    #[inline(always)]
    pub(super) fn admit_late_mail(self) {
        if self.private.inbox.has_mail() {
            self.private.mail.reached.set(0);
            self.collect_mail();
        }
    }

    /// Begins a round, and opens all but its late letters. Returns the number of events, to which
    /// the notifications together add one.
    #[inline]
    pub(super) fn open_mail(self) -> usize {
        let mail = &self.private.mail;
        self.private.spinner.finish_gathering();
        mail.reached.set(1);
        self.collect_mail();
        let replies = mail.replies.get();
        for reply in (0..replies).map_while(|_| mail.pop_reply()) {
            (reply.open)(reply);
        }
        if replies > 0 {
            self.collect_mail();
        }
        let notified = self.open_notifications(LATE);
        mail.reached.set(LATE);
        replies.max(notified.into())
    }

    /// Ends the round. Returns the number of events.
    #[inline]
    pub(super) fn open_late_mail(self) -> usize {
        let notified = self.open_notifications(u64::MAX);
        self.private.mail.round.update(|round| round + 1);
        self.private.mail.reached.set(0);
        notified.into()
    }

    #[inline]
    fn open_notifications(self, last_rank: u64) -> bool {
        let mut any = false;
        while let Some(letter) = self.private.mail.pop_notification(last_rank) {
            any = true;
            let stamp = letter.stamp.load(Relaxed);
            if stamp & CLOSED == 0 {
                letter.stamp.fetch_and(!(PENDING | REPEATER), SeqCst);
                // Pairs with the fence of a sender who still saw the flag.
                fence_after_exchange();
                if stamp & REPEATER != 0 && stamp & REPEATER != cpu_mark() {
                    self.private.spinner.begin_gathering();
                }
                (letter.open)(letter);
                self.collect_mail();
            }
        }
        any
    }
}
