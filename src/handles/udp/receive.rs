//! Receiving datagrams.

use std::cell::Cell;
use std::ffi::{c_int, c_uint};
use std::ptr;

use libc::sockaddr;

use super::UdpFlags::*;
use super::{RECEIVES_BATCHES, Udp};
use crate::abi::{Buf, Errno, HandleType, Result, Status};
use crate::event_loop::call;
use crate::handles::descriptor::{self, AllocCb, SUGGESTED_SIZE, TURN_BUDGET};
use crate::mem::{ConstPtr, Ptr, alloc};
use crate::reactor::Events;
use crate::sys::socket::datagram::{self, BATCH, Incoming};

/// Receives a datagram of `nread` bytes from `addr`, which lasts only for the call; or 0 and no
/// address, if there was none after all; or an error. `flags` are `uv_udp_flags`.
pub type UdpRecvCb = Option<
    extern "C-unwind" fn(
        handle: Ptr<Udp>,
        nread: isize,
        buf: *const Buf,
        addr: *const sockaddr,
        flags: c_uint,
    ),
>;

/// The rest of a batch in which the program stopped receiving, kept for when it resumes.
#[derive(Default)]
pub struct Held(Cell<Option<Box<HeldDatagram>>>);

struct HeldDatagram {
    incoming: Incoming,
    bytes: Vec<u8>,
    next: Option<Box<HeldDatagram>>,
}

impl Held {
    pub fn clear(&self) {
        self.0.take();
    }

    fn is_empty(&self) -> bool {
        let first = self.0.take();
        let is_empty = first.is_none();
        self.0.set(first);
        is_empty
    }

    /// Copies all of the datagrams, or none.
    fn hold(&self, datagrams: &[Incoming], chunks: &[Buf]) -> Result {
        let mut next = None;
        for (&incoming, chunk) in datagrams.iter().zip(chunks).rev() {
            let mut bytes = alloc::try_vec(incoming.len)?;
            // SAFETY: the kernel has just written this many bytes there.
            bytes.extend_from_slice(unsafe {
                std::slice::from_raw_parts(chunk.base.cast(), incoming.len)
            });
            next = Some(alloc::try_box(HeldDatagram { incoming, bytes, next })?);
        }
        self.0.set(next);
        Ok(())
    }

    fn release_into(&self, buf: Buf) -> Option<Incoming> {
        let HeldDatagram { incoming, bytes, next } = *self.0.take()?;
        self.0.set(next);
        let len = bytes.len().min(buf.len);
        // SAFETY: the program has lent us `buf.len` bytes there.
        unsafe { buf.base.cast::<u8>().copy_from(bytes.as_ptr(), len) };
        Some(Incoming { len, is_truncated: incoming.is_truncated || len < bytes.len(), ..incoming })
    }
}

impl Ptr<Udp> {
    #[inline]
    pub(super) fn is_receiving(self) -> bool {
        self.recv_cb.get().is_some()
    }

    fn start_receiving(self, alloc_cb: AllocCb, recv_cb: UdpRecvCb) -> Result {
        self.ensure_usable()?;
        if alloc_cb.is_none() || recv_cb.is_none() {
            return Err(Errno::EINVAL);
        } else if self.is_receiving() {
            return Err(Errno::EALREADY);
        }
        self.ensure_socket(libc::AF_INET, 0)?;
        self.alloc_cb.set(alloc_cb);
        self.recv_cb.set(recv_cb);
        self.base.r#loop.watch(self.part(), Events::READ);
        self.base.set_active(true);
        self.come_back_for_held();
        Ok(())
    }

    fn come_back_for_held(self) {
        if self.is_receiving() && !self.private.held.is_empty() {
            self.base.r#loop.defer(self.part());
        }
    }

    pub(super) fn stop_receiving(self) {
        self.alloc_cb.set(None);
        self.recv_cb.set(None);
        self.base.r#loop.pause(self.part(), Events::READ);
        if !self.io_watcher.wanted().has(Events::WRITE) {
            self.base.set_active(false);
        }
    }

    pub(super) fn fail_receiving(self, error: Errno) {
        let recv_cb = self.recv_cb.get();
        self.stop_receiving();
        self.report_nothing(recv_cb, error, Buf::default());
    }

    pub(super) fn receive_ready(self, events: Events) {
        if events.has(Events::READ) || !self.private.held.is_empty() {
            self.repeat(Self::receive);
            self.come_back_for_held();
        }
        if events.has(Events::ERROR) {
            self.repeat(Self::receive_error);
        }
    }

