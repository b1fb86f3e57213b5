//! Socket addresses to and from text.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use libc::{sockaddr, sockaddr_in, sockaddr_in6};

use super::notation;
use crate::abi::{Errno, Result, Status};
use crate::mem::{ConstPtr, Out, Text};
use crate::os::output::put_truncated;
use crate::sys::interfaces;

fn socket_v4(ip: Ipv4Addr, port: c_int) -> sockaddr_in {
    sockaddr_in {
        sin_family: libc::AF_INET as libc::sa_family_t,
        sin_port: (port as u16).to_be(),
        sin_addr: libc::in_addr { s_addr: ip.to_bits().to_be() },
        sin_zero: [0; _],
    }
}

fn socket_v6(ip: Ipv6Addr, port: c_int, scope: u32) -> sockaddr_in6 {
    sockaddr_in6 {
        sin6_family: libc::AF_INET6 as libc::sa_family_t,
        sin6_port: (port as u16).to_be(),
        sin6_flowinfo: 0,
        sin6_addr: libc::in6_addr { s6_addr: ip.octets() },
        sin6_scope_id: scope,
    }
}

pub fn parse_ip4(text: &CStr, port: c_int) -> Result<sockaddr_in> {
    Ok(socket_v4(notation::parse_v4(text.to_bytes())?, port))
}

/// A zone that names no interface gives scope 0.
pub fn parse_ip6(text: &CStr, port: c_int) -> Result<sockaddr_in6> {
    let ip = notation::parse_v6(text.to_bytes())?;
    let zone = notation::zone_mark(text.to_bytes()).map(|mark| &text[mark + 1..]);
    Ok(socket_v6(ip, port, zone.map_or(0, interfaces::index)))
}

/// # Safety
/// `dst` must have room for `size` bytes.
unsafe fn put_name(ip: IpAddr, dst: *mut c_char, size: usize) -> Result {
    let mut room = [0; _];
    let text = notation::print(ip, &mut room);
    if text.len() >= size {
        return Err(Errno::ENOSPC);
    }
    // SAFETY: the caller's promise.
    unsafe { put_truncated(dst, size, text) };
    Ok(())
}

/// Makes an IPv4 socket address. Returns `UV_EINVAL` unless `ip` is four decimal numbers up to 255,
/// with dots between them and no leading zeros.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_ip4_addr(ip: Text, port: c_int, addr: Out<sockaddr_in>) -> c_int {
    let parsed = ip.required().and_then(|ip| parse_ip4(ip, port));
    addr.write(parsed.unwrap_or(socket_v4(Ipv4Addr::UNSPECIFIED, port)));
    parsed.map(drop).status()
}

/// Makes an IPv6 socket address. `ip` may end in `%` and an interface's name, which sets the scope
/// if there is such an interface. Returns `UV_EINVAL` if it is not an IPv6 address.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_ip6_addr(ip: Text, port: c_int, addr: Out<sockaddr_in6>) -> c_int {
    let parsed = ip.required().and_then(|ip| parse_ip6(ip, port));
    addr.write(parsed.unwrap_or(socket_v6(Ipv6Addr::UNSPECIFIED, port, 0)));
    parsed.map(drop).status()
}

/// Writes an IPv4 address, without its port, as text. Returns `UV_ENOSPC` if that does not fit.
///
/// # Safety
/// `dst` must have room for `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_ip4_name(
    src: ConstPtr<sockaddr_in>,
    dst: *mut c_char,
    size: usize,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { put_name(src.sin_addr.s_addr.to_ne_bytes().into(), dst, size) }.status()
}

/// Writes an IPv6 address, without port or scope, as text. Returns `UV_ENOSPC` if that does not fit.
///
/// # Safety
/// `dst` must have room for `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_ip6_name(
    src: ConstPtr<sockaddr_in6>,
    dst: *mut c_char,
    size: usize,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { put_name(src.sin6_addr.s6_addr.into(), dst, size) }.status()
}

/// As `uv_ip4_name` or `uv_ip6_name`, by the address's family. Returns `UV_EAFNOSUPPORT` for others.
///
/// # Safety
/// `src` must be a whole address of its family, and `dst` must have room for `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_ip_name(
    src: *const sockaddr,
    dst: *mut c_char,
    size: usize,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe {
        let family = c_int::from((*src).sa_family);
        let offset = match family {
            libc::AF_INET6 => std::mem::offset_of!(sockaddr_in6, sin6_addr),
            _ => std::mem::offset_of!(sockaddr_in, sin_addr),
        };
        uv_inet_ntop(family, src.wrapping_byte_add(offset).cast(), dst, size)
    }
}

/// Writes an address of family `AF_INET` or `AF_INET6` as text. Returns `UV_EAFNOSUPPORT` for other
/// families, and `UV_ENOSPC`, leaving `dst` alone, if the text does not fit.
///
/// # Safety
/// `src` must have the family's 4 or 16 bytes, and `dst` must have room for `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_inet_ntop(
    af: c_int,
    src: *const c_void,
    dst: *mut c_char,
    size: usize,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe {
        match af {
            libc::AF_INET => put_name(src.cast::<[u8; 4]>().read().into(), dst, size),
            libc::AF_INET6 => put_name(src.cast::<[u8; 16]>().read().into(), dst, size),
            _ => Err(Errno::EAFNOSUPPORT),
        }
    }
    .status()
}

/// Reads an address of family `AF_INET` or `AF_INET6`, ignoring the latter's `%` zone. Returns
/// `UV_EAFNOSUPPORT` for other families, and `UV_EINVAL`, leaving `dst` alone, for bad text or NULL.
///
/// # Safety
/// `dst` must have room for the family's 4 or 16 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_inet_pton(af: c_int, src: Text, dst: *mut c_void) -> c_int {
    let Some(text) = src.get().filter(|_| !dst.is_null()).map(CStr::to_bytes) else {
        return Errno::EINVAL.0;
    };
    // SAFETY: the caller's promise.
    let put = |octets: &[u8]| unsafe { dst.cast::<u8>().copy_from(octets.as_ptr(), octets.len()) };
    match af {
        libc::AF_INET => notation::parse_v4(text).map(|ip| put(&ip.octets())),
        libc::AF_INET6 => notation::parse_v6(text).map(|ip| put(&ip.octets())),
        _ => Err(Errno::EAFNOSUPPORT),
    }
    .status()
}
