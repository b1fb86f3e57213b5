//! Starting and joining threads.

use std::ffi::{CStr, c_int, c_void};
use std::mem::MaybeUninit;

use super::syscall;
use crate::abi::{Errno, Result};

/// May unwind, so that a thread can end with `pthread_exit`.
pub type Entry = extern "C-unwind" fn(*mut c_void) -> *mut c_void;

unsafe extern "C" {
    // The libc crate's declaration takes an entry that cannot unwind.
    fn pthread_create(
        thread: *mut libc::pthread_t,
        attributes: *const libc::pthread_attr_t,
        entry: Entry,
        argument: *mut c_void,
    ) -> c_int;
}

/// Starts a joinable thread, storing its id in `thread` before it runs.
pub fn spawn(
    thread: &mut MaybeUninit<libc::pthread_t>,
    stack_size: usize,
    entry: Entry,
    argument: *mut c_void,
) -> Result {
    let mut attributes = MaybeUninit::uninit();
    let attributes = attributes.as_mut_ptr();
    // SAFETY: the attributes are initialised before use and destroyed after it.
    unsafe {
        Errno::check(libc::pthread_attr_init(attributes))?;
        let result = Errno::check(libc::pthread_attr_setstacksize(attributes, stack_size))
            .and_then(|()| {
                Errno::check(pthread_create(thread.as_mut_ptr(), attributes, entry, argument))
            });
        libc::pthread_attr_destroy(attributes);
        result
    }
}

/// Waits for a joinable thread to end.
pub fn join(thread: libc::pthread_t) -> Result {
    // SAFETY: callers pass a thread that is neither joined nor detached yet.
    Errno::check(unsafe { libc::pthread_join(thread, std::ptr::null_mut()) })
}

pub fn current() -> libc::pthread_t {
    // SAFETY: no preconditions.
    unsafe { libc::pthread_self() }
}

/// Lets another thread have this core, if one is waiting for it.
pub fn yield_now() {
    let _ = syscall!(sched_yield());
}

/// Names the calling thread. The kernel keeps 15 bytes.
pub fn set_name(name: &CStr) -> Result {
    syscall!(prctl(libc::PR_SET_NAME, name.as_ptr())).map(drop)
}
