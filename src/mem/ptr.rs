//! Pointers that C hands us. All pointer casts between our structs are made here.

use std::ops::Deref;
use std::ptr::NonNull;

use super::alloc;
use crate::abi::Result;

/// A pointer to a live, initialised `T` that does not move: a handle, a request, a loop, or a part
/// of one. C promises this for each `Ptr` it passes in, and for as long as libuv's rules say.
///
/// A callback may end that promise, so copy the `Ptr` around and hold no `&T` across one.
#[repr(transparent)]
pub struct Ptr<T>(NonNull<T>);

/// A `Ptr` that the header shows as `const T*`.
pub type ConstPtr<T> = Ptr<T>;

impl<T> Ptr<T> {
    /// # Safety
    /// Unless null, `raw` must point to a live `T` whenever the result is dereferenced.
    pub unsafe fn from_raw(raw: *const T) -> Option<Ptr<T>> {
        NonNull::new(raw.cast_mut()).map(Ptr)
    }

    /// Moves `value` to the heap, until `free`.
    pub fn allocate(value: T) -> Result<Ptr<T>> {
        alloc::try_box(value).map(Ptr::from)
    }

    /// As `allocate`, for a `T` too large for the stack.
    ///
    /// # Safety
    /// All zeros must be a valid `T`, which is not empty.
    pub unsafe fn allocate_zeroed() -> Result<Ptr<T>> {
        // SAFETY: the caller's promise.
        unsafe { Ptr::from_raw(std::alloc::alloc_zeroed(std::alloc::Layout::new::<T>()).cast()) }
            .ok_or(crate::abi::Errno::ENOMEM)
    }

    /// # Safety
    /// `self` must come from `allocate` or a box, and no copy of it may be dereferenced afterwards.
    pub unsafe fn free(self) {
        // SAFETY: it was a box, and the caller gives it up.
        drop(unsafe { Box::from_non_null(self.0) });
    }

    pub fn as_ptr(self) -> *mut T {
        self.0.as_ptr()
    }

    /// The `P` inside this.
    pub fn part<P>(self) -> Ptr<P>
    where
        T: Contains<P>,
    {
        // SAFETY: `Contains` vouches for the offset.
        Ptr(unsafe { self.0.byte_add(T::OFFSET) }.cast())
    }

    /// The `W` that this is a part of.
    ///
    /// # Safety
    /// `self` must really lie inside a `W`.
    pub unsafe fn whole<W: Contains<T>>(self) -> Ptr<W> {
        // SAFETY: the caller and `Contains` vouch for the offset.
        Ptr(unsafe { self.0.byte_sub(W::OFFSET) }.cast())
    }

    /// A field of a struct that `contains!` cannot describe.
    pub fn field<F>(self, pick: impl FnOnce(&T) -> &F) -> Ptr<F> {
        Ptr(self.0.with_addr(NonNull::from(pick(&self)).addr()).cast())
    }

    /// # Safety
    /// A live `U` must start here.
    pub unsafe fn cast<U>(self) -> Ptr<U> {
        Ptr(self.0.cast())
    }

    /// This memory, to be initialised again.
    pub fn recycle(self) -> Out<T> {
        Out(self.0)
    }
}

impl<T> From<Box<T>> for Ptr<T> {
    fn from(value: Box<T>) -> Ptr<T> {
        Ptr(Box::into_non_null(value))
    }
}

impl<T> Deref for Ptr<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the invariant of the type.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Clone for Ptr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ptr<T> {}

impl<T> PartialEq for Ptr<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Ptr<T> {}

impl<T> PartialOrd for Ptr<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Ptr<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

/// A pointer to the caller's room for a `T`, which may hold anything so far.
#[repr(transparent)]
pub struct Out<T>(NonNull<T>);

impl<T> Out<T> {
    /// # Safety
    /// Unless null, `raw` must be aligned and valid for writing a `T`.
    pub unsafe fn from_raw(raw: *mut T) -> Option<Out<T>> {
        NonNull::new(raw).map(Out)
    }

    pub fn as_ptr(self) -> *mut T {
        self.0.as_ptr()
    }

    /// Fills the room in.
    #[inline(always)]
    pub fn write(self, value: T) -> Ptr<T> {
        // SAFETY: the invariant of the type.
        unsafe { self.0.write(value) };
        Ptr(self.0)
    }

    /// Fills in a loop, handle or request, all but the first word: that is the program's `data`.
    #[inline(always)]
    pub fn write_keeping_data(self, value: T) -> Ptr<T> {
        const { assert!(size_of::<T>() >= size_of::<usize>()) };
        let data = self.0.cast::<std::mem::MaybeUninit<usize>>();
        // SAFETY: the word lies in the room, and is copied without being looked at.
        unsafe {
            let saved = data.read();
            self.0.write(value);
            data.write(saved);
        }
        Ptr(self.0)
    }

    /// The room for the `P` inside this.
    pub fn part<P>(self) -> Out<P>
    where
        T: Contains<P>,
    {
        Ptr(self.0).part().recycle()
    }
}

impl<T> Clone for Out<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Out<T> {}

/// A struct that embeds a `P`. Implement it with `contains!`.
///
/// # Safety
/// Every `Self` must hold a `P` at `OFFSET`.
pub unsafe trait Contains<P> {
    const OFFSET: usize;
}

// SAFETY: everything lies at its own start.
unsafe impl<T> Contains<T> for T {
    const OFFSET: usize = 0;
}

/// `contains!(Tcp: Stream = base, Handle = base.base)` lets a `Ptr` move between a struct and its
/// parts. For a part inside `Private` state, write `Link = private as TimerState.link`.
macro_rules! contains {
    ($whole:ty: $($part:ty = $($field:ident).+ $(as $state:ident.$($inner:ident).+)?),+ $(,)?) => {$(
        // SAFETY: the compiler works out the offset, and the closure checks the field's type.
        unsafe impl $crate::mem::Contains<$part> for $whole {
            const OFFSET: usize = {
                let _: fn(&$whole) -> &$part = |whole| {
                    let field = &whole.$($field).+;
                    $(let field: &$state = field; let field = &field.$($inner).+;)?
                    field
                };
                std::mem::offset_of!($whole, $($field).+)
                    $(+ std::mem::offset_of!($state, $($inner).+))?
            };
        }
    )+};
}
pub(crate) use contains;
