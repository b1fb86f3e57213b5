//! A socket address of any family, with its length.

use std::ffi::c_int;
use std::mem::offset_of;

use libc::{sockaddr, sockaddr_in, sockaddr_in6, sockaddr_storage, sockaddr_un, socklen_t};

use crate::abi::{Errno, Result};
use crate::mem::Ptr;

const ROOM: usize = size_of::<sockaddr_storage>();
const PATH_START: usize = offset_of!(sockaddr_un, sun_path);

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Address {
    bytes: [u8; ROOM],
    len: socklen_t,
}

impl Address {
    /// The longest path that a Unix socket can have.
    pub const PATH_ROOM: usize = size_of::<sockaddr_un>() - PATH_START;
    pub const NONE: Address = Address { bytes: [0; ROOM], len: 0 };

    /// All zeros but the family: for IP, any interface and any port.
    pub fn any(family: c_int) -> Address {
        let len = match family {
            libc::AF_INET6 => size_of::<sockaddr_in6>(),
            libc::AF_UNIX => size_of::<sockaddr_un>(),
            _ => size_of::<sockaddr_in>(),
        };
        let mut address = Address { len: len as socklen_t, ..Address::NONE };
        address.bytes[..2].copy_from_slice(&(family as libc::sa_family_t).to_ne_bytes());
        address
    }

    /// Copies a caller's address. Returns `EINVAL` unless it is of one of `families`.
    #[inline]
    pub fn copy(given: Ptr<sockaddr>, families: &[c_int]) -> Result<Address> {
        // SAFETY: C passes a whole address of the family that it starts with.
        unsafe {
            let family = given.as_ptr().cast::<libc::sa_family_t>().read().into();
            let mut address =
                families.contains(&family).then(|| Address::any(family)).ok_or(Errno::EINVAL)?;
            address.bytes.as_mut_ptr().copy_from(given.as_ptr().cast(), address.len as usize);
            Ok(address)
        }
    }

    pub fn copy_ip(given: Ptr<sockaddr>) -> Result<Address> {
        Address::copy(given, &[libc::AF_INET, libc::AF_INET6])
    }

    /// A Unix address. A name that is empty or starts with NUL is abstract. One too long is cut.
    pub fn unix(name: &[u8]) -> Address {
        let name = &name[..name.len().min(Address::PATH_ROOM)];
        let mut address = Address::any(libc::AF_UNIX);
        address.bytes[PATH_START..][..name.len()].copy_from_slice(name);
        if address.is_abstract() {
            address.len = (PATH_START + name.len()) as socklen_t;
        }
        address
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Address {
        let len = bytes.len().min(ROOM);
        let mut address = Address { len: len as socklen_t, ..Address::NONE };
        address.bytes[..len].copy_from_slice(&bytes[..len]);
        address
    }

    pub(super) fn filled_by(
        call: impl FnOnce(*mut sockaddr, &mut socklen_t) -> Result<c_int>,
    ) -> Result<Address> {
        let mut address = Address { len: ROOM as socklen_t, ..Address::NONE };
        call(address.bytes.as_mut_ptr().cast(), &mut address.len)?;
        address.len = address.len.min(ROOM as socklen_t);
        Ok(address)
    }

    pub fn as_ptr(&self) -> *const sockaddr {
        self.bytes.as_ptr().cast()
    }

    pub fn len(&self) -> socklen_t {
        self.len
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len as usize]
    }

    pub fn family(&self) -> c_int {
        libc::sa_family_t::from_ne_bytes([self.bytes[0], self.bytes[1]]).into()
    }

    pub fn is_abstract(&self) -> bool {
        self.bytes[PATH_START] == 0
    }

    /// The name of a Unix address: a path, or all the bytes of an abstract name.
    pub fn unix_name(&self) -> &[u8] {
        let name = self.bytes().get(PATH_START..).unwrap_or_default();
        if self.is_abstract() { name } else { name.split(|&byte| byte == 0).next().unwrap_or(name) }
    }

    /// Gives a link-local IPv6 address that has no scope the one from `default`.
    pub fn ensure_scope(&mut self, default: impl FnOnce() -> u32) {
        let ip = &self.bytes[offset_of!(sockaddr_in6, sin6_addr)..];
        if self.family() == libc::AF_INET6 && ip.starts_with(&[0xfe, 0x80]) {
            let scope = &mut self.bytes[offset_of!(sockaddr_in6, sin6_scope_id)..][..4];
            if scope == [0; 4] {
                scope.copy_from_slice(&default().to_ne_bytes());
            }
        }
    }
}
