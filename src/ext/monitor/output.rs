//! Building text without aborting when memory runs out, and writing it.

use std::ffi::{CStr, c_int};
use std::fmt::{self, Display, Formatter, Write};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};

use crate::abi::{Errno, Result};
use crate::event_loop::Source;
use crate::sys::fd;

/// A string that reports a lack of memory as a formatting error.
#[derive(Default)]
pub struct Page(pub String);

impl Write for Page {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.try_reserve(text.len()).map_err(|_| fmt::Error)?;
        self.0.push_str(text);
        Ok(())
    }
}

impl From<fmt::Error> for Errno {
    fn from(_: fmt::Error) -> Errno {
        Errno::ENOMEM
    }
}

pub fn format(text: fmt::Arguments) -> Result<String> {
    let mut page = Page::default();
    page.write_fmt(text)?;
    Ok(page.0)
}

fn characters(bytes: &[u8]) -> impl Iterator<Item = char> {
    bytes.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().chain(chunk.invalid().first().map(|_| char::REPLACEMENT_CHARACTER))
    })
}

/// Text for a terminal, which it cannot send commands to.
pub fn printable(text: &(impl AsRef<[u8]> + ?Sized)) -> impl Display {
    fmt::from_fn(|out| {
        characters(text.as_ref()).try_for_each(|c| {
            if c.is_control() { c.escape_debug().fmt(out) } else { out.write_char(c) }
        })
    })
}

/// A JSON string.
pub fn quoted(text: &(impl AsRef<[u8]> + ?Sized)) -> impl Display {
    fmt::from_fn(|out| {
        out.write_char('"')?;
        characters(text.as_ref()).try_for_each(|c| match c {
            '"' | '\\' => write!(out, "\\{c}"),
            _ if c.is_control() => write!(out, "\\u{:04x}", u32::from(c)),
            _ => out.write_char(c),
        })?;
        out.write_char('"')
    })
}

/// Nanoseconds, in a unit that suits them. It can be aligned in a column.
pub struct Time(pub u64);

impl Display for Time {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (scale, unit) = match self.0 {
            ..999_500 => (1e3, "us"),
            999_500..999_500_000 => (1e6, "ms"),
            _ => (1e9, "s"),
        };
        let value = self.0 as f64 / scale;
        let decimals =
            if unit == "us" { 0 } else { usize::from(value < 99.95) + usize::from(value < 9.995) };
        let width = out.width().unwrap_or(0).saturating_sub(unit.len() + 1);
        write!(out, "{value:width$.decimals$} {unit}")
    }
}

pub fn source_name(source: Source) -> &'static CStr {
    let name = match source {
        Source::Handle(r#type) => r#type.name(),
        Source::Request(r#type) => r#type.name(),
        Source::Tick => Some(c"tick"),
        Source::Microtask => Some(c"microtask"),
        Source::Immediate => Some(c"immediate"),
    };
    name.unwrap_or(c"unknown")
}

pub fn source_text(source: Source) -> &'static str {
    source_name(source).to_str().unwrap_or_default()
}

/// Files are opened for each write: a descriptor that was kept could be closed and reused by the program.
pub fn open(path: &CStr, flags: c_int) -> Result<OwnedFd> {
    fd::open(path, flags | libc::O_WRONLY | libc::O_NONBLOCK | libc::O_NOCTTY, 0o666)
}

/// Adds `text` to a file, or with `None` to standard error.
pub fn append(path: Option<&CStr>, text: &str) -> Result {
    let file = path.map(|path| open(path, libc::O_CREAT | libc::O_APPEND)).transpose()?;
    write_all(file.as_ref().map_or(libc::STDERR_FILENO, AsRawFd::as_raw_fd), text)
}

/// Waits if need be: programs make their standard error non-blocking.
pub fn write_all(target: RawFd, text: &str) -> Result {
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        match fd::write(target, rest) {
            Err(Errno::EAGAIN) => fd::wait_writable(target)?,
            written => rest = &rest[written?..],
        }
    }
    Ok(())
}

/// Prints a line on standard error.
pub fn say(message: fmt::Arguments) {
    let _ = format(format_args!("uvite: {message}\n")).and_then(|line| append(None, &line));
}

pub fn say_failed(what: impl Display, error: Errno) {
    let message = error.describe().map_or("unknown error", |(_, text)| text.trim_end_matches('\0'));
    say(format_args!("cannot {what}: {message}"));
}
