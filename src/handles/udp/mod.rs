//! UDP handles: their sockets and addresses.

#![allow(non_camel_case_types)]

mod options;
mod receive;
mod send;

use std::cell::Cell;
use std::ffi::{c_int, c_uint};
use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd, RawFd};

use libc::{SOL_SOCKET, sockaddr};
use receive::{Held, UdpRecvCb};
pub use send::UdpSend;

use super::descriptor::{self, AllocCb};
use super::owner;
use crate::abi::{Errno, HandleType, OsSock, Private, Result, Status, assert_layout};
use crate::event_loop::{Flags, Handle, HandleKind, Loop, Purpose};
use crate::mem::{ConstPtr, List, Out, Ptr, contains};
use crate::reactor::{Events, Watcher};
use crate::sys::fd;
use crate::sys::socket::{self, Address};

/// Flags for `uv_udp_init_ex`, `uv_udp_bind` and the receive callback.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum UdpFlags {
    /// An IPv6 socket takes no IPv4 datagrams.
    UV_UDP_IPV6ONLY = 1,
    /// The datagram did not fit in the buffer; the rest is lost.
    UV_UDP_PARTIAL = 2,
    /// Others with this flag may bind the address too; the last gets the traffic.
    UV_UDP_REUSEADDR = 4,
    /// The buffer is a part of the one that was allocated, and must not be freed.
    UV_UDP_MMSG_CHUNK = 8,
    /// No more parts follow: the buffer can be freed.
    UV_UDP_MMSG_FREE = 16,
    /// Report ICMP errors, which then come with this flag and the address of their sender.
    UV_UDP_LINUX_RECVERR = 32,
    /// Share the port, and its traffic, with other sockets that have this flag.
    UV_UDP_REUSEPORT = 64,
    /// Receive a datagram into each 64 KiB of the buffer, with one system call.
    UV_UDP_RECVMMSG = 256,
}
use UdpFlags::*;

impl UdpFlags {
    fn is_in(self, flags: c_uint) -> bool {
        flags & self as c_uint != 0
    }
}

fn ensure_only(flags: c_uint, allowed: &[UdpFlags]) -> Result {
    let others = allowed.iter().fold(flags, |rest, &flag| rest & !(flag as c_uint));
    (others == 0).ok_or(Errno::EINVAL)
}

// In `Handle::flags`.
const CALLING_BACK_SENDS: c_uint = 0x100_0000;
const CONNECTED: c_uint = 0x200_0000;
const RECEIVES_BATCHES: c_uint = 0x400_0000;

/// A UDP socket.
#[repr(C)]
pub struct Udp {
    base: Handle,
    /// How many bytes, and how many requests, await their send callbacks.
    pub send_queue_size: Cell<usize>,
    pub send_queue_count: Cell<usize>,
    alloc_cb: Cell<AllocCb>,
    recv_cb: Cell<UdpRecvCb>,
    io_watcher: Watcher,
    private: Private<UdpState, 4>,
}
assert_layout!(Udp, 216, send_queue_size = 96, io_watcher.fd = 176);
contains!(Udp: Handle = base, Watcher = io_watcher);
owner!(of_handle: Handle => Udp);
owner!(of_watcher: Watcher => Udp);

#[derive(Default)]
struct UdpState {
    sends: List<UdpSend>,
    /// Those before it are done, and yet to be called back.
    first_unsent: Cell<Option<Ptr<UdpSend>>>,
    held: Held,
}

static KIND: HandleKind = HandleKind {
    finish: Some(|handle| {
        let udp = of_handle(handle);
        if udp.send_queue_count.get() > 0 {
            udp.fail_sends(Errno::ECANCELED);
            udp.call_back_sends();
        }
    }),
    fd: Some(|handle| of_handle(handle).fd()),
    purpose: |handle| Purpose::calling(of_handle(handle).recv_cb.get().map(|cb| cb as usize)),
    ..HandleKind::of(HandleType::UV_UDP, |handle| {
        let udp = of_handle(handle);
        udp.stop_receiving();
        udp.private.held.clear();
        descriptor::close(handle, udp.part());
    })
};