    /// Gets buffers for `step` until that fails, which is reported, or the handle's turn is over.
    /// `step` returns how many datagrams it has delivered.
    #[inline]
    fn repeat(self, step: impl Fn(Self, UdpRecvCb, Buf) -> Result<usize>) {
        let mut delivered = 0;
        while delivered < TURN_BUDGET && self.is_receiving() {
            let recv_cb = self.recv_cb.get();
            let buf = descriptor::ask_for_buffer(self.part(), self.alloc_cb.get());
            let result = match descriptor::is_usable(buf) {
                false => Err(Errno::ENOBUFS),
                true if !self.is_receiving() => Err(Errno::EAGAIN),
                true => step(self, recv_cb, buf),
            };
            match result {
                Ok(count) => delivered += count,
                Err(error) => return self.report_nothing(recv_cb, error, buf),
            }
        }
    }

    fn report_nothing(self, recv_cb: UdpRecvCb, error: Errno, buf: Buf) {
        let nread = if error == Errno::EAGAIN { 0 } else { error.0 as isize };
        call!(self.base, recv_cb(self, nread, &buf, ptr::null(), 0));
    }

    #[inline]
    fn deliver(self, recv_cb: UdpRecvCb, incoming: &Incoming, buf: Buf, flags: c_uint) {
        self.base.r#loop.spinner().note_datagram(incoming.len);
        let flags = if incoming.is_truncated { flags | UV_UDP_PARTIAL as c_uint } else { flags };
        call!(self.base, recv_cb(self, incoming.len as isize, &buf, incoming.from.as_ptr(), flags));
    }

    fn receive(self, recv_cb: UdpRecvCb, buf: Buf) -> Result<usize> {
        if self.base.flags.has(RECEIVES_BATCHES) && buf.len >= SUGGESTED_SIZE {
            return self.receive_batch(recv_cb, buf);
        }
        let incoming = self
            .private
            .held
            .release_into(buf)
            .map_or_else(|| datagram::receive(self.fd(), buf), Ok)?;
        self.deliver(recv_cb, &incoming, buf, 0);
        Ok(1)
    }

    #[inline(never)]
    fn receive_batch(self, mut recv_cb: UdpRecvCb, buf: Buf) -> Result<usize> {
        let chunk = |index| Buf {
            base: buf.base.wrapping_add(index * SUGGESTED_SIZE),
            len: SUGGESTED_SIZE,
        };
        let chunks: [Buf; BATCH] = std::array::from_fn(chunk);
        let chunks = &chunks[..BATCH.min(buf.len / SUGGESTED_SIZE)];
        let mut found = [Incoming::NONE; BATCH];
        let count = match self.private.held.release_into(chunks[0]) {
            Some(held) => {
                found[0] = held;
                1
            }
            None => datagram::receive_many(self.fd(), chunks, &mut found)?,
        };
        for index in 0..count {
            // With no memory to hold them in, datagrams that come late are better than lost ones.
            let hold_rest =
                || self.private.held.hold(&found[index..count], &chunks[index..]).is_ok();
            if self.base.is_closing() || (!self.is_receiving() && hold_rest()) {
                break;
            }
            recv_cb = self.recv_cb.get().or(recv_cb);
            self.deliver(recv_cb, &found[index], chunks[index], UV_UDP_MMSG_CHUNK as c_uint);
        }
        let recv_cb = self.recv_cb.get().or(recv_cb);
        call!(self.base, recv_cb(self, 0, &buf, ptr::null(), UV_UDP_MMSG_FREE as c_uint));
        Ok(count)
    }

    fn receive_error(self, recv_cb: UdpRecvCb, buf: Buf) -> Result<usize> {
        let (error, from) = datagram::receive_error(self.fd(), buf)?;
        let flags = UV_UDP_LINUX_RECVERR as c_uint;
        call!(self.base, recv_cb(self, error.0 as isize, &buf, from.as_ptr(), flags));
        Ok(1)
    }
}

/// Receives datagrams until `uv_udp_recv_stop`. A handle with no socket is bound to any IPv4 port.
/// Returns `UV_EALREADY` if already receiving.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_recv_start(
    handle: Ptr<Udp>,
    alloc_cb: AllocCb,
    recv_cb: UdpRecvCb,
) -> c_int {
    handle.start_receiving(alloc_cb, recv_cb).status()
}

/// Stops receiving. In the middle of a batch, the rest is kept for the next `uv_udp_recv_start`, and
/// only the `UV_UDP_MMSG_FREE` callback still comes.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_recv_stop(handle: Ptr<Udp>) -> c_int {
    if handle.base.r#type != HandleType::UV_UDP {
        return Errno::EINVAL.0;
    }
    handle.stop_receiving();
    0
}

/// Returns 1 if the handle was initialised with `UV_UDP_RECVMMSG`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_using_recvmmsg(handle: ConstPtr<Udp>) -> c_int {
    handle.base.flags.has(RECEIVES_BATCHES).into()
}
