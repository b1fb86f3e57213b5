//! libc's functions, except that the common system calls skip libc where returning through it is dear.
//!
//! A kernel that guards AMD's processors with "Safe RET" leaves its own addresses in the return
//! predictor. A `ret` that is predicted from one of them makes a call such as `recv` a third slower,
//! and each of libc's wrappers ends in such a `ret`. `entry` first gives the predictor other addresses.

#[cfg(target_arch = "x86_64")]
mod entry;
#[cfg(target_arch = "x86_64")]
mod gate;
#[cfg(target_arch = "x86_64")]
mod stand_ins;

use std::ffi::c_long;

#[cfg(not(target_arch = "x86_64"))]
pub use libc::*;
#[cfg(target_arch = "x86_64")]
pub use {gate::note_use, stand_ins::*};

#[cfg(not(target_arch = "x86_64"))]
pub fn note_use() {}

#[inline(always)]
fn padded<const N: usize>(arguments: [usize; N]) -> [usize; 6] {
    std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0))
}

/// Stands in for libc's `syscall`.
///
/// # Safety
/// The arguments must be right for the call.
#[inline(always)]
pub unsafe fn numbered<const N: usize>(number: c_long, arguments: [usize; N]) -> c_long {
    #[cfg(target_arch = "x86_64")]
    if gate::may_skip(libc::syscall as *const ()) {
        // SAFETY: the caller's promise, and the gate is open.
        return unsafe { entry::plain(number, &padded(arguments)) };
    }
    let [first, second, third, fourth, fifth, sixth] = padded(arguments);
    // SAFETY: the caller's promise.
    unsafe { libc::syscall(number, first, second, third, fourth, fifth, sixth) }
}
