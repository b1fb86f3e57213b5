//! Waking a sleeping loop for several replies at once.
//!
//! With brief jobs queued, a worker posts its reply but puts off ringing the loop's bell. Should the
//! next job turn out to be long, the lookout rings instead.

use std::ptr;
use std::sync::atomic::Ordering::SeqCst;

use crate::mem::Ptr;
use crate::reactor::{Bell, Ring};
use crate::sys::sync::AtomicPtr;

#[derive(Default)]
pub struct OwedRing(AtomicPtr<Bell>);

impl OwedRing {
    /// Keeps `ring` for later, in place of any other.
    pub fn put_off(&self, ring: Ring) {
        self.exchange(ring.0.as_ptr());
    }

    #[inline]
    pub fn settle(&self) {
        if !self.0.load(SeqCst).is_null() {
            self.exchange(ptr::null_mut());
        }
    }

    fn exchange(&self, next: *mut Bell) {
        // SAFETY: the pointer came from a `Ring`, whose bell stays until it is sent, and the swap
        // gives it to one thread only.
        if let Some(bell) = unsafe { Ptr::from_raw(self.0.swap(next, SeqCst)) } {
            Ring(bell).send();
        }
    }
}
