//! Pointers to memory that is in another core's cache, or in none.
//!
//! A round trip is mostly cache misses, one after another: the pointer, what it points to, and the
//! request around that. A parcel lets its receiver start on the last two at once.

use std::arch::asm;

use super::{Contains, Ptr};

const CACHE_LINE: usize = 64;
/// The low bits of a pointer that count the cache lines before it.
const REACH: usize = 7;

/// A `Ptr` that also says how much of the memory before it its receiver will need.
pub struct Parcel<T>(*mut T);

impl<T> Parcel<T> {
    /// A parcel of everything from `start` to the end of `last`. It is never `bare`.
    #[inline]
    pub fn spanning<S>(start: Ptr<S>, last: Ptr<T>) -> Parcel<T> {
        Parcel::reaching_back(start.as_ptr().addr(), last)
    }

    #[inline]
    fn reaching_back(start: usize, last: Ptr<T>) -> Parcel<T> {
        let lines = (last.as_ptr().addr() / CACHE_LINE).saturating_sub(start / CACHE_LINE);
        Parcel::new(last, lines.clamp(1, REACH))
    }

    /// A parcel of the `T` alone.
    #[inline]
    pub fn bare(content: Ptr<T>) -> Parcel<T> {
        Parcel::new(content, 0)
    }

    /// A parcel of the `T` and up to 7 cache lines before it.
    #[inline]
    pub fn new(content: Ptr<T>, lines_before: usize) -> Parcel<T> {
        const { assert!(align_of::<T>() > REACH) };
        // Clearing bits that are clear lets the compiler unroll a `prefetch` of constant reach.
        Parcel(content.as_ptr().map_addr(|address| address & !REACH | lines_before & REACH))
    }

    /// Whether `raw` is from a parcel that `spanning` made, and so not a plain pointer.
    #[inline]
    pub fn is_spanning(raw: *mut T) -> bool {
        raw.addr() & REACH != 0
    }

    /// # Safety
    /// `raw` must come from `into_raw`, and its `T` be alive whenever `content` is dereferenced.
    #[inline]
    pub unsafe fn from_raw(raw: *mut T) -> Parcel<T> {
        Parcel(raw)
    }

    #[inline]
    pub fn into_raw(self) -> *mut T {
        self.0
    }

    #[inline]
    pub fn content(self) -> Ptr<T> {
        // SAFETY: without its reach, this is the `Ptr` that the parcel was made from.
        unsafe { Ptr::from_raw(self.0.map_addr(|address| address & !REACH)).unwrap_unchecked() }
    }

    /// The same memory, up to the end of the `P` inside the content.
    #[inline]
    pub fn part<P>(self) -> Parcel<P>
    where
        T: Contains<P>,
    {
        let start = (self.0.addr() & !REACH) - (self.0.addr() & REACH) * CACHE_LINE;
        Parcel::reaching_back(start, self.content().part())
    }

    /// Starts to bring it all into this core's cache. It may have been freed.
    #[inline(always)]
    pub fn prefetch(self) {
        let content = self.0.addr() & !REACH;
        prefetch(content + size_of::<T>() - 1);
        (0..=self.0.addr() & REACH).for_each(|line| prefetch(content - line * CACHE_LINE));
    }
}

impl<T> Clone for Parcel<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Parcel<T> {}

/// Starts to fetch a cache line, to write to it.
#[inline(always)]
fn prefetch(address: usize) {
    // SAFETY: a prefetch has no effect that a program could see, whatever the address.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("prefetchw [{}]", in(reg) address, options(nostack, preserves_flags, readonly));
        #[cfg(target_arch = "aarch64")]
        asm!("prfm pstl1keep, [{}]", in(reg) address, options(nostack, preserves_flags, readonly));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_span_gives_its_content_back() {
        let words = Ptr::allocate([0u64; 100]).unwrap();
        let word = |index: usize| words.field(|words| &words[index]);
        for (start, last) in (0..100).flat_map(|start| (0..100).map(move |last| (start, last))) {
            let parcel = Parcel::spanning(word(start), word(last));
            assert!(parcel.content() == word(last) && Parcel::is_spanning(parcel.into_raw()));
        }
        assert!(Parcel::bare(word(1)).into_raw() == word(1).as_ptr());
        // SAFETY: the words came from `allocate`, and are not used again.
        unsafe { words.free() };
    }
}
