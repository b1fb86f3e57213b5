//! Starting, ending and naming threads.

use std::ffi::{c_char, c_int, c_uint, c_void};

use crate::abi::{Errno, Result, Status, assert_layout};
use crate::mem::{ConstPtr, Out, Ptr, Text};
use crate::os::output::{put_truncated, until_nul};
use crate::sys::{self, scheduling, system};

/// A thread's identity.
pub type Thread = libc::pthread_t;

/// What a new thread runs.
pub type ThreadCb = Option<extern "C-unwind" fn(arg: *mut c_void)>;

/// Which fields of `uv_thread_options_t` are set.
#[allow(non_camel_case_types, dead_code, reason = "C programs name and make these values")]
#[repr(C)]
pub enum ThreadCreateFlags {
    UV_THREAD_NO_FLAGS = 0x00,
    UV_THREAD_HAS_STACK_SIZE = 0x01,
}

/// How to start a thread.
#[repr(C)]
pub struct ThreadOptions {
    /// Bits of `uv_thread_create_flags`.
    pub flags: c_uint,
    /// In bytes, rounded up to whole pages and to the system's minimum. 0 means the default.
    pub stack_size: usize,
}
assert_layout!(ThreadOptions, 16, stack_size = 8);

/// The stack to give a thread that asks for `requested` bytes, or for 0.
pub fn stack_size(requested: usize) -> Result<usize> {
    const WHEN_UNLIMITED: usize = 2 << 20;
    let page = system::page_size();
    let least = system::setting(libc::_SC_THREAD_STACK_MIN).unwrap_or(libc::PTHREAD_STACK_MIN);
    if requested > 0 {
        return requested.max(least).checked_next_multiple_of(page).ok_or(Errno::EINVAL);
    }
    let limit = system::limit(libc::RLIMIT_STACK).map(|limit| limit as usize / page * page);
    Ok(limit.filter(|&limit| limit >= least).unwrap_or(WHEN_UNLIMITED))
}

fn create(tid: Out<Thread>, requested_stack: usize, entry: ThreadCb, arg: *mut c_void) -> Result {
    let entry = entry.ok_or(Errno::EINVAL)?;
    // SAFETY: only libc calls the entry. It takes a result from a register that the entry leaves
    // unset, and `uv_thread_join` discards that. This spares each thread an allocation.
    let entry =
        unsafe { std::mem::transmute::<extern "C-unwind" fn(_), sys::thread::Entry>(entry) };
    // SAFETY: `tid` is room for a thread's id.
    let tid = unsafe { &mut *tid.as_ptr().cast() };
    sys::thread::spawn(tid, stack_size(requested_stack)?, entry, arg)
}

/// Starts a thread that runs `entry(arg)`. Its stack is as large as `RLIMIT_STACK`, or 2 MiB if
/// that is unlimited. Returns `UV_EAGAIN` if the system has no threads or memory left, and
/// `UV_EINVAL` if `entry` is NULL.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_thread_create(
    tid: Out<Thread>,
    entry: ThreadCb,
    arg: *mut c_void,
) -> c_int {
    create(tid, 0, entry, arg).status()
}

/// As `uv_thread_create`, with options. Returns `UV_EINVAL` for an impossible stack size.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_thread_create_ex(
    tid: Out<Thread>,
    params: ConstPtr<ThreadOptions>,
    entry: ThreadCb,
    arg: *mut c_void,
) -> c_int {
    let has_size = params.flags & ThreadCreateFlags::UV_THREAD_HAS_STACK_SIZE as c_uint != 0;
    create(tid, if has_size { params.stack_size } else { 0 }, entry, arg).status()
}

/// Lets a thread clean up after itself when it ends. It can then no longer be joined. Returns
/// `UV_EINVAL` if it is already detached.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_thread_detach(tid: Ptr<Thread>) -> c_int {
    scheduling::detach(*tid).status()
}

/// Waits for a thread to end. Returns `-EDEADLK` if it is the calling thread.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_thread_join(tid: Ptr<Thread>) -> c_int {
    sys::thread::join(*tid).status()
}

/// Returns the calling thread.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_thread_self() -> Thread {
    sys::thread::current()
}

/// Returns 1 if these are the same thread, and otherwise 0.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_thread_equal(t1: ConstPtr<Thread>, t2: ConstPtr<Thread>) -> c_int {
    c_int::from(*t1 == *t2)
}

/// Names the calling thread with the first 15 bytes of `name`. Returns `UV_EINVAL` for NULL.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_thread_setname(name: Text) -> c_int {
    name.required().and_then(sys::thread::set_name).status()
}

/// Stores as much of a thread's name as fits, and a NUL. Returns `UV_EINVAL` if `name` is NULL or
/// `size` is 0.
///
/// # Safety
/// `name` must have room for `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_thread_getname(
    tid: Ptr<Thread>,
    name: *mut c_char,
    size: usize,
) -> c_int {
    if name.is_null() || size == 0 {
        return Errno::EINVAL.0;
    }
    // SAFETY: the caller's promise.
    scheduling::name(*tid)
        .map(|text| unsafe { put_truncated(name, size, until_nul(&text)) })
        .status()
}
