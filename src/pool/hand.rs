//! A short cut past the queue, for a loop that has one job at a time.
//!
//! A round trip is mostly cache lines crossing between cores, and the queue and its tickets account
//! for half of those. So a worker that is about to spin holds out its hand to the loop that it has
//! just served, and that loop puts its next job straight into it.

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::job::Job;
use crate::event_loop::Loop;
use crate::mem::{Parcel, Ptr};
use crate::sys::sync::AtomicPtr;

/// Null, an offer, or a job. Only the worker that has the crew's spinner holds it out.
#[derive(Default)]
pub struct Hand(AtomicPtr<Job>);

/// An offer is the loop's plain address, which no job's parcel looks like.
fn offer_to(event_loop: Ptr<Loop>) -> *mut Job {
    event_loop.as_ptr().cast()
}

impl Hand {
    #[inline]
    pub fn hold_out(&self, event_loop: Ptr<Loop>) {
        self.0.store(offer_to(event_loop), Relaxed);
    }

    /// Returns whether the job has been taken, and so has started.
    #[inline]
    pub fn give(&self, event_loop: Ptr<Loop>, job: Parcel<Job>) -> bool {
        self.0.compare_exchange(offer_to(event_loop), job.into_raw(), Release, Relaxed).is_ok()
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        Parcel::is_spanning(self.0.load(Relaxed))
    }

    /// Ends the offer, and returns the job if one was given.
    #[inline]
    pub fn withdraw(&self) -> Option<Parcel<Job>> {
        let mut held = self.0.load(Acquire);
        if Parcel::is_spanning(held) {
            // Nobody else writes to a full hand, and a plain store does not wait for the cache line.
            self.0.store(ptr::null_mut(), Relaxed);
        } else {
            held = self.0.swap(ptr::null_mut(), Acquire);
        }
        // SAFETY: anything but an offer is a job, which stays alive until it is posted back.
        Parcel::is_spanning(held).then(|| unsafe { Parcel::from_raw(held) })
    }
}
