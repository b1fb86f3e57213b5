//! Read-write locks.

use std::ffi::c_int;

use super::{attempt, insist};
use crate::abi::Status;
use crate::mem::{Out, Ptr};
use crate::sys::locks;

/// A lock that is held by many readers or by one writer.
pub type Rwlock = libc::pthread_rwlock_t;

/// Makes a read-write lock that nobody holds. Returns 0.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_rwlock_init(rwlock: Out<Rwlock>) -> c_int {
    rwlock.write(libc::PTHREAD_RWLOCK_INITIALIZER);
    0
}

/// Ends the life of a lock that nobody holds.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_rwlock_destroy(rwlock: Ptr<Rwlock>) {
    locks::pthread_rwlock_destroy(rwlock);
}

/// Waits until no writer holds the lock, and takes it for reading. Aborts, saying why, if this
/// thread is that writer.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_rwlock_rdlock(rwlock: Ptr<Rwlock>) {
    insist("uv_rwlock_rdlock", locks::pthread_rwlock_rdlock(rwlock));
}

/// Takes the lock for reading. Returns `UV_EBUSY` if that would mean waiting.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_rwlock_tryrdlock(rwlock: Ptr<Rwlock>) -> c_int {
    attempt(locks::pthread_rwlock_tryrdlock(rwlock)).status()
}

/// Releases a lock taken for reading.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_rwlock_rdunlock(rwlock: Ptr<Rwlock>) {
    insist("uv_rwlock_rdunlock", locks::pthread_rwlock_unlock(rwlock));
}

/// Waits until nobody holds the lock, and takes it for writing. Aborts, saying why, if this thread
/// is already its writer.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_rwlock_wrlock(rwlock: Ptr<Rwlock>) {
    insist("uv_rwlock_wrlock", locks::pthread_rwlock_wrlock(rwlock));
}

/// Takes the lock for writing. Returns `UV_EBUSY` if that would mean waiting.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_rwlock_trywrlock(rwlock: Ptr<Rwlock>) -> c_int {
    attempt(locks::pthread_rwlock_trywrlock(rwlock)).status()
}

/// Releases a lock taken for writing.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_rwlock_wrunlock(rwlock: Ptr<Rwlock>) {
    insist("uv_rwlock_wrunlock", locks::pthread_rwlock_unlock(rwlock));
}
