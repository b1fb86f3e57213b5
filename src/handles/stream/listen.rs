//! Listening for connections, and accepting them.

use std::cell::Cell;
use std::ffi::c_int;
use std::os::fd::OwnedFd;

use super::Stream;
use crate::abi::HandleType::{UV_NAMED_PIPE, UV_TCP, UV_UDP};
use crate::abi::{Errno, Result, Status};
use crate::event_loop::{Alarm, AlarmKind, Flags, Handle, Loop, Purpose, Service, call};
use crate::handles::{owner, pipe, tcp, udp};
use crate::mem::{Ptr, contains};
use crate::reactor::Events;
use crate::sys::{fd, socket};

/// Called with 0 when there is a connection for `uv_accept`, or with the error that has ended the
/// listening.
pub type ConnectionCb = Option<extern "C-unwind" fn(server: Ptr<Stream>, status: c_int)>;

/// How long a listener rests when descriptors or memory have run out.
const BACK_OFF_MS: u64 = 20;
/// Bounds the turning away of connections, which may keep coming.
const MOST_TURNED_AWAY: usize = 4096;

pub struct Listener {
    stream: Ptr<Stream>,
    connection_cb: Cell<ConnectionCb>,
    /// Announced and not yet accepted. No other is taken from the kernel meanwhile.
    connection: Cell<Option<OwnedFd>>,
    back_off: Alarm,
}
contains!(Listener: Alarm = back_off);
owner!(of_alarm: Alarm => Listener);

static BACK_OFF: AlarmKind =
    AlarmKind { expire: |_| {}, ring: |alarm| of_alarm(alarm).stream.watch(Events::READ) };

/// A descriptor held back for when there are no more: with it, clients can be turned away rather
/// than left waiting. It is no file, since a sandbox may kill for opening one.
struct SpareDescriptor(Cell<Option<fd::Internal>>);

impl SpareDescriptor {
    fn refill(&self) {
        self.0.set(self.0.take().or_else(|| fd::event().ok()));
    }
}

impl Service for SpareDescriptor {
    fn new(_: Ptr<Loop>) -> Result<SpareDescriptor> {
        Ok(SpareDescriptor(Cell::new(None)))
    }
}

impl Ptr<Listener> {
    pub(super) fn ready(self, events: Result<Events>) {
        let (stream, connection_cb) = (self.stream, self.connection_cb.get());
        if let Some(waiting) = self.connection.take() {
            self.connection.set(Some(waiting));
            return stream.pause(Events::READ);
        }
        match events.and_then(|_| socket::accept(stream.fd())) {
            Ok(connection) => {
                self.connection.set(Some(connection));
                stream.pause(Events::READ);
                call!(stream.base, connection_cb(stream, 0));
            }
            Err(Errno::EMFILE | Errno::ENFILE) if self.turn_clients_away() => {}
            Err(error @ (Errno::EBADF | Errno::EINVAL | Errno::ENOTSOCK | Errno::EEXIST)) => {
                stream.pause(Events::READ);
                call!(stream.base, connection_cb(stream, error.0));
            }
            // Someone else took the connection, or it ended while it waited.
            Err(Errno::EAGAIN | Errno::ECONNABORTED) => {}
            Err(_) => {
                stream.pause(Events::READ);
                stream.base.r#loop.set_alarm(self.part(), BACK_OFF_MS);
            }
        }
    }

    /// Returns whether that has emptied the backlog.
    fn turn_clients_away(self) -> bool {
        let Some(spare) = self.stream.base.r#loop.existing_service::<SpareDescriptor>() else {
            return false;
        };
        spare.0.take();
        let end = (0..MOST_TURNED_AWAY).find_map(|_| socket::accept(self.stream.fd()).err());
        spare.refill();
        end == Some(Errno::EAGAIN)
    }
}

impl Ptr<Stream> {
    fn listen(self, backlog: c_int, connection_cb: ConnectionCb) -> Result {
        self.base.ensure_open()?;
        match self.base.r#type {
            UV_TCP => tcp::prepare_to_listen(self),
            UV_NAMED_PIPE => pipe::prepare_to_listen(self),
            _ => Err(Errno::EINVAL),
        }?;
        self.base.r#loop.service::<SpareDescriptor>()?.refill();
        socket::listen(self.fd(), backlog)?;
        let listener = match self.stream_private.listener.get() {
            Some(listener) => listener,
            None => Ptr::allocate(Listener {
                stream: self,
                connection_cb: Cell::new(None),
                connection: Cell::new(None),
                back_off: Alarm::new(&BACK_OFF),
            })?,
        };
        listener.connection_cb.set(connection_cb);
        self.stream_private.listener.set(Some(listener));
        self.base.flags.insert(Flags::BOUND);
        self.watch(Events::READ);
        self.base.set_active(true);
        Ok(())
    }

    pub(super) fn purpose(self) -> Purpose {
        Purpose::calling(match self.stream_private.listener.get() {
            Some(listener) => listener.connection_cb.get().map(|cb| cb as usize),
            None => self.read_cb.get().map(|cb| cb as usize),
        })
    }

    pub(super) fn stop_listening(self) {
        if let Some(listener) = self.stream_private.listener.take() {
            self.base.r#loop.cancel_alarm(listener.part());
            // SAFETY: `listen` allocated it, and nothing uses a listener after calling back.
            unsafe { listener.free() };
        }
    }

    /// The connection that was announced, or the first descriptor that came over an IPC pipe.
    pub fn take_incoming(self) -> Result<OwnedFd> {
        let Some(listener) = self.stream_private.listener.get() else {
            return self
                .with_received(|received| received.pop_front())
                .flatten()
                .ok_or(Errno::EAGAIN);
        };
        let connection = listener.connection.take().ok_or(Errno::EAGAIN)?;
        self.watch(Events::READ);
        Ok(connection)
    }

    fn accept(self, client: Ptr<Stream>) -> Result {
        let handle = client.part::<Handle>();
        match handle.r#type {
            UV_TCP | UV_NAMED_PIPE => client.adopt(self.take_incoming()?, Stream::DUPLEX),
            UV_UDP => udp::adopt(handle, self.take_incoming()?),
            _ => Err(Errno::EINVAL),
        }?;
        handle.flags.insert(Flags::BOUND);
        Ok(())
    }
}

/// Listens on a TCP handle or a bound pipe, and calls `cb` for each connection. If descriptors run
/// out, waiting clients are turned away and listening goes on.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_listen(stream: Ptr<Stream>, backlog: c_int, cb: ConnectionCb) -> c_int {
    stream.listen(backlog, cb).status()
}

/// Gives `client`, a newly initialised handle, the connection that was announced or the next handle
/// that came over an IPC pipe. Returns `UV_EAGAIN` if there is none.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_accept(server: Ptr<Stream>, client: Ptr<Stream>) -> c_int {
    server.accept(client).status()
}
