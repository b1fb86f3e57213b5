//! What becomes of letters once the loop has taken them from its inbox.
//!
//! Each poll phase opens one round: replies from the pool in order of arrival, then notifications in
//! the order that their notifiers were made, and, after the descriptors' events, the late ones. A
//! late one that came during the wait is left for the next round: programs count on that turn to read
//! the end of a child's output before they hear of its exit.

mod agenda;
mod notifier;

use std::cell::{Cell, RefCell};

use agenda::{Agenda, Item};
pub use notifier::Notifier;
use notifier::{LATE, RANK_STEP, rank_of};

use super::state::Loop;
use crate::abi::Result;
use crate::mem::Ptr;
use crate::reactor::{Inbox, Letter, Letters};

#[derive(Default)]
pub struct Mail {
    /// The replies form a ring, so this leads to the first.
    last_reply: Cell<Option<Ptr<Letter>>>,
    replies: Cell<u32>,
    notifications: RefCell<Agenda>,
    /// Whether there are any of those, which every turn asks.
    has_notifications: Cell<bool>,
    notifiers: Cell<u32>,
    last_rank: Cell<u64>,
    round: Cell<u64>,
    /// The rank that the current round has got to; zero between rounds.
    reached: Cell<u64>,
}

impl Mail {
    fn enrol(&self) -> Result<u64> {
        self.notifications.borrow_mut().make_room(self.notifiers.get() as usize + 1)?;
        self.notifiers.update(|count| count + 1);
        self.last_rank.update(|rank| rank + RANK_STEP);
        Ok(self.last_rank.get())
    }

    pub fn close(&self) {
        self.change_agenda(std::mem::take);
    }

    #[inline]
    pub fn has_unopened(&self) -> bool {
        (self.replies.get() > 0) | self.has_notifications.get()
    }

    #[inline]
    fn change_agenda<T>(&self, change: impl FnOnce(&mut Agenda) -> T) -> T {
        let mut agenda = self.notifications.borrow_mut();
        let result = change(&mut agenda);
        self.has_notifications.set(!agenda.is_empty());
        result
    }

    fn sort(&self, letters: Letters) {
        let (mut oldest_reply, mut newest_reply) = (None, None);
        for letter in letters {
            let rank = rank_of(letter);
            if rank == 0 {
                letter.set_next(oldest_reply.replace(letter));
                newest_reply = newest_reply.or(oldest_reply);
                self.replies.update(|count| count + 1);
            } else {
                let reached = self.reached.get();
                let is_in_time = reached == 0 || (reached < rank && rank < LATE);
                let round = self.round.get() + u64::from(!is_in_time);
                letter.set_next(Some(letter));
                self.change_agenda(|agenda| agenda.push(Item { round, rank, letter }));
            }
        }
        if let Some(newest) = newest_reply {
            let last = self.last_reply.replace(newest_reply);
            newest.set_next(last.map_or(oldest_reply, |last| last.next()));
            last.inspect(|last| last.set_next(oldest_reply));
        }
    }

    fn pop_reply(&self) -> Option<Ptr<Letter>> {
        let last = self.last_reply.get()?;
        let reply = last.next()?;
        if reply == last {
            self.last_reply.set(None);
        } else {
            last.set_next(reply.next());
        }
        self.replies.update(|count| count - 1);
        Some(reply)
    }

    /// The next notification of this round with a rank up to `last_rank`.
    #[inline]
    fn pop_notification(&self, last_rank: u64) -> Option<Ptr<Letter>> {
        let Item { rank, letter, .. } =
            self.change_agenda(|agenda| agenda.pop(self.round.get(), last_rank))?;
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
        self.private.mail.replies.get() as usize
    }

    #[inline]
    fn collect_mail(self) {
        if let Some(letters) = self.private.inbox.take() {
            self.private.mail.sort(letters);
        }
    }

    pub(super) fn forget_notifications(self) {
        self.collect_mail();
        self.private.mail.change_agenda(|agenda| agenda.retain(|_| false));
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
        let replies = self.unopened_replies();
        for reply in (0..replies).map_while(|_| mail.pop_reply()) {
            (reply.open)(reply);
        }
        if replies > 0 {
            self.collect_mail();
        }
        mail.notifications.borrow_mut().begin_round();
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
            if Notifier::of(letter).accept(self) {
                (letter.open)(letter);
                // Taking in each new letter at once would keep a crowded round on the heap.
                if !self.private.mail.notifications.borrow().is_crowded() {
                    self.collect_mail();
                }
            }
        }
        any
    }
}
