//! Calls that apply to any descriptor.

use std::ffi::{CStr, c_int};
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, OwnedFd, RawFd};

use super::{retry, syscall};
use crate::abi::{Buf, Result};

/// The most buffers that one vectored call takes.
pub const IOV_MAX: usize = libc::UIO_MAXIOV as usize;

/// Takes charge of a descriptor that a system call has just made.
pub fn adopt(fd: RawFd) -> OwnedFd {
    // SAFETY: the descriptor is new, so it is open and has no other owner.
    unsafe { OwnedFd::from_raw_fd(fd) }
}

/// Opens a file, close-on-exec.
pub fn open(path: &CStr, flags: c_int, mode: libc::mode_t) -> Result<OwnedFd> {
    retry(|| syscall!(open(path.as_ptr(), flags | libc::O_CLOEXEC, mode))).map(adopt)
}

/// Closes a descriptor. Linux releases it even when interrupted, so that is no failure; and the
/// raw call is no cancellation point, at which a cancelled thread would leak it.
pub fn close(fd: RawFd) -> Result {
    match syscall!(syscall(libc::SYS_close, fd)) {
        Err(error) if ![libc::EINTR, libc::EINPROGRESS].contains(&-error.0) => Err(error),
        _ => Ok(()),
    }
}

pub fn read(fd: RawFd, bytes: &mut [u8]) -> Result<usize> {
    read_buf(fd, Buf { base: bytes.as_mut_ptr().cast(), len: bytes.len() })
}

#[inline]
pub fn read_buf(fd: RawFd, buf: Buf) -> Result<usize> {
    retry(|| syscall!(read(fd, buf.base.cast(), buf.len))).map(|count| count as usize)
}

pub fn write(fd: RawFd, bytes: &[u8]) -> Result<usize> {
    write_bufs(fd, &[Buf { base: bytes.as_ptr().cast_mut().cast(), len: bytes.len() }])
}

/// Writes once, by the raw call, which is no cancellation point.
pub fn write_raw(fd: RawFd, bytes: &[u8]) -> Result {
    syscall!(syscall(libc::SYS_write, fd, bytes.as_ptr(), bytes.len())).map(drop)
}

/// Writes from the first `IOV_MAX` buffers.
#[inline]
pub fn write_bufs(fd: RawFd, bufs: &[Buf]) -> Result<usize> {
    let written = retry(|| match bufs {
        [buf] => syscall!(write(fd, buf.base.cast(), buf.len)),
        _ => syscall!(writev(fd, bufs.as_ptr().cast(), bufs.len().min(IOV_MAX) as c_int)),
    });
    written.map(|count| count as usize)
}

/// Waits until `fd` can be written to.
pub fn wait_writable(fd: RawFd) -> Result {
    let mut interest = libc::pollfd { fd, events: libc::POLLOUT, revents: 0 };
    retry(|| syscall!(poll(&mut interest, 1, -1))).map(drop)
}

/// The access mode and status flags, such as `O_RDWR | O_NONBLOCK`.
pub fn status_flags(fd: RawFd) -> Result<c_int> {
    syscall!(fcntl(fd, libc::F_GETFL))
}

pub fn set_nonblocking(fd: RawFd, nonblocking: bool) -> Result {
    syscall!(ioctl(fd, libc::FIONBIO, &c_int::from(nonblocking))).map(drop)
}

pub fn set_cloexec(fd: RawFd, cloexec: bool) -> Result {
    syscall!(fcntl(fd, libc::F_SETFD, if cloexec { libc::FD_CLOEXEC } else { 0 })).map(drop)
}

/// A close-on-exec copy, never in the place of a standard stream.
pub fn duplicate(fd: RawFd) -> Result<OwnedFd> {
    syscall!(fcntl(fd, libc::F_DUPFD_CLOEXEC, libc::STDERR_FILENO + 1)).map(adopt)
}

/// A descriptor that the library keeps for its own use.
///
/// It never stands in for a closed standard stream, where the program would write to it, hand it
/// to a child or `dup2` over it. And unlike an `OwnedFd`, it bears being closed behind our back.
pub struct Internal(RawFd);

impl Internal {
    pub fn new(fd: OwnedFd) -> Result<Internal> {
        let is_standard = fd.as_raw_fd() <= libc::STDERR_FILENO;
        Ok(Internal(if is_standard { duplicate(fd.as_raw_fd())? } else { fd }.into_raw_fd()))
    }

    /// Leaves the closing to the caller.
    pub fn into_raw(self) -> RawFd {
        std::mem::ManuallyDrop::new(self).0
    }
}

impl AsRawFd for Internal {
    fn as_raw_fd(&self) -> RawFd {
        self.0
    }
}

impl Drop for Internal {
    fn drop(&mut self) {
        let _ = close(self.0);
    }
}

/// Makes `target` a close-on-exec copy of `source`, closing what it was.
pub fn replace(target: RawFd, source: RawFd) -> Result {
    retry(|| syscall!(dup3(source, target, libc::O_CLOEXEC))).map(drop)
}

/// An eventfd that does not block.
pub fn event() -> Result<Internal> {
    Internal::new(adopt(syscall!(eventfd(0, libc::EFD_CLOEXEC | libc::EFD_NONBLOCK))?))
}

/// A close-on-exec pipe: the end to read, then the end to write.
pub fn pipe(flags: c_int) -> Result<[OwnedFd; 2]> {
    let mut ends = [0; 2];
    syscall!(pipe2(ends.as_mut_ptr(), flags | libc::O_CLOEXEC))?;
    Ok(ends.map(adopt))
}

/// A close-on-exec pair of connected Unix sockets.
pub fn socket_pair(kind: c_int, protocol: c_int) -> Result<[OwnedFd; 2]> {
    let mut ends = [0; 2];
    syscall!(socketpair(libc::AF_UNIX, kind | libc::SOCK_CLOEXEC, protocol, ends.as_mut_ptr()))?;
    Ok(ends.map(adopt))
}
