//! Which descriptors are watched for what. Changes are collected and reach the kernel just before a
//! wait, so that those which cancel out cost nothing.

mod dispatch;
mod one_shot;
mod slots;

use std::cell::{Cell, Ref, RefCell};
use std::ffi::c_int;
use std::os::fd::RawFd;

use super::epoll::{self, Batch, Epoll, Events, Token};
use crate::abi::{Errno, Private, Result, assert_layout};
use crate::mem::{Link, List, Ptr, contains, seldom};
use slots::{Entry, Slot, Slots};

/// Receives a watcher's events, or the reason why it has stopped being watched.
pub type Ready = fn(Ptr<Watcher>, Result<Events>);

/// A handle's interest in a descriptor.
#[repr(C)]
pub struct Watcher {
    private: Private<WatcherState, 6>,
    /// The descriptor, or -1.
    pub fd: Cell<c_int>,
}
assert_layout!(Watcher, 56, fd = 48);

struct WatcherState {
    ready: Ready,
    changed: Link<Watcher>,
    deferred: Deferred,
    wanted: Cell<Events>,
    /// What the kernel was last told.
    registered: Cell<Events>,
}

/// A watcher's place among those with work left for the loop's pending phase.
pub struct Deferred {
    pub link: Link<Deferred>,
}
contains!(Deferred: Link<Deferred> = link);
contains!(Watcher: Link<Watcher> = private as WatcherState.changed, Deferred = private as WatcherState.deferred);

impl Watcher {
    pub fn new(fd: RawFd, ready: Ready) -> Watcher {
        let state = WatcherState {
            ready,
            changed: Link::new(),
            deferred: Deferred { link: Link::new() },
            wanted: Cell::default(),
            registered: Cell::default(),
        };
        Watcher { private: Private::new(state), fd: Cell::new(fd) }
    }

    pub fn wanted(&self) -> Events {
        self.private.wanted.get()
    }
}

impl Ptr<Watcher> {
    pub fn tell(self, events: Result<Events>) {
        (self.private.ready)(self, events);
    }
}

pub struct Reactor {
    epoll: RefCell<Option<Epoll>>,
    /// Its descriptor or -1, for waits: a signal handler may leave one by `longjmp`, past any borrow.
    epoll_fd: Cell<RawFd>,
    slots: Slots,
    changed: List<Watcher>,
    /// Watchers whose registrations are probably, but not surely, right. They use the same link.
    doubted: List<Watcher>,
    registered_count: Cell<u32>,
    removals: Cell<u32>,
    /// The descriptor whose one-shot registration the last wait spent last, or -1.
    last_spent: Cell<RawFd>,
    shuns_one_shots: Cell<bool>,
    has_ever_muted: Cell<bool>,
}

impl Reactor {
    pub fn new() -> Result<Reactor> {
        let epoll = Epoll::new()?;
        Ok(Reactor {
            epoll_fd: Cell::new(epoll.fd()),
            epoll: RefCell::new(Some(epoll)),
            slots: Slots::default(),
            changed: List::new(),
            doubted: List::new(),
            registered_count: Cell::new(0),
            removals: Cell::new(0),
            last_spent: Cell::new(-1),
            shuns_one_shots: Cell::new(false),
            has_ever_muted: Cell::new(false),
        })
    }

