//! A mutex that outlasts `fork`, and that a signal handler can tell is held by its own thread.

use std::cell::{Cell, UnsafeCell};
use std::ffi::c_int;
use std::ops::{Deref, DerefMut};

struct Holdings {
    locks: Cell<u32>,
    deferred_signal: Cell<c_int>,
}

thread_local! {
    static THIS_THREAD: Holdings = const { Holdings { locks: Cell::new(0), deferred_signal: Cell::new(0) } };
}

/// Whether this thread holds any `Lock`, and so must not wait for the watchdog.
pub fn is_any_held() -> bool {
    THIS_THREAD.with(|thread| thread.locks.get() > 0)
}

/// Has `signal` raised again once this thread holds no `Lock`.
pub fn defer(signal: c_int) {
    THIS_THREAD.with(|thread| thread.deferred_signal.set(signal));
}

pub struct Lock<T> {
    mutex: UnsafeCell<libc::pthread_mutex_t>,
    value: UnsafeCell<T>,
}

// SAFETY: the mutex guards the value. Where that points to a loop, `Monitor` says who may follow it.
unsafe impl<T> Sync for Lock<T> {}

pub struct Guard<'a, T>(&'a Lock<T>);

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Lock {
            mutex: UnsafeCell::new(libc::PTHREAD_MUTEX_INITIALIZER),
            value: UnsafeCell::new(value),
        }
    }

    #[inline]
    pub fn lock(&self) -> Guard<'_, T> {
        THIS_THREAD.with(|thread| thread.locks.update(|locks| locks + 1));
        // SAFETY: the mutex is initialised, and cannot move while it is borrowed.
        unsafe { libc::pthread_mutex_lock(self.mutex.get()) };
        Guard(self)
    }

    /// # Safety
    /// This thread must have forgotten a guard of this lock.
    pub unsafe fn regain(&self) -> Guard<'_, T> {
        Guard(self)
    }

    /// Locks it in a forked child, where the thread that held it may be gone.
    ///
    /// # Safety
    /// There must be no other thread, and the value must be sound even if it is half changed.
    pub unsafe fn seize(&self) -> Guard<'_, T> {
        // SAFETY: no other thread can be using the mutex.
        unsafe { self.mutex.get().write(libc::PTHREAD_MUTEX_INITIALIZER) };
        self.lock()
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the mutex is held.
        unsafe { self.0.value.as_ref_unchecked() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the mutex is held.
        unsafe { self.0.value.as_mut_unchecked() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this guard holds the mutex.
        unsafe { libc::pthread_mutex_unlock(self.0.mutex.get()) };
        THIS_THREAD.with(|thread| {
            thread.locks.update(|locks| locks - 1);
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
            if thread.deferred_signal.get() != 0 && thread.locks.get() == 0 {
                // SAFETY: no pointers.
                unsafe { libc::raise(thread.deferred_signal.take()) };
            }
        });
    }
}
