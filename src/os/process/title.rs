//! The process's title. `ps` shows the memory that held the arguments, so a title overwrites that,
//! and the program goes on with a copy.

use std::ffi::{CStr, c_char, c_int};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{ptr, slice};

use crate::abi::{Errno, Result, Status};
use crate::mem::{Text, alloc};
use crate::os::output::{Packed, put_truncated};
use crate::sys;

struct Title {
    /// The original arguments, end to end with their NULs.
    room: &'static mut [u8],
    len: usize,
    /// The `argv` that the program now uses.
    copy: *mut *mut c_char,
}

// SAFETY: `copy` is only kept to be freed, which any thread may do.
unsafe impl Send for Title {}

fn title() -> MutexGuard<'static, Option<Title>> {
    static TITLE: Mutex<Option<Title>> = Mutex::new(None);
    TITLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// # Safety
/// `args` must be one or more writable C strings, which are ours from now on.
unsafe fn take_over(args: &[*mut c_char]) -> Result<Title> {
    // SAFETY: the caller's promise.
    let texts = args.iter().map(|&arg| unsafe { CStr::from_ptr(arg) }.to_bytes());
    let mut copy = Packed::new(args.len() + 1, texts.clone())?;
    let mut size = 0;
    for text in texts.clone() {
        let arg = copy.text(text)?;
        copy.push(arg)?;
        // The kernel lays the arguments end to end, but a program may pass any array.
        if text.as_ptr().addr() == args[0].addr() + size {
            size += text.len() + 1;
        }
    }
    copy.push(ptr::null_mut())?;
    let len = texts.take(1).map(<[u8]>::len).sum();
    // SAFETY: those bytes all belong to the arguments.
    let room = unsafe { slice::from_raw_parts_mut(args[0].cast(), size) };
    Ok(Title { room, len, copy: copy.into_raw() })
}

fn set(text: &CStr) -> Result {
    let mut title = title();
    let title = title.as_mut().ok_or(Errno::ENOBUFS)?;
    title.len = text.count_bytes().min(title.room.len() - 1);
    let (used, rest) = title.room.split_at_mut(title.len);
    used.copy_from_slice(&text.to_bytes()[..title.len]);
    rest.fill(0);
    // The short name that `top` shows is a courtesy: the title is set either way.
    let _ = CStr::from_bytes_until_nul(title.room).map(sys::thread::set_name);
    Ok(())
}

/// Frees the copy of the arguments that `uv_setup_args` made, and forgets the title.
pub fn release_args() {
    if let Some(title) = title().take() {
        // SAFETY: the copy is one block, and the program has shut the library down.
        unsafe { alloc::free(title.copy) };
    }
}

/// Takes over the memory of `main`'s arguments, to hold the process's title, and returns a copy for
/// the program to use until `uv_library_shutdown`. Call it once, at start-up. If memory runs out,
/// it returns `argv`, and the title cannot be used.
///
/// # Safety
/// `argv` must hold `argc` writable strings that last as long as the process.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_setup_args(
    argc: c_int,
    argv: *mut *mut c_char,
) -> *mut *mut c_char {
    if argc <= 0 || argv.is_null() {
        return argv;
    }
    // SAFETY: the caller's promise.
    let taken = unsafe { take_over(slice::from_raw_parts(argv, argc as usize)) };
    taken.map_or(argv, |taken| title().insert(taken).copy)
}

/// Stores the process's title, which is `argv[0]` until it is set. Returns `UV_EINVAL` for NULL or
/// no room, and `UV_ENOBUFS` for too little room or if `uv_setup_args` has not been called.
///
/// # Safety
/// `buffer` must have room for `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_get_process_title(buffer: *mut c_char, size: usize) -> c_int {
    if buffer.is_null() || size == 0 {
        return Errno::EINVAL.0;
    }
    let title = title();
    let text = title.as_ref().and_then(|title| title.room.get(..title.len));
    let text = text.filter(|text| text.len() < size).ok_or(Errno::ENOBUFS);
    // SAFETY: the caller's promise.
    text.map(|text| unsafe { put_truncated(buffer, size, text) }).status()
}

/// Sets the title that `ps` shows, cut to the length of the original arguments, and names the
/// calling thread after it. Returns `UV_ENOBUFS` if `uv_setup_args` has not been called, and
/// `UV_EINVAL` for NULL.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_set_process_title(title: Text) -> c_int {
    title.required().and_then(set).status()
}
