//! What is known of each descriptor number.

use std::cell::RefCell;
use std::os::fd::RawFd;

use super::Watcher;
use crate::abi::{Errno, Result};
use crate::mem::Ptr;

/// The sort of registration that the kernel has, unless it has gone with its file.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Entry {
    /// None, or one that lasts.
    #[default]
    Usual,
    /// Left behind by a watcher that has stopped.
    Muted,
    /// Good for one event.
    OneShot,
    /// As good as muted, though its watcher has not stopped yet.
    Spent,
}

#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub owner: Option<Ptr<Watcher>>,
    /// The value of `Reactor::removals` when this descriptor was last unregistered.
    pub generation: u32,
    pub entry: Entry,
    /// Whether its watcher has wanted a second event from a one-shot registration.
    pub is_steady: bool,
    /// The descriptor that was spent before this one, if this one was by the last wait.
    pub spent_before: RawFd,
}

#[derive(Default)]
pub struct Slots(RefCell<Vec<Slot>>);

impl Slots {
    #[inline]
    pub fn get(&self, fd: RawFd) -> Slot {
        self.0.borrow().get(fd as usize).copied().unwrap_or_default()
    }

    /// Does nothing for a descriptor that there is no room for.
    #[inline]
    pub fn change(&self, fd: RawFd, change: impl FnOnce(&mut Slot)) {
        self.0.borrow_mut().get_mut(fd as usize).map(change);
    }

    pub fn change_all(&self, change: impl FnMut(&mut Slot)) {
        self.0.borrow_mut().iter_mut().for_each(change);
    }

    pub fn make_room(&self, fd: RawFd) -> Result {
        let len = usize::try_from(fd).map_err(|_| Errno::EBADF)? + 1;
        let mut slots = self.0.borrow_mut();
        if let Some(missing) = len.checked_sub(slots.len()) {
            slots.try_reserve(missing)?;
            slots.resize(len, Slot::default());
        }
        Ok(())
    }

    pub fn clear(&self) {
        self.0.take();
    }
}
