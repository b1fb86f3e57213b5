//! Sockets.

mod address;
pub mod datagram;
mod message;
pub mod rights;

use std::ffi::c_int;
use std::os::fd::{OwnedFd, RawFd};
use std::ptr;

pub use address::Address;

use super::{fd, retry, syscall};
use crate::abi::{Buf, Result};

const NEW_FLAGS: c_int = libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC;

/// A non-blocking, close-on-exec socket.
pub fn open(family: c_int, kind: c_int) -> Result<OwnedFd> {
    syscall!(socket(family, kind | NEW_FLAGS, 0)).map(fd::adopt)
}

pub fn bind(fd: RawFd, address: &Address) -> Result {
    syscall!(bind(fd, address.as_ptr(), address.len())).map(drop)
}

pub fn connect(fd: RawFd, address: &Address) -> Result {
    retry(|| syscall!(connect(fd, address.as_ptr(), address.len()))).map(drop)
}

pub fn listen(fd: RawFd, backlog: c_int) -> Result {
    syscall!(listen(fd, backlog)).map(drop)
}

/// The next connection, non-blocking and close-on-exec.
pub fn accept(fd: RawFd) -> Result<OwnedFd> {
    retry(|| syscall!(accept4(fd, ptr::null_mut(), ptr::null_mut(), NEW_FLAGS))).map(fd::adopt)
}

#[inline]
pub fn receive(fd: RawFd, buf: Buf) -> Result<usize> {
    retry(|| syscall!(recv(fd, buf.base.cast(), buf.len, 0))).map(|count| count as usize)
}

#[inline]
pub fn send(fd: RawFd, buf: Buf) -> Result<usize> {
    retry(|| syscall!(send(fd, buf.base.cast(), buf.len, 0))).map(|count| count as usize)
}

pub fn shut_down_writing(fd: RawFd) -> Result {
    syscall!(shutdown(fd, libc::SHUT_WR)).map(drop)
}

pub fn local_address(fd: RawFd) -> Result<Address> {
    Address::filled_by(|address, len| syscall!(getsockname(fd, address, len)))
}

pub fn peer_address(fd: RawFd) -> Result<Address> {
    Address::filled_by(|address, len| syscall!(getpeername(fd, address, len)))
}

pub fn set_option<T: Copy>(fd: RawFd, level: c_int, name: c_int, value: T) -> Result {
    let len = size_of::<T>() as libc::socklen_t;
    syscall!(setsockopt(fd, level, name, (&raw const value).cast(), len)).map(drop)
}

pub fn set_flag(fd: RawFd, level: c_int, name: c_int, on: bool) -> Result {
    set_option(fd, level, name, c_int::from(on))
}

/// An `int` option at the level `SOL_SOCKET`.
pub fn property(fd: RawFd, name: c_int) -> Result<c_int> {
    let (mut value, mut len) = (0, size_of::<c_int>() as libc::socklen_t);
    syscall!(getsockopt(fd, libc::SOL_SOCKET, name, (&raw mut value).cast(), &mut len))?;
    Ok(value)
}
