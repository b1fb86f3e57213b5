//! The release of libuv that this library stands in for.

use std::ffi::{c_char, c_uint};

/// Returns the libuv version, a byte for each part: `0x013401` is 1.52.1.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_version() -> c_uint {
    u32::from_be_bytes([0, 1, 52, 1])
}

/// Returns the libuv version as text, such as "1.52.1".
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_version_string() -> *const c_char {
    c"1.52.1".as_ptr()
}
