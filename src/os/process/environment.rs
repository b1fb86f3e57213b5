//! Environment variables.

use std::cell::Cell;
use std::ffi::{c_char, c_int};

use crate::abi::{Errno, Result, Status, assert_layout};
use crate::mem::{Out, Ptr, Text, TextBuffer, alloc};
use crate::os::output::{Packed, put_array, put_text};
use crate::sys::environment;

/// An environment variable.
#[repr(C)]
pub struct EnvItem {
    pub name: *mut c_char,
    pub value: *mut c_char,
}
assert_layout!(EnvItem, 16);

fn list() -> Result<Packed<EnvItem>> {
    let entries = environment::entries();
    let mut list = Packed::new(entries.clone().count(), entries.clone())?;
    for entry in entries {
        if let Some(equals) = entry.iter().position(|&byte| byte == b'=') {
            let (name, value) = (list.text(&entry[..equals])?, list.text(&entry[equals + 1..])?);
            list.push(EnvItem { name, value })?;
        }
    }
    Ok(list)
}

/// Copies the whole environment. Release the array with `uv_os_free_environ`. Returns `UV_ENOMEM`
/// if memory runs out. No other thread may be changing the environment.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_os_environ(envitems: Out<*mut EnvItem>, count: Out<c_int>) -> c_int {
    put_array(list(), envitems, count).status()
}

/// Releases an array from `uv_os_environ`, with its strings.
///
/// # Safety
/// `envitems` must be NULL or such an array, and must not be used afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_os_free_environ(envitems: *mut EnvItem, count: c_int) {
    let _ = count;
    // SAFETY: the caller's promise.
    unsafe { alloc::free(envitems) }
}

/// Stores a variable's value, and its length in `*size`. Returns `UV_ENOENT` if it is not set,
/// `UV_EINVAL` for NULL or no room, and `UV_ENOBUFS`, with the size needed in `*size`, for too
/// little. No other thread may be changing the environment.
///
/// # Safety
/// `buffer` must have room for `*size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_os_getenv(
    name: Text,
    buffer: *mut c_char,
    size: Option<Ptr<Cell<usize>>>,
) -> c_int {
    let fill = |out: &TextBuffer| {
        out.put(environment::get(name.required()?).get().ok_or(Errno::ENOENT)?.to_bytes())
    };
    // SAFETY: the caller's promise.
    unsafe { put_text(buffer, size, fill) }
}

/// Sets a variable. Returns `UV_EINVAL` for NULL or for a name that is empty or contains `=`, and
/// `UV_ENOMEM`. No other thread may be using the environment.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_os_setenv(name: Text, value: Text) -> c_int {
    name.required().and_then(|name| environment::set(name, value.required()?)).status()
}

/// Removes a variable, if it is set. Returns `UV_EINVAL` for NULL or for a name that is empty or
/// contains `=`. No other thread may be using the environment.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_os_unsetenv(name: Text) -> c_int {
    name.required().and_then(environment::unset).status()
}