fn ready(watcher: Ptr<Watcher>, events: Result<Events>) {
    let udp = of_watcher(watcher);
    match events {
        Ok(events) => udp.receive_ready(events),
        Err(refusal) => {
            udp.fail_sends(refusal);
            udp.fail_receiving(refusal);
        }
    }
    let may_send = events.map_or(true, |events| events.has(Events::WRITE | Events::ERROR));
    if may_send && !udp.base.is_closing() {
        udp.flush();
        udp.call_back_sends();
    }
}

/// Gives a UDP handle a socket that came over an IPC pipe.
pub fn adopt(handle: Ptr<Handle>, socket: OwnedFd) -> Result {
    let udp = of_handle(handle);
    udp.open(socket.as_raw_fd(), UV_UDP_REUSEADDR as c_uint)?;
    udp.own(socket);
    Ok(())
}

fn allow_reuse(fd: RawFd, flags: c_uint) -> Result {
    let options = [(UV_UDP_REUSEADDR, libc::SO_REUSEADDR), (UV_UDP_REUSEPORT, libc::SO_REUSEPORT)];
    let mut wanted = options.iter().filter(|(flag, _)| flag.is_in(flags));
    wanted.try_for_each(|&(_, option)| socket::set_flag(fd, SOL_SOCKET, option, true))
}

impl Udp {
    fn init(event_loop: Ptr<Loop>, room: Out<Udp>, flags: c_uint) -> Result {
        let family = descriptor::family_in(flags)?;
        ensure_only(flags & !0xff, &[UV_UDP_RECVMMSG])?;
        let socket = family.map(|family| socket::open(family, libc::SOCK_DGRAM)).transpose()?;
        let udp = room.init_handle(Udp {
            base: Handle::new(event_loop, &KIND),
            send_queue_size: Cell::new(0),
            send_queue_count: Cell::new(0),
            alloc_cb: Cell::new(None),
            recv_cb: Cell::new(None),
            io_watcher: Watcher::new(-1, ready),
            private: Private::default(),
        });
        udp.base.flags.set(RECEIVES_BATCHES, UV_UDP_RECVMMSG.is_in(flags));
        udp.base.is_known_ipv4().set(family == Some(libc::AF_INET));
        socket.into_iter().for_each(|socket| udp.own(socket));
        Ok(())
    }

    #[inline]
    fn fd(&self) -> RawFd {
        self.io_watcher.fd.get()
    }

    fn own(&self, socket: OwnedFd) {
        self.io_watcher.fd.set(socket.into_raw_fd());
        self.base.owns_descriptor().set(true);
    }

    fn ensure_usable(&self) -> Result {
        if self.base.r#type == HandleType::UV_UDP {
            self.base.ensure_open()
        } else {
            Err(Errno::EINVAL)
        }
    }

    fn open(&self, fd: RawFd, flags: c_uint) -> Result {
        self.ensure_usable()?;
        ensure_only(flags, &[UV_UDP_REUSEADDR, UV_UDP_REUSEPORT])?;
        if self.fd() != -1 {
            return Err(Errno::EBUSY);
        }
        self.base.r#loop.reactor().ensure_unwatched(fd)?;
        fd::set_nonblocking(fd, true)?;
        allow_reuse(fd, flags)?;
        self.io_watcher.fd.set(fd);
        self.base.flags.set(CONNECTED, socket::peer_address(fd).is_ok());
        Ok(())
    }

    fn bind(&self, address: &Address, flags: c_uint) -> Result {
        self.ensure_usable()?;
        ensure_only(
            flags,
            &[UV_UDP_IPV6ONLY, UV_UDP_REUSEADDR, UV_UDP_REUSEPORT, UV_UDP_LINUX_RECVERR],
        )?;
        let is_ipv6 = address.family() == libc::AF_INET6;
        if UV_UDP_IPV6ONLY.is_in(flags) && !is_ipv6 {
            return Err(Errno::EINVAL);
        }
        if self.fd() == -1 {
            self.own(socket::open(address.family(), libc::SOCK_DGRAM)?);
        }
        let fd = self.fd();
        if UV_UDP_LINUX_RECVERR.is_in(flags) {
            let (level, option) = if is_ipv6 {
                (libc::IPPROTO_IPV6, libc::IPV6_RECVERR)
            } else {
                (libc::IPPROTO_IP, libc::IP_RECVERR)
            };
            socket::set_flag(fd, level, option, true)?;
        }
        allow_reuse(fd, flags)?;
        if UV_UDP_IPV6ONLY.is_in(flags) {
            socket::set_flag(fd, libc::IPPROTO_IPV6, libc::IPV6_V6ONLY, true)?;
        }
        descriptor::bind_ip(fd, address)?;
        self.base.flags.insert(if is_ipv6 { Flags::BOUND | Flags::IPV6 } else { Flags::BOUND });
        self.base.is_known_ipv4().set(!is_ipv6);
        Ok(())
    }

    /// Gives a handle that has no socket one on any interface and port.
    #[inline]
    fn ensure_socket(&self, family: c_int, flags: c_uint) -> Result {
        match family {
            _ if self.fd() != -1 => Ok(()),
            libc::AF_INET | libc::AF_INET6 => self.bind(&Address::any(family), flags),
            _ => Err(Errno::EINVAL),
        }
    }

    fn connect(&self, address: Option<Ptr<sockaddr>>) -> Result {
        self.ensure_usable()?;
        let peer = address.map(Address::copy_ip).transpose()?;
        match (&peer, self.base.flags.has(CONNECTED)) {
            (Some(_), true) => return Err(Errno::EISCONN),
            (None, false) => return Err(Errno::ENOTCONN),
            (Some(peer), false) => self.ensure_socket(peer.family(), 0)?,
            (None, true) => {}
        }
        socket::connect(self.fd(), &peer.unwrap_or(Address::any(libc::AF_UNSPEC)))?;
        self.base.flags.set(CONNECTED, peer.is_some());
        Ok(())
    }
}

