//! Poll handles: readiness of a descriptor that the program reads and writes itself.

#![allow(non_camel_case_types)]

use std::cell::Cell;
use std::ffi::c_int;

use super::owner;
use crate::abi::{Errno, HandleType, OsSock, Result, Status, assert_layout};
use crate::event_loop::{Handle, HandleKind, Loop, Purpose, call};
use crate::mem::{Out, Ptr, contains};
use crate::reactor::{Events, Watcher};
use crate::sys::fd;

/// What a poll handle can wait for.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum PollEvent {
    UV_READABLE = 1,
    UV_WRITABLE = 2,
    /// The peer has stopped writing.
    UV_DISCONNECT = 4,
    /// Urgent data, or a change in a sysfs file.
    UV_PRIORITIZED = 8,
}

const TRANSLATION: [(PollEvent, Events); 4] = [
    (PollEvent::UV_READABLE, Events::READ),
    (PollEvent::UV_WRITABLE, Events::WRITE),
    (PollEvent::UV_DISCONNECT, Events::PEER_CLOSED),
    (PollEvent::UV_PRIORITIZED, Events::PRIORITY),
];

/// Called with 0 and the events that hold; or with an error, after which the handle is stopped.
pub type PollCb = Option<extern "C-unwind" fn(handle: Ptr<Poll>, status: c_int, events: c_int)>;

/// A handle that watches a descriptor.
#[repr(C)]
pub struct Poll {
    base: Handle,
    pub poll_cb: Cell<PollCb>,
    io_watcher: Watcher,
}
assert_layout!(Poll, 160, poll_cb = 96, io_watcher.fd = 152);
contains!(Poll: Handle = base, Watcher = io_watcher);
owner!(of_handle: Handle => Poll);
owner!(of_watcher: Watcher => Poll);

static KIND: HandleKind = HandleKind {
    fd: Some(|handle| of_handle(handle).io_watcher.fd.get()),
    purpose: |handle| Purpose::calling(of_handle(handle).poll_cb.get().map(|cb| cb as usize)),
    ..HandleKind::of(HandleType::UV_POLL, |handle| handle.r#loop.unwatch(of_handle(handle).part()))
};

fn ready(watcher: Ptr<Watcher>, events: Result<Events>) {
    let poll = of_watcher(watcher);
    // sysfs announces a change as an error together with priority data.
    let is_broken = |events: Events| events.has(Events::ERROR) && !events.has(Events::PRIORITY);
    let events =
        events.and_then(|events| if is_broken(events) { Err(Errno::EBADF) } else { Ok(events) });
    let poll_cb = poll.poll_cb.get();
    match events {
        Ok(events) => {
            let held = TRANSLATION.iter().filter(|(_, event)| events.has(*event));
            let bits = held.fold(0, |bits, (bit, _)| bits | *bit as c_int);
            call!(poll.base, poll_cb(poll, 0, bits));
        }
        Err(error) => {
            poll.stop();
            call!(poll.base, poll_cb(poll, error.0, 0));
        }
    }
}

impl Poll {
    fn init(event_loop: Ptr<Loop>, room: Out<Poll>, fd: c_int) -> Result {
        event_loop.reactor().ensure_unwatched(fd)?;
        event_loop.reactor().probe(fd)?;
        fd::set_nonblocking(fd, true)?;
        let (base, io_watcher) = (Handle::new(event_loop, &KIND), Watcher::new(fd, ready));
        room.init_handle(Poll { base, poll_cb: Cell::new(None), io_watcher });
        Ok(())
    }
}

impl Ptr<Poll> {
    fn start(self, bits: c_int, poll_cb: PollCb) -> Result {
        self.base.ensure_open()?;
        let event_loop = self.base.r#loop;
        if !self.base.is_active() {
            event_loop.reactor().ensure_unwatched(self.io_watcher.fd.get())?;
        }
        let asked = TRANSLATION.iter().filter(|(bit, _)| bits & *bit as c_int != 0);
        let events = asked.fold(Events::NONE, |events, (_, event)| events | *event);
        if events == Events::NONE {
            self.stop();
        } else {
            event_loop.reactor().watch_afresh(self.part(), events);
            self.poll_cb.set(poll_cb);
            self.base.set_active(true);
        }
        Ok(())
    }

    /// The program may close the descriptor next, so the kernel has to hear of this at once.
    fn stop(self) {
        self.base.r#loop.reactor().mute(self.part());
        self.base.set_active(false);
    }
}

/// Initialises a handle for `fd`, which it makes non-blocking. Returns `UV_EEXIST` if the loop
/// already watches it, and `UV_EPERM` for one that cannot be polled, such as a regular file.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_poll_init(r#loop: Ptr<Loop>, handle: Out<Poll>, fd: c_int) -> c_int {
    Poll::init(r#loop, handle, fd).status()
}

/// The same as `uv_poll_init`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_poll_init_socket(
    r#loop: Ptr<Loop>,
    handle: Out<Poll>,
    socket: OsSock,
) -> c_int {
    Poll::init(r#loop, handle, socket).status()
}

/// Calls `cb` in every turn in which any of `events`, a set of `uv_poll_event`, holds. On an active
/// handle it replaces the set, and takes up whichever file the descriptor now stands for.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_poll_start(handle: Ptr<Poll>, events: c_int, cb: PollCb) -> c_int {
    handle.start(events, cb).status()
}

/// Stops watching, dropping any event already found. The descriptor may be closed afterwards.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_poll_stop(handle: Ptr<Poll>) -> c_int {
    handle.stop();
    0
}
