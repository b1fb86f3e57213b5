//! Letting `pthread_cancel` end a loop's thread wherever it would have waited in libc.

use std::ffi::c_int;

const ASYNCHRONOUS: c_int = 1;

unsafe extern "C-unwind" {
    /// Does not return if the thread has been cancelled.
    #[link_name = "pthread_testcancel"]
    pub safe fn point();
    fn pthread_setcanceltype(kind: c_int, old: &mut c_int) -> c_int;
}

/// Makes a raw system call a cancellation point.
///
/// # Safety
/// `call` must be safe to leave at any instruction: it takes no lock and owns nothing.
// A caller with landing pads could be unwound only from its calls.
#[inline(never)]
pub unsafe fn during<T: Copy>(call: impl Fn() -> T + Copy) -> T {
    let mut kind = 0;
    // SAFETY: the caller's promise, and the old kind is put back.
    unsafe {
        pthread_setcanceltype(ASYNCHRONOUS, &mut kind);
        let result = call();
        pthread_setcanceltype(kind, &mut 0);
        result
    }
}
