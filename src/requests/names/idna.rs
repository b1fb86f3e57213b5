//! Host names in the ASCII form that DNS carries: each label with other characters in it becomes
//! `xn--` and its Punycode (RFC 3492). As in libuv, nothing is folded or normalised first.

use std::ffi::CStr;

use crate::abi::{Errno, Result};

/// The full stop, and its ideographic, full-width and half-width forms.
const DOTS: [char; 4] = ['.', '\u{3002}', '\u{ff0e}', '\u{ff61}'];
const LONGEST_NAME: usize = 255;

const DIGITS: &[u8; BASE as usize] = b"abcdefghijklmnopqrstuvwxyz0123456789";
const BASE: u32 = 36;
const LEAST_THRESHOLD: u32 = 1;
const MOST_THRESHOLD: u32 = 26;
const FIRST_BIAS: u32 = 72;
const FIRST_CODE: u32 = 0x80;

pub struct AsciiName {
    bytes: [u8; LONGEST_NAME + 1],
    len: usize,
}

impl AsciiName {
    /// Returns `EINVAL` for a name that is empty, is not UTF-8, or comes out too long.
    pub fn new(name: &[u8]) -> Result<AsciiName> {
        let name = str::from_utf8(name).map_err(|_| Errno::EINVAL)?;
        // Each character yields a byte or more. The limit also keeps Punycode's sums within 32 bits.
        if name.is_empty() || name.chars().nth(LONGEST_NAME).is_some() {
            return Err(Errno::EINVAL);
        }
        let mut ascii = AsciiName { bytes: [0; _], len: 0 };
        for (index, label) in name.split(DOTS).enumerate() {
            if index > 0 {
                ascii.push(b".")?;
            }
            if label.is_ascii() {
                ascii.push(label.as_bytes())
            } else {
                ascii.push_encoded(label)
            }?;
        }
        Ok(ascii)
    }

    pub fn as_c_str(&self) -> &CStr {
        CStr::from_bytes_until_nul(&self.bytes).unwrap_or_default()
    }

    fn push(&mut self, bytes: &[u8]) -> Result {
        let room = self.bytes[..LONGEST_NAME].get_mut(self.len..self.len + bytes.len());
        room.ok_or(Errno::EINVAL)?.copy_from_slice(bytes);
        self.len += bytes.len();
        Ok(())
    }

    /// Writes the ASCII characters, and then for each other one, from the least, how far a decoder
    /// must step through all pairs of code and position to insert it.
    fn push_encoded(&mut self, label: &str) -> Result {
        self.push(b"xn--")?;
        let plain = || label.bytes().filter(u8::is_ascii);
        plain().try_for_each(|byte| self.push(&[byte]))?;
        let plain_count = plain().count() as u32;
        if plain_count > 0 {
            self.push(b"-")?;
        }

        let codes = || label.chars().map(u32::from).zip(0_usize..);
        let insertions = std::iter::successors(Some((FIRST_CODE - 1, usize::MAX)), |&last| {
            codes().filter(|&next| next > last).min()
        });
        let (mut last_code, mut cursor, mut bias) = (FIRST_CODE, 0, FIRST_BIAS);
        for ((code, index), slots) in insertions.skip(1).zip(plain_count + 1..) {
            let position =
                codes().take(index).filter(|(earlier, _)| *earlier <= code).count() as u32;
            let steps = (code - last_code) * slots + position - cursor;
            self.push_number(steps, bias)?;
            bias = adapt(steps, slots, slots == plain_count + 1);
            (last_code, cursor) = (code, position + 1);
        }
        Ok(())
    }

    /// Writes digits from the least significant; one below its threshold is the last.
    fn push_number(&mut self, mut number: u32, bias: u32) -> Result {
        let mut place = BASE;
        loop {
            let threshold = threshold(place, bias);
            let Some(excess) = number.checked_sub(threshold) else {
                return self.push(&[DIGITS[number as usize]]);
            };
            self.push(&[DIGITS[(threshold + excess % (BASE - threshold)) as usize]])?;
            (number, place) = (excess / (BASE - threshold), place + BASE);
        }
    }
}

