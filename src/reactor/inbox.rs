//! How other threads, and signal handlers, reach a loop.
//!
//! One word is both a lock-free stack of letters and the loop's state. The exchange that posts a
//! letter therefore also tells the sender whether the loop needs its bell rung. An awake loop costs
//! no system call, and no sender touches the loop after that exchange.

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use super::bell::{Bell, Ring};
use crate::mem::{Parcel, Ptr};
use crate::sys::sync::{AtomicBool, AtomicPtr, AtomicU64};

/// A message, embedded in whatever it is about. It is in at most one inbox at a time.
pub struct Letter {
    next: AtomicPtr<Letter>,
    /// Called on the loop's thread.
    pub open: fn(Ptr<Letter>),
    /// Some flags for its owner, below its rank in the order of opening, which is zero for a reply.
    pub stamp: AtomicU64,
}

impl Letter {
    pub fn new(open: fn(Ptr<Letter>), stamp: u64) -> Letter {
        Letter { next: AtomicPtr::default(), open, stamp: AtomicU64::new(stamp) }
    }

    /// The following letter. Whoever holds this one may use it to queue letters of their own.
    #[inline]
    pub fn next(&self) -> Option<Ptr<Letter>> {
        as_letter(self.next.load(Relaxed)).map(Parcel::content)
    }

    #[inline]
    pub fn set_next(&self, next: Option<Ptr<Letter>>) {
        self.next.store(next.map_or(ptr::null_mut(), Ptr::as_ptr), Relaxed);
    }
}

// The states of an empty inbox.
const AWAKE: *mut Letter = ptr::null_mut();
/// In a wait, or outside `uv_run` once an embedder may be waiting on the backend descriptor.
const ASLEEP: *mut Letter = ptr::without_provenance_mut(1);

fn as_letter(top: *mut Letter) -> Option<Parcel<Letter>> {
    // SAFETY: anything but a state is a letter that was posted or queued.
    (top > ASLEEP).then(|| unsafe { Parcel::from_raw(top) })
}

/// What was taken from an inbox, from the newest to the oldest. Each may be queued anew at once.
pub struct Letters(Option<Parcel<Letter>>);

impl Iterator for Letters {
    type Item = Ptr<Letter>;

    #[inline]
    fn next(&mut self) -> Option<Ptr<Letter>> {
        let letter = self.0?.content();
        self.0 = as_letter(letter.next.load(Relaxed)).inspect(|older| older.prefetch());
        Some(letter)
    }
}

#[repr(C)]
pub struct Inbox {
    /// Keeps the loop's other fields off the senders' cache line, wherever C puts the loop.
    before: [usize; 7],
    top: AtomicPtr<Letter>,
    /// Until the loop is closed.
    bell: Cell<Option<Ptr<Bell>>>,
    /// Whether anyone has asked for the backend descriptor. Until then nobody can wait on it.
    embedded: AtomicBool,
    /// Whether the loop went away with letters that it had taken but not opened.
    has_unopened: AtomicBool,
    /// Whether the loop is outside `uv_run`.
    is_away: Cell<bool>,
}

impl Ptr<Inbox> {
    /// Posts from any thread or signal handler. The letter may be freed before this returns.
    #[inline]
    pub fn post(self, letter: Parcel<Letter>) {
        // A guess, since looking first would fetch the cache line twice.
        self.push(letter, AWAKE).into_iter().for_each(Ring::send);
    }

    /// As `post`, for one letter of many. It leaves it to the caller to wake the loop.
    #[inline]
    pub fn post_quietly(self, letter: Parcel<Letter>) -> Option<Ring> {
        Parcel::bare(self.field(|inbox| &inbox.top)).prefetch();
        self.push(letter, self.top.load(Relaxed))
    }

    #[inline]
    fn push(self, letter: Parcel<Letter>, mut top: *mut Letter) -> Option<Ring> {
        loop {
            letter.content().next.store(top, Relaxed);
            let ring = if top == ASLEEP { self.bell().map(Ring::promise) } else { None };
            match self.top.compare_exchange_weak(top, letter.into_raw(), SeqCst, Relaxed) {
                Ok(_) => return ring,
                Err(newer) => top = newer,
            }
            ring.into_iter().for_each(Ring::withdraw);
        }
    }
}

impl Inbox {
    pub fn new(bell: Box<Bell>) -> Inbox {
        Inbox {
            before: [0; _],
            top: AtomicPtr::new(AWAKE),
            bell: Cell::new(Some(bell.into())),
            embedded: AtomicBool::new(false),
            has_unopened: AtomicBool::new(false),
            is_away: Cell::new(true),
        }
    }

    #[inline]
    pub fn is_embedded(&self) -> bool {
        self.embedded.load(SeqCst)
    }

    /// From now on, mail makes the backend descriptor readable while the loop is away.
    pub fn embed(&self) {
        if !self.embedded.swap(true, SeqCst) {
            self.hand_to_embedder();
        }
    }

    fn hand_to_embedder(&self) {
        if !self.fall_asleep() || self.has_unopened.load(SeqCst) {
            self.bell().inspect(|bell| bell.ring());
        }
    }

    #[inline]
    pub fn has_mail(&self) -> bool {
        self.top.load(SeqCst) > ASLEEP
    }

    /// Takes all letters, if there are any.
    #[inline]
    pub fn take(&self) -> Option<Letters> {
        as_letter(self.top.load(Relaxed))?.prefetch();
        let newest = as_letter(self.top.swap(AWAKE, SeqCst));
        if self.is_away.get() {
            self.leave(true);
        }
        Some(Letters(newest))
    }

    /// Asks senders to ring. Fails if there is mail already.
    #[inline]
    pub fn fall_asleep(&self) -> bool {
        let (Ok(top) | Err(top)) = self.top.compare_exchange(AWAKE, ASLEEP, SeqCst, SeqCst);
        top <= ASLEEP
    }

    #[inline]
    pub fn wake_up(&self) {
        if self.top.load(SeqCst) == ASLEEP {
            let _ = self.top.compare_exchange(ASLEEP, AWAKE, SeqCst, SeqCst);
        }
    }

    /// Sleeps until there is mail, for less than it takes to wait on descriptors too.
    #[inline]
    pub fn doze(&self, timeout: Option<Duration>) {
        self.bell().inspect(|bell| bell.doze(timeout, || self.fall_asleep()));
        self.wake_up();
    }

    /// Enters `uv_run`.
    #[inline]
    pub fn enter(&self) {
        self.is_away.set(false);
        // A signal handler may have left a doze by `longjmp`.
        self.bell().inspect(|bell| bell.end_doze());
        self.wake_up();
    }

    /// Leaves `uv_run`, with or without mail that was taken but not yet opened. A loop that nobody
    /// can wait on stays awake, which spares both it and its senders.
    #[inline]
    pub fn leave(&self, has_unopened: bool) {
        self.is_away.set(true);
        if self.has_unopened.load(Relaxed) != has_unopened {
            self.has_unopened.store(has_unopened, SeqCst);
        }
        if self.is_embedded() {
            self.hand_to_embedder();
        }
    }

    #[inline]
    pub fn bell(&self) -> Option<Ptr<Bell>> {
        self.bell.get()
    }

    /// Waits until no sender is still using the bell.
    pub fn close(&self) {
        if let Some(bell) = self.bell.take() {
            bell.await_ringers();
            // SAFETY: the bell was a box, and only ringers had it besides.
            unsafe { bell.free() };
        }
    }
}
