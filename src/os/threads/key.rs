//! Thread-local storage.

use std::ffi::{c_int, c_void};

use super::insist;
use crate::abi::{Errno, Status};
use crate::mem::{Out, Ptr};
use crate::sys::locks;

/// Names a pointer of which each thread has its own.
pub type Key = libc::pthread_key_t;

/// Makes a key whose value is NULL in every thread. Returns `UV_EAGAIN` if no keys are left.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_key_create(key: Out<Key>) -> c_int {
    Errno::check(locks::pthread_key_create(key, None)).status()
}

/// Gives a key up. What its values point to is not freed.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_key_delete(key: Ptr<Key>) {
    locks::pthread_key_delete(*key);
}

/// Returns this thread's value for the key.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_key_get(key: Ptr<Key>) -> *mut c_void {
    locks::pthread_getspecific(*key)
}

/// Sets this thread's value for the key. Aborts, saying why, if the value cannot be stored.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_key_set(key: Ptr<Key>, value: *mut c_void) {
    insist("uv_key_set", locks::pthread_setspecific(*key, value));
}
