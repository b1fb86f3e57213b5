//! Ending a loop's wait, from any thread or signal handler.

use std::os::fd::RawFd;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use super::epoll;
use crate::abi::Errno;
use crate::mem::Ptr;
use crate::sys::sync::{AtomicU32, futex, yield_now};
use crate::sys::{self, fd, sync};

/// It lives outside its loop, which may finish, and be freed without being closed, before a sender has
/// returned from ringing.
pub struct Bell {
    /// What `Reactor::descriptors` last gave.
    descriptors: [AtomicI32; 2],
    /// Senders who have found the loop asleep, and have yet to finish waking it.
    ringers: AtomicU32,
    /// `DOZING` while the loop sleeps on this word, and not on its descriptors.
    doze: AtomicU32,
}

const DOZING: u32 = 1;

/// A sender's duty to wake the loop that it has posted to, which cannot close until that is done.
#[must_use]
pub struct Ring(pub Ptr<Bell>);

impl Ring {
    #[inline]
    pub(super) fn promise(bell: Ptr<Bell>) -> Ring {
        bell.ringers.fetch_add(1, Relaxed);
        Ring(bell)
    }

    pub fn send(self) {
        self.0.ring();
        self.withdraw();
    }

    #[inline]
    pub(super) fn withdraw(self) {
        self.0.ringers.fetch_sub(1, Release);
    }
}

impl Bell {
    pub fn new(descriptors: [RawFd; 2]) -> Bell {
        let (ringers, doze) = Default::default();
        Bell { descriptors: descriptors.map(AtomicI32::new), ringers, doze }
    }

    pub fn set(&self, descriptors: [RawFd; 2]) {
        self.descriptors.iter().zip(descriptors).for_each(|(place, fd)| place.store(fd, Relaxed));
    }

    pub(super) fn await_ringers(&self) {
        while self.ringers.load(Acquire) != 0 {
            yield_now();
        }
    }

    /// In a forked child: forgets the senders whose threads were left behind.
    pub fn forget_ringers(&self) {
        self.ringers.store(0, Relaxed);
    }

    /// Sleeps until a ring or `timeout`, if `fall_asleep` can ask for one.
    #[inline]
    pub(super) fn doze(&self, timeout: Option<Duration>, fall_asleep: impl FnOnce() -> bool) {
        self.doze.store(DOZING, Relaxed);
        if fall_asleep() {
            futex::wait_cancellably(&self.doze, DOZING, timeout);
        }
        self.end_doze();
    }

    #[inline]
    pub(super) fn end_doze(&self) {
        self.doze.store(0, Relaxed);
    }

    pub(super) fn ring(&self) {
        sys::keeping_errno(|| match self.doze.swap(0, Relaxed) {
            DOZING => futex::wake(&self.doze),
            _ => self.make_readable(),
        });
    }

    /// The count that this adds to is never read, and would take centuries to fill.
    fn make_readable(&self) {
        let [epoll, bell] = self.descriptors.each_ref().map(|fd| fd.load(Relaxed));
        // At a cancellation point the ring would be lost.
        let write = || sync::ring(|| fd::write_raw(bell, &1u64.to_ne_bytes()));
        if write() == Err(Errno::EBADF) && epoll::replace_bell(epoll, bell).is_ok() {
            let _ = write();
        }
    }
}
