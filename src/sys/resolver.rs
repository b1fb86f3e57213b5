//! The C library's name look-ups, with libuv's error codes.

use std::ffi::{CStr, c_char, c_int};
use std::mem::MaybeUninit;
use std::ptr;

use libc::{addrinfo, sockaddr_storage, socklen_t};

use crate::abi::{Errno, Result};

/// glibc has this code, but the libc crate does not.
const EAI_ADDRFAMILY: c_int = -9;

fn check(code: c_int) -> Result {
    Err(match code {
        0 => return Ok(()),
        EAI_ADDRFAMILY => Errno::EAI_ADDRFAMILY,
        libc::EAI_AGAIN => Errno::EAI_AGAIN,
        libc::EAI_BADFLAGS => Errno::EAI_BADFLAGS,
        libc::EAI_FAMILY => Errno::EAI_FAMILY,
        libc::EAI_MEMORY => Errno::EAI_MEMORY,
        libc::EAI_NODATA => Errno::EAI_NODATA,
        libc::EAI_NONAME => Errno::EAI_NONAME,
        libc::EAI_OVERFLOW => Errno::EAI_OVERFLOW,
        libc::EAI_SERVICE => Errno::EAI_SERVICE,
        libc::EAI_SOCKTYPE => Errno::EAI_SOCKTYPE,
        // glibc sometimes gives this with `errno` at zero, which must not pass for success.
        libc::EAI_SYSTEM if Errno::last().0 != 0 => Errno::last(),
        _ => Errno::EAI_FAIL,
    })
}

/// A list of addresses, to be released with `freeaddrinfo`.
pub fn addresses(
    node: Option<&CStr>,
    service: Option<&CStr>,
    hints: Option<&addrinfo>,
) -> Result<*mut addrinfo> {
    let [node, service] = [node, service].map(|text| text.map_or(ptr::null(), CStr::as_ptr));
    let (hints, mut list) = (hints.map_or(ptr::null(), ptr::from_ref), ptr::null_mut());
    // SAFETY: each pointer is null or valid, and those inside the hints are not followed.
    check(unsafe { libc::getaddrinfo(node, service, hints, &mut list) }).map(|()| list)
}

/// Stores the names of the host and the service at `address`, as C strings.
pub fn names(
    address: &sockaddr_storage,
    flags: c_int,
    host: &mut [MaybeUninit<c_char>],
    service: &mut [MaybeUninit<c_char>],
) -> Result {
    let len = match c_int::from(address.ss_family) {
        libc::AF_INET => size_of::<libc::sockaddr_in>(),
        _ => size_of::<libc::sockaddr_in6>(),
    };
    // SAFETY: each pointer comes with a length that it is valid for.
    check(unsafe {
        libc::getnameinfo(
            ptr::from_ref(address).cast(),
            len as socklen_t,
            host.as_mut_ptr().cast(),
            host.len() as socklen_t,
            service.as_mut_ptr().cast(),
            service.len() as socklen_t,
            flags,
        )
    })
}
