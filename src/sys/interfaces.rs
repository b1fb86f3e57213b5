//! The machine's network interfaces.

use std::ffi::{CStr, c_int, c_uint};
use std::ptr;

use super::{retry, syscall};
use crate::abi::{Errno, Result};

/// A snapshot with an entry for each link, and for each address of each.
pub struct Interfaces(*mut libc::ifaddrs);

#[derive(Clone, Copy)]
pub struct Entry<'a>(&'a libc::ifaddrs);

pub enum Address {
    Hardware([u8; 6]),
    /// An address and its mask.
    V4([libc::sockaddr_in; 2]),
    V6([libc::sockaddr_in6; 2]),
}

impl Interfaces {
    pub fn list() -> Result<Interfaces> {
        let mut first = ptr::null_mut();
        retry(|| syscall!(getifaddrs(&mut first)))?;
        Ok(Interfaces(first))
    }

    pub fn iter(&self) -> impl Iterator<Item = Entry<'_>> + Clone {
        // SAFETY: each link is null or an entry that lasts as long as the snapshot.
        let follow = |link: *mut libc::ifaddrs| unsafe { link.as_ref() }.map(Entry);
        std::iter::successors(follow(self.0), move |entry| follow(entry.0.ifa_next))
    }
}

impl Drop for Interfaces {
    fn drop(&mut self) {
        // SAFETY: the list came from `getifaddrs`.
        unsafe { libc::freeifaddrs(self.0) }
    }
}

impl<'a> Entry<'a> {
    pub fn name(self) -> &'a [u8] {
        // SAFETY: every entry has a name.
        unsafe { CStr::from_ptr(self.0.ifa_name) }.to_bytes()
    }

    /// Whether all of these `IFF_*` flags are set.
    pub fn is(self, flags: c_int) -> bool {
        self.0.ifa_flags as c_int & flags == flags
    }

    pub fn address(self) -> Option<Address> {
        let libc::ifaddrs { ifa_addr: address, ifa_netmask: mask, .. } = *self.0;
        // SAFETY: each pointer is null or an address of the family that the first one names.
        unsafe {
            Some(match c_int::from(address.as_ref()?.sa_family) {
                libc::AF_INET => Address::V4([read(address)?, read(mask)?]),
                libc::AF_INET6 => Address::V6([read(address)?, read(mask)?]),
                libc::AF_PACKET => {
                    Address::Hardware(*read::<libc::sockaddr_ll>(address)?.sll_addr.first_chunk()?)
                }
                _ => return None,
            })
        }
    }
}

/// # Safety
/// Unless null, `address` must be a `T`.
unsafe fn read<T: Copy>(address: *const libc::sockaddr) -> Option<T> {
    // SAFETY: the caller's promise.
    unsafe { address.cast::<T>().as_ref() }.copied()
}

/// The scope of the first link-local IPv6 address, or 0.
pub fn first_link_local_scope() -> u32 {
    let scope_of = |entry: Entry| match entry.address()? {
        Address::V6([ip, _]) if ip.sin6_addr.s6_addr.starts_with(&[0xfe, 0x80]) => {
            Some(ip.sin6_scope_id)
        }
        _ => None,
    };
    Interfaces::list().ok().and_then(|all| all.iter().find_map(scope_of)).unwrap_or(0)
}

/// The index of the interface with this name, or 0.
pub fn index(name: &CStr) -> c_uint {
    // SAFETY: `name` is a C string.
    unsafe { libc::if_nametoindex(name.as_ptr()) }
}

/// The name of the interface with this index, padded with NULs.
pub fn name(index: c_uint) -> Result<[u8; libc::IF_NAMESIZE]> {
    let mut name = [0; _];
    // SAFETY: the buffer has the size that the call requires.
    let found = unsafe { libc::if_indextoname(index, name.as_mut_ptr().cast()) };
    if found.is_null() { Err(Errno::last()) } else { Ok(name) }
}
