//! Any text converts within its stated length, survives the way back, and agrees with std's.

#![no_main]

use std::ffi::{CString, c_char, c_int};

use uvite_fuzz as _;

unsafe extern "C" {
    fn uv_wtf8_length_as_utf16(wtf8: *const c_char) -> isize;
    fn uv_wtf8_to_utf16(wtf8: *const c_char, units: *mut u16, room: usize);
    fn uv_utf16_length_as_wtf8(units: *const u16, len: isize) -> usize;
    fn uv_utf16_to_wtf8(units: *const u16, len: isize, to: &mut *mut u8, room: &mut usize)
    -> c_int;
}

fn to_units(bytes: &[u8]) -> Option<Vec<u16>> {
    let text = CString::new(bytes).ok()?;
    // SAFETY: a C string, and room for as many units as are stated.
    unsafe {
        let mut units = vec![1; uv_wtf8_length_as_utf16(text.as_ptr()).try_into().ok()?];
        uv_wtf8_to_utf16(text.as_ptr(), units.as_mut_ptr(), units.len());
        assert_eq!(units.pop(), Some(0));
        Some(units)
    }
}

/// Converts into `shortfall` bytes less than are needed.
fn to_bytes(units: &[u16], shortfall: usize) -> Option<Vec<u8>> {
    let (start, len) = (units.as_ptr(), units.len() as isize);
    // SAFETY: a slice, and room for the stated length and a NUL.
    unsafe {
        let needed = uv_utf16_length_as_wtf8(start, len);
        let mut room = needed.checked_sub(shortfall)?;
        let mut bytes = vec![1; room + 1];
        let status = uv_utf16_to_wtf8(start, len, &mut bytes.as_mut_ptr(), &mut room);
        assert_eq!((room, bytes.pop()), (needed, Some(0)));
        (status == 0).then_some(bytes)
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let decoded = to_units(input);
    if let Some(text) = str::from_utf8(input).ok().filter(|text| !text.contains('\0')) {
        assert_eq!(decoded, Some(text.encode_utf16().collect()));
    }
    let units = input.as_chunks().0.iter().map(|&pair| u16::from_ne_bytes(pair));
    let units: Vec<_> = units.filter(|&unit| unit != 0).collect();
    let encoded = to_bytes(&units, 0).unwrap();
    assert_eq!(str::from_utf8(&encoded).ok(), String::from_utf16(&units).ok().as_deref());
    assert_eq!(to_bytes(&units, 1 + input.len() % 4), None);
    assert_eq!(to_units(&encoded), Some(units));
});
