//! Loom's atomics, with two additions.
//!
//! Loom lets a `SeqCst` load return a value that a `SeqCst` store has already replaced. Here such a
//! load is an exchange that fails, and so sees the newest value. Fences would do that too, but in
//! loom they order everything else as well, and would hide a missing `Acquire` or `Release`.
//!
//! And dropping an atomic checks that every thread has finished with it.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::{self, Relaxed, SeqCst};

use super::READS_STALE;

pub type AtomicBool = Atomic<bool>;
pub type AtomicU32 = Atomic<u32>;
pub type AtomicU64 = Atomic<u64>;
pub type AtomicUsize = Atomic<usize>;
pub type AtomicPtr<T> = Atomic<*mut T>;

const NEVER_STORED: u64 = u64::MAX;

pub trait Word: Copy {
    fn to_bits(self) -> u64;
    fn from_bits(bits: u64) -> Self;
}

macro_rules! word {
    ($($type:ty $(where $parameter:ident)?: $from_bits:expr),+) => {$(
        impl$(<$parameter>)? Word for $type {
            fn to_bits(self) -> u64 {
                self as u64
            }

            fn from_bits(bits: u64) -> Self {
                $from_bits(bits)
            }
        }
    )+};
}
word!(
    bool: |bits| bits != 0,
    u32: |bits| bits as u32,
    u64: |bits| bits,
    usize: |bits| bits as usize,
    *mut T where T: |bits| bits as *mut T
);

pub struct Atomic<T> {
    bits: loom::sync::atomic::AtomicU64,
    is_dropped: Cell<bool>,
    value: PhantomData<fn() -> T>,
}

// SAFETY: loom runs all of a model's threads on one of the kernel's.
unsafe impl<T> Sync for Atomic<T> {}

impl<T: Word> Atomic<T> {
    pub fn new(value: T) -> Self {
        Atomic { bits: value.to_bits().into(), is_dropped: Cell::new(false), value: PhantomData }
    }

    fn seen(&self, bits: u64) -> T {
        assert!(!self.is_dropped.get(), "use after free");
        T::from_bits(bits)
    }

    pub(super) fn newest(&self, order: Ordering) -> T {
        self.seen(self.bits.compare_exchange(NEVER_STORED, 0, order, order).unwrap_err())
    }

    pub fn load(&self, order: Ordering) -> T {
        let is_fresh = order == SeqCst || (order == Relaxed && !READS_STALE.get());
        if is_fresh { self.newest(order) } else { self.seen(self.bits.load(order)) }
    }

    pub fn store(&self, value: T, order: Ordering) {
        self.bits.store(value.to_bits(), order);
        self.seen(0);
    }

    pub fn swap(&self, value: T, order: Ordering) -> T {
        self.seen(self.bits.swap(value.to_bits(), order))
    }

    pub fn fetch_add(&self, value: T, order: Ordering) -> T {
        self.seen(self.bits.fetch_add(value.to_bits(), order))
    }

    pub fn fetch_sub(&self, value: T, order: Ordering) -> T {
        self.seen(self.bits.fetch_sub(value.to_bits(), order))
    }

    pub fn fetch_or(&self, value: T, order: Ordering) -> T {
        self.seen(self.bits.fetch_or(value.to_bits(), order))
    }

    pub fn fetch_and(&self, value: T, order: Ordering) -> T {
        self.seen(self.bits.fetch_and(value.to_bits(), order))
    }

    pub fn compare_exchange(&self, old: T, new: T, set: Ordering, get: Ordering) -> Result<T, T> {
        let result = self.bits.compare_exchange(old.to_bits(), new.to_bits(), set, get);
        result.map(|bits| self.seen(bits)).map_err(|bits| self.seen(bits))
    }

    pub fn compare_exchange_weak(
        &self,
        old: T,
        new: T,
        set: Ordering,
        get: Ordering,
    ) -> Result<T, T> {
        self.compare_exchange(old, new, set, get)
    }
}

impl<T: Word> Default for Atomic<T> {
    fn default() -> Self {
        Atomic::new(T::from_bits(0))
    }
}

impl<T> Drop for Atomic<T> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.bits.with_mut(|_| ());
            self.is_dropped.set(true);
        }
    }
}