    #[inline]
    fn epoll(&self) -> Result<Ref<'_, Epoll>> {
        Ref::filter_map(self.epoll.borrow(), Option::as_ref).map_err(|_| Errno::EBADF)
    }

    fn replace_epoll(&self, epoll: Option<Epoll>) -> Option<Epoll> {
        self.epoll_fd.set(epoll.as_ref().map_or(-1, Epoll::fd));
        self.epoll.replace(epoll)
    }

    /// The descriptor to wait on, and the one that ends a wait; -1 once closed.
    pub fn descriptors(&self) -> [RawFd; 2] {
        self.epoll().map_or([-1; 2], |epoll| [epoll.fd(), epoll.bell()])
    }

    pub fn close(&self) {
        self.replace_epoll(None);
        self.last_spent.set(-1);
        self.slots.clear();
    }

    /// Lets go of descriptors that were closed behind our back: their numbers may be in use again.
    pub fn abandon(&self) {
        std::mem::forget(self.replace_epoll(None));
    }

    /// Replaces the kernel's state, which a forked child shares with its parent.
    pub fn reopen(&self) -> Result {
        self.replace_epoll(None);
        self.replace_epoll(Some(Epoll::new()?));
        self.register_all_again();
        Ok(())
    }

    fn register_all_again(&self) {
        self.slots.change_all(|slot| {
            slot.entry = Entry::Usual;
            slot.owner.into_iter().for_each(|watcher| self.register_again(watcher));
        });
    }

    fn register_again(&self, watcher: Ptr<Watcher>) {
        self.set_registered(watcher, Events::NONE);
        self.note_change(watcher);
    }

    /// Whether a wait could find anything but the bell.
    #[inline]
    pub fn is_watching(&self) -> bool {
        self.registered_count.get() > 0
    }

    #[inline]
    pub fn has_changes(&self) -> bool {
        !self.changed.is_empty() | !self.doubted.is_empty() | self.has_spent()
    }

    #[inline]
    pub fn has_doubts(&self) -> bool {
        seldom(!self.doubted.is_empty())
    }

    /// Has the next `apply_changes` register the doubted watchers again.
    pub fn settle_doubts(&self) {
        self.changed.append(&self.doubted);
    }

    /// Returns `EEXIST` if a watcher is at work on `fd`.
    pub fn ensure_unwatched(&self, fd: RawFd) -> Result {
        match self.slots.get(fd).owner {
            Some(owner) if owner.wanted() != Events::NONE => Err(Errno::EEXIST),
            _ => Ok(()),
        }
    }

    /// Asks the kernel whether `fd`, which no watcher is at work on, can be watched.
    pub fn probe(&self, fd: RawFd) -> Result {
        if let Some(paused) = self.slots.get(fd).owner {
            self.unwatch(paused);
        }
        let epoll = self.epoll()?;
        match epoll.add(Token { fd, generation: 0 }, Events::READ) {
            Ok(()) | Err(Errno::EEXIST) => epoll.remove(fd),
            refusal => refusal,
        }
    }

    /// Sets what `watcher` waits for. Any failure reaches it later, through `apply_changes`.
    #[inline]
    pub fn watch(&self, watcher: Ptr<Watcher>, events: Events) {
        if watcher.private.wanted.replace(events) != events {
            if events != Events::NONE {
                let _ = self.claim(watcher);
            }
            self.note_change(watcher);
        }
    }

    /// As `watch`, for a descriptor whose number may have passed to another file. That is rare, so
    /// if nothing else has changed, telling the kernel waits for `settle_doubts`.
    pub fn watch_afresh(&self, watcher: Ptr<Watcher>, events: Events) {
        self.watch(watcher, events);
        if !watcher.private.changed.is_linked() {
            self.doubted.push_back(watcher);
        }
    }

    /// A paused watcher stays registered until an event comes: most resume before that.
    fn note_change(&self, watcher: Ptr<Watcher>) {
        let (state, wanted) = (&watcher.private, watcher.wanted());
        state.changed.unlink();
        if wanted != Events::NONE && wanted != state.registered.get() {
            self.changed.push_back(watcher);
        }
    }

    /// Makes `watcher` the owner of its descriptor's slot, unless another is at work there.
    fn claim(&self, watcher: Ptr<Watcher>) -> Result {
        let fd = watcher.fd.get();
        match self.slots.get(fd).owner {
            Some(owner) if owner == watcher => return Ok(()),
            Some(owner) if owner.wanted() != Events::NONE => return Err(Errno::EEXIST),
            Some(paused) => self.unwatch(paused),
            None => {}
        }
        self.slots.make_room(fd)?;
        self.slots.change(fd, |slot| slot.owner = Some(watcher));
        Ok(())
    }

    /// Stops `watcher` at once, so that its descriptor can be closed. Events already fetched for it
    /// are dropped.
    pub fn unwatch(&self, watcher: Ptr<Watcher>) {
        let fd = watcher.fd.get();
        if self.release(watcher) || self.slots.get(fd).entry == Entry::Muted {
            // This fails if the descriptor was closed, or removed, behind our back.
            let _ = self.epoll().and_then(|epoll| epoll.remove(fd));
            self.slots.change(fd, |slot| (slot.entry, slot.is_steady) = Default::default());
        }
    }

    /// As `unwatch`, which should follow in the end, but watching again is cheaper.
    pub fn mute(&self, watcher: Ptr<Watcher>) {
        let fd = watcher.fd.get();
        if self.release(watcher) {
            let is_muted = self.slots.get(fd).entry == Entry::Spent
                || self.epoll().and_then(|epoll| epoll.mute(fd)).is_ok();
            self.set_entry(fd, if is_muted { Entry::Muted } else { Entry::Usual });
            self.has_ever_muted.set(true);
        }
    }

    /// Whether a wait may find a hang-up that concerns no watcher.
    pub fn has_ever_muted(&self) -> bool {
        self.has_ever_muted.get()
    }

    fn set_entry(&self, fd: RawFd, entry: Entry) {
        self.slots.change(fd, |slot| slot.entry = entry);
    }

    /// Gives up the watcher's slot. Returns whether it had a registration.
    fn release(&self, watcher: Ptr<Watcher>) -> bool {
        self.watch(watcher, Events::NONE);
        let mut was_registered = false;
        self.slots.change(watcher.fd.get(), |slot| {
            was_registered = slot.owner.take_if(|owner| *owner == watcher).is_some()
                && watcher.private.registered.get() != Events::NONE;
            if was_registered {
                self.set_registered(watcher, Events::NONE);
                self.removals.update(|removals| removals.wrapping_add(1));
                slot.generation = self.removals.get();
            }
        });
        was_registered
    }

    fn set_registered(&self, watcher: Ptr<Watcher>, events: Events) {
        let before = watcher.private.registered.replace(events);
        let count = self.registered_count.get() + u32::from(events != Events::NONE);
        self.registered_count.set(count - u32::from(before != Events::NONE));
    }

    /// Tells the kernel of the changes, and each refused watcher why. Returns how many were refused,
    /// or an error if the fault lies with our own descriptor.
    #[inline]
    pub fn apply_changes(&self) -> Result<usize> {
        self.renew_spent();
        if seldom(!self.changed.is_empty()) { self.register_changed() } else { Ok(0) }
    }

    fn register_changed(&self) -> Result<usize> {
        while let Some(watcher) = self.changed.pop_front() {
            if let Err(error) = self.register(watcher) {
                self.ensure_intact().inspect_err(|_| self.changed.push_front(watcher))?;
                // One at a time: its callback may well start it again.
                self.unwatch(watcher);
                watcher.tell(Err(error));
                return Ok(1);
            }
        }
        Ok(0)
    }

    #[cold]
    fn ensure_intact(&self) -> Result {
        let (epoll, mut buffer) = (self.epoll()?.fd(), epoll::BatchBuffer::uninit());
        crate::sys::retry(|| epoll::wait(epoll, &mut Batch::new(&mut buffer), 0, None))
    }

    fn register(&self, watcher: Ptr<Watcher>) -> Result {
        let (fd, wanted) = (watcher.fd.get(), watcher.wanted());
        if self.descriptors().contains(&fd) {
            // It was closed, and we have been given its number since.
            return Err(Errno::EBADF);
        }
        if self.claim(watcher) == Err(Errno::EEXIST) {
            self.evict_if_stale(fd)?;
        }
        self.claim(watcher)?;
        let slot = self.slots.get(fd);
        let (epoll, token) = (self.epoll()?, Token { fd, generation: slot.generation });
        let is_new = watcher.private.registered.get() == Events::NONE && slot.entry == Entry::Usual;
        let entry = self.next_entry(&slot);
        let events = if entry == Entry::OneShot { wanted | Events::ONE_SHOT } else { wanted };
        match if is_new { epoll.add(token, events) } else { epoll.modify(token, events) } {
            Err(Errno::EEXIST) => epoll.modify(token, events),
            Err(Errno::ENOENT) => epoll.add(token, events),
            result => result,
        }?;
        self.set_registered(watcher, wanted);
        self.set_entry(fd, entry);
        Ok(())
    }

    /// A descriptor that was closed under its watcher must not keep the next user of its number
    /// from being watched. The old watcher hears `EBADF`.
    #[cold]
    fn evict_if_stale(&self, fd: RawFd) -> Result {
        let Slot { owner: Some(owner), generation, .. } = self.slots.get(fd) else { return Ok(()) };
        let wanted = owner.wanted();
        match self.epoll()?.modify(Token { fd, generation }, wanted) {
            Ok(()) => self.set_entry(fd, Entry::Usual),
            Err(Errno::ENOENT) => {
                self.unwatch(owner);
                owner.fd.set(-1);
                self.watch(owner, wanted);
            }
            Err(_) => {}
        }
        Ok(())
    }
}
