//! A short cut past the queue, for a loop that has one job at a time.
//!
//! A round trip is mostly cache lines crossing between cores, and the queue accounts
//! for half of those. So a worker that is about to spin holds out its hand to the loop that it has
//! just served, and that loop puts its next job straight into it.

use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crossbeam_utils::CachePadded;

use super::job::Job;
use crate::event_loop::Loop;
use crate::mem::{Parcel, Ptr};
use crate::sys::sync::AtomicPtr;

/// Only the worker that has the crew's spinner holds it out.
#[derive(Default)]
pub struct Hand {
    /// Null, an offer, or a job.
    content: CachePadded<AtomicPtr<Job>>,
    /// Whether the loop that gives jobs also spins for their replies.
    is_awaited: AtomicBool,
}

/// An offer is the loop's plain address, which no job's parcel looks like.
fn offer_to(event_loop: Ptr<Loop>) -> *mut Job {
    event_loop.as_ptr().cast()
}

impl Hand {
    #[inline]
    pub fn hold_out(&self, event_loop: Ptr<Loop>) {
        self.content.store(offer_to(event_loop), Relaxed);
    }

    /// Returns whether the job has been taken, and so has started.
    #[inline]
    pub fn give(&self, event_loop: Ptr<Loop>, job: Parcel<Job>) -> bool {
        self.content
            .compare_exchange(offer_to(event_loop), job.into_raw(), Release, Relaxed)
            .is_ok()
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        Parcel::is_spanning(self.content.load(Relaxed))
    }

    #[inline]
    pub fn is_awaited(&self) -> bool {
        self.is_awaited.load(Relaxed)
    }

    #[inline]
    pub fn set_awaited(&self, is_awaited: bool) {
        if self.is_awaited() != is_awaited {
            self.is_awaited.store(is_awaited, Relaxed);
        }
    }

    /// Ends the offer, and returns the job if one was given.
    #[inline]
    pub fn withdraw(&self) -> Option<Parcel<Job>> {
        let mut held = self.content.load(Acquire);
        if Parcel::is_spanning(held) {
            // Nobody else writes to a full hand, and a plain store does not wait for the cache line.
            self.content.store(ptr::null_mut(), Relaxed);
        } else {
            held = self.content.swap(ptr::null_mut(), Acquire);
        }
        // SAFETY: anything but an offer is a job, which stays alive until it is posted back.
        Parcel::is_spanning(held).then(|| unsafe { Parcel::from_raw(held) })
    }
}
