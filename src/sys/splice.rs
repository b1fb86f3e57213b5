//! Moving bytes between descriptors inside the kernel.

use std::ffi::c_int;
use std::os::fd::RawFd;
use std::ptr;

use super::{retry, syscall};
use crate::abi::Result;

/// Moves up to `len` bytes, without waiting for the pipe that one of the two must be.
pub fn splice(from: RawFd, to: RawFd, len: usize) -> Result<usize> {
    let here = ptr::null_mut();
    retry(|| syscall!(splice(from, here, to, here, len, libc::SPLICE_F_NONBLOCK)))
        .map(|count| count as usize)
}

pub fn is_pipe(fd: RawFd) -> bool {
    syscall!(fcntl(fd, libc::F_GETPIPE_SZ)).is_ok()
}

pub fn set_pipe_size(fd: RawFd, bytes: usize) -> Result {
    syscall!(fcntl(fd, libc::F_SETPIPE_SZ, bytes as c_int)).map(drop)
}
