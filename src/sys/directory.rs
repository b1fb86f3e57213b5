//! Making, removing and reading directories.

use std::ffi::{CStr, c_char};
use std::ptr::NonNull;

use super::{errno, retry, syscall};
use crate::abi::{Errno, Result};

pub fn make(path: &CStr, mode: libc::mode_t) -> Result {
    syscall!(mkdir(path.as_ptr(), mode)).map(drop)
}

/// Makes a new directory, replacing the `XXXXXX` that ends `template`.
///
/// # Safety
/// `template` must be a writable C string.
pub unsafe fn make_temporary(template: *mut c_char) -> Result {
    // SAFETY: the caller's promise.
    unsafe {
        let make = || NonNull::new(libc::mkdtemp(template)).map(drop).ok_or_else(Errno::last);
        super::file::fill_template(template, make)
    }
}

pub fn remove(path: &CStr) -> Result {
    syscall!(rmdir(path.as_ptr())).map(drop)
}

pub struct Entry<'a> {
    pub name: &'a CStr,
    /// One of the `DT_*` values, which some file systems leave at `DT_UNKNOWN`.
    pub file_type: u8,
}

/// An open directory.
#[repr(transparent)]
pub struct Entries(NonNull<libc::DIR>);

impl Entries {
    pub fn open(path: &CStr) -> Result<Entries> {
        // SAFETY: `path` is a C string.
        retry(|| NonNull::new(unsafe { libc::opendir(path.as_ptr()) }).ok_or_else(Errno::last))
            .map(Entries)
    }

    /// The next entry other than `.` and `..`.
    #[inline]
    pub fn read(&mut self) -> Result<Option<Entry<'_>>> {
        loop {
            // Only this tells a failure from the end.
            errno().set(0);
            // SAFETY: the stream is open, and an entry stays valid until the next call on it.
            let entry = unsafe {
                NonNull::new(libc::readdir(self.0.as_ptr())).map(NonNull::as_ptr).map(|raw| Entry {
                    name: CStr::from_ptr((&raw const (*raw).d_name).cast()),
                    file_type: (*raw).d_type,
                })
            };
            match entry.ok_or_else(Errno::last) {
                Ok(entry) if matches!(entry.name.to_bytes(), b"." | b"..") => {}
                Ok(entry) => return Ok(Some(entry)),
                Err(Errno(0)) => return Ok(None),
                Err(Errno::EINTR) => {}
                Err(error) => return Err(error),
            }
        }
    }
}

impl Drop for Entries {
    fn drop(&mut self) {
        // SAFETY: the stream is open, and is not used again.
        unsafe { libc::closedir(self.0.as_ptr()) };
    }
}
