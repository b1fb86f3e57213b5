//! The process's environment. As in C, nothing may change it while a value is in use.

use std::ffi::{CStr, c_char};

use super::syscall;
use crate::abi::Result;
use crate::mem::Text;

unsafe extern "C" {
    static mut environ: *const *const c_char;
}

pub fn get(name: &CStr) -> Text {
    // SAFETY: `getenv` returns null or a C string, which lasts until the variable changes.
    unsafe { Text::from_raw(libc::getenv(name.as_ptr())) }
}

pub fn set(name: &CStr, value: &CStr) -> Result {
    syscall!(setenv(name.as_ptr(), value.as_ptr(), 1)).map(drop)
}

pub fn unset(name: &CStr) -> Result {
    syscall!(unsetenv(name.as_ptr())).map(drop)
}

/// The list of entries, as `execve` takes it.
pub fn list() -> *const *const c_char {
    // SAFETY: nothing changes the environment meanwhile.
    unsafe { environ }
}

/// Each `name=value` entry.
pub fn entries<'a>() -> impl Iterator<Item = &'a [u8]> + Clone {
    // SAFETY: `environ` is such a list, or null after `clearenv`.
    unsafe { strings(list()) }
}

/// The strings of a list that ends in a null pointer.
///
/// # Safety
/// Unless null, `list` must be such a list, unchanged for `'a`.
pub unsafe fn strings<'a>(list: *const *const c_char) -> impl Iterator<Item = &'a [u8]> + Clone {
    // SAFETY: the caller's promise; nothing past the null pointer is read.
    (0..).map_while(move |index| unsafe {
        let string = list.as_ref().map(|_| *list.add(index)).filter(|string| !string.is_null())?;
        Some(CStr::from_ptr(string).to_bytes())
    })
}
