//! Sending datagrams.

use std::cell::Cell;
use std::ffi::{c_int, c_uint};

use libc::sockaddr;

use super::{CALLING_BACK_SENDS, CONNECTED, Udp};
use crate::abi::{Buf, Errno, Private, ReqType, Result, Status, assert_layout};
use crate::event_loop::{Req, call};
use crate::mem::{BufList, ConstPtr, Link, Out, Ptr, Slice, contains};
use crate::reactor::Events;
use crate::sys::socket::Address;
use crate::sys::socket::datagram::{self, BATCH, Outgoing};

/// Called when the datagram has been sent, or has failed to be.
pub type UdpSendCb = Option<extern "C-unwind" fn(req: Ptr<UdpSend>, status: c_int)>;

/// A request to send a datagram.
#[repr(C)]
pub struct UdpSend {
    base: Req,
    pub handle: Ptr<Udp>,
    pub cb: UdpSendCb,
    private: Private<SendState, 30>,
}
assert_layout!(UdpSend, 320, handle = 64);
contains!(UdpSend: Req = base, Link<UdpSend> = private as SendState.link);

struct SendState {
    link: Link<UdpSend>,
    to: Address,
    result: Cell<Result>,
    bufs: BufList,
}

const FAMILIES: [c_int; 3] = [libc::AF_INET, libc::AF_INET6, libc::AF_UNIX];

impl Ptr<Udp> {
    /// Where a datagram for `given` goes, with a socket made if need be.
    #[inline]
    fn destination(self, given: Option<Ptr<sockaddr>>) -> Result<Address> {
        self.ensure_usable()?;
        match (given, self.base.flags.has(CONNECTED)) {
            (Some(_), true) => Err(Errno::EISCONN),
            (None, false) => Err(Errno::EDESTADDRREQ),
            (None, true) => Ok(Address::NONE),
            (Some(given), false) => {
                let address = Address::copy(given, &FAMILIES)?;
                self.ensure_socket(address.family(), 0).map(|()| address)
            }
        }
    }

