//! Ending a loop's wait, from any thread or signal handler.

use std::os::fd::RawFd;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use super::epoll;
use crate::abi::Errno;
use crate::sys::{self, sync, syscall};

/// What `Reactor::descriptors` last gave.
pub struct Bell([AtomicI32; 2]);

impl Bell {
    pub fn new(descriptors: [RawFd; 2]) -> Bell {
        Bell(descriptors.map(AtomicI32::new))
    }

    pub fn set(&self, descriptors: [RawFd; 2]) {
        self.0.iter().zip(descriptors).for_each(|(place, fd)| place.store(fd, Relaxed));
    }

    /// The count that this adds to is never read, and would take centuries to fill.
    pub fn ring(&self) {
        let [epoll, bell] = self.0.each_ref().map(|fd| fd.load(Relaxed));
        // The raw call is no cancellation point, at which the ring would be lost.
        let write =
            || sync::ring(|| syscall!(syscall(libc::SYS_write, bell, &1u64, size_of::<u64>())));
        sys::keeping_errno(|| {
            if write() == Err(Errno::EBADF) && epoll::replace_bell(epoll, bell).is_ok() {
                let _ = write();
            }
        });
    }
}
