//! One end of a channel between two loops.

use std::cell::Cell;
use std::ffi::{c_int, c_uint, c_void};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

use super::ring::{Connection, Parcel, Ring};
use crate::abi::HandleType::{UV_NAMED_PIPE, UV_TCP, UV_UNKNOWN_HANDLE};
use crate::abi::{Errno, HandleType, Private, Result, Status, assert_layout};
use crate::event_loop::{Flags, Handle, HandleKind, Loop, Notifier, Purpose, call};
use crate::handles::owner;
use crate::handles::stream::Stream;
use crate::mem::{ConstPtr, Ptr, contains};
use crate::reactor::Letter;
use crate::sys::fd;

/// Receives a message, with a `status` of 0; it now belongs to the receiver. Otherwise `message` is
/// NULL and reading has stopped: `UV_EOF` follows the other end's last message, and `UV_ECANCELED`
/// tells a worker that its parent has closed it.
pub type MessageCb =
    Option<extern "C-unwind" fn(channel: Ptr<Channel>, status: c_int, message: *mut c_void)>;

/// Called once after sends were refused with `UV_EAGAIN`: with 0 when the queue is half empty, with
/// `UV_EPIPE` if nothing more can be sent, or with `UV_ECANCELED` if this end is closed first.
pub type ChannelDrainCb = Option<extern "C-unwind" fn(channel: Ptr<Channel>, status: c_int)>;

/// One end of the channel between a worker and its parent, for use on its own loop's thread only.
/// It is a handle of type `UV_HANDLE`, and is active while reading or waiting to drain.
#[repr(C)]
pub struct Channel {
    pub base: Handle,
    private: Private<ChannelState, 20>,
}
assert_layout!(Channel, 256);

struct ChannelState {
    /// The other end uses it even after this one has closed.
    notifier: Notifier,
    incoming: Ptr<Ring>,
    outgoing: Ptr<Ring>,
    /// `None` once a fork has left the other end behind.
    peer: Cell<Option<(Ptr<Notifier>, Ptr<Loop>)>>,
    message_cb: Cell<MessageCb>,
    drain_cb: Cell<ChannelDrainCb>,
    awaits_room: Cell<bool>,
    stays_active: Cell<bool>,
    /// Came with the message that is being delivered.
    connection: Cell<Option<Connection>>,
}
contains!(Channel: Handle = base, Notifier = private as ChannelState.notifier);
owner!(of_handle: Handle => Channel);
owner!(of_notifier: Notifier => Channel);

/// The kind of an end. Its own `stop`, `finish` and `after_fork` must call the channel's.
pub const KIND: HandleKind = HandleKind {
    finish: Some(|handle| of_handle(handle).finish()),
    after_fork: |handle| of_handle(handle).after_fork(),
    purpose: |handle| Purpose::calling(of_handle(handle).private.message_cb.get().map(|f| f as _)),
    ..HandleKind::of(HandleType::UV_HANDLE, |handle| of_handle(handle).stop())
};

impl Channel {
    /// The notifier's function must call `serve`.
    pub fn new(base: Handle, notifier: Notifier, [incoming, outgoing]: [Ptr<Ring>; 2]) -> Channel {
        let (peer, message_cb, drain_cb, awaits_room, stays_active, connection) =
            Default::default();
        let state = ChannelState {
            notifier,
            incoming,
            outgoing,
            peer,
            message_cb,
            drain_cb,
            awaits_room,
            stays_active,
            connection,
        };
        Channel { base, private: Private::new(state) }
    }

    /// The end whose notifier's function has received `letter`.
    pub fn of(letter: Ptr<Letter>) -> Ptr<Channel> {
        of_notifier(Notifier::of(letter))
    }
}

