//! The one place that knows epoll.
//!
//! mio makes the descriptor and registers the bell, which is edge-triggered and so never needs
//! reading. libuv's API is level-triggered and needs `RDHUP` and `PRI`, which mio cannot express, so
//! watchers are registered, and waited for, through the raw descriptor.

use std::ffi::c_int;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::{BitAnd, BitOr, Sub};
use std::os::fd::{AsRawFd, RawFd};
use std::sync::atomic::AtomicI8;
use std::sync::atomic::Ordering::Relaxed;

use mio::unix::SourceFd;

use crate::abi::{Errno, Result};
use crate::sys::fd::{self, Internal};
use crate::sys::{objects, process, sync, syscall};

/// A set of conditions on a descriptor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Events(u32);

impl Events {
    pub const NONE: Events = Events(0);
    pub const READ: Events = Events(libc::EPOLLIN as u32);
    pub const WRITE: Events = Events(libc::EPOLLOUT as u32);
    pub const PRIORITY: Events = Events(libc::EPOLLPRI as u32);
    pub const PEER_CLOSED: Events = Events(libc::EPOLLRDHUP as u32);
    pub const ERROR: Events = Events(libc::EPOLLERR as u32);
    pub const HANG_UP: Events = Events(libc::EPOLLHUP as u32);
    /// No condition: it makes a registration good for one event.
    pub(super) const ONE_SHOT: Events = Events(libc::EPOLLONESHOT as u32);

    /// Whether any of `others` is in the set.
    pub fn has(self, others: Events) -> bool {
        self.0 & others.0 != 0
    }
}

impl BitOr for Events {
    type Output = Events;

    fn bitor(self, other: Events) -> Events {
        Events(self.0 | other.0)
    }
}

impl BitAnd for Events {
    type Output = Events;

    fn bitand(self, other: Events) -> Events {
        Events(self.0 & other.0)
    }
}

impl Sub for Events {
    type Output = Events;

    fn sub(self, other: Events) -> Events {
        Events(self.0 & !other.0)
    }
}

/// Names one registration: descriptor numbers are reused, generations are not.
#[derive(Clone, Copy)]
pub struct Token {
    pub fd: RawFd,
    pub generation: u32,
}

impl Token {
    fn as_data(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.fd as u32)
    }
}

/// For events that only end a wait.
const NO_WATCHER: u64 = u64::MAX;
const BATCH_CAPACITY: usize = 1024;

pub type BatchBuffer = MaybeUninit<[libc::epoll_event; BATCH_CAPACITY]>;

/// What one wait found.
pub struct Batch<'a> {
    buffer: &'a mut BatchBuffer,
    len: usize,
    /// The newest generation that there was when it was fetched.
    pub(super) generation: u32,
}

