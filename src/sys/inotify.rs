//! The kernel's reports of changes to files.

use std::ffi::{CStr, c_int};
use std::os::fd::RawFd;

use super::fd::{self, Internal};
use super::{direct, syscall};
use crate::abi::Result;

const HEADER: usize = size_of::<libc::inotify_event>();
/// The room that is sure to hold an event with a name of 255 bytes.
pub const LONGEST_EVENT: usize = HEADER + 256;

#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub watch: c_int,
    pub mask: u32,
    /// The same in both halves of a move.
    pub cookie: u32,
    /// The entry of a watched folder that changed; empty if the watched file itself did.
    pub name: &'a [u8],
}

impl Event<'_> {
    /// Whether any of `bits` is in the mask.
    pub fn has(&self, bits: u32) -> bool {
        self.mask & bits != 0
    }
}

pub fn open() -> Result<RawFd> {
    let fd = syscall!(inotify_init1(libc::IN_NONBLOCK | libc::IN_CLOEXEC))?;
    Internal::new(fd::adopt(fd)).map(Internal::into_raw)
}

/// Returns the number of the watch, which is the same for all paths to one file.
pub fn add_watch(fd: RawFd, path: &CStr, mask: u32) -> Result<c_int> {
    direct::note_use();
    syscall!(inotify_add_watch(fd, path.as_ptr(), mask))
}

pub fn remove_watch(fd: RawFd, watch: c_int) -> Result {
    syscall!(inotify_rm_watch(fd, watch)).map(drop)
}

/// The events in what a read has returned.
pub fn events(mut bytes: &[u8]) -> impl Iterator<Item = Event<'_>> {
    std::iter::from_fn(move || {
        let (header, rest) = bytes.split_at_checked(HEADER)?;
        let words: [[u8; 4]; 4] = header.as_chunks().0.try_into().ok()?;
        let [watch, mask, cookie, len] = words.map(u32::from_ne_bytes);
        let (padded, rest) = rest.split_at_checked(len as usize)?;
        bytes = rest;
        let name = padded.split(|byte| *byte == 0).next()?;
        Some(Event { watch: watch as c_int, mask, cookie, name })
    })
}