/// Initialises a UDP handle, which has no socket yet.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_init(r#loop: Ptr<Loop>, handle: Out<Udp>) -> c_int {
    Udp::init(r#loop, handle, 0).status()
}

/// Initialises a UDP handle with a socket of the family in the low byte of `flags`, or none for
/// `AF_UNSPEC`. `UV_UDP_RECVMMSG` may be added.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_init_ex(
    r#loop: Ptr<Loop>,
    handle: Out<Udp>,
    flags: c_uint,
) -> c_int {
    Udp::init(r#loop, handle, flags).status()
}

/// As `uv_udp_open_ex` with `UV_UDP_REUSEADDR`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_open(handle: Ptr<Udp>, sock: OsSock) -> c_int {
    handle.open(sock, UV_UDP_REUSEADDR as c_uint).status()
}

/// Gives the handle an existing datagram socket, and makes that non-blocking. `flags` may have
/// `UV_UDP_REUSEADDR` and `UV_UDP_REUSEPORT`. Returns `UV_EBUSY` if the handle has a socket.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_open_ex(handle: Ptr<Udp>, sock: OsSock, flags: c_uint) -> c_int {
    handle.open(sock, flags).status()
}

/// Binds to an IPv4 or IPv6 address, with `uv_udp_flags`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_bind(
    handle: Ptr<Udp>,
    addr: Option<ConstPtr<sockaddr>>,
    flags: c_uint,
) -> c_int {
    let address = addr.ok_or(Errno::EINVAL).and_then(Address::copy_ip);
    address.and_then(|address| handle.bind(&address, flags)).status()
}

/// Sends to and receives from `addr` only, or, with NULL, stops doing so. Returns `UV_EISCONN` or
/// `UV_ENOTCONN` if that is so already.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_connect(
    handle: Ptr<Udp>,
    addr: Option<ConstPtr<sockaddr>>,
) -> c_int {
    handle.connect(addr).status()
}

/// Stores the local address, in at most `*namelen` bytes, and its length.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_getsockname(
    handle: ConstPtr<Udp>,
    name: Option<Out<sockaddr>>,
    namelen: Ptr<Cell<c_int>>,
) -> c_int {
    descriptor::put_address(handle.part(), socket::local_address, name, namelen).status()
}

/// Stores the connected peer's address, in at most `*namelen` bytes, and its length.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_getpeername(
    handle: ConstPtr<Udp>,
    name: Option<Out<sockaddr>>,
    namelen: Ptr<Cell<c_int>>,
) -> c_int {
    descriptor::put_address(handle.part(), socket::peer_address, name, namelen).status()
}