    fn send(
        self,
        room: Out<UdpSend>,
        bufs: &[Buf],
        to: Option<Ptr<sockaddr>>,
        cb: UdpSendCb,
    ) -> Result {
        let to = self.destination(to)?;
        let state = SendState {
            link: Link::new(),
            to,
            result: Cell::new(Ok(())),
            bufs: BufList::default(),
        };
        let base = Req::new(ReqType::UV_UDP_SEND);
        let send = room.write_keeping_data(UdpSend {
            base,
            handle: self,
            cb,
            private: Private::new(state),
        });
        send.private.bufs.set(bufs)?;
        send.part::<Req>().begin(self.base.r#loop);
        self.private.sends.push_back(send);
        self.private.first_unsent.update(|first| first.or(Some(send)));
        self.send_queue_size.update(|size| size.saturating_add(Buf::total_len(bufs)));
        self.send_queue_count.update(|count| count + 1);
        self.base.set_active(true);
        // The first goes out at once; those after it wait for each other, to go out in batches.
        if self.send_queue_count.get() == 1 && !self.base.flags.has(CALLING_BACK_SENDS) {
            self.flush();
        }
        if self.private.first_unsent.get().is_some() {
            self.base.r#loop.watch(self.part(), Events::WRITE);
        }
        Ok(())
    }

    fn unsent(self) -> impl Iterator<Item = Ptr<UdpSend>> {
        std::iter::successors(self.private.first_unsent.get(), move |&send| {
            self.private.sends.after(send)
        })
    }

    pub(super) fn flush(self) {
        while let Some(first) = self.private.first_unsent.get() {
            let outgoing = |send: Ptr<UdpSend>| {
                send.private.bufs.with_rest(|bufs| Outgoing::new(bufs, &send.private.to))
            };
            let sent = datagram::send(self.fd(), self.unsent().map(outgoing));
            if sent == Err(Errno::EAGAIN) {
                return;
            }
            self.private.first_unsent.set(self.unsent().nth(sent.unwrap_or(1)));
            self.base.r#loop.defer(self.part());
            if let Err(error) = sent {
                // Its callback comes before the rest go out, and may cancel them.
                return first.private.result.set(Err(error));
            }
        }
    }

    pub(super) fn fail_sends(self, error: Errno) {
        self.unsent().for_each(|send| send.private.result.set(Err(error)));
        self.private.first_unsent.set(None);
    }

    pub(super) fn call_back_sends(self) {
        let state = &self.private;
        self.base.flags.insert(CALLING_BACK_SENDS);
        while let Some(send) =
            state.sends.front().filter(|&send| Some(send) != state.first_unsent.get())
        {
            send.private.link.unlink();
            let len = send.private.bufs.with_rest(Buf::total_len);
            self.send_queue_size.update(|size| size.saturating_sub(len));
            self.send_queue_count.update(|count| count - 1);
            send.private.bufs.clear();
            let (ended, cb, result) =
                (send.part::<Req>().end(), send.cb, send.private.result.get());
            call!(ended, cb(send, result.status()));
        }
        self.base.flags.remove(CALLING_BACK_SENDS);
        if state.first_unsent.get().is_none() {
            self.base.r#loop.pause(self.part(), Events::WRITE);
            self.base.set_active(self.is_receiving());
        }
    }

    fn try_send(self, bufs: &[Buf], to: Option<Ptr<sockaddr>>) -> Result<c_int> {
        let to = self.destination(to)?;
        if bufs.is_empty() {
            return Err(Errno::EINVAL);
        } else if self.send_queue_count.get() > 0 {
            return Err(Errno::EAGAIN);
        }
        self.base.r#loop.spinner().note_sent();
        datagram::send(self.fd(), [Outgoing::new(bufs, &to)].into_iter())?;
        // No datagram that the kernel takes is anywhere near 2 GiB.
        Ok(Buf::total_len(bufs) as c_int)
    }

    /// Sends `count` datagrams, of which `describe` gives the buffers and address.
    fn try_send_many<'a>(
        self,
        count: usize,
        describe: impl Fn(usize) -> (&'a [Buf], Option<Ptr<sockaddr>>),
    ) -> Result<c_int> {
        if self.send_queue_count.get() > 0 {
            return Err(Errno::EAGAIN);
        } else if self.fd() == -1 {
            return Err(Errno::EINVAL);
        }
        self.base.r#loop.spinner().note_sent();
        let mut sent = 0;
        while sent < count {
            match self.try_send_batch(sent..count.min(sent + BATCH), &describe) {
                Ok(more) => sent += more,
                Err(error) if sent == 0 => return Err(error),
                Err(_) => break,
            }
        }
        Ok(sent as c_int)
    }

    fn try_send_batch<'a>(
        self,
        indexes: std::ops::Range<usize>,
        describe: impl Fn(usize) -> (&'a [Buf], Option<Ptr<sockaddr>>),
    ) -> Result<usize> {
        let mut addresses = [Address::NONE; BATCH];
        for (address, index) in addresses.iter_mut().zip(indexes.clone()) {
            if let Some(given) =
                describe(index).1.filter(|given| c_int::from(given.sa_family) != libc::AF_UNSPEC)
            {
                *address = Address::copy(given, &FAMILIES)?;
            }
        }
        datagram::send(
            self.fd(),
            indexes.zip(&addresses).map(|(index, to)| Outgoing::new(describe(index).0, to)),
        )
    }
}

/// Sends the buffers as one datagram, and then calls `send_cb`, which may be NULL. `addr` must be
/// NULL just if the handle is connected. A handle with no socket is bound to any port.
///
/// # Safety
/// `bufs` must have `nbufs` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_udp_send(
    req: Out<UdpSend>,
    handle: Ptr<Udp>,
    bufs: Slice<Buf>,
    nbufs: c_uint,
    addr: Option<ConstPtr<sockaddr>>,
    send_cb: UdpSendCb,
) -> c_int {
    // SAFETY: the caller's promise.
    handle.send(req, unsafe { bufs.get(nbufs as usize) }, addr, send_cb).status()
}

/// As `uv_udp_send`, but at once. Returns the datagram's length, or `UV_EAGAIN` if it would wait.
///
/// # Safety
/// `bufs` must have `nbufs` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_udp_try_send(
    handle: Ptr<Udp>,
    bufs: Slice<Buf>,
    nbufs: c_uint,
    addr: Option<ConstPtr<sockaddr>>,
) -> c_int {
    // SAFETY: the caller's promise.
    handle.try_send(unsafe { bufs.get(nbufs as usize) }, addr).status()
}

/// Sends up to `count` datagrams at once from a handle that has a socket. Returns how many went, or
/// the error of the first. `flags` must be 0.
///
/// # Safety
/// The three arrays must have `count` elements, and `bufs[i]` must have `nbufs[i]`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_udp_try_send2(
    handle: Ptr<Udp>,
    count: c_uint,
    bufs: *mut *mut Buf,
    nbufs: *mut c_uint,
    addrs: *mut Option<Ptr<sockaddr>>,
    flags: c_uint,
) -> c_int {
    if count == 0 || flags != 0 {
        return Errno::EINVAL.0;
    }
    // SAFETY: the caller's promise.
    let describe = |index| unsafe {
        let (first, len) = (*bufs.add(index), *nbufs.add(index) as usize);
        (if len == 0 { &[][..] } else { std::slice::from_raw_parts(first, len) }, *addrs.add(index))
    };
    handle.try_send_many(count.min(c_int::MAX as c_uint) as usize, describe).status()
}

/// Returns `handle->send_queue_size`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_get_send_queue_size(handle: ConstPtr<Udp>) -> usize {
    handle.send_queue_size.get()
}

/// Returns `handle->send_queue_count`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_get_send_queue_count(handle: ConstPtr<Udp>) -> usize {
    handle.send_queue_count.get()
}
