//! The names of the machine and of its kernel.

use std::cell::Cell;
use std::ffi::{c_char, c_int};

use crate::abi::{Errno, Result, Status, assert_layout};
use crate::mem::{Out, Ptr};
use crate::os::output::{put_text, until_nul};
use crate::sys::system;

/// Enough bytes for any host name and its NUL.
#[allow(dead_code, reason = "for the header")]
pub const UV_MAXHOSTNAMESIZE: c_int = 65;

/// The kernel's description of itself.
#[repr(C)]
pub struct Utsname {
    pub sysname: [c_char; 256],
    pub release: [c_char; 256],
    pub version: [c_char; 256],
    pub machine: [c_char; 256],
}
assert_layout!(Utsname, 1024);

fn describe(out: Out<Utsname>) -> Result {
    let libc::utsname { sysname, release, version, machine, .. } = &system::uname()?;
    for (index, name) in [sysname, release, version, machine].into_iter().enumerate() {
        // SAFETY: the struct is these four fields, each longer than the kernel's with its NUL.
        unsafe { out.as_ptr().cast::<[c_char; 256]>().add(index).cast::<[_; 65]>().write(*name) };
    }
    Ok(())
}

/// Stores the kernel's name, release and version, and the kind of machine. Returns `UV_EINVAL` for
/// NULL.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_os_uname(buffer: Option<Out<Utsname>>) -> c_int {
    buffer.ok_or(Errno::EINVAL).and_then(describe).status()
}

/// Stores the host's name, and its length in `*size`. Returns `UV_EINVAL` for NULL or no room, and
/// `UV_ENOBUFS`, with the size needed in `*size`, for too little.
///
/// # Safety
/// `buffer` must have room for `*size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_os_gethostname(
    buffer: *mut c_char,
    size: Option<Ptr<Cell<usize>>>,
) -> c_int {
    let name = || system::uname().map(|names| names.nodename.map(|byte| byte.to_ne_bytes()[0]));
    // SAFETY: the caller's promise.
    unsafe { put_text(buffer, size, |out| out.put(until_nul(&name()?))) }
}
