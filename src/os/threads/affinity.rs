//! Which CPUs a thread runs on.

use std::ffi::{c_char, c_int};

use super::thread::Thread;
use crate::abi::{Errno, Result, Status};
use crate::mem::{Out, Ptr};
use crate::sys::cpus::{self, CpuSet};

/// A byte for each CPU.
type Mask = [u8; libc::CPU_SETSIZE as usize];

/// # Safety
/// Unless null, `raw` must have `size` bytes.
unsafe fn mask(raw: *mut c_char, size: usize) -> Result<Out<Mask>> {
    let raw = if size >= size_of::<Mask>() { raw } else { std::ptr::null_mut() };
    // SAFETY: the caller's promise, and the check above.
    unsafe { Out::from_raw(raw.cast()) }.ok_or(Errno::EINVAL)
}

fn get(thread: Thread, mask: Out<Mask>) -> Result {
    let mut flags = [0; _];
    cpus::affinity(thread)?.to_flags(&mut flags);
    mask.write(flags);
    Ok(())
}

/// Returns how many bytes an affinity mask has: one for each CPU.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_cpumask_size() -> c_int {
    libc::CPU_SETSIZE
}

/// Stores 1 in `cpumask` for each CPU that the thread may run on, and 0 for the rest. Returns
/// `UV_EINVAL` if `mask_size` is less than `uv_cpumask_size()`.
///
/// # Safety
/// `cpumask` must have room for `mask_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_thread_getaffinity(
    tid: Ptr<Thread>,
    cpumask: *mut c_char,
    mask_size: usize,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { mask(cpumask, mask_size) }.and_then(|mask| get(*tid, mask)).status()
}

/// Confines a thread to the CPUs whose bytes in `cpumask` are not 0, first storing its present mask
/// in `oldmask` unless that is NULL. Returns `UV_EINVAL` if `mask_size` is less than
/// `uv_cpumask_size()` or none of the CPUs can be used.
///
/// # Safety
/// Each mask must have `mask_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_thread_setaffinity(
    tid: Ptr<Thread>,
    cpumask: *mut c_char,
    oldmask: *mut c_char,
    mask_size: usize,
) -> c_int {
    // SAFETY: the caller's promise.
    let (new, old) = unsafe { (mask(cpumask, mask_size), mask(oldmask, mask_size).ok()) };
    // SAFETY: the caller has filled this one in.
    let new = new.map(|mask| CpuSet::from_flags(unsafe { &*mask.as_ptr() }));
    let set = |new: CpuSet| {
        old.map_or(Ok(()), |old| get(*tid, old))?;
        cpus::set_affinity(*tid, &new)
    };
    new.and_then(set).status()
}

/// Returns the number of the CPU that the calling thread is running on, or an error code.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_thread_getcpu() -> c_int {
    cpus::current().status()
}
