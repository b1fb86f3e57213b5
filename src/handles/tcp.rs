//! TCP handles.

#![allow(non_camel_case_types)]

use std::cell::Cell;
use std::ffi::{c_int, c_uint};
use std::os::fd::RawFd;

use libc::{IPPROTO_TCP, SOL_SOCKET, sockaddr};

use super::stream::{self, Connect, ConnectCb, Stream};
use super::{descriptor, owner};
use crate::abi::{Errno, HandleType, OsSock, Result, Status, assert_layout};
use crate::event_loop::{CloseCb, Flags, Handle, HandleKind, Loop};
use crate::mem::{ConstPtr, Out, Ptr, contains};
use crate::sys::socket::{self, Address};
use crate::sys::{fd, interfaces};

/// Flags for `uv_tcp_bind`.
#[repr(C)]
pub enum TcpFlags {
    /// An IPv6 socket takes no IPv4 connections.
    UV_TCP_IPV6ONLY = 1,
    /// Share the port, and its connections, with other sockets that have this flag.
    UV_TCP_REUSEPORT = 2,
}

/// A TCP connection or server.
#[repr(C)]
pub struct Tcp {
    base: Stream,
}
assert_layout!(Tcp, 248);
contains!(Tcp: Stream = base, Handle = base.base);
owner!(of_handle: Handle => Tcp);

static KIND: HandleKind =
    stream::kind(HandleType::UV_TCP, |handle| of_handle(handle).stream().close());

// In `Handle::flags`.
const NODELAY: c_uint = 0x100_0000;
const KEEPALIVE: c_uint = 0x200_0000;

/// The idle seconds, seconds between probes and number of probes, and the kernel's limits on them.
const KEEPALIVE_OPTIONS: [(c_int, u16); 3] =
    [(libc::TCP_KEEPIDLE, 32767), (libc::TCP_KEEPINTVL, 32767), (libc::TCP_KEEPCNT, 127)];
const DEFAULT_KEEPALIVE: [u16; 3] = [60, 1, 10];

#[derive(Default)]
pub struct TcpState {
    /// For a socket yet to be made. Zero stands for the default.
    keepalive: Cell<[u16; 3]>,
    /// libuv reports this from `listen` or `connect`, not from `bind`.
    address_was_in_use: Cell<bool>,
}

impl TcpState {
    /// Gives a stream's new socket the options that were set before it had one.
    pub fn apply(&self, handle: Ptr<Handle>, fd: RawFd) -> Result {
        if handle.r#type == HandleType::UV_TCP && handle.flags.has(NODELAY) {
            socket::set_flag(fd, IPPROTO_TCP, libc::TCP_NODELAY, true)?;
        }
        if handle.r#type == HandleType::UV_TCP && handle.flags.has(KEEPALIVE) {
            let saved = self.keepalive.get();
            let or_default = |i: usize| if saved[i] == 0 { DEFAULT_KEEPALIVE[i] } else { saved[i] };
            set_keepalive(fd, Some(std::array::from_fn(|i| or_default(i).into())))?;
        }
        Ok(())
    }

    /// For when a connect callback is about to report it.
    pub fn forget_bind_error(&self) {
        self.address_was_in_use.set(false);
    }

    fn bind_result(&self) -> Result {
        if self.address_was_in_use.get() { Err(Errno::EADDRINUSE) } else { Ok(()) }
    }
}

/// With a zero among `timing`, this fails but leaves keep-alive on, which Node.js relies on.
fn set_keepalive(fd: RawFd, timing: Option<[c_uint; 3]>) -> Result {
    socket::set_flag(fd, SOL_SOCKET, libc::SO_KEEPALIVE, timing.is_some())?;
    let Some(timing) = timing else { return Ok(()) };
    if timing.contains(&0) {
        return Err(Errno::EINVAL);
    }
    let mut options = KEEPALIVE_OPTIONS.iter().zip(timing);
    options.try_for_each(|(&(option, _), value)| socket::set_option(fd, IPPROTO_TCP, option, value))
}

fn ensure_socket(stream: Ptr<Stream>, family: c_int) -> Result<RawFd> {
    if stream.fd() == -1 {
        stream.adopt(socket::open(family, libc::SOCK_STREAM)?, 0)?;
    }
    Ok(stream.fd())
}

pub fn prepare_to_listen(stream: Ptr<Stream>) -> Result {
    stream.tcp_state().bind_result()?;
    ensure_socket(stream, libc::AF_INET).map(drop)
}

