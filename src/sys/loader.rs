//! The dynamic loader. A failure is its message, which lasts until this thread's next call.

use std::ffi::{CStr, c_void};

use crate::mem::Text;

fn take_error() -> Text {
    // SAFETY: `dlerror` returns null or a C string.
    unsafe { Text::from_raw(libc::dlerror()) }
}

/// Loads a library, or with null finds the program itself.
pub fn open(path: Text) -> Result<*mut c_void, Text> {
    // SAFETY: `path` is null or a C string. What the library does on loading is the caller's wish.
    let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY) };
    if handle.is_null() { Err(take_error()) } else { Ok(handle) }
}

/// # Safety
/// `handle` must be null, which searches the whole program, or open.
pub unsafe fn symbol(handle: *mut c_void, name: &CStr) -> Result<*mut c_void, Text> {
    // A symbol's value may be null, so only a fresh message tells of failure.
    take_error();
    // SAFETY: the caller's promise.
    let address = unsafe { libc::dlsym(handle, name.as_ptr()) };
    let error = if address.is_null() { take_error() } else { Text::default() };
    if error.get().is_some() { Err(error) } else { Ok(address) }
}

/// # Safety
/// `handle` must be open, and must not be used again.
pub unsafe fn close(handle: *mut c_void) {
    // SAFETY: the caller's promise.
    unsafe { libc::dlclose(handle) };
}
