//! libc's locks, on memory that C owns.
//!
//! These are declared here because the types make them safe, and because a thread that is
//! cancelled, or whose `once` callback throws, unwinds through them.

use std::ffi::{c_int, c_uint, c_void};
use std::mem::MaybeUninit;
use std::ptr;

use libc::{
    pthread_barrier_t, pthread_cond_t, pthread_key_t, pthread_mutex_t, pthread_once_t,
    pthread_rwlock_t, sem_t, timespec,
};

use super::syscall;
use crate::abi::{Errno, Result};
use crate::mem::{Out, Ptr};

unsafe extern "C-unwind" {
    pub safe fn pthread_mutex_destroy(mutex: Ptr<pthread_mutex_t>) -> c_int;
    pub safe fn pthread_mutex_lock(mutex: Ptr<pthread_mutex_t>) -> c_int;
    pub safe fn pthread_mutex_trylock(mutex: Ptr<pthread_mutex_t>) -> c_int;
    pub safe fn pthread_mutex_unlock(mutex: Ptr<pthread_mutex_t>) -> c_int;

    pub safe fn pthread_rwlock_destroy(lock: Ptr<pthread_rwlock_t>) -> c_int;
    pub safe fn pthread_rwlock_rdlock(lock: Ptr<pthread_rwlock_t>) -> c_int;
    pub safe fn pthread_rwlock_tryrdlock(lock: Ptr<pthread_rwlock_t>) -> c_int;
    pub safe fn pthread_rwlock_wrlock(lock: Ptr<pthread_rwlock_t>) -> c_int;
    pub safe fn pthread_rwlock_trywrlock(lock: Ptr<pthread_rwlock_t>) -> c_int;
    pub safe fn pthread_rwlock_unlock(lock: Ptr<pthread_rwlock_t>) -> c_int;

    pub safe fn pthread_cond_destroy(cond: Ptr<pthread_cond_t>) -> c_int;
    pub safe fn pthread_cond_signal(cond: Ptr<pthread_cond_t>) -> c_int;
    pub safe fn pthread_cond_broadcast(cond: Ptr<pthread_cond_t>) -> c_int;
    pub safe fn pthread_cond_wait(cond: Ptr<pthread_cond_t>, mutex: Ptr<pthread_mutex_t>) -> c_int;
    pub safe fn pthread_cond_timedwait(
        cond: Ptr<pthread_cond_t>,
        mutex: Ptr<pthread_mutex_t>,
        deadline: &timespec,
    ) -> c_int;

    pub safe fn pthread_barrier_destroy(barrier: Ptr<pthread_barrier_t>) -> c_int;
    pub safe fn pthread_barrier_wait(barrier: Ptr<pthread_barrier_t>) -> c_int;

    pub safe fn sem_destroy(semaphore: Ptr<sem_t>) -> c_int;
    pub safe fn sem_post(semaphore: Ptr<sem_t>) -> c_int;
    pub safe fn sem_wait(semaphore: Ptr<sem_t>) -> c_int;
    pub safe fn sem_trywait(semaphore: Ptr<sem_t>) -> c_int;

    pub safe fn pthread_once(guard: Ptr<pthread_once_t>, run: extern "C-unwind" fn()) -> c_int;

    pub safe fn pthread_key_create(key: Out<pthread_key_t>, drop: Option<KeyDestructor>) -> c_int;
    pub safe fn pthread_key_delete(key: pthread_key_t) -> c_int;
    pub safe fn pthread_getspecific(key: pthread_key_t) -> *mut c_void;
    pub safe fn pthread_setspecific(key: pthread_key_t, value: *mut c_void) -> c_int;
}

type KeyDestructor = extern "C" fn(*mut c_void);

pub fn init_recursive_mutex(mutex: Out<pthread_mutex_t>) -> Result {
    let mut attributes = MaybeUninit::uninit();
    let attributes = attributes.as_mut_ptr();
    // SAFETY: the attributes are initialised before use and destroyed after it.
    unsafe {
        Errno::check(libc::pthread_mutexattr_init(attributes))?;
        libc::pthread_mutexattr_settype(attributes, libc::PTHREAD_MUTEX_RECURSIVE);
        let result = libc::pthread_mutex_init(mutex.as_ptr(), attributes);
        libc::pthread_mutexattr_destroy(attributes);
        Errno::check(result)
    }
}

/// Makes a condition whose deadlines are on the monotonic clock.
pub fn init_monotonic_cond(cond: Out<pthread_cond_t>) -> Result {
    let mut attributes = MaybeUninit::uninit();
    let attributes = attributes.as_mut_ptr();
    // SAFETY: the attributes are initialised before use and destroyed after it.
    unsafe {
        Errno::check(libc::pthread_condattr_init(attributes))?;
        let result =
            Errno::check(libc::pthread_condattr_setclock(attributes, libc::CLOCK_MONOTONIC))
                .and_then(|()| Errno::check(libc::pthread_cond_init(cond.as_ptr(), attributes)));
        libc::pthread_condattr_destroy(attributes);
        result
    }
}

pub fn init_barrier(barrier: Out<pthread_barrier_t>, count: c_uint) -> Result {
    // SAFETY: `barrier` is room for one, and null asks for the default attributes.
    Errno::check(unsafe { libc::pthread_barrier_init(barrier.as_ptr(), ptr::null(), count) })
}

pub fn init_semaphore(semaphore: Out<sem_t>, value: c_uint) -> Result {
    syscall!(sem_init(semaphore.as_ptr(), 0, value)).map(drop)
}
