//! Tools that hold our structs to the sizes and offsets of stock libuv's.

use std::mem::ManuallyDrop;
use std::ops::Deref;

/// State that is ours to arrange, in exactly `WORDS` pointers of a public struct. The header shows
/// it as opaque words. If `T` outgrows them, the struct's `assert_layout!` fails.
#[repr(C)]
pub union Private<T, const WORDS: usize> {
    value: ManuallyDrop<T>,
    words: [usize; WORDS],
}

impl<T, const WORDS: usize> Private<T, WORDS> {
    pub const fn new(value: T) -> Self {
        Private { value: ManuallyDrop::new(value) }
    }
}

impl<T: Default, const WORDS: usize> Default for Private<T, WORDS> {
    fn default() -> Self {
        Private::new(T::default())
    }
}

impl<T, const WORDS: usize> Deref for Private<T, WORDS> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: `new`, the only constructor, sets `value`.
        unsafe { &self.value }
    }
}

/// Fails the build unless a struct has the given size and field offsets.
macro_rules! assert_layout {
    ($type:ty, $size:expr $(, $($field:ident).+ = $offset:expr)* $(,)?) => {
        #[cfg(not(loom))]
        const _: () = {
            assert!(size_of::<$type>() == $size);
            $(assert!(std::mem::offset_of!($type, $($field).+) == $offset);)*
        };
    };
}
pub(crate) use assert_layout;