impl Tcp {
    fn init(event_loop: Ptr<Loop>, room: Out<Tcp>, flags: c_uint) -> Result {
        let family = if flags > 0xff { Err(Errno::EINVAL) } else { descriptor::family_in(flags) }?;
        let socket = family.map(|family| socket::open(family, libc::SOCK_STREAM)).transpose()?;
        let tcp = room.init_handle(Tcp { base: Stream::new(event_loop, &KIND) });
        socket.map_or(Ok(()), |socket| tcp.stream().adopt(socket, 0))
    }
}

impl Ptr<Tcp> {
    fn stream(self) -> Ptr<Stream> {
        self.part()
    }

    fn ensure_usable(self) -> Result {
        let handle = self.part::<Handle>();
        if handle.r#type == HandleType::UV_TCP { handle.ensure_open() } else { Err(Errno::EINVAL) }
    }

    fn open(self, fd: RawFd) -> Result {
        self.base.base.r#loop.reactor().ensure_unwatched(fd)?;
        fd::set_nonblocking(fd, true)?;
        self.stream().open(fd, Stream::DUPLEX)
    }

    fn bind(self, address: Option<Ptr<sockaddr>>, flags: c_uint) -> Result {
        self.ensure_usable()?;
        let address = Address::copy_ip(address.ok_or(Errno::EINVAL)?)?;
        let is_ipv6 = address.family() == libc::AF_INET6;
        let is_ipv6_only = flags & TcpFlags::UV_TCP_IPV6ONLY as c_uint != 0;
        if is_ipv6_only && !is_ipv6 {
            return Err(Errno::EINVAL);
        }
        let fd = ensure_socket(self.stream(), address.family())?;
        socket::set_flag(fd, SOL_SOCKET, libc::SO_REUSEADDR, true)?;
        if flags & TcpFlags::UV_TCP_REUSEPORT as c_uint != 0 {
            socket::set_flag(fd, SOL_SOCKET, libc::SO_REUSEPORT, true)?;
        }
        if is_ipv6 {
            socket::set_flag(fd, libc::IPPROTO_IPV6, libc::IPV6_V6ONLY, is_ipv6_only)?;
        }
        let bound = descriptor::bind_ip(fd, &address);
        if bound != Err(Errno::EADDRINUSE) {
            bound?;
        }
        self.base.tcp_state().address_was_in_use.set(bound.is_err());
        self.base.base.flags.insert(if is_ipv6 {
            Flags::BOUND | Flags::IPV6
        } else {
            Flags::BOUND
        });
        Ok(())
    }

    fn connect(self, room: Out<Connect>, address: Option<Ptr<sockaddr>>, cb: ConnectCb) -> Result {
        self.ensure_usable()?;
        let mut address = Address::copy_ip(address.ok_or(Errno::EINVAL)?)?;
        let stream = self.stream();
        stream.ensure_not_connecting()?;
        let mut start = stream.tcp_state().bind_result();
        if start.is_ok() {
            let fd = ensure_socket(stream, address.family())?;
            stream.base.flags.insert(Stream::DUPLEX);
            address.ensure_scope(interfaces::first_link_local_scope);
            start = match socket::connect(fd, &address) {
                Ok(()) => Ok(()),
                Err(Errno(number)) if number == -libc::EINPROGRESS => Ok(()),
                Err(Errno::ECONNREFUSED) => Err(Errno::ECONNREFUSED),
                Err(error) => return Err(error),
            };
        }
        stream.await_connection(room, cb, start);
        Ok(())
    }

    fn set_nodelay(self, on: bool) -> Result {
        if self.base.fd() != -1 {
            socket::set_flag(self.base.fd(), IPPROTO_TCP, libc::TCP_NODELAY, on)?;
        }
        self.base.base.flags.set(NODELAY, on);
        Ok(())
    }

    fn set_keepalive(self, on: bool, timing: [c_uint; 3]) -> Result {
        if self.base.fd() != -1 {
            set_keepalive(self.base.fd(), on.then_some(timing))?;
        }
        let within_limit = |i: usize| timing[i].min(KEEPALIVE_OPTIONS[i].1.into()) as u16;
        self.base.tcp_state().keepalive.set(std::array::from_fn(within_limit));
        self.base.base.flags.set(KEEPALIVE, on);
        Ok(())
    }

