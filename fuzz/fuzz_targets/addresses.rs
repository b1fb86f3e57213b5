//! Addresses are read and printed as libc does it, but for a zone, which is passed over.

#![no_main]

use std::ffi::{CString, c_char, c_int};

use uvite_fuzz as _;

type Octets = [u8; 16];
type Text = [u8; 46];

unsafe extern "C" {
    fn uv_inet_pton(family: c_int, text: *const c_char, octets: &mut Octets) -> c_int;
    fn inet_pton(family: c_int, text: *const c_char, octets: &mut Octets) -> c_int;
    safe fn uv_inet_ntop(family: c_int, octets: &Octets, text: &mut Text, size: usize) -> c_int;
    safe fn inet_ntop(family: c_int, octets: &Octets, text: &mut Text, size: u32) -> usize;
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(text) = CString::new(input) else { return };
    let without_zone = CString::new(input.split(|&byte| byte == b'%').next().unwrap()).unwrap();
    for (family, plain) in [(libc::AF_INET, &text), (libc::AF_INET6, &without_zone)] {
        let (mut ours, mut theirs) = ([0; _], [0; _]);
        // SAFETY: both texts are C strings.
        let (status, found) = unsafe {
            (
                uv_inet_pton(family, text.as_ptr(), &mut ours),
                inet_pton(family, plain.as_ptr(), &mut theirs),
            )
        };
        assert_eq!(status == 0, found == 1);
        if status == 0 {
            let (mut our_text, mut their_text) = ([0; _], [0; _]);
            assert_eq!(uv_inet_ntop(family, &ours, &mut our_text, size_of::<Text>()), 0);
            inet_ntop(family, &theirs, &mut their_text, size_of::<Text>() as u32);
            assert_eq!((ours, our_text), (theirs, their_text));
        }
    }
});
