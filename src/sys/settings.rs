//! Settings from the environment.

use std::ffi::{CStr, c_char};
use std::str::FromStr;

use crate::mem::Text;

unsafe extern "C" {
    fn secure_getenv(name: *const c_char) -> *const c_char;
}

/// A variable's value. A setuid program sees none.
pub fn text(name: &CStr) -> Text {
    // SAFETY: the result is null or a string of the environment, which callers read at once.
    unsafe { Text::from_raw(secure_getenv(name.as_ptr())) }
}

/// A variable's value, if it is a number with at most spaces around it.
pub fn number<T: FromStr>(name: &CStr) -> Option<T> {
    text(name).get()?.to_str().ok()?.trim().parse().ok()
}

/// Whether the user has turned something on or off, if either.
pub fn switch(name: &CStr) -> Option<bool> {
    number::<u32>(name).map(|value| value != 0)
}

/// Whether the user allows spinning.
pub fn may_spin() -> bool {
    switch(c"UVITE_SPIN") != Some(false)
}
