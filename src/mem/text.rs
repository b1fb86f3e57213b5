//! Strings that cross the C boundary.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::ptr;

use super::{Ptr, alloc};
use crate::abi::{Errno, Result};

/// A C string that the caller lends, or null.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    /// # Safety
    /// Unless null, `raw` must be a C string that outlives every use of the result.
    pub const unsafe fn from_raw(raw: *const c_char) -> Text {
        Text(raw)
    }

    pub fn as_ptr(self) -> *const c_char {
        self.0
    }

    pub fn get(&self) -> Option<&CStr> {
        // SAFETY: the invariant of the type.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) })
    }

    /// The string, or `EINVAL` for null.
    pub fn required(&self) -> Result<&CStr> {
        self.get().ok_or(Errno::EINVAL)
    }
}

/// A C string in the library's allocator, or null. Inside a struct that C owns, nothing drops it:
/// `take` it out.
#[derive(Default)]
#[repr(transparent)]
pub struct OwnedText(*mut c_char);

/// An `OwnedText` that the header shows as `const char*`.
pub type ConstOwnedText = OwnedText;

impl OwnedText {
    /// Copies `bytes` and adds a NUL.
    pub fn new(bytes: &[u8]) -> Result<OwnedText> {
        let block = alloc::malloc(bytes.len() + 1)?.as_ptr();
        // SAFETY: the new block has room for the bytes and the NUL.
        unsafe {
            ptr::copy_nonoverlapping(bytes.as_ptr(), block, bytes.len());
            block.add(bytes.len()).write(0);
        }
        Ok(OwnedText(block.cast()))
    }

    pub fn get(&self) -> Option<&CStr> {
        // SAFETY: `new` ended the string, and `self` keeps it alive.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) })
    }

    /// Gives the string up, to be released with `alloc::free`.
    pub fn into_raw(self) -> *mut c_char {
        std::mem::ManuallyDrop::new(self).0
    }
}

impl Drop for OwnedText {
    fn drop(&mut self) {
        // SAFETY: the pointer is null or from `new`.
        unsafe { alloc::free(self.0) }
    }
}

/// libuv's `char* buffer, size_t* size` pair, through which a string is returned.
pub struct TextBuffer {
    buffer: *mut c_char,
    size: Ptr<Cell<usize>>,
}

impl TextBuffer {
    /// Returns `EINVAL` for a null pointer or a size of zero.
    ///
    /// # Safety
    /// Unless null, `buffer` must have room for `*size` bytes.
    pub unsafe fn new(buffer: *mut c_char, size: Option<Ptr<Cell<usize>>>) -> Result<TextBuffer> {
        let size = size.filter(|size| size.get() > 0 && !buffer.is_null());
        Ok(TextBuffer { buffer, size: size.ok_or(Errno::EINVAL)? })
    }

    /// Stores `text` and a NUL, and the length without the NUL. If they do not fit, stores the
    /// size needed and returns `ENOBUFS`.
    pub fn put(&self, text: &[u8]) -> Result {
        self.put_parts(text, b"\0")
    }

    /// As `put`, but without the NUL.
    pub fn put_unterminated(&self, bytes: &[u8]) -> Result {
        self.put_parts(bytes, b"")
    }

    fn put_parts(&self, text: &[u8], end: &[u8]) -> Result {
        if text.len() + end.len() > self.size.get() {
            self.size.set(text.len() + end.len());
            return Err(Errno::ENOBUFS);
        }
        // SAFETY: both parts fit, as just checked.
        unsafe {
            self.buffer.cast::<u8>().copy_from(text.as_ptr(), text.len());
            self.buffer.add(text.len()).cast::<u8>().copy_from(end.as_ptr(), end.len());
        }
        self.size.set(text.len());
        Ok(())
    }
}
