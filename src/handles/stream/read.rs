//! Reading from a stream.

use std::collections::VecDeque;
use std::ffi::c_int;
use std::os::fd::OwnedFd;

use super::{Role, Stream};
use crate::abi::{Buf, Errno, Result, Status};
use crate::event_loop::{Flags, call};
use crate::handles::descriptor::{self, AllocCb, TURN_BUDGET};
use crate::mem::{Ptr, alloc};
use crate::reactor::Events;
use crate::sys::fd;
use crate::sys::socket::{self, rights};

/// Receives `nread` bytes in `buf`; or 0, if there was nothing after all; or `UV_EOF` or an error.
/// In each case the buffer, which may be empty, is the program's again.
pub type ReadCb = Option<extern "C-unwind" fn(stream: Ptr<Stream>, nread: isize, buf: *const Buf)>;

impl Ptr<Stream> {
    pub fn start_reading(self, alloc_cb: AllocCb, read_cb: ReadCb) -> Result {
        self.base.ensure_open()?;
        let flags = &self.base.flags;
        if alloc_cb.is_none() || read_cb.is_none() {
            return Err(Errno::EINVAL);
        }
        self.ensure_can_start_reading()?;
        flags.insert(Flags::READING);
        flags.remove(Flags::READ_EOF);
        self.alloc_cb.set(alloc_cb);
        self.read_cb.set(read_cb);
        self.watch(Events::READ);
        self.base.set_active(true);
        Ok(())
    }

    pub fn ensure_can_start_reading(self) -> Result {
        if self.is_reading() || self.tap(Role::Reader).is_some() {
            return Err(Errno::EALREADY);
        }
        self.base.flags.has(Flags::READABLE).ok_or(Errno::ENOTCONN)
    }

    pub fn stop_reading(self) {
        if self.is_reading() {
            self.suspend_reading();
            self.alloc_cb.set(None);
            self.read_cb.set(None);
        }
    }

    #[inline]
    fn is_reading(self) -> bool {
        self.base.flags.has(Flags::READING)
    }

    fn suspend_reading(self) {
        self.base.flags.remove(Flags::READING);
        self.pause(Events::READ);
        self.base.set_active(false);
    }

    #[inline]
    pub(super) fn read_ready(self, events: Events) {
        for _ in 0..TURN_BUDGET {
            if !self.is_reading() || !self.read_once() {
                break;
            }
        }
        if events.has(Events::HANG_UP) && !events.has(Events::READ) && self.is_reading() {
            self.end_reading(Buf::default());
        }
    }

    /// Returns whether there may be more.
    #[inline]
    fn read_once(self) -> bool {
        let read_cb = self.read_cb.get();
        let buf = descriptor::ask_for_buffer(self.part(), self.alloc_cb.get());
        let result = if !descriptor::is_usable(buf) {
            Err(Errno::ENOBUFS)
        } else if !self.is_reading() {
            // The program has stopped while giving us the buffer, which still has to go back.
            Err(Errno::EAGAIN)
        } else {
            self.read_into(buf)
        };
        if let Ok(count) = result {
            self.base.r#loop.spinner().note_read(count);
        }
        match result {
            Ok(0) => self.end_reading(buf),
            Ok(count) => call!(self.base, read_cb(self, count as isize, &buf)),
            Err(Errno::EAGAIN) => call!(self.base, read_cb(self, 0, &buf)),
            Err(passing @ (Errno::ENOBUFS | Errno::ENOMEM)) => {
                call!(self.base, read_cb(self, passing.0 as isize, &buf));
            }
            Err(error) => self.fail_reading(error, buf),
        }
        result == Ok(buf.len)
    }

    #[inline(always)]
    pub fn read_into(self, buf: Buf) -> Result<usize> {
        if self.is_ipc() {
            return self.read_with_descriptors(buf);
        }
        self.try_as_socket(|| socket::receive(self.fd(), buf))
            .unwrap_or_else(|| fd::read_buf(self.fd(), buf))
    }

    fn end_reading(self, buf: Buf) {
        self.base.flags.insert(Flags::READ_EOF);
        self.suspend_reading();
        let read_cb = self.read_cb.get();
        call!(self.base, read_cb(self, Errno::EOF.0 as isize, &buf));
    }

    pub(super) fn fail_reading(self, error: Errno, buf: Buf) {
        if self.is_reading() {
            self.base.flags.remove(Stream::DUPLEX);
            let read_cb = self.read_cb.get();
            call!(self.base, read_cb(self, error.0 as isize, &buf));
            if self.is_reading() {
                self.suspend_reading();
            }
        }
    }

    /// Room is made first: once read, a descriptor cannot be put back.
    fn read_with_descriptors(self, buf: Buf) -> Result<usize> {
        let slot = &self.stream_private.received;
        let mut received = slot.take().map_or_else(|| alloc::try_box(VecDeque::new()), Ok)?;
        let room = received.try_reserve(rights::MOST_PER_MESSAGE).map_err(Errno::from);
        let result =
            room.and_then(|()| rights::receive(self.fd(), buf, |fd| received.push_back(fd)));
        slot.set(Some(received));
        result
    }

    /// Lends the descriptors that have come over an IPC pipe, if any ever have.
    pub fn with_received<R>(self, action: impl FnOnce(&mut VecDeque<OwnedFd>) -> R) -> Option<R> {
        let mut received = self.stream_private.received.take()?;
        let result = action(&mut received);
        self.stream_private.received.set(Some(received));
        Some(result)
    }
}

/// Reads until `uv_read_stop`, the end or an error. Returns `UV_EALREADY` if already reading,
/// `UV_ENOTCONN` if the stream cannot be read, and `UV_EINVAL` for NULL or a closing stream.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_read_start(
    stream: Option<Ptr<Stream>>,
    alloc_cb: AllocCb,
    read_cb: ReadCb,
) -> c_int {
    stream.ok_or(Errno::EINVAL).and_then(|stream| stream.start_reading(alloc_cb, read_cb)).status()
}

/// Stops reading. It cannot fail.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_read_stop(stream: Ptr<Stream>) -> c_int {
    stream.stop_reading();
    0
}