fn threshold(place: u32, bias: u32) -> u32 {
    place.saturating_sub(bias).clamp(LEAST_THRESHOLD, MOST_THRESHOLD)
}

/// The bias that suits the next number, guessed from the last.
fn adapt(steps: u32, slots: u32, is_first: bool) -> u32 {
    const DAMPING: u32 = 700;
    const SKEW: u32 = 38;
    const SPAN: u32 = BASE - LEAST_THRESHOLD;
    let damped = steps / if is_first { DAMPING } else { 2 };
    let (mut expected, mut bias) = (damped + damped / slots, 0);
    while expected > SPAN * MOST_THRESHOLD / 2 {
        (expected, bias) = (expected / SPAN, bias + BASE);
    }
    bias + (SPAN + 1) * expected / (expected + SKEW)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encode(name: impl AsRef<[u8]>) -> Result<String> {
        Ok(AsciiName::new(name.as_ref())?.as_c_str().to_str().unwrap().to_owned())
    }

    fn decode(label: &str) -> String {
        let Some(encoded) = label.strip_prefix("xn--") else { return label.to_owned() };
        let (plain, numbers) = encoded.rsplit_once('-').unwrap_or(("", encoded));
        let mut text: Vec<char> = plain.chars().collect();
        let (mut code, mut cursor, mut bias) = (FIRST_CODE, 0, FIRST_BIAS);
        let (mut steps, mut weight, mut place) = (0, 1, BASE);
        for byte in numbers.bytes() {
            let digit = DIGITS.iter().position(|&known| known == byte).unwrap() as u32;
            steps += digit * weight;
            if digit >= threshold(place, bias) {
                (weight, place) = (weight * (BASE - threshold(place, bias)), place + BASE);
                continue;
            }
            let slots = text.len() as u32 + 1;
            bias = adapt(steps, slots, text.len() == plain.len());
            (code, cursor) = (code + (cursor + steps) / slots, (cursor + steps) % slots);
            text.insert(cursor as usize, char::from_u32(code).unwrap());
            (cursor, steps, weight, place) = (cursor + 1, 0, 1, BASE);
        }
        text.into_iter().collect()
    }

    #[test]
    fn encodes_known_names() {
        for (name, ascii) in [
            ("Example.test.", "Example.test."),
            ("bücher.test", "xn--bcher-kva.test"),
            ("日本語。test", "xn--wgv71a119e.test"),
            ("испытание", "xn--80akhbyknj4f"),
            ("a..b", "a..b"),
        ] {
            assert_eq!(encode(name).as_deref(), Ok(ascii));
        }
    }

    #[test]
    fn refuses_what_is_no_name() {
        assert!(encode("a".repeat(255)).is_ok());
        for name in [vec![], vec![0xc3], vec![b'a'; 256], "ü.".repeat(40).into_bytes()] {
            assert_eq!(encode(name), Err(Errno::EINVAL));
        }
    }

    #[test]
    fn decoding_gives_the_name_back() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut accepted = 0;
        for _ in 0..3000 {
            let name: String = (0..random.usize(1..90))
                .map(|_| match random.u8(..8) {
                    0 => DOTS[random.usize(..DOTS.len())],
                    1..4 => random.char('-'..='9'),
                    4..7 => random.char('\u{80}'..'\u{90}'),
                    _ => random.char('\u{80}'..),
                })
                .collect();
            if let Ok(ascii) = encode(&name) {
                accepted += 1;
                assert!(ascii.is_ascii() && ascii.len() <= LONGEST_NAME);
                assert!(ascii.split('.').map(decode).eq(name.split(DOTS)), "{name}");
            }
        }
        assert!(accepted > 2000);
    }

    #[test]
    fn the_largest_sums_do_not_overflow() {
        for plain in 0..300 {
            let encoded = encode("a".repeat(plain) + "\u{10ffff}");
            assert!(encoded.is_ok() || plain > 240);
        }
    }
}
