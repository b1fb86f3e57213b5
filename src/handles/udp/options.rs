//! Multicast, broadcast and hop limits.

#![allow(non_camel_case_types)]

use std::ffi::{CStr, c_int, c_uint};

use libc::{IPPROTO_IP, IPPROTO_IPV6, in_addr, sockaddr_in, sockaddr_in6};

use super::Udp;
use super::UdpFlags::UV_UDP_REUSEADDR;
use crate::abi::{Errno, Result, Status, Unchecked};
use crate::event_loop::Flags;
use crate::mem::{Ptr, Text};
use crate::os::{parse_ip4, parse_ip6};
use crate::sys::socket;

/// Whether to leave or join a multicast group.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub enum Membership {
    UV_LEAVE_GROUP = 0,
    UV_JOIN_GROUP,
}
use Membership::*;

fn ip4(text: &CStr) -> Result<in_addr> {
    parse_ip4(text, 0).map(|address: sockaddr_in| address.sin_addr)
}

fn ip4_interface(text: Text) -> Result<in_addr> {
    text.get().map_or(Ok(in_addr { s_addr: libc::INADDR_ANY }), ip4)
}

/// IPv6 names an interface by the zone of an address, as in `::%eth0`.
fn ip6_interface(text: Text) -> Result<c_uint> {
    text.get().map_or(Ok(0), |text| Ok(parse_ip6(text, 0)?.sin6_scope_id))
}

fn stored(address: sockaddr_in6) -> libc::sockaddr_storage {
    // SAFETY: the storage is plain bytes, with room for any address.
    unsafe {
        let mut storage: libc::sockaddr_storage = std::mem::zeroed();
        (&raw mut storage).cast::<sockaddr_in6>().write(address);
        storage
    }
}

impl Udp {
    fn change_membership(
        &self,
        group: Text,
        interface: Text,
        source: Option<&CStr>,
        change: Unchecked<Membership>,
    ) -> Result {
        let joins =
            change.among(&[UV_LEAVE_GROUP, UV_JOIN_GROUP]).ok_or(Errno::EINVAL)? == UV_JOIN_GROUP;
        let group = group.required()?;
        match ip4(group) {
            Ok(group) => {
                self.change_ip4_membership(group, ip4_interface(interface)?, source, joins)
            }
            Err(_) => self.change_ip6_membership(
                parse_ip6(group, 0)?,
                ip6_interface(interface)?,
                source,
                joins,
            ),
        }
    }

    fn change_ip4_membership(
        &self,
        imr_multiaddr: in_addr,
        imr_interface: in_addr,
        source: Option<&CStr>,
        joins: bool,
    ) -> Result {
        self.ensure_socket(libc::AF_INET, UV_UDP_REUSEADDR as c_uint)?;
        let Some(imr_sourceaddr) = source.map(ip4).transpose()? else {
            let option = if joins { libc::IP_ADD_MEMBERSHIP } else { libc::IP_DROP_MEMBERSHIP };
            return socket::set_option(
                self.fd(),
                IPPROTO_IP,
                option,
                libc::ip_mreq { imr_multiaddr, imr_interface },
            );
        };
        let option =
            if joins { libc::IP_ADD_SOURCE_MEMBERSHIP } else { libc::IP_DROP_SOURCE_MEMBERSHIP };
        let request = libc::ip_mreq_source { imr_multiaddr, imr_interface, imr_sourceaddr };
        socket::set_option(self.fd(), IPPROTO_IP, option, request)
    }

    fn change_ip6_membership(
        &self,
        group: sockaddr_in6,
        interface: c_uint,
        source: Option<&CStr>,
        joins: bool,
    ) -> Result {
        self.ensure_socket(libc::AF_INET6, UV_UDP_REUSEADDR as c_uint)?;
        let Some(source) = source.map(|source| parse_ip6(source, 0)).transpose()? else {
            let option = if joins { libc::IPV6_ADD_MEMBERSHIP } else { libc::IPV6_DROP_MEMBERSHIP };
            let request =
                libc::ipv6_mreq { ipv6mr_multiaddr: group.sin6_addr, ipv6mr_interface: interface };
            return socket::set_option(self.fd(), IPPROTO_IPV6, option, request);
        };
        let option =
            if joins { libc::MCAST_JOIN_SOURCE_GROUP } else { libc::MCAST_LEAVE_SOURCE_GROUP };
        let request = libc::group_source_req {
            gsr_interface: interface,
            gsr_group: stored(group),
            gsr_source: stored(source),
        };
        socket::set_option(self.fd(), IPPROTO_IPV6, option, request)
    }

