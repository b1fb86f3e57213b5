//! Fetching events from the kernel, and telling each to its watcher.

use std::ffi::c_int;

use super::Reactor;
use crate::abi::Result;
use crate::mem::Parcel;
use crate::reactor::epoll::{self, Batch, Events};

/// How many cache lines of its handle, at most, lie before a watcher.
const HANDLE_LINES: usize = 2;

impl Reactor {
    /// Fills `batch`, waiting up to `timeout` milliseconds (-1: for ever).
    #[inline(always)]
    pub fn wait(&self, batch: &mut Batch, timeout: c_int, mask: Option<&libc::sigset_t>) -> Result {
        batch.generation = self.removals.get();
        epoll::wait(self.epoll_fd.get(), batch, timeout, mask)?;
        if batch.len() > 0 && self.has_ever_muted() {
            self.note_spent(batch);
        }
        Ok(())
    }

    /// Tells the watchers of `batch` their events. Returns how many were told.
    #[inline]
    pub fn dispatch(&self, batch: &Batch) -> usize {
        let mut told = 0;
        let mut upcoming = batch.iter().skip(1);
        for (token, events) in batch.iter() {
            if let Some(next) = upcoming.next().and_then(|(next, _)| self.slots.get(next.fd).owner)
            {
                Parcel::new(next, HANDLE_LINES).prefetch();
            }
            let slot = self.slots.get(token.fd);
            let Some(watcher) = slot.owner.filter(|_| slot.generation == token.generation) else {
                let is_recent = slot.generation.wrapping_sub(batch.generation).cast_signed() > 0;
                if !is_recent {
                    self.exorcise();
                }
                continue;
            };
            let wanted = watcher.wanted();
            let failures = Events::ERROR | Events::HANG_UP;
            if wanted == Events::NONE {
                self.mute(watcher);
            } else if events.has(wanted | failures) {
                // After a bare error or hang-up, reading or writing is what finds the reason.
                let events = events & (wanted | failures);
                let is_bare = events == Events::ERROR || events == Events::HANG_UP;
                watcher.tell(Ok(if is_bare { events | wanted } else { events }));
                told += 1;
            }
        }
        told
    }

    /// A registration outlives a descriptor that was closed too early if its file is still open
    /// elsewhere. It cannot be removed, and would wake the loop for ever: so start afresh.
    #[cold]
    fn exorcise(&self) {
        if self.epoll().and_then(|epoll| epoll.forget_all()).is_ok() {
            self.register_all_again();
        } else {
            // That takes a descriptor. Until there is one, a pause keeps the loop from spinning.
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
}