impl Ptr<Channel> {
    pub fn join(self, peer: Ptr<Channel>) {
        self.private.peer.set(Some((peer.part(), peer.base.r#loop)));
        peer.private.peer.set(Some((self.part(), self.base.r#loop)));
    }

    fn wake(self) {
        self.part::<Notifier>().notify(self.base.r#loop);
    }

    #[inline]
    pub fn wake_peer(self) {
        if let Some((notifier, event_loop)) = self.private.peer.get() {
            notifier.notify(event_loop);
        }
    }

    /// After this the loop can close, and wake-ups are ignored.
    pub fn retire_notifier(self) {
        self.part::<Notifier>().close(self.base.r#loop);
        self.part::<Notifier>().finish(self.base.r#loop);
    }

    pub fn stay_active(self, stays_active: bool) {
        self.private.stays_active.set(stays_active);
        self.update_activity();
    }

    fn update_activity(self) {
        let state = &self.private;
        let is_busy = state.message_cb.get().is_some() || state.awaits_room.get();
        self.base.set_active((is_busy || state.stays_active.get()) && !self.base.is_closing());
    }

    #[inline]
    fn send(
        self,
        message: *mut c_void,
        connect: impl FnOnce() -> Result<Option<Connection>>,
    ) -> Result {
        let outgoing = self.private.outgoing;
        outgoing.ensure_room().inspect_err(|&error| self.refused(error))?;
        outgoing.push(Parcel { message, connection: connect()? });
        self.wake_peer();
        Ok(())
    }

    #[cold]
    fn refused(self, error: Errno) {
        let state = &self.private;
        if error == Errno::EAGAIN && !state.awaits_room.replace(true) {
            self.update_activity();
            if state.outgoing.has_drained() {
                self.wake();
            }
        }
    }

    /// Sends no more. The other end hears `EOF` after what is queued.
    pub fn end(self) {
        self.private.outgoing.end();
        self.wake_peer();
        if self.private.awaits_room.get() {
            self.wake();
        }
    }

    /// Does whatever this end may have been woken for.
    pub fn serve(self) {
        self.receive();
        let outgoing = self.private.outgoing;
        if self.private.awaits_room.get() && !self.base.is_closing() {
            if outgoing.is_broken() {
                self.drain(Err(Errno::EPIPE));
            } else if outgoing.has_drained() {
                self.drain(Ok(()));
            }
        }
    }

    fn drain(self, result: Result) {
        if self.private.awaits_room.take() {
            self.update_activity();
            let drain_cb = self.private.drain_cb.get();
            call!(self.base, drain_cb(self, result.status()));
        }
    }

    /// Delivers the messages that are here now. Later ones wait, so that the loop keeps turning.
    fn receive(self) {
        let incoming = self.private.incoming;
        if self.private.message_cb.get().is_none() {
            return;
        } else if self.private.peer.get().is_none() {
            // What is queued was meant for the process that this one was forked from.
            return self.end_reading(Errno::EOF);
        }
        // One is left only by a callback that never returned.
        self.private.connection.set(None);
        let is_ended = incoming.is_ended();
        if incoming.gather() + usize::from(is_ended) > 1 {
            // In case a callback leaves by an exception.
            self.wake();
        }
        while !incoming.is_abandoned() && self.deliver_one() {
            if incoming.owes_wake_up() {
                self.wake_peer();
            }
        }
        fence(SeqCst);
        if incoming.owes_wake_up() {
            self.wake_peer();
        }
        if is_ended && !incoming.is_abandoned() {
            self.end_reading(Errno::EOF);
        }
    }

    #[inline]
    fn deliver_one(self) -> bool {
        let message_cb = self.private.message_cb.get();
        let Some(parcel) = message_cb.and_then(|_| self.private.incoming.pop()) else {
            return false;
        };
        let (message, has_connection) = (parcel.message, parcel.connection.is_some());
        if has_connection {
            // Not for every message: the sender keeps reading the notifier on this cache line.
            self.private.connection.set(parcel.connection);
        }
        call!(self.base, message_cb(self, 0, message));
        if has_connection {
            self.private.connection.set(None);
        }
        true
    }

    pub fn end_reading(self, reason: Errno) {
        let message_cb = self.private.message_cb.take();
        self.update_activity();
        call!(self.base, message_cb(self, reason.0, std::ptr::null_mut()));
    }

    fn start_reading(self, message_cb: MessageCb) -> Result {
        self.base.ensure_open()?;
        self.private.message_cb.set(Some(message_cb.ok_or(Errno::EINVAL)?));
        self.update_activity();
        self.wake();
        Ok(())
    }

    fn accept(self, client: Ptr<Stream>) -> Result {
        client.base.ensure_open()?;
        match self.pending_type() {
            UV_UNKNOWN_HANDLE => return Err(Errno::EAGAIN),
            r#type if r#type != client.base.r#type => return Err(Errno::EINVAL),
            _ if client.fd() >= 0 => return Err(Errno::EBUSY),
            _ => {}
        }
        let Connection { fd, directions, .. } =
            self.private.connection.take().ok_or(Errno::EAGAIN)?;
        client.adopt(fd, c_uint::from(directions) | Flags::BOUND)
    }

    fn pending_type(self) -> HandleType {
        let connection = self.private.connection.take();
        let r#type = connection.as_ref().map(|it| if it.is_tcp { UV_TCP } else { UV_NAMED_PIPE });
        self.private.connection.set(connection);
        r#type.unwrap_or(UV_UNKNOWN_HANDLE)
    }

    pub fn stop(self) {
        self.private.message_cb.set(None);
        self.private.incoming.abandon();
        self.end();
    }

    pub fn finish(self) {
        self.private.connection.set(None);
        self.drain(Err(Errno::ECANCELED));
    }

    pub fn after_fork(self) {
        self.private.peer.set(None);
        self.private.outgoing.abandon();
        self.part::<Notifier>().after_fork();
        self.wake();
    }
}

fn copy_of(stream: Ptr<Stream>) -> Result<Connection> {
    if !matches!(stream.base.r#type, UV_TCP | UV_NAMED_PIPE) {
        return Err(Errno::EINVAL);
    }
    let direction = |flag| if stream.base.flags.has(flag) { flag as u16 } else { 0 };
    Ok(Connection {
        fd: fd::duplicate(stream.part::<Handle>().fd()?)?,
        is_tcp: stream.base.r#type == UV_TCP,
        directions: direction(Flags::READABLE) | direction(Flags::WRITABLE),
    })
}

/// Hands `message` to the other end, in order. Only the pointer moves, and it may be any value. If
/// this fails, the message stays the caller's: `UV_EAGAIN` means that the queue is full and the drain
/// callback will come, and `UV_EPIPE` that either end has stopped or closed.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_channel_send(channel: Ptr<Channel>, message: *mut c_void) -> c_int {
    channel.send(message, || Ok(None)).status()
}

/// As `uvite_channel_send`, with a copy of the descriptor of a TCP handle or a pipe. The caller still
/// closes `stream`, and may do so at once. Also returns `UV_EINVAL` for another type of stream,
/// `UV_EBADF` for one without a descriptor, and `UV_EMFILE`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_channel_send_stream(
    channel: Ptr<Channel>,
    message: *mut c_void,
    stream: Ptr<Stream>,
) -> c_int {
    channel.send(message, || copy_of(stream).map(Some)).status()
}

/// In a message callback: returns `UV_TCP` or `UV_NAMED_PIPE` if a stream came with the message and
/// has not been accepted, and otherwise `UV_UNKNOWN_HANDLE`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_channel_pending_type(channel: ConstPtr<Channel>) -> HandleType {
    channel.pending_type()
}

/// In a message callback: gives `client`, a newly initialised handle, the stream that came with the
/// message. One that is not accepted there is closed. Returns `UV_EAGAIN` if there is none,
/// `UV_EINVAL` if `client` is of another type or is closing, and `UV_EBUSY` if it is already open.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_channel_accept(channel: Ptr<Channel>, client: Ptr<Stream>) -> c_int {
    channel.accept(client).status()
}

/// Has `cb` called for each message from the other end, in the poll phase. Returns `UV_EINVAL`
/// without a `cb`, or if the handle is closing.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_channel_read_start(channel: Ptr<Channel>, cb: MessageCb) -> c_int {
    channel.start_reading(cb).status()
}

/// Stops reading at once, so that messages wait and the sender's queue fills. It cannot fail.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_channel_read_stop(channel: Ptr<Channel>) -> c_int {
    channel.private.message_cb.set(None);
    channel.update_activity();
    0
}

/// Sets the callback, or NULL, that follows a send refused with `UV_EAGAIN`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_channel_set_drain_cb(channel: Ptr<Channel>, cb: ChannelDrainCb) {
    channel.private.drain_cb.set(cb);
}
