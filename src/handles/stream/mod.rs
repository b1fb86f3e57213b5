//! Streams: what TCP handles, pipes and terminals share.

mod connect;
mod listen;
mod read;
mod shutdown;
mod tap;
mod write;

use std::cell::Cell;
use std::collections::VecDeque;
use std::ffi::{c_int, c_uint};
use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd, RawFd};

pub use connect::{Connect, ConnectCb};
use listen::Listener;
use read::ReadCb;
pub use shutdown::Shutdown;
pub use tap::{News, Role, Tap};
pub use write::Write;

use super::descriptor::{self, AllocCb};
use super::owner;
use super::tcp::TcpState;
use crate::abi::{Errno, HandleType, Private, Result, Status, assert_layout};
use crate::event_loop::{Flags, Handle, HandleKind, Loop};
use crate::mem::{ConstPtr, List, Ptr, contains};
use crate::reactor::{Events, Watcher};
use crate::sys::fd;

/// The start of a TCP, pipe or terminal handle: a duplex channel of bytes.
#[repr(C)]
pub struct Stream {
    pub base: Handle,
    /// How many bytes wait to be written.
    pub write_queue_size: Cell<usize>,
    pub alloc_cb: Cell<AllocCb>,
    pub read_cb: Cell<ReadCb>,
    connect_req: Cell<Option<Ptr<Connect>>>,
    shutdown_req: Cell<Option<Ptr<Shutdown>>>,
    io_watcher: Watcher,
    stream_private: Private<StreamState, 7>,
}
assert_layout!(Stream, 248, write_queue_size = 96, read_cb = 112, io_watcher.fd = 184);
contains!(Stream: Handle = base, Watcher = io_watcher);
owner!(of_handle: Handle => Stream);
owner!(of_watcher: Watcher => Stream);

#[derive(Default)]
struct StreamState {
    unwritten: List<Write>,
    /// Done with, and yet to be called back.
    written: List<Write>,
    listener: Cell<Option<Ptr<Listener>>>,
    /// Descriptors that came over an IPC pipe, until `uv_accept` takes them.
    #[allow(clippy::box_collection, reason = "there is room for one word")]
    received: Cell<Option<Box<VecDeque<OwnedFd>>>>,
    /// `uv_tcp_t` has no room of its own.
    tcp: TcpState,
}

