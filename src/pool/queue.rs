//! The tickets that wait for a worker.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crossbeam_utils::CachePadded;

use super::job::{JobKind, Lane};
use super::ticket::Ticket;
use crate::abi::Result;
use crate::mem::alloc::Reserve;
use crate::sys::sync::{AtomicUsize, Injector};

#[inline(always)]
fn pop(lane: &Injector<Ticket>) -> Option<Ticket> {
    loop {
        let steal = lane.steal();
        if !steal.is_retry() {
            return steal.success();
        }
    }
}

/// Two first-in, first-out lanes. At most `size` jobs of the limited one run at once. An elastic pool
/// keeps file and name requests in the open one, so that spare threads can reach them; an exact pool
/// keeps everything in the limited one, and so in one order.
pub struct Queue {
    limited: Injector<Ticket>,
    open: Injector<Ticket>,
    running_limited: CachePadded<AtomicUsize>,
    pub size: AtomicUsize,
    pub is_elastic: bool,
}

/// Leave to run one job of the limited lane.
pub struct Permit<'a>(&'a AtomicUsize);

impl Drop for Permit<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

impl Queue {
    pub fn new(size: usize, is_elastic: bool) -> Result<Queue> {
        let reserve: Reserve = Reserve::default();
        Ok(Queue {
            limited: reserve.cover(Injector::new)?,
            open: reserve.cover(Injector::new)?,
            running_limited: CachePadded::default(),
            size: AtomicUsize::new(size),
            is_elastic,
        })
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size.load(Relaxed)
    }

    #[inline]
    pub fn is_limited(&self, kind: &JobKind) -> bool {
        !self.is_elastic || kind.lane == Lane::Work
    }

    /// May allocate once, and aborts if that fails.
    #[inline]
    pub fn push(&self, kind: &JobKind, ticket: Ticket) {
        // A block of 63, each with a word of state, has to fit in a `Reserve`.
        const { assert!(size_of::<Ticket>() <= 24) };
        let lane = if self.is_limited(kind) { &self.limited } else { &self.open };
        lane.push(ticket);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.open.is_empty() && self.limited.is_empty()
    }

    /// Whether a worker could start something now.
    #[inline]
    pub fn has_work(&self) -> bool {
        !self.open.is_empty() || (!self.limited.is_empty() && self.room_for_limited() > 0)
    }

    /// How many jobs could start now.
    pub fn startable(&self) -> usize {
        self.open.len() + self.limited.len().min(self.room_for_limited())
    }

    pub fn len(&self) -> usize {
        self.open.len() + self.limited.len()
    }

    fn room_for_limited(&self) -> usize {
        self.size().saturating_sub(self.running_limited.load(SeqCst))
    }

    #[inline]
    pub fn permit(&self) -> Option<Permit<'_>> {
        let running = self.running_limited.fetch_add(1, SeqCst);
        // Made either way: dropping it takes the count back.
        let permit = Permit(&self.running_limited);
        (running < self.size()).then_some(permit)
    }

    /// Takes from the preferred lane, or else the other. `held` is the last job's permit, if any.
    #[inline]
    pub fn take<'a>(
        &'a self,
        prefers_limited: bool,
        held: Option<Permit<'a>>,
    ) -> Option<(Ticket, Option<Permit<'a>>)> {
        let open = || Some((pop(&self.open)?, None));
        let limited = || {
            // The pool may have shrunk.
            let held = held.filter(|_| self.running_limited.load(Relaxed) <= self.size());
            let permit = held.or_else(|| (!self.limited.is_empty()).then(|| self.permit())?)?;
            Some((pop(&self.limited)?, Some(permit)))
        };
        if prefers_limited {
            limited().or_else(open)
        } else {
            // Failing to take costs a fence.
            (!self.open.is_empty()).then(open).flatten().or_else(limited)
        }
    }
}
