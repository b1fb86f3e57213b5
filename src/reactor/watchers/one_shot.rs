//! Registrations for watchers that stop after each event.
//!
//! A watcher that starts again after a stop is registered for one event. That leaves it muted, so its
//! next stop takes no system call. If it does not stop, it gets a lasting registration from then on.

use super::Reactor;
use super::slots::{Entry, Slot};
use crate::abi::Errno;
use crate::reactor::epoll::{Batch, Token};

impl Reactor {
    /// The sort of registration to make now.
    pub(super) fn next_entry(&self, slot: &Slot) -> Entry {
        let wants_lasting = slot.is_steady || self.shuns_one_shots.get();
        match slot.entry {
            Entry::Muted | Entry::OneShot if !wants_lasting => Entry::OneShot,
            _ => Entry::Usual,
        }
    }

    /// Comes before any callback, which might never return.
    pub(super) fn note_spent(&self, batch: &Batch) {
        for (token, _) in batch.iter() {
            self.slots.change(token.fd, |slot| {
                if slot.generation == token.generation {
                    self.spend(slot);
                }
            });
        }
    }

    fn spend(&self, slot: &mut Slot) {
        if let Some(owner) = slot.owner.filter(|_| slot.entry == Entry::OneShot) {
            slot.entry = Entry::Spent;
            slot.spent_before = self.last_spent.replace(owner.fd.get());
        }
    }

    /// An embedder that waits on our descriptor may take events from it, and may have already.
    #[inline]
    pub fn shun_one_shots(&self) {
        if !self.shuns_one_shots.replace(true) {
            self.slots.change_all(|slot| self.spend(slot));
            self.renew_spent();
        }
    }

    #[inline]
    pub(super) fn has_spent(&self) -> bool {
        self.last_spent.get() != -1
    }

    /// Has the kernel go on watching for those who have not stopped. It must precede any wait, an
    /// embedder's too.
    #[inline]
    pub fn renew_spent(&self) {
        while self.has_spent() {
            self.renew_last_spent();
        }
    }

    #[inline(never)]
    fn renew_last_spent(&self) {
        let fd = self.last_spent.get();
        let Slot { owner, generation, entry, spent_before, .. } = self.slots.get(fd);
        self.last_spent.set(spent_before);
        if let Some(owner) = owner.filter(|_| entry == Entry::Spent) {
            let (token, events) = (Token { fd, generation }, owner.private.registered.get());
            self.slots.change(fd, |slot| (slot.entry, slot.is_steady) = (Entry::Usual, true));
            match self.epoll().and_then(|epoll| epoll.modify(token, events)) {
                // A lasting registration would have gone with the file too.
                Ok(()) | Err(Errno::EBADF | Errno::ENOENT) => {}
                Err(_) => self.register_again(owner),
            }
        }
    }
}
