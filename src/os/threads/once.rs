//! Initialisation that runs once.

use super::insist;
use crate::mem::Ptr;
use crate::sys::locks;

/// Remembers whether `uv_once` has run its callback. Initialise it with `UV_ONCE_INIT`.
pub type Once = libc::pthread_once_t;

/// Runs `callback` unless it has run for this guard. Other callers wait until it has returned.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_once(guard: Ptr<Once>, callback: extern "C-unwind" fn()) {
    insist("uv_once", locks::pthread_once(guard, callback));
}
