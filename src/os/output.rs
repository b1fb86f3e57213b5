//! Ways of handing results to C.

use std::cell::Cell;
use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use crate::abi::{Errno, Result, Status};
use crate::mem::{Out, Ptr, TextBuffer, alloc};

/// Stores what `make` gives, or returns `EINVAL` if there is nowhere to.
#[inline]
pub fn put<T>(out: Option<Out<T>>, make: impl FnOnce() -> Result<T>) -> Result {
    let out = out.ok_or(Errno::EINVAL)?;
    out.write(make()?);
    Ok(())
}

/// The body of an export that returns a string through `buffer` and `size`.
///
/// # Safety
/// Unless null, `buffer` must have room for `*size` bytes.
#[inline]
pub unsafe fn put_text(
    buffer: *mut c_char,
    size: Option<Ptr<Cell<usize>>>,
    fill: impl FnOnce(&TextBuffer) -> Result,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { TextBuffer::new(buffer, size) }.and_then(|out| fill(&out)).status()
}

/// Stores as much of `text` as fits before a NUL.
///
/// # Safety
/// `buffer` must have room for `size` bytes.
pub unsafe fn put_truncated(buffer: *mut c_char, size: usize, text: &[u8]) {
    if let Some(room) = size.checked_sub(1) {
        let len = text.len().min(room);
        // SAFETY: `len` is less than `size`.
        unsafe {
            buffer.cast::<u8>().copy_from(text.as_ptr(), len);
            buffer.add(len).write(0);
        }
    }
}

pub fn until_nul(padded: &[u8]) -> &[u8] {
    &padded[..padded.iter().position(|&byte| byte == 0).unwrap_or(padded.len())]
}

/// Calls `attempt` with ever more room, for as long as it returns `ERANGE`.
pub fn with_room<T>(mut attempt: impl FnMut(&mut [MaybeUninit<u8>]) -> Result<T>) -> Result<T> {
    const FIRST: usize = 1024;
    let (mut result, mut size) = (attempt(&mut [MaybeUninit::uninit(); FIRST]), FIRST);
    while let Err(Errno::ERANGE) = result {
        size *= 4;
        result = attempt(alloc::try_vec(size)?.spare_capacity_mut());
    }
    result
}

/// An array and the strings that it points to, in one block, so that one `alloc::free` releases it.
pub struct Packed<T> {
    block: NonNull<T>,
    len: usize,
    capacity: usize,
    /// Offsets in the block.
    free_text: std::ops::Range<usize>,
}

impl<T> Packed<T> {
    /// Makes room for `capacity` items and for `texts`.
    pub fn new<'a>(capacity: usize, texts: impl Iterator<Item = &'a [u8]>) -> Result<Packed<T>> {
        let start = capacity * size_of::<T>();
        let end = start + texts.map(|text| text.len() + 1).sum::<usize>();
        Ok(Packed { block: alloc::malloc(end)?.cast(), len: 0, capacity, free_text: start..end })
    }

    /// Copies in `text` and a NUL. Fails if the source has grown since it was measured.
    pub fn text(&mut self, text: &[u8]) -> Result<*mut c_char> {
        if text.len() >= self.free_text.len() {
            return Err(Errno::ENOBUFS);
        }
        let place = self.block.as_ptr().cast::<c_char>().wrapping_add(self.free_text.start);
        // SAFETY: that much of the block is free, as just checked.
        unsafe { put_truncated(place, text.len() + 1, text) };
        self.free_text.start += text.len() + 1;
        Ok(place)
    }

    pub fn push(&mut self, item: T) -> Result {
        if self.len == self.capacity {
            return Err(Errno::ENOBUFS);
        }
        // SAFETY: the block starts with room for `capacity` items.
        unsafe { self.block.add(self.len).write(item) };
        self.len += 1;
        Ok(())
    }

    pub fn into_raw(self) -> *mut T {
        std::mem::ManuallyDrop::new(self).block.as_ptr()
    }
}

impl<T> Drop for Packed<T> {
    fn drop(&mut self) {
        // SAFETY: the block came from `malloc`, and was not given away.
        unsafe { alloc::free(self.block.as_ptr()) }
    }
}

/// Gives C an array and its length: null and 0 if it is empty or could not be made.
pub fn put_array<T>(array: Result<Packed<T>>, items: Out<*mut T>, count: Out<c_int>) -> Result {
    items.write(ptr::null_mut());
    count.write(0);
    let array = array?;
    if array.len > 0 {
        count.write(array.len as c_int);
        items.write(array.into_raw());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn room_grows_until_it_is_enough() {
        let needing = |size| with_room(|room| room.get(size).map(drop).ok_or(Errno::ERANGE));
        assert_eq!((needing(0), needing(1024), needing(1 << 20)), (Ok(()), Ok(()), Ok(())));
        assert_eq!(with_room(|_| Err::<(), _>(Errno::ENOENT)), Err(Errno::ENOENT));
    }

    #[test]
    fn a_block_takes_no_more_than_was_measured() {
        let mut block = Packed::new(1, [&b"abc"[..]].into_iter()).unwrap();
        assert_eq!(block.text(b"abcd"), Err(Errno::ENOBUFS));
        assert!(block.text(b"abc").is_ok());
        assert_eq!(block.text(b""), Err(Errno::ENOBUFS));
        assert_eq!((block.push(1), block.push(2)), (Ok(()), Err(Errno::ENOBUFS)));
    }
}
