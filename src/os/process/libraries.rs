//! Shared libraries.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

use crate::abi::assert_layout;
use crate::mem::{ConstPtr, Out, OwnedText, Ptr, Text, alloc};
use crate::sys::loader;

/// A shared library, and the message of the last failure with it.
#[repr(C)]
pub struct Lib {
    pub handle: Cell<*mut c_void>,
    pub errmsg: Cell<*mut c_char>,
}
assert_layout!(Lib, 16);

/// Stands in for a message that could not be copied.
static NO_MEMORY: &CStr = c"not enough memory";

impl Lib {
    fn set_message(&self, message: *mut c_char) {
        let old = self.errmsg.replace(message);
        if old.cast_const() != NO_MEMORY.as_ptr() {
            // SAFETY: any other message is null or a copy that `record` made.
            unsafe { alloc::free(old) };
        }
    }

    /// Stores a result's address, or null, and keeps its message. Returns 0 or -1.
    fn record(&self, result: Result<*mut c_void, Text>, store: impl FnOnce(*mut c_void)) -> c_int {
        store(result.unwrap_or_default());
        let copy = |message: Text| {
            let copy = OwnedText::new(message.get().unwrap_or(NO_MEMORY).to_bytes());
            copy.map_or(NO_MEMORY.as_ptr().cast_mut(), OwnedText::into_raw)
        };
        self.set_message(result.err().map_or(ptr::null_mut(), copy));
        if result.is_ok() { 0 } else { -1 }
    }
}

/// Loads a shared library, or with NULL finds the program itself. Returns 0, or -1 with the reason
/// in `uv_dlerror`. Call `uv_dlclose` afterwards either way.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_dlopen(filename: Text, lib: Out<Lib>) -> c_int {
    let lib = lib.write(Lib { handle: Cell::default(), errmsg: Cell::default() });
    lib.record(loader::open(filename), |handle| lib.handle.set(handle))
}

/// Lets go of a library and of its error message. Calling it again does no harm.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_dlclose(lib: Ptr<Lib>) {
    lib.set_message(ptr::null_mut());
    let handle = lib.handle.take();
    if !handle.is_null() {
        // SAFETY: `uv_dlopen` opened it, and it has just been forgotten.
        unsafe { loader::close(handle) };
    }
}

/// Stores a symbol's address, which may rightly be NULL. Returns 0, or -1 with the reason in
/// `uv_dlerror`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_dlsym(lib: Ptr<Lib>, name: Text, ptr: Out<*mut c_void>) -> c_int {
    // SAFETY: the handle is null or open.
    let found = unsafe { loader::symbol(lib.handle.get(), name.get().unwrap_or_default()) };
    lib.record(found, |address| _ = ptr.write(address))
}

/// Returns why the last `uv_dlopen` or `uv_dlsym` on this library failed, or "no error". The string
/// lasts until the next call on the library.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_dlerror(lib: ConstPtr<Lib>) -> *const c_char {
    if lib.errmsg.get().is_null() { c"no error".as_ptr() } else { lib.errmsg.get() }
}
