//! Network interfaces: their addresses and names.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_uint};

use libc::{sockaddr_in, sockaddr_in6};

use crate::abi::{Result, Status, assert_layout};
use crate::mem::{Out, Ptr, alloc};
use crate::os::output::{Packed, put_array, put_text, until_nul};
use crate::sys::interfaces::{self, Address, Interfaces};

/// Enough bytes for any interface's name and its NUL.
#[allow(dead_code, reason = "for the header")]
pub const UV_IF_NAMESIZE: c_int = 17;

/// An interface's address, in the member that its family names.
#[derive(Clone, Copy)]
#[repr(C)]
pub union InterfaceIp {
    pub address4: sockaddr_in,
    pub address6: sockaddr_in6,
}

/// The mask that goes with an interface's address.
#[derive(Clone, Copy)]
#[repr(C)]
pub union InterfaceNetmask {
    pub netmask4: sockaddr_in,
    pub netmask6: sockaddr_in6,
}

/// One address of a network interface.
#[repr(C)]
pub struct InterfaceAddress {
    pub name: *mut c_char,
    /// The hardware address, or zeros.
    pub phys_addr: [c_char; 6],
    /// 1 for a loopback interface.
    pub is_internal: c_int,
    pub address: InterfaceIp,
    pub netmask: InterfaceNetmask,
}
assert_layout!(InterfaceAddress, 80, is_internal = 16, address = 20, netmask = 48);

fn list() -> Result<Packed<InterfaceAddress>> {
    let all = Interfaces::list()?;
    let (mut links, mut addresses) = (Vec::new(), Vec::new());
    for entry in all.iter().filter(|entry| entry.is(libc::IFF_UP | libc::IFF_RUNNING)) {
        match entry.address() {
            Some(Address::Hardware(octets)) => alloc::try_push(&mut links, (entry.name(), octets))?,
            Some(address) => alloc::try_push(&mut addresses, (entry, address))?,
            None => {}
        }
    }
    // A container host has thousands of links.
    links.sort_unstable();

    let mut list = Packed::new(addresses.len(), addresses.iter().map(|(entry, _)| entry.name()))?;
    for (entry, address) in addresses {
        // SAFETY: the struct holds only numbers and a raw pointer.
        let mut item: InterfaceAddress = unsafe { std::mem::zeroed() };
        item.name = list.text(entry.name())?;
        item.is_internal = entry.is(libc::IFF_LOOPBACK).into();
        // An alias such as `eth0:1` shares the hardware of `eth0`.
        let link = entry.name().split(|&byte| byte == b':').next();
        if let Ok(index) = links.binary_search_by_key(&link, |(name, _)| Some(name)) {
            item.phys_addr = links[index].1.map(|octet| c_char::from_ne_bytes([octet]));
        }
        match address {
            Address::V4([ip, mask]) => (item.address.address4, item.netmask.netmask4) = (ip, mask),
            Address::V6([ip, mask]) => (item.address.address6, item.netmask.netmask6) = (ip, mask),
            Address::Hardware(_) => {}
        }
        list.push(item)?;
    }
    Ok(list)
}

/// Lists the IP addresses of the interfaces that are up and running. Release the array with
/// `uv_free_interface_addresses`. Returns `UV_ENOMEM`, or the error from asking the kernel.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_interface_addresses(
    addresses: Out<*mut InterfaceAddress>,
    count: Out<c_int>,
) -> c_int {
    put_array(list(), addresses, count).status()
}

/// Releases an array from `uv_interface_addresses`, with its names.
///
/// # Safety
/// `addresses` must be NULL or such an array, and must not be used afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_free_interface_addresses(
    addresses: *mut InterfaceAddress,
    count: c_int,
) {
    let _ = count;
    // SAFETY: the caller's promise.
    unsafe { alloc::free(addresses) }
}

/// Stores the name of the interface with this index, and its length in `*size`. Returns `UV_ENXIO`
/// if there is none, `UV_EINVAL` for NULL or no room, and `UV_ENOBUFS`, with the size needed in
/// `*size`, for too little.
///
/// # Safety
/// `buffer` must have room for `*size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_if_indextoname(
    ifindex: c_uint,
    buffer: *mut c_char,
    size: Option<Ptr<Cell<usize>>>,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { put_text(buffer, size, |out| out.put(until_nul(&interfaces::name(ifindex)?))) }
}

/// Stores what follows `%` in a scoped IPv6 address. On Linux, this is `uv_if_indextoname`.
///
/// # Safety
/// `buffer` must have room for `*size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_if_indextoiid(
    ifindex: c_uint,
    buffer: *mut c_char,
    size: Option<Ptr<Cell<usize>>>,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { uv_if_indextoname(ifindex, buffer, size) }
}