impl<'a> Batch<'a> {
    pub fn new(buffer: &'a mut BatchBuffer) -> Self {
        Batch { buffer, len: 0, generation: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether more may have been ready than would fit.
    pub fn is_full(&self) -> bool {
        self.len == BATCH_CAPACITY
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Token, Events)> {
        let first = self.buffer.as_ptr().cast::<libc::epoll_event>();
        // SAFETY: the kernel filled in the first `len` events.
        let events = unsafe { std::slice::from_raw_parts(first, self.len) };
        events.iter().filter(|event| event.u64 != NO_WATCHER).map(|event| {
            let token = Token { fd: event.u64 as RawFd, generation: (event.u64 >> 32) as u32 };
            (token, Events(event.events))
        })
    }
}

pub struct Epoll {
    poll: Internal,
    /// Not mio's `Waker`, which hides its descriptor and so could not outlive `forget_all`.
    bell: Internal,
}

fn poll_with(bell: &Internal) -> Result<Internal> {
    let poll = mio::Poll::new()?;
    let mut source = SourceFd(&bell.as_raw_fd());
    poll.registry().register(
        &mut source,
        mio::Token(NO_WATCHER as usize),
        mio::Interest::READABLE,
    )?;
    Internal::new(fd::adopt(ManuallyDrop::new(poll).as_raw_fd()))
}

/// Gives `epoll` a new bell under the number of its old one, which was closed behind our back.
/// Safe on any thread and in a signal handler.
#[cold]
pub fn replace_bell(epoll: RawFd, number: RawFd) -> Result {
    let mut bell = fd::event()?;
    if bell.as_raw_fd() != number {
        bell = Internal::new(fd::adopt(process::copy_above(bell.as_raw_fd(), number)?))?;
    }
    if bell.as_raw_fd() != number {
        return Err(Errno::EBUSY);
    }
    let events = (libc::EPOLLIN | libc::EPOLLET) as u32;
    let mut event = libc::epoll_event { events, u64: NO_WATCHER };
    syscall!(epoll_ctl(epoll, libc::EPOLL_CTL_ADD, number, &mut event))?;
    bell.into_raw();
    Ok(())
}

impl Epoll {
    pub fn new() -> Result<Epoll> {
        let bell = fd::event()?;
        Ok(Epoll { poll: poll_with(&bell)?, bell })
    }

    pub fn fd(&self) -> RawFd {
        self.poll.as_raw_fd()
    }

    pub fn bell(&self) -> RawFd {
        self.bell.as_raw_fd()
    }

    /// Drops every registration, even those whose descriptors are closed, keeping our own number.
    pub fn forget_all(&self) -> Result {
        fd::replace(self.fd(), poll_with(&self.bell)?.as_raw_fd())
    }

    pub fn add(&self, token: Token, events: Events) -> Result {
        self.control(libc::EPOLL_CTL_ADD, token.fd, token.as_data(), events)
    }

    pub fn modify(&self, token: Token, events: Events) -> Result {
        self.control(libc::EPOLL_CTL_MOD, token.fd, token.as_data(), events)
    }

    /// Leaves a registration that is harmless even if it outlives its descriptor. Errors and
    /// hang-ups cannot be masked, but they end at most one wait.
    pub fn mute(&self, fd: RawFd) -> Result {
        self.control(libc::EPOLL_CTL_MOD, fd, NO_WATCHER, Events::ONE_SHOT)
    }

    pub fn remove(&self, fd: RawFd) -> Result {
        self.control(libc::EPOLL_CTL_DEL, fd, NO_WATCHER, Events::NONE)
    }

    fn control(&self, operation: c_int, fd: RawFd, data: u64, events: Events) -> Result {
        let mut event = libc::epoll_event { events: events.0, u64: data };
        syscall!(epoll_ctl(self.fd(), operation, fd, &mut event)).map(drop)
    }
}

/// Whether a tool has put itself in front of libc's wait, as sanitizers and those that fake the time
/// do. They have to see every sleep.
pub fn is_wait_wrapped() -> bool {
    // A fork could leave a `OnceLock` held. Threads that race here find the same.
    static ANSWER: AtomicI8 = AtomicI8::new(-1);
    if ANSWER.load(Relaxed) < 0 {
        ANSWER.store((!objects::is_in_libc(libc::epoll_wait as *const ())).into(), Relaxed);
    }
    ANSWER.load(Relaxed) > 0
}

/// Fills `batch` from `epoll`, waiting up to `timeout` milliseconds (-1: for ever) with `blocked`
/// as the signal mask, if given.
#[inline]
pub fn wait(
    epoll: RawFd,
    batch: &mut Batch,
    timeout: c_int,
    blocked: Option<&libc::sigset_t>,
) -> Result {
    let (events, capacity) = (batch.buffer.as_mut_ptr().cast(), BATCH_CAPACITY as c_int);
    batch.len = 0;
    batch.len = sync::listen(timeout, |timeout| match blocked {
        None => syscall!(epoll_wait(epoll, events, capacity, timeout)),
        Some(blocked) => syscall!(epoll_pwait(epoll, events, capacity, timeout, blocked)),
    })? as usize;
    Ok(())
}
