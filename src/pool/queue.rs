//! The tickets that wait for a worker.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crossbeam_deque::Injector;
use crossbeam_utils::CachePadded;

use super::job::{Lane, Ticket};
use crate::abi::Result;
use crate::mem::Ptr;
use crate::mem::alloc::Reserve;

struct Entry(Ptr<Ticket>);

// SAFETY: a ticket's plain fields are set before it is queued, and left alone until it comes back.
unsafe impl Send for Entry {}

fn pop(lane: &Injector<Entry>) -> Option<Ptr<Ticket>> {
    std::iter::repeat_with(|| lane.steal())
        .find(|steal| !steal.is_retry())?
        .success()
        .map(|entry| entry.0)
}

/// Two first-in, first-out lanes. At most `size` jobs of the limited one run at once. An elastic pool
/// keeps file and name requests in the open one, so that spare threads can reach them; an exact pool
/// keeps everything in the limited one, and so in one order.
pub struct Queue {
    limited: Injector<Entry>,
    open: Injector<Entry>,
    running_limited: CachePadded<AtomicUsize>,
    pub size: AtomicUsize,
    pub is_elastic: bool,
}

pub struct Taken {
    pub ticket: Ptr<Ticket>,
    pub is_limited: bool,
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

    /// May allocate once, and aborts if that fails.
    #[inline]
    pub fn push(&self, ticket: Ptr<Ticket>) {
        let is_open = self.is_elastic && ticket.kind.get().lane != Lane::Work;
        if is_open { &self.open } else { &self.limited }.push(Entry(ticket));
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

    /// Takes from the preferred lane, or else the other. Call `release` when the job is done.
    #[inline]
    pub fn take(&self, prefers_limited: bool) -> Option<Taken> {
        let open = || Some(Taken { ticket: pop(&self.open)?, is_limited: false });
        if prefers_limited {
            self.take_limited().or_else(open)
        } else {
            open().or_else(|| self.take_limited())
        }
    }

    #[inline]
    fn take_limited(&self) -> Option<Taken> {
        if self.limited.is_empty() {
            return None;
        }
        let has_room = self.running_limited.fetch_add(1, SeqCst) < self.size();
        let ticket = has_room.then(|| pop(&self.limited)).flatten();
        if ticket.is_none() {
            self.running_limited.fetch_sub(1, SeqCst);
        }
        Some(Taken { ticket: ticket?, is_limited: true })
    }

    #[inline]
    pub fn release(&self, taken: &Taken) {
        if taken.is_limited {
            self.running_limited.fetch_sub(1, SeqCst);
        }
    }
}