    fn reset(self, close_cb: CloseCb) -> Result {
        if self.stream().is_shutting_down() {
            return Err(Errno::EINVAL);
        }
        let at_once = libc::linger { l_onoff: 1, l_linger: 0 };
        socket::set_option(self.base.fd(), SOL_SOCKET, libc::SO_LINGER, at_once)?;
        self.part::<Handle>().close(close_cb);
        Ok(())
    }

    fn put_address(
        self,
        which: fn(RawFd) -> Result<Address>,
        name: Option<Out<sockaddr>>,
        len: Ptr<Cell<c_int>>,
    ) -> Result {
        self.base.tcp_state().bind_result()?;
        descriptor::put_address(self.part(), which, name, len)
    }
}

/// Initialises a TCP handle, which has no socket yet.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tcp_init(r#loop: Ptr<Loop>, handle: Out<Tcp>) -> c_int {
    Tcp::init(r#loop, handle, 0).status()
}

/// Initialises a TCP handle with a socket of the family in `flags`: `AF_INET`, `AF_INET6`, or
/// `AF_UNSPEC` for none yet.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tcp_init_ex(
    r#loop: Ptr<Loop>,
    handle: Out<Tcp>,
    flags: c_uint,
) -> c_int {
    Tcp::init(r#loop, handle, flags).status()
}

/// Gives the handle an existing socket, and makes that non-blocking. Returns `UV_EEXIST` if the loop
/// already watches it, and `UV_EBUSY` if the handle has another.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tcp_open(handle: Ptr<Tcp>, sock: OsSock) -> c_int {
    handle.open(sock).status()
}

/// Binds to an IPv4 or IPv6 address, with `uv_tcp_flags`. If the address is in use, that is reported
/// later, by `uv_listen` or the connect callback.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tcp_bind(
    handle: Ptr<Tcp>,
    addr: Option<ConstPtr<sockaddr>>,
    flags: c_uint,
) -> c_int {
    handle.bind(addr, flags).status()
}

/// Connects to an IPv4 or IPv6 address, and then calls `cb`. Writes made meanwhile wait. Returns
/// `UV_EALREADY` if a connection is already being made.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tcp_connect(
    req: Out<Connect>,
    handle: Ptr<Tcp>,
    addr: Option<ConstPtr<sockaddr>>,
    cb: ConnectCb,
) -> c_int {
    handle.connect(req, addr, cb).status()
}

/// Turns Nagle's algorithm off, so that small writes go out at once, or on again.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tcp_nodelay(handle: Ptr<Tcp>, enable: c_int) -> c_int {
    handle.set_nodelay(enable != 0).status()
}

/// As `uv_tcp_keepalive_ex`, with ten probes a second apart.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tcp_keepalive(handle: Ptr<Tcp>, enable: c_int, delay: c_uint) -> c_int {
    let [_, interval, count] = DEFAULT_KEEPALIVE.map(c_uint::from);
    handle.set_keepalive(enable != 0, [delay, interval, count]).status()
}

/// Turns keep-alive on or off: after `idle` quiet seconds, up to `cnt` probes go out, `intvl` seconds
/// apart. Returns `UV_EINVAL` if one of those is 0.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tcp_keepalive_ex(
    handle: Ptr<Tcp>,
    on: c_int,
    idle: c_uint,
    intvl: c_uint,
    cnt: c_uint,
) -> c_int {
    handle.set_keepalive(on != 0, [idle, intvl, cnt]).status()
}

/// Matters only on Windows. Returns 0.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tcp_simultaneous_accepts(_handle: Ptr<Tcp>, _enable: c_int) -> c_int {
    0
}

/// Stores the local address, in at most `*namelen` bytes, and its length.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tcp_getsockname(
    handle: ConstPtr<Tcp>,
    name: Option<Out<sockaddr>>,
    namelen: Ptr<Cell<c_int>>,
) -> c_int {
    handle.put_address(socket::local_address, name, namelen).status()
}

/// Stores the peer's address, in at most `*namelen` bytes, and its length.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tcp_getpeername(
    handle: ConstPtr<Tcp>,
    name: Option<Out<sockaddr>>,
    namelen: Ptr<Cell<c_int>>,
) -> c_int {
    handle.put_address(socket::peer_address, name, namelen).status()
}

/// As `uv_close`, but resets the connection. Returns `UV_EINVAL` while a shutdown is under way.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tcp_close_reset(handle: Ptr<Tcp>, close_cb: CloseCb) -> c_int {
    handle.reset(close_cb).status()
}