/// The kind of a type of stream. Its `stop` must end by calling `Ptr<Stream>::close`.
pub const fn kind(r#type: HandleType, stop: fn(Ptr<Handle>)) -> HandleKind {
    HandleKind {
        finish: Some(|handle| {
            if of_handle(handle).has_requests_or_taps() {
                of_handle(handle).cancel_requests();
            }
        }),
        fd: Some(|handle| of_handle(handle).fd()),
        purpose: |handle| of_handle(handle).purpose(),
        ..HandleKind::of(r#type, stop)
    }
}

/// The flags for a descriptor with this access mode.
pub fn directions(status_flags: c_int) -> c_uint {
    match status_flags & libc::O_ACCMODE {
        libc::O_RDONLY => Flags::READABLE,
        libc::O_WRONLY => Flags::WRITABLE,
        _ => Stream::DUPLEX,
    }
}

impl Stream {
    pub const DUPLEX: c_uint = Flags::READABLE | Flags::WRITABLE;

    #[inline]
    pub fn new(event_loop: Ptr<Loop>, kind: &'static HandleKind) -> Stream {
        Stream {
            base: Handle::new(event_loop, kind),
            write_queue_size: Cell::new(0),
            alloc_cb: Cell::new(None),
            read_cb: Cell::new(None),
            connect_req: Cell::new(None),
            shutdown_req: Cell::new(None),
            io_watcher: Watcher::new(-1, ready),
            stream_private: Private::default(),
        }
    }

    /// The descriptor, or -1.
    #[inline]
    pub fn fd(&self) -> RawFd {
        self.io_watcher.fd.get()
    }

    /// Makes `call`, unless the descriptor turns out not to take it. A socket's own calls are a few
    /// percent quicker than `read` and `write`.
    #[inline(always)]
    fn try_as_socket(&self, call: impl FnOnce() -> Result<usize>) -> Option<Result<usize>> {
        let refuses = self.base.refuses_socket_calls();
        let result = (!refuses.get()).then(call)?;
        if let Err(Errno::ENOTSOCK | Errno::ENOSYS | Errno::EPERM) = result {
            refuses.set(true);
            return None;
        }
        Some(result)
    }

    pub fn tcp_state(&self) -> &TcpState {
        &self.stream_private.tcp
    }
}

fn ready(watcher: Ptr<Watcher>, events: Result<Events>) {
    let stream = of_watcher(watcher);
    serve(stream, events);
    stream.tell_taps(News::Ready(events));
}

#[inline]
fn serve(stream: Ptr<Stream>, events: Result<Events>) {
    if stream.connect_req.get().is_some() {
        return stream.finish_connecting(events);
    }
    let failures = Events::ERROR | Events::HANG_UP;
    if let Some(listener) = stream.stream_private.listener.get()
        && events.map_or(true, |events| events.has(Events::READ | failures))
    {
        return listener.ready(events);
    }
    match events {
        Ok(events) => {
            if events.has(Events::READ | failures) {
                stream.read_ready(events);
            }
            if events.has(Events::WRITE | failures) && !stream.base.is_closing() {
                stream.write_ready();
            }
        }
        Err(refusal) => {
            stream.fail_writes(refusal);
            stream.defer();
            stream.fail_reading(refusal, Default::default());
        }
    }
}

impl Ptr<Stream> {
    /// Gives the stream a descriptor that the program made, and sets `flags`.
    pub fn open(self, fd: RawFd, flags: c_uint) -> Result {
        self.base.ensure_open()?;
        if ![-1, fd].contains(&self.fd()) {
            return Err(Errno::EBUSY);
        }
        self.tcp_state().apply(self.part(), fd)?;
        self.base.flags.insert(flags);
        self.io_watcher.fd.set(fd);
        Ok(())
    }

    /// As `open`, for one that the library made, which is closed whatever its number.
    pub fn adopt(self, fd: OwnedFd, flags: c_uint) -> Result {
        self.open(fd.as_raw_fd(), flags)?;
        self.base.owns_descriptor().set(true);
        let _ = fd.into_raw_fd();
        Ok(())
    }

    pub fn close(self) {
        self.stop_reading();
        self.stop_listening();
        self.stream_private.received.take();
        self.base.flags.remove(Stream::DUPLEX);
        descriptor::close(self.part(), self.part());
    }

    fn has_requests_or_taps(self) -> bool {
        let has_writes = self.has_unwritten() | !self.stream_private.written.is_empty();
        let is_connecting = self.connect_req.get().is_some();
        is_connecting | has_writes | self.is_shutting_down() | self.taps().is_some()
    }

    #[inline(never)]
    fn cancel_requests(self) {
        self.call_back_connects(Err(Errno::ECANCELED));
        self.fail_writes(Errno::ECANCELED);
        self.call_back_writes();
        self.finish_shutdown();
        self.close_taps();
        // Those callbacks may have called `uv_pipe_connect`, which cannot refuse.
        while self.connect_req.get().is_some() {
            self.call_back_connects(Err(Errno::ECANCELED));
        }
    }

    #[inline]
    pub fn watch(self, events: Events) {
        self.base.r#loop.watch(self.part(), events);
    }

    #[inline]
    pub fn pause(self, events: Events) {
        self.base.r#loop.pause(self.part(), events);
    }

    /// Has the writing side looked at in the pending phase.
    #[inline]
    pub fn defer(self) {
        self.base.r#loop.defer(self.part());
    }
}

/// Returns 1 if the stream can be read from.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_is_readable(handle: ConstPtr<Stream>) -> c_int {
    handle.base.flags.has(Flags::READABLE).into()
}

/// Returns 1 if the stream can be written to.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_is_writable(handle: ConstPtr<Stream>) -> c_int {
    handle.base.flags.has(Flags::WRITABLE).into()
}

/// Makes the stream's descriptor blocking, so that writes finish inside the call, or non-blocking
/// again. Their callbacks still come later.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_stream_set_blocking(handle: Ptr<Stream>, blocking: c_int) -> c_int {
    fd::set_nonblocking(handle.fd(), blocking == 0).status()
}

/// Returns `stream->write_queue_size`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_stream_get_write_queue_size(stream: ConstPtr<Stream>) -> usize {
    stream.write_queue_size.get()
}
