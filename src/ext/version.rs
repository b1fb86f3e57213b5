//! The release of uvite itself.

use std::ffi::{c_char, c_uint};

const fn part(text: &str) -> u8 {
    match u8::from_str_radix(text, 10) {
        Ok(number) => number,
        Err(_) => panic!("each part of the version must fit in a byte"),
    }
}

/// Returns the version of the uvite library that is loaded, packed as `UVITE_VERSION` is.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_version() -> c_uint {
    const MAJOR: u8 = part(env!("CARGO_PKG_VERSION_MAJOR"));
    const MINOR: u8 = part(env!("CARGO_PKG_VERSION_MINOR"));
    const PATCH: u8 = part(env!("CARGO_PKG_VERSION_PATCH"));
    u32::from_be_bytes([0, MAJOR, MINOR, PATCH])
}

/// Returns that version as text, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_version_string() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
