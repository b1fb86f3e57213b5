//! The names and messages of error codes.

use std::cell::Cell;
use std::ffi::{c_char, c_int};
use std::io::Write;
use std::sync::OnceLock;

use super::output::{put_truncated, until_nul};
use crate::abi::Errno;

/// Room for the text of any `int`, and a NUL.
type UnknownText = [u8; 33];

fn unknown_text(code: c_int) -> UnknownText {
    let mut text = [0; _];
    let _ = write!(&mut text[..], "Unknown system error {code}");
    text
}

/// Callers keep these strings and never free them, so a fixed table holds the first few for good.
#[cold]
fn kept_unknown_text(code: c_int) -> *const c_char {
    static KEPT: [OnceLock<(c_int, UnknownText)>; 128] = [const { OnceLock::new() }; _];
    thread_local! {
        static LATEST: Cell<UnknownText> = const { Cell::new([0; _]) };
    }
    let mut kept = KEPT.iter().map(|slot| slot.get_or_init(|| (code, unknown_text(code))));
    match kept.find(|(known, _)| *known == code) {
        Some((_, text)) => text.as_ptr().cast(),
        None => LATEST.with(|latest| {
            latest.set(unknown_text(code));
            latest.as_ptr().cast_const().cast()
        }),
    }
}

#[inline]
fn name(code: c_int) -> Option<&'static str> {
    Errno(code).describe().map(|(name, _)| name)
}

#[inline]
fn message(code: c_int) -> Option<&'static str> {
    Errno(code).describe().map(|(_, message)| message)
}

fn lend(known: Option<&'static str>, code: c_int) -> *const c_char {
    known.map_or_else(|| kept_unknown_text(code), |text| text.as_ptr().cast())
}

/// # Safety
/// `buf` must have room for `len` bytes.
unsafe fn copy(known: Option<&str>, code: c_int, buf: *mut c_char, len: usize) -> *mut c_char {
    // SAFETY: the caller's promise.
    let put = |text: &[u8]| unsafe { put_truncated(buf, len, text) };
    match known {
        Some(text) => put(&text.as_bytes()[..text.len() - 1]),
        None => put(until_nul(&unknown_text(code))),
    }
    buf
}

/// Returns the message for an error code, or "Unknown system error" and its number. The string is
/// never freed. Once 128 different unknown codes have been seen, that of a further one lasts only
/// until this thread asks about another.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_strerror(err: c_int) -> *const c_char {
    lend(message(err), err)
}

/// Returns the name of an error code, such as "ENOENT". Unknown codes are as for `uv_strerror`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_err_name(err: c_int) -> *const c_char {
    lend(name(err), err)
}

/// Stores as much of an error's message as fits before a NUL, and returns `buf`.
///
/// # Safety
/// `buf` must have room for `buflen` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_strerror_r(
    err: c_int,
    buf: *mut c_char,
    buflen: usize,
) -> *mut c_char {
    // SAFETY: the caller's promise.
    unsafe { copy(message(err), err, buf, buflen) }
}

/// Stores as much of an error's name as fits before a NUL, and returns `buf`.
///
/// # Safety
/// `buf` must have room for `buflen` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_err_name_r(
    err: c_int,
    buf: *mut c_char,
    buflen: usize,
) -> *mut c_char {
    // SAFETY: the caller's promise.
    unsafe { copy(name(err), err, buf, buflen) }
}

/// Returns the error code for an `errno` value. Zero and error codes are returned as they are.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_translate_sys_error(sys_errno: c_int) -> c_int {
    if sys_errno > 0 { -sys_errno } else { sys_errno }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn any_number_of_unknown_codes_keep_their_numbers() {
        // SAFETY: each string is read before the next is asked for, or is among those kept.
        let read = |text| unsafe { CStr::from_ptr(text) }.to_str().unwrap();
        let first = uv_strerror(c_int::MIN);
        for code in 1..1000 {
            assert_eq!(read(uv_err_name(code)), format!("Unknown system error {code}"));
        }
        assert_eq!(read(first), "Unknown system error -2147483648");
        assert_eq!(uv_strerror(c_int::MIN), first);
    }
}
