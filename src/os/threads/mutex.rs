//! Mutexes.

use std::ffi::c_int;

use super::{attempt, insist};
use crate::abi::Status;
use crate::mem::{Out, Ptr};
use crate::sys::locks;

/// A lock that one thread holds at a time.
pub type Mutex = libc::pthread_mutex_t;

/// Makes an unlocked mutex. Returns 0.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_mutex_init(handle: Out<Mutex>) -> c_int {
    handle.write(libc::PTHREAD_MUTEX_INITIALIZER);
    0
}

/// Makes a mutex that its holder may lock again, and must unlock as many times. Returns 0.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_mutex_init_recursive(handle: Out<Mutex>) -> c_int {
    locks::init_recursive_mutex(handle).status()
}

/// Ends the life of an unlocked mutex.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_mutex_destroy(handle: Ptr<Mutex>) {
    locks::pthread_mutex_destroy(handle);
}

/// Waits for the mutex and takes it. Aborts, saying why, if the mutex is broken.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_mutex_lock(handle: Ptr<Mutex>) {
    insist("uv_mutex_lock", locks::pthread_mutex_lock(handle));
}

/// Takes the mutex if it is free. Returns `UV_EBUSY` if not.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_mutex_trylock(handle: Ptr<Mutex>) -> c_int {
    attempt(locks::pthread_mutex_trylock(handle)).status()
}

/// Releases a mutex that this thread holds. Aborts, saying why, if that is refused.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_mutex_unlock(handle: Ptr<Mutex>) {
    insist("uv_mutex_unlock", locks::pthread_mutex_unlock(handle));
}
