//! The kernel's text files under `/proc` and `/sys`: reading them, and picking values out.

use std::ffi::CStr;
use std::fmt::Arguments;
use std::io::Write;
use std::os::fd::{AsRawFd, IntoRawFd, RawFd};
use std::str::FromStr;

use super::fd;
use crate::abi::{Errno, Result};

fn with_open<T>(path: &CStr, action: impl FnOnce(RawFd) -> Result<T>) -> Result<T> {
    let file = fd::open(path, libc::O_RDONLY, 0)?;
    let result = action(file.as_raw_fd());
    // Dropping it would abort a debug build if another thread had closed it by mistake.
    let _ = fd::close(file.into_raw_fd());
    result
}

/// As much of a file as fits in `room`. The kernel renders a small file whole, so one read does.
pub fn head<'a>(path: &CStr, room: &'a mut [u8]) -> Result<&'a [u8]> {
    let len = with_open(path, |file| fd::read(file, room))?;
    Ok(&room[..len])
}

/// All of a file whose size has no bound.
pub fn whole(path: &CStr) -> Result<Vec<u8>> {
    const STEP: usize = 8192;
    with_open(path, |file| {
        let mut text = Vec::new();
        loop {
            let len = text.len();
            text.try_reserve(STEP)?;
            text.resize(len + STEP, 0);
            let count = fd::read(file, &mut text[len..])?;
            text.truncate(len + count);
            if count == 0 {
                return Ok(text);
            }
        }
    })
}

/// The word at `index` in a short file, as a number.
pub fn number_in<T: FromStr>(path: &CStr, index: usize) -> Result<T> {
    numbers(head(path, &mut [0; 128])?).nth(index).ok_or(Errno::EINVAL)
}

/// Formats a C string without allocating. Gives `None` if it does not fit.
pub fn format<'a>(room: &'a mut [u8], text: Arguments) -> Option<&'a CStr> {
    write!(&mut *room, "{text}\0").ok()?;
    CStr::from_bytes_until_nul(room).ok()
}

/// The complete lines, without their ends: one that a short buffer cut off is left out.
pub fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').filter_map(|line| line.strip_suffix(b"\n"))
}

/// The words, up to the first that is not a number.
pub fn numbers<T: FromStr>(text: &[u8]) -> impl Iterator<Item = T> {
    let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    words.map_while(|word| str::from_utf8(word).ok()?.parse().ok())
}

/// The value in a line of the form `name: value`, if it has that name.
pub fn value<'a>(line: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let rest = line.strip_prefix(name.as_bytes())?.trim_ascii_start();
    Some(rest.strip_prefix(b":")?.trim_ascii())
}

/// The number in the first line of the form `name: number`.
pub fn field(text: &[u8], name: &str) -> Option<u64> {
    numbers(lines(text).find_map(|line| value(line, name))?).next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_found_whole_or_not_at_all() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (wanted, other) = (random.u64(..), random.u64(..));
            let gap = " ".repeat(random.usize(..9));
            let text = format!("SwapFree: {other} kB\nFreeish: {other}\nFree\t:{gap}{wanted} kB\n");
            assert_eq!(field(text.as_bytes(), "Free"), Some(wanted));
            assert_eq!(field(&text.as_bytes()[..random.usize(..text.len())], "Free"), None);
        }
    }

    #[test]
    fn numbers_stop_at_the_first_other_word() {
        assert!(numbers::<f64>(b"0.25 1.50  3 2/345 6\n").eq([0.25, 1.5, 3.0]));
        assert_eq!(numbers::<u64>(b"-1\n").next(), None);
    }

    #[test]
    fn formatting_refuses_to_truncate() {
        assert_eq!(format(&mut [1; 4], format_args!("{}", 123)), Some(c"123"));
        assert_eq!(format(&mut [0; 4], format_args!("{}", 1234)), None);
    }

    #[test]
    fn a_long_file_is_read_whole() {
        assert_eq!(whole(c"/proc/self/exe").ok(), std::fs::read("/proc/self/exe").ok());
    }
}
