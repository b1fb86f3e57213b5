//! Arrays that C lends, and a request's own copy of an array of buffers.

use std::cell::Cell;
use std::ptr::{self, NonNull};

use super::alloc;
use crate::abi::{Buf, Result};

/// The start of an array that the caller lends, or null. Its length is another parameter.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Slice<T>(*const T);

impl<T> Slice<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// The array; a null one is empty.
    ///
    /// # Safety
    /// Unless null, the array must have `len` elements.
    pub unsafe fn get(&self, len: usize) -> &[T] {
        // SAFETY: the caller's promise.
        if self.0.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(self.0, len) } }
    }
}

/// A request's copy of the caller's array of buffers, and how much of it is left to transfer.
/// Short arrays are kept inline, so the list must not move once it is set.
#[derive(Default)]
#[repr(C)]
pub struct BufList {
    /// At the start, because `uv_fs_t` shows it as `bufs`.
    all: Cell<*mut Buf>,
    count: Cell<u32>,
    done: Cell<u32>,
    inline: Cell<[Buf; BufList::INLINE]>,
}

impl BufList {
    const INLINE: usize = 4;

    /// Copies `bufs`, of which C can pass at most `u32::MAX`, into an empty list.
    #[inline]
    pub fn set(&self, bufs: &[Buf]) -> Result {
        let all = if bufs.len() <= BufList::INLINE {
            self.inline.as_ptr().cast()
        } else {
            alloc::malloc(size_of_val(bufs))?.as_ptr().cast::<Buf>()
        };
        // SAFETY: either place has room for `bufs`.
        unsafe {
            match bufs {
                // The usual case needs no call to `memcpy`.
                &[only] => all.write(only),
                _ => all.copy_from_nonoverlapping(bufs.as_ptr(), bufs.len()),
            }
        }
        self.all.set(all);
        self.count.set(bufs.len() as u32);
        self.done.set(0);
        Ok(())
    }

    /// Lends the buffers that are left.
    #[inline(always)]
    pub fn with_rest<R>(&self, action: impl FnOnce(&[Buf]) -> R) -> R {
        let all = NonNull::new(self.all.get()).unwrap_or(NonNull::dangling());
        // SAFETY: `set` stored `count` buffers there.
        let all = unsafe { std::slice::from_raw_parts(all.as_ptr(), self.count.get() as usize) };
        action(&all[self.done.get() as usize..])
    }

    /// Drops `bytes` from the front, with any empty buffers after them. Returns whether that was all.
    pub fn advance(&self, mut bytes: usize) -> bool {
        while self.done.get() < self.count.get() {
            // SAFETY: `done` is in range, and no slice from `with_rest` is in use.
            let buf = unsafe { &mut *self.all.get().add(self.done.get() as usize) };
            if bytes < buf.len {
                *buf = Buf { base: buf.base.wrapping_add(bytes), len: buf.len - bytes };
                return false;
            }
            bytes -= buf.len;
            self.done.set(self.done.get() + 1);
        }
        true
    }

    /// Empties the list and frees its memory.
    pub fn clear(&self) {
        let all = self.all.replace(ptr::null_mut());
        if self.count.replace(0) as usize > BufList::INLINE {
            // SAFETY: `set` allocated an array of this length.
            unsafe { alloc::free(all) };
        }
        self.done.set(0);
    }
}
