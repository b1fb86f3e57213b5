//! A job's place in the queue.
//!
//! Nothing can be taken out of the middle of the queue, yet a cancelled request may be freed at once.
//! So each ticket has a stub outside the request, and whoever punches that first has the job. A stub
//! is one bit of a book, which its loop need not touch to issue it.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};

use crossbeam_utils::CachePadded;

use super::job::{Claimed, Desk, Job};
use crate::abi::Result;
use crate::event_loop::Loop;
use crate::mem::alloc::try_box;
use crate::mem::{Parcel, Ptr};
use crate::sys::sync::{AtomicU64, AtomicUsize};

const STUBS: usize = u64::BITS as usize;

struct Book {
    /// On a cache line of their own, which only workers touch as a rule.
    marks: CachePadded<Marks>,
    desk: Ptr<Desk>,
    /// Stubs that the loop has yet to discard, issued or not.
    kept: Cell<usize>,
    /// How many of the holds are the loop's. Each void ticket takes one over, since it may outlast
    /// the loop.
    own_holds: Cell<usize>,
}

struct Marks {
    punched: AtomicU64,
    lookups: AtomicU64,
    holds: AtomicUsize,
    event_loop: Ptr<Loop>,
}

impl Ptr<Book> {
    fn discard(self, stubs: usize) {
        self.kept.update(|kept| kept - stubs);
        if self.kept.get() == 0 {
            self.let_go(self.own_holds.get());
        }
    }

    fn let_go(self, holds: usize) {
        if self.marks.holds.fetch_sub(holds, AcqRel) == holds {
            // SAFETY: books are boxes, and no stub of this one is left in use.
            unsafe { self.free() };
        }
    }
}

/// A book's address, with the stub's number in the low bits.
#[derive(Clone, Copy)]
pub struct Stub(NonNull<Book>);

impl Stub {
    #[cold]
    fn first_of_new_book(desk: Ptr<Desk>) -> Result<Stub> {
        const HOLDS: usize = STUBS + 1;
        let ((punched, lookups), event_loop) = (Default::default(), desk.event_loop);
        let marks = Marks { punched, lookups, holds: AtomicUsize::new(HOLDS), event_loop }.into();
        let book = Book { marks, desk, kept: STUBS.into(), own_holds: HOLDS.into() };
        Ok(Stub(Box::into_non_null(try_box(book)?)))
    }

    #[inline]
    fn next(self) -> Option<Stub> {
        let next = Stub(self.0.map_addr(|address| address.saturating_add(1)));
        (next.number() > 0).then_some(next)
    }

    #[inline]
    fn number(self) -> usize {
        const { assert!(align_of::<Book>() >= STUBS) };
        self.0.addr().get() % STUBS
    }

    #[inline]
    fn book(self) -> Ptr<Book> {
        // SAFETY: a stub is used only while its loop, or its void ticket, holds the book.
        unsafe { Ptr::from_raw(self.0.as_ptr().byte_sub(self.number())).unwrap_unchecked() }
    }

    #[inline]
    fn bit(self) -> u64 {
        1 << self.number()
    }

    /// Returns whether it was whole.
    #[inline]
    fn punch(self) -> bool {
        self.book().marks.punched.fetch_or(self.bit(), AcqRel) & self.bit() == 0
    }

    #[inline]
    pub fn desk(self) -> Ptr<Desk> {
        self.book().desk
    }

    pub fn mark_as_lookup(self) {
        self.book().marks.lookups.fetch_or(self.bit(), Relaxed);
    }

    /// Makes the ticket void. Returns false if a worker has redeemed it.
    pub fn void(self) -> bool {
        let is_void = self.punch();
        self.book().own_holds.update(|holds| holds - usize::from(is_void));
        is_void
    }

    /// Once its job has come back, been cancelled, or failed to be queued.
    #[inline]
    pub fn discard(self) {
        self.book().discard(1);
    }
}

/// A loop's supply of stubs.
#[derive(Default)]
pub struct Stubs {
    next: Cell<Option<Stub>>,
}

impl Stubs {
    #[inline]
    pub fn issue(&self, desk: Ptr<Desk>) -> Result<Stub> {
        let stub = self.next.get().map_or_else(|| Stub::first_of_new_book(desk), Ok)?;
        self.next.set(stub.next());
        Ok(stub)
    }
}

impl Drop for Stubs {
    fn drop(&mut self) {
        if let Some(next) = self.next.take() {
            next.book().discard(STUBS - next.number());
        }
    }
}

#[derive(Clone, Copy)]
pub struct Ticket {
    /// Until the stub is punched, only for prefetching: it may have been cancelled and freed.
    pub job: Parcel<Job>,
    pub stub: Stub,
    /// Zero unless the pool is being observed.
    pub queued_at: u64,
}

// SAFETY: workers use only the marks of a book, and a job once they have punched its stub.
unsafe impl Send for Ticket {}

impl Ticket {
    #[inline]
    pub fn prefetch(self) {
        Parcel::bare(self.stub.book().field(|book| &*book.marks)).prefetch();
        self.job.prefetch();
    }

    #[inline]
    pub fn is_for_lookup(self) -> bool {
        self.stub.book().marks.lookups.load(Relaxed) & self.stub.bit() != 0
    }

    /// Returns whether it was.
    #[inline]
    pub fn discard_if_void(self) -> bool {
        let book = self.stub.book();
        let is_void = book.marks.punched.load(Relaxed) & self.stub.bit() != 0;
        if is_void {
            book.let_go(1);
        }
        is_void
    }

    /// Returns the job, unless it was cancelled.
    #[inline]
    pub fn redeem(self) -> Option<Claimed> {
        let book = self.stub.book();
        if !self.stub.punch() {
            book.let_go(1);
            return None;
        }
        Some(Claimed::new(self.job, book.marks.event_loop, self.queued_at))
    }
}
