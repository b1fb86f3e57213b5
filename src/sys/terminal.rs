//! Terminals.

use std::ffi::{CStr, c_int, c_uint};
use std::mem::MaybeUninit;
use std::os::fd::{OwnedFd, RawFd};

use super::{fd, retry, syscall};
use crate::abi::{Errno, Result};

pub fn attributes(fd: RawFd) -> Result<libc::termios> {
    let mut attributes = MaybeUninit::zeroed();
    retry(|| syscall!(tcgetattr(fd, attributes.as_mut_ptr())))?;
    // SAFETY: a `termios` is plain numbers.
    Ok(unsafe { attributes.assume_init() })
}

pub fn set_attributes(fd: RawFd, when: c_int, attributes: &libc::termios) -> Result {
    retry(|| syscall!(tcsetattr(fd, when, attributes))).map(drop)
}

/// Turns off all processing of input and output.
pub fn make_transparent(attributes: &mut libc::termios) {
    // SAFETY: it only changes the struct.
    unsafe { libc::cfmakeraw(attributes) }
}

/// Columns and rows.
pub fn size(fd: RawFd) -> Result<(c_int, c_int)> {
    let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
    retry(|| syscall!(ioctl(fd, libc::TIOCGWINSZ, &mut size)))?;
    Ok((size.ws_col.into(), size.ws_row.into()))
}

/// Opens the terminal behind `fd` anew. That cannot be done for the master side of a
/// pseudo-terminal, whose name would make another one.
pub fn reopen(fd: RawFd, access_mode: c_int) -> Result<OwnedFd> {
    if syscall!(ioctl(fd, libc::TIOCGPTN, &mut (0 as c_uint))).is_ok() {
        return Err(Errno::ENOTSUP);
    }
    let mut room = [0u8; 256];
    // SAFETY: the length is the room's.
    Errno::check(unsafe { libc::ttyname_r(fd, room.as_mut_ptr().cast(), room.len()) })?;
    let path = CStr::from_bytes_until_nul(&room).map_err(|_| Errno::ERANGE)?;
    fd::open(path, access_mode | libc::O_NOCTTY, 0)
}