    fn set_multicast_interface(&self, interface: Text) -> Result {
        let is_ipv6 =
            interface.get().map_or(self.base.flags.has(Flags::IPV6), |text| ip4(text).is_err());
        if is_ipv6 {
            socket::set_option(
                self.fd(),
                IPPROTO_IPV6,
                libc::IPV6_MULTICAST_IF,
                ip6_interface(interface)?,
            )
        } else {
            socket::set_option(
                self.fd(),
                IPPROTO_IP,
                libc::IP_MULTICAST_IF,
                ip4_interface(interface)?,
            )
        }
    }

    /// Sets whichever of two options suits the socket's family, if `value` is from `least` to 255.
    fn set_byte(&self, [ipv4, ipv6]: [c_int; 2], value: c_int, least: c_int) -> Result {
        if !(least..=255).contains(&value) {
            return Err(Errno::EINVAL);
        }
        // The flag is set by binding, which a socket that was opened or made early has not been through.
        let has_flag = self.base.flags.has(Flags::IPV6);
        let is_ipv6 = has_flag
            || !self.base.is_known_ipv4().get()
                && socket::property(self.fd(), libc::SO_DOMAIN)? == libc::AF_INET6;
        if is_ipv6 {
            socket::set_option(self.fd(), IPPROTO_IPV6, ipv6, value)?;
        }
        if !has_flag {
            socket::set_option(self.fd(), IPPROTO_IP, ipv4, value)?;
        }
        Ok(())
    }
}

/// Joins or leaves an IPv4 or IPv6 multicast group on an interface, or, with NULL, on the default one.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_set_membership(
    handle: Ptr<Udp>,
    multicast_addr: Text,
    interface_addr: Text,
    membership: Unchecked<Membership>,
) -> c_int {
    handle.change_membership(multicast_addr, interface_addr, None, membership).status()
}

/// As `uv_udp_set_membership`, for datagrams from one source only.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_set_source_membership(
    handle: Ptr<Udp>,
    multicast_addr: Text,
    interface_addr: Text,
    source_addr: Text,
    membership: Unchecked<Membership>,
) -> c_int {
    let change =
        |source| handle.change_membership(multicast_addr, interface_addr, Some(source), membership);
    source_addr.required().and_then(change).status()
}

/// Sets whether this host receives the handle's own multicast datagrams.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_set_multicast_loop(handle: Ptr<Udp>, on: c_int) -> c_int {
    handle.set_byte([libc::IP_MULTICAST_LOOP, libc::IPV6_MULTICAST_LOOP], on, -1).status()
}

/// Sets how many hops multicast datagrams may make: up to 255, or -1 for the default.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_set_multicast_ttl(handle: Ptr<Udp>, ttl: c_int) -> c_int {
    handle.set_byte([libc::IP_MULTICAST_TTL, libc::IPV6_MULTICAST_HOPS], ttl, -1).status()
}

/// Sets the interface that multicast datagrams leave by: an IPv4 address, `::%name`, or NULL for
/// the default.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_set_multicast_interface(
    handle: Ptr<Udp>,
    interface_addr: Text,
) -> c_int {
    handle.set_multicast_interface(interface_addr).status()
}

/// Sets whether the handle may send to broadcast addresses.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_set_broadcast(handle: Ptr<Udp>, on: c_int) -> c_int {
    socket::set_flag(handle.fd(), libc::SOL_SOCKET, libc::SO_BROADCAST, on != 0).status()
}

/// Sets how many hops other datagrams may make, from 1 to 255.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_udp_set_ttl(handle: Ptr<Udp>, ttl: c_int) -> c_int {
    handle.set_byte([libc::IP_TTL, libc::IPV6_UNICAST_HOPS], ttl, 1).status()
}
