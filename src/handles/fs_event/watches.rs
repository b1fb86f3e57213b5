//! The kernel keeps one watch for each file, however many paths lead to it. This shares them out.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_int};
use std::os::fd::RawFd;

use crate::abi::Result;
use crate::mem::{Link, List, NumberMap, Ptr, contains};
use crate::sys::inotify;

/// The same for every subscriber, since adding a watch again replaces its mask.
const MASK: u32 = libc::IN_ATTRIB
    | libc::IN_MODIFY
    | libc::IN_CREATE
    | libc::IN_DELETE
    | libc::IN_DELETE_SELF
    | libc::IN_MOVE
    | libc::IN_MOVE_SELF;

struct Watch {
    number: c_int,
    subscriptions: List<Subscription>,
    /// Counts those too that are out of the list, waiting to hear of an event.
    count: Cell<usize>,
}

#[derive(Default)]
pub struct Subscription {
    link: Link<Subscription>,
    watch: Cell<Option<Ptr<Watch>>>,
}
contains!(Subscription: Link<Subscription> = link);

impl Subscription {
    pub fn is_active(&self) -> bool {
        self.watch.get().is_some()
    }
}

#[derive(Default)]
pub struct Watches {
    by_number: RefCell<NumberMap<Ptr<Watch>>>,
    untold: List<Subscription>,
}

impl Watches {
    /// Subscribes to the file now at `path`. Returns whether that is another one than before.
    pub fn subscribe(
        &self,
        fd: RawFd,
        subscription: Ptr<Subscription>,
        path: &CStr,
        flags: u32,
    ) -> Result<bool> {
        let number = inotify::add_watch(fd, path, MASK | flags)?;
        let watch =
            self.find_or_add(number).inspect_err(|_| _ = inotify::remove_watch(fd, number))?;
        if subscription.watch.get() == Some(watch) {
            return Ok(false);
        }
        self.unsubscribe(fd, subscription);
        subscription.watch.set(Some(watch));
        watch.subscriptions.push_back(subscription);
        watch.count.update(|count| count + 1);
        Ok(true)
    }

    fn find_or_add(&self, number: c_int) -> Result<Ptr<Watch>> {
        let mut by_number = self.by_number.borrow_mut();
        if let Some(watch) = by_number.get(&number) {
            return Ok(*watch);
        }
        by_number.try_reserve(1)?;
        let watch =
            Ptr::allocate(Watch { number, subscriptions: List::new(), count: Cell::new(0) })?;
        by_number.insert(number, watch);
        Ok(watch)
    }

    pub fn unsubscribe(&self, fd: RawFd, subscription: Ptr<Subscription>) {
        let Some(watch) = subscription.watch.take() else { return };
        subscription.link.unlink();
        watch.count.update(|count| count - 1);
        if watch.count.get() == 0 {
            self.by_number.borrow_mut().remove(&watch.number);
            // This fails if the kernel has already ended the watch, along with its file.
            let _ = inotify::remove_watch(fd, watch.number);
            // SAFETY: `find_or_add` allocated the watch, and nothing points to it any more.
            unsafe { watch.free() };
        }
    }

    /// Visits those who subscribe to a watch now, while callbacks add and remove any of them.
    pub fn tell(&self, number: c_int, mut visitor: impl FnMut(Ptr<Subscription>)) {
        // Some are left over if a callback never returned.
        while self.next_untold().is_some() {}
        if let Some(watch) = self.by_number.borrow().get(&number) {
            self.untold.append(&watch.subscriptions);
        }
        while let Some(subscription) = self.next_untold() {
            visitor(subscription);
        }
    }

    fn next_untold(&self) -> Option<Ptr<Subscription>> {
        let subscription = self.untold.pop_front()?;
        subscription.watch.get()?.subscriptions.push_back(subscription);
        Some(subscription)
    }
}
