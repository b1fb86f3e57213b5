//! What streams and UDP handles share: a descriptor, buffers to read into, and socket addresses.

use std::cell::Cell;
use std::ffi::c_int;
use std::os::fd::RawFd;

use libc::sockaddr;

use crate::abi::HandleType::{UV_NAMED_PIPE, UV_TCP, UV_UDP};
use crate::abi::{Buf, Errno, Result, Status};
use crate::event_loop::Handle;
use crate::mem::{Out, Ptr};
use crate::reactor::Watcher;
use crate::sys::fd;
use crate::sys::socket::{self, Address};

/// Asks for a buffer to read into. Leaving it empty makes the read fail with `UV_ENOBUFS`.
pub type AllocCb =
    Option<extern "C-unwind" fn(handle: Ptr<Handle>, suggested_size: usize, buf: *mut Buf)>;

/// Holds any datagram.
pub const SUGGESTED_SIZE: usize = 64 * 1024;
/// How many reads or writes a handle gets before the others have their turn.
pub const TURN_BUDGET: usize = 32;

/// Asks the program for a buffer. This is half of a read, so no tasks run after it.
#[inline]
pub fn ask_for_buffer(handle: Ptr<Handle>, alloc_cb: AllocCb) -> Buf {
    let mut buf = Buf::default();
    if let Some(alloc_cb) = alloc_cb {
        alloc_cb(handle, SUGGESTED_SIZE, &mut buf);
    }
    buf
}

pub fn is_usable(buf: Buf) -> bool {
    !buf.base.is_null() && buf.len > 0
}

/// Stops watching a handle's descriptor and closes it, unless it is a standard stream that the
/// program lent us.
pub fn close(handle: Ptr<Handle>, watcher: Ptr<Watcher>) {
    handle.r#loop.unwatch(watcher);
    let fd = watcher.fd.replace(-1);
    if fd > libc::STDERR_FILENO || (fd >= 0 && handle.owns_descriptor().get()) {
        let _ = fd::close(fd);
    }
}

/// Binds an IP socket. An address of another family than the socket's is an invalid argument.
pub fn bind_ip(fd: RawFd, address: &Address) -> Result {
    socket::bind(fd, address)
        .map_err(|error| if error == Errno::EAFNOSUPPORT { Errno::EINVAL } else { error })
}

/// The family in the low byte of the flags of `uv_tcp_init_ex` or `uv_udp_init_ex`, if any.
pub fn family_in(flags: u32) -> Result<Option<c_int>> {
    match (flags & 0xff) as c_int {
        libc::AF_UNSPEC => Ok(None),
        family @ (libc::AF_INET | libc::AF_INET6) => Ok(Some(family)),
        _ => Err(Errno::EINVAL),
    }
}

/// Returns one of a handle's addresses as `getsockname` does: cut to `*len`, which becomes its length.
pub fn put_address(
    handle: Ptr<Handle>,
    which: fn(RawFd) -> Result<Address>,
    name: Option<Out<sockaddr>>,
    len: Ptr<Cell<c_int>>,
) -> Result {
    let address = which(handle.fd()?)?;
    let room = usize::try_from(len.get()).map_err(|_| Errno::EINVAL)?;
    let bytes = &address.bytes()[..address.bytes().len().min(room)];
    if !bytes.is_empty() {
        let name = name.ok_or(Errno::EFAULT)?.as_ptr().cast::<u8>();
        // SAFETY: C promises room for `*len` bytes.
        unsafe { name.copy_from(bytes.as_ptr(), bytes.len()) };
    }
    len.set(address.len() as c_int);
    Ok(())
}

fn buffer_size(
    handle: Option<Ptr<Handle>>,
    option: c_int,
    value: Option<Ptr<Cell<c_int>>>,
) -> Result {
    let (handle, value) = handle.zip(value).ok_or(Errno::EINVAL)?;
    if !matches!(handle.r#type, UV_TCP | UV_NAMED_PIPE | UV_UDP) {
        return Err(Errno::ENOTSUP);
    }
    match value.get() {
        0 => socket::property(handle.fd()?, option).map(|size| value.set(size)),
        size => socket::set_option(handle.fd()?, libc::SOL_SOCKET, option, size),
    }
}

/// Sets the kernel's send buffer of a TCP, pipe or UDP handle to `*value` bytes, which Linux doubles;
/// or, if `*value` is 0, stores its size there.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_send_buffer_size(
    handle: Option<Ptr<Handle>>,
    value: Option<Ptr<Cell<c_int>>>,
) -> c_int {
    buffer_size(handle, libc::SO_SNDBUF, value).status()
}

/// As `uv_send_buffer_size`, for the receive buffer.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_recv_buffer_size(
    handle: Option<Ptr<Handle>>,
    value: Option<Ptr<Cell<c_int>>>,
) -> c_int {
    buffer_size(handle, libc::SO_RCVBUF, value).status()
}
