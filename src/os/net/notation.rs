//! IP addresses as text. Programs try each host name as one, so the parsers refuse those early.

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::abi::{Errno, Result};

/// Room for the longest address.
pub type Room = [u8; 45];

pub fn parse_v4(text: &[u8]) -> Result<Ipv4Addr> {
    text.first().is_some_and(u8::is_ascii_digit).ok_or(Errno::EINVAL)?;
    str::from_utf8(text).ok().and_then(|text| text.parse().ok()).ok_or(Errno::EINVAL)
}

/// Reads an address, ignoring any `%zone` after it. std's parser takes twice as long as libuv's.
pub fn parse_v6(text: &[u8]) -> Result<Ipv6Addr> {
    text.iter().take(5).any(|&byte| byte == b':').ok_or(Errno::EINVAL)?;
    let text = &text[..zone_mark(text).unwrap_or(text.len())];
    let bits = match text.windows(2).position(|pair| pair == b"::") {
        None => groups(text).filter(|&(_, width)| width == 128).map(|(bits, _)| bits),
        // An IPv4 address may only come last.
        Some(gap) if text[..gap].iter().rev().take(4).any(|&byte| byte == b'.') => None,
        Some(gap) => groups(&text[..gap]).zip(groups(&text[gap + 2..])).and_then(
            |((head, head_width), (tail, tail_width))| {
                (head_width + tail_width < 128).then(|| head.unbounded_shl(128 - head_width) | tail)
            },
        ),
    };
    bits.map(Ipv6Addr::from_bits).ok_or(Errno::EINVAL)
}

/// The value and width in bits of hexadecimal groups between colons. The last may be an IPv4 address.
#[inline]
fn groups(text: &[u8]) -> Option<(u128, u32)> {
    let (mut bits, mut width, mut group, mut digits) = (0, 0, 0, 0);
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            b':' if digits > 0 && width < 128 => {
                (bits, width, group, digits) = (bits << 16 | u128::from(group), width + 16, 0, 0);
            }
            b'.' => {
                let v4 = parse_v4(&text[index - digits..]).ok()?;
                return Some((bits << 32 | u128::from(v4.to_bits()), width + 32));
            }
            _ if digits < 4 => {
                (group, digits) = (group << 4 | char::from(byte).to_digit(16)?, digits + 1)
            }
            _ => return None,
        }
    }
    match digits {
        0 => text.is_empty().then_some((0, 0)),
        _ => Some((bits << 16 | u128::from(group), width + 16)),
    }
}

pub fn zone_mark(text: &[u8]) -> Option<usize> {
    text.iter().position(|&byte| byte == b'%')
}

pub fn print(address: IpAddr, room: &mut Room) -> &[u8] {
    let mut rest = &mut room[..];
    let _ = match address {
        // std has dropped the dotted form of these, which `inet_ntop` keeps.
        IpAddr::V6(v6) if (1 << 16..1 << 32).contains(&v6.to_bits()) => {
            write!(rest, "::{}", Ipv4Addr::from_bits(v6.to_bits() as u32))
        }
        _ => write!(rest, "{address}"),
    };
    let len = size_of::<Room>() - rest.len();
    &room[..len]
}

#[cfg(test)]
mod tests {
    use std::ffi::{CStr, CString, c_char, c_int};

    use super::*;

    unsafe extern "C" {
        fn inet_pton(family: c_int, text: *const c_char, address: *mut u8) -> c_int;
        fn inet_ntop(family: c_int, address: *const u8, text: *mut u8, size: u32) -> *const u8;
    }

    fn libc_parse<const N: usize>(family: c_int, text: &[u8]) -> Option<[u8; N]> {
        let (text, mut octets) = (CString::new(text).unwrap(), [0; N]);
        // SAFETY: callers pass the family whose addresses have `N` bytes.
        (unsafe { inet_pton(family, text.as_ptr(), octets.as_mut_ptr()) } == 1).then_some(octets)
    }

    fn libc_print(family: c_int, octets: &[u8]) -> Vec<u8> {
        let mut text = [0; 64];
        // SAFETY: callers pass an address of that family, and the size is the buffer's.
        unsafe { inet_ntop(family, octets.as_ptr(), text.as_mut_ptr(), 64) };
        CStr::from_bytes_until_nul(&text).unwrap().to_bytes().to_vec()
    }

    #[test]
    fn any_arrangement_of_parts_is_read_as_libc_reads_it() {
        let parts = ["0", "1", "aB", "fFf0", "0", "9", "c", "", "", "1.2.3.244", "12345", "1.2.3"];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..100_000 {
            let chosen: Vec<_> =
                (0..random.usize(..12)).flat_map(|_| random.choice(parts)).collect();
            let text = chosen.join(":");
            let ours = parse_v6(text.as_bytes()).ok().map(|address| address.octets());
            assert_eq!(ours, libc_parse(libc::AF_INET6, text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn printing_and_parsing_agree_with_libc() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..30_000 {
            let mut word = |_| [0, 0, 0, 0, 1, 0xFFFF, random.u16(..)][random.usize(..7)];
            let v6 = Ipv6Addr::from(std::array::from_fn::<u16, 8, _>(&mut word));
            let (address, mut text) = match Ipv4Addr::from_bits(v6.to_bits() as u32) {
                v4 if random.u8(..4) == 0 => (v4.into(), libc_print(libc::AF_INET, &v4.octets())),
                _ => (v6.into(), libc_print(libc::AF_INET6, &v6.octets())),
            };
            assert_eq!(print(address, &mut [0; _]), text);
            for _ in 0..3 {
                let (v4, v6) = (parse_v4(&text).ok(), parse_v6(&text).ok());
                let shown = text.escape_ascii();
                assert_eq!(v4.map(|a| a.octets()), libc_parse(libc::AF_INET, &text), "{shown}");
                assert_eq!(v6.map(|a| a.octets()), libc_parse(libc::AF_INET6, &text), "{shown}");
                let at = random.usize(..=text.len());
                let end = text.len().min(at + random.usize(..2));
                let typo = random.choice(*b"::..0019aFg+ \xFF").filter(|_| random.bool());
                text.splice(at..end, typo);
            }
        }
    }
}
