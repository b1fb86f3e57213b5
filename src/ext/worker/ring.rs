//! One direction of a channel: a bounded queue with one sending thread and one receiving thread.
//!
//! Each side keeps its own idea of how far the other has got, and looks again only when that runs
//! out, so a stream of messages moves few cache lines between the two.

use std::cell::Cell;
use std::ffi::c_void;
use std::os::fd::OwnedFd;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize, fence};

use crossbeam_utils::CachePadded;

use crate::abi::{Errno, Result};
use crate::mem::alloc;
use crate::sys::{clock, cpus, settings};

const HEAD_START_NS: u64 = 1500;
/// A batch of this many already spreads the cost of the shared cache lines.
const LARGE_BATCH: usize = 128;
/// A head start that brings fewer parcels than this was wasted, and `HOLD_OFF` batches get none.
const LEAST_GAIN: usize = 16;
const HOLD_OFF: u8 = 32;

/// A stream on its way to another loop.
pub struct Connection {
    pub fd: OwnedFd,
    pub is_tcp: bool,
    /// The readable and writable flags.
    pub directions: u16,
}

pub struct Parcel {
    pub message: *mut c_void,
    pub connection: Option<Connection>,
}

/// Only the sender writes a slot, so that reading one leaves its cache line alone.
type Slot = Cell<std::mem::MaybeUninit<Parcel>>;

#[derive(Default)]
struct Signs {
    /// The sender has found the ring full, and wants to hear when there is room.
    is_awaited: AtomicBool,
    /// Nothing more will be sent.
    is_ended: AtomicBool,
    /// Nothing more will be received.
    is_abandoned: AtomicBool,
}

#[derive(Default)]
struct Progress {
    /// How many parcels this side has handled. It wraps.
    count: AtomicUsize,
    /// The other side's count, when this side last looked.
    seen: Cell<usize>,
    /// How many more small batches the receiver takes without waiting.
    holds_off: Cell<u8>,
}

/// Whoever drops a ring must have emptied it.
pub struct Ring {
    /// As many as a power of two.
    slots: Vec<Slot>,
    capacity: usize,
    may_spin: bool,
    signs: Signs,
    sender: CachePadded<Progress>,
    receiver: CachePadded<Progress>,
}

impl Ring {
    pub fn new(capacity: usize) -> Result<Ring> {
        let len = capacity.next_power_of_two();
        let mut slots = alloc::try_vec(len)?;
        slots.resize_with(len, || Cell::new(std::mem::MaybeUninit::uninit()));
        let (signs, sender, receiver) = Default::default();
        let may_spin = settings::may_spin() && cpus::usable() > 1;
        Ok(Ring { slots, capacity, may_spin, signs, sender, receiver })
    }

    #[inline]
    fn slot(&self, count: usize) -> &Slot {
        &self.slots[count & (self.slots.len() - 1)]
    }

    /// For the sender. Returns `EPIPE` once either side has finished, and `EAGAIN` while full.
    #[inline]
    pub fn ensure_room(&self) -> Result {
        if self.is_broken() {
            return Err(Errno::EPIPE);
        }
        let known_len = self.sender.count.load(Relaxed).wrapping_sub(self.sender.seen.get());
        if known_len == self.capacity && self.len_for_sender() == self.capacity {
            return Err(Errno::EAGAIN);
        }
        Ok(())
    }

    fn len_for_sender(&self) -> usize {
        self.sender.seen.set(self.receiver.count.load(Acquire));
        self.sender.count.load(Relaxed).wrapping_sub(self.sender.seen.get())
    }

    /// For the sender, after `ensure_room`.
    #[inline]
    pub fn push(&self, parcel: Parcel) {
        let count = self.sender.count.load(Relaxed);
        self.slot(count).set(std::mem::MaybeUninit::new(parcel));
        self.sender.count.store(count.wrapping_add(1), Release);
    }

    /// For the sender: whether the ring is half empty. If not, the receiver's `owes_wake_up` will
    /// say when it may be.
    pub fn has_drained(&self) -> bool {
        self.signs.is_awaited.store(true, Relaxed);
        fence(SeqCst);
        self.len_for_sender() <= self.capacity / 2
    }

    /// For the receiver: looks for new parcels, and returns how many can be popped.
    #[inline]
    pub fn refresh(&self) -> usize {
        self.receiver.seen.set(self.sender.count.load(Acquire));
        self.len_for_receiver()
    }

    /// As `refresh`, but it lets a sender in full flow get ahead first. Close behind, the receiver
    /// would take each cache line away as it is written, and slow both several times over.
    #[inline]
    pub fn gather(&self) -> usize {
        let len = self.refresh();
        if !(2..LARGE_BATCH.min(self.capacity / 2)).contains(&len) {
            return len;
        }
        let holds_off = &self.receiver.holds_off;
        if holds_off.replace(holds_off.get().saturating_sub(1)) == 0 && self.may_spin {
            clock::spin_through(clock::now_ns(), HEAD_START_NS);
            if self.refresh() < len + LEAST_GAIN {
                holds_off.set(HOLD_OFF);
            }
        }
        self.len_for_receiver()
    }

    #[inline]
    fn len_for_receiver(&self) -> usize {
        self.receiver.seen.get().wrapping_sub(self.receiver.count.load(Relaxed))
    }

    /// For the receiver: the next parcel that `refresh` has found.
    #[inline]
    pub fn pop(&self) -> Option<Parcel> {
        let count = self.receiver.count.load(Relaxed);
        (count != self.receiver.seen.get()).then(|| {
            // SAFETY: the sender filled this slot before its count passed it, and leaves it alone
            // until ours has. It is read once.
            let parcel = unsafe { (*self.slot(count).as_ptr()).assume_init_read() };
            self.receiver.count.store(count.wrapping_add(1), Release);
            parcel
        })
    }

    /// For the receiver: whether to tell the sender of room. Only after a `SeqCst` fence is a "no"
    /// certain.
    #[inline]
    pub fn owes_wake_up(&self) -> bool {
        self.len_for_receiver() <= self.capacity / 2
            && self.signs.is_awaited.load(Relaxed)
            && self.signs.is_awaited.swap(false, SeqCst)
    }

    pub fn end(&self) {
        self.signs.is_ended.store(true, Release);
    }

    /// If so, the next `refresh` finds all that was ever sent.
    #[inline]
    pub fn is_ended(&self) -> bool {
        self.signs.is_ended.load(Acquire)
    }

    pub fn abandon(&self) {
        self.signs.is_abandoned.store(true, Release);
    }

    #[inline]
    pub fn is_abandoned(&self) -> bool {
        self.signs.is_abandoned.load(Relaxed)
    }

    #[inline]
    pub fn is_broken(&self) -> bool {
        self.is_ended() || self.is_abandoned()
    }
}
