//! A path that is built from its end, as a walk up a tree finds its parts.

use std::ffi::CStr;

use crate::abi::{Errno, Result};

/// The longest path that can be watched, and the name of an entry there.
const ROOM: usize = libc::PATH_MAX as usize + 256;

/// It owns no memory, so it can lend a name to a callback.
pub struct PathBuffer {
    /// The last byte stays NUL.
    bytes: [u8; ROOM],
    start: usize,
}

impl PathBuffer {
    pub fn new() -> PathBuffer {
        PathBuffer { bytes: [0; ROOM], start: ROOM - 1 }
    }

    pub fn clear(&mut self) {
        self.start = ROOM - 1;
    }

    /// Puts `part` in front, with a slash if there is something to separate it from.
    pub fn prepend(&mut self, part: &[u8]) -> Result {
        let separator: &[u8] = if self.start == ROOM - 1 || part.is_empty() { b"" } else { b"/" };
        let start =
            self.start.checked_sub(part.len() + separator.len()).ok_or(Errno::ENAMETOOLONG)?;
        self.bytes[start..][..part.len()].copy_from_slice(part);
        self.bytes[start + part.len()..self.start].copy_from_slice(separator);
        self.start = start;
        Ok(())
    }

    pub fn get(&self) -> &CStr {
        CStr::from_bytes_until_nul(&self.bytes[self.start..]).unwrap_or_default()
    }
}
