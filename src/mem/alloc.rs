//! The replaceable allocator. It is Rust's global allocator too, so `Box` and `Vec` use it.
//!
//! Running out of memory must never abort: grow collections with `try_reserve`, box with
//! [`try_box`], and wrap a dependency that cannot fail in [`Reserve::cover`].

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};

use crate::abi::{Errno, Result};

/// A replacement for `malloc`.
pub type MallocFunc = Option<unsafe extern "C" fn(size: usize) -> *mut c_void>;
/// A replacement for `realloc`.
pub type ReallocFunc = Option<unsafe extern "C" fn(ptr: *mut c_void, size: usize) -> *mut c_void>;
/// A replacement for `calloc`.
pub type CallocFunc = Option<unsafe extern "C" fn(count: usize, size: usize) -> *mut c_void>;
/// A replacement for `free`.
pub type FreeFunc = Option<unsafe extern "C" fn(ptr: *mut c_void)>;

#[derive(Clone, Copy)]
struct Functions {
    malloc: unsafe extern "C" fn(usize) -> *mut c_void,
    realloc: unsafe extern "C" fn(*mut c_void, usize) -> *mut c_void,
    free: unsafe extern "C" fn(*mut c_void),
}

static mut FUNCTIONS: Functions =
    Functions { malloc: libc::malloc, realloc: libc::realloc, free: libc::free };

fn functions() -> Functions {
    // SAFETY: `uv_replace_allocator`, the only writer, runs while nothing else does.
    unsafe { FUNCTIONS }
}

/// Makes the library allocate through these functions. Returns `UV_EINVAL` if any is NULL.
///
/// # Safety
/// Call it before any other function, or while the library holds no memory and no other thread is
/// using it. The functions must be thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_replace_allocator(
    malloc_func: MallocFunc,
    realloc_func: ReallocFunc,
    calloc_func: CallocFunc,
    free_func: FreeFunc,
) -> c_int {
    let (Some(malloc), Some(realloc), Some(_), Some(free)) =
        (malloc_func, realloc_func, calloc_func, free_func)
    else {
        return Errno::EINVAL.0;
    };
    // SAFETY: the caller rules out concurrent readers.
    unsafe { FUNCTIONS = Functions { malloc, realloc, free } };
    0
}

/// Allocates memory that C may own, and release with the allocator's `free`.
pub fn malloc(size: usize) -> Result<NonNull<u8>> {
    // SAFETY: `malloc` accepts any size.
    NonNull::new(unsafe { (functions().malloc)(size.max(1)) }.cast()).ok_or(Errno::ENOMEM)
}

/// # Safety
/// `block` must be null or come from [`malloc`], and must not be used afterwards.
pub unsafe fn free<T>(block: *const T) {
    if !block.is_null() {
        // SAFETY: the caller's promise.
        unsafe { (functions().free)(block.cast_mut().cast()) }
    }
}

pub fn try_box<T>(value: T) -> Result<Box<T>> {
    let mut one = try_vec(1)?;
    one.push(value);
    // SAFETY: a boxed slice of one `T` is allocated just as a boxed `T` is.
    Ok(unsafe { Box::from_raw(Box::into_raw(one.into_boxed_slice()).cast()) })
}

pub fn try_vec<T>(capacity: usize) -> Result<Vec<T>> {
    let mut vec = Vec::new();
    vec.try_reserve_exact(capacity)?;
    Ok(vec)
}

pub fn try_push<T>(vec: &mut Vec<T>, value: T) -> Result {
    vec.try_reserve(1)?;
    vec.push(value);
    Ok(())
}

/// A block set aside for a dependency that aborts when an allocation fails.
#[derive(Default)]
pub struct Reserve<const SIZE: usize = 2048>(Cell<Option<NonNull<u8>>>);

thread_local! {
    /// A block and its size.
    static LENT: Cell<(Option<NonNull<u8>>, usize)> = const { Cell::new((None, 0)) };
}

impl<const SIZE: usize> Reserve<SIZE> {
    /// Runs `action`, in which one allocation of up to `SIZE` bytes is sure to succeed.
    #[inline]
    pub fn cover<T>(&self, action: impl FnOnce() -> T) -> Result<T> {
        let block = self.0.get().map_or_else(|| malloc(SIZE), Ok)?;
        LENT.with(|lent| {
            lent.set((Some(block), SIZE));
            let result = action();
            self.0.set(lent.take().0);
            Ok(result)
        })
    }
}

impl<const SIZE: usize> Drop for Reserve<SIZE> {
    fn drop(&mut self) {
        if let Some(block) = self.0.take() {
            // SAFETY: `cover` got the block from `malloc`, and it was never handed out.
            unsafe { free(block.as_ptr()) };
        }
    }
}

fn malloc_or_reserve(size: usize) -> *mut u8 {
    let borrow = || (size <= LENT.get().1).then(|| LENT.take().0).flatten();
    malloc(size).ok().or_else(borrow).map_or(ptr::null_mut(), NonNull::as_ptr)
}

/// All that a replacement is trusted with: counting allocators often put a word before each block.
const MALLOC_ALIGN: usize = align_of::<usize>();

struct Replaceable;

#[global_allocator]
static ALLOCATOR: Replaceable = Replaceable;

// SAFETY: blocks come from a C allocator. One with a larger alignment is cut from a longer block,
// whose address is kept in the word before it.
unsafe impl GlobalAlloc for Replaceable {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.align() <= MALLOC_ALIGN {
            return malloc_or_reserve(layout.size());
        }
        let block = malloc_or_reserve(layout.size() + layout.align());
        if block.is_null() {
            return block;
        }
        let aligned = block.map_addr(|address| (address + 1).next_multiple_of(layout.align()));
        // SAFETY: `aligned` is at least a word, and at most the alignment, into the block.
        unsafe { aligned.cast::<*mut u8>().sub(1).write(block) };
        aligned
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let is_cut = layout.align() > MALLOC_ALIGN;
        // SAFETY: this undoes `alloc`.
        unsafe { free(if is_cut { block.cast::<*mut u8>().sub(1).read() } else { block }) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: `block` came from `alloc` with `layout`, and `size` is valid for its alignment.
        unsafe {
            if layout.align() <= MALLOC_ALIGN {
                return (functions().realloc)(block.cast(), size).cast();
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
