//! A name is refused, or becomes short ASCII that encodes as itself.

#![no_main]

use uvite_fuzz::idna::AsciiName;

libfuzzer_sys::fuzz_target!(|name: &[u8]| {
    if !name.contains(&0)
        && let Ok(encoded) = AsciiName::new(name)
    {
        let ascii = encoded.as_c_str().to_bytes();
        assert!(ascii.is_ascii() && ascii.len() <= 255);
        assert_eq!(ascii == name, name.is_ascii());
        assert_eq!(AsciiName::new(ascii).unwrap().as_c_str().to_bytes(), ascii);
    }
});
