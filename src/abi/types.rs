//! Plain data that crosses the C boundary.

use std::ffi::{c_char, c_int, c_long, c_uint};

use super::assert_layout;

/// A file descriptor, as the file system calls take it.
pub type File = c_int;
/// A socket descriptor.
pub type OsSock = c_int;
/// A descriptor of any kind.
pub type OsFd = c_int;
/// A process id.
pub type Pid = libc::pid_t;
/// A user id.
pub type Uid = libc::uid_t;
/// A group id.
pub type Gid = libc::gid_t;

/// A span of the caller's memory, laid out as a `struct iovec`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Buf {
    pub base: *mut c_char,
    pub len: usize,
}
assert_layout!(Buf, size_of::<libc::iovec>(), len = std::mem::offset_of!(libc::iovec, iov_len));

impl Buf {
    pub fn total_len(bufs: &[Buf]) -> usize {
        bufs.iter().fold(0, |total, buf| total.saturating_add(buf.len))
    }
}

/// Makes a buffer that describes `len` bytes at `base`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_buf_init(base: *mut c_char, len: c_uint) -> Buf {
    Buf { base, len: len as usize }
}

/// A time in seconds and nanoseconds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Timespec {
    pub tv_sec: c_long,
    pub tv_nsec: c_long,
}

/// What is known of a file.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Stat {
    pub st_dev: u64,
    pub st_mode: u64,
    pub st_nlink: u64,
    pub st_uid: u64,
    pub st_gid: u64,
    pub st_rdev: u64,
    pub st_ino: u64,
    pub st_size: u64,
    pub st_blksize: u64,
    pub st_blocks: u64,
    pub st_flags: u64,
    pub st_gen: u64,
    pub st_atim: Timespec,
    pub st_mtim: Timespec,
    pub st_ctim: Timespec,
    pub st_birthtim: Timespec,
}
assert_layout!(Stat, 160);
