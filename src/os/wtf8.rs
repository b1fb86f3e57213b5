//! Conversion between UTF-16 and WTF-8, which is UTF-8 that also admits lone surrogates.

use std::cell::Cell;
use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;
use std::slice;

use crate::abi::{Errno, Result, Status};
use crate::mem::{Ptr, Text, alloc};

#[inline]
fn is_pair(high: u16, low: u16) -> bool {
    (high >> 10 == 0x36) & (low >> 10 == 0x37)
}

fn wtf8_len(units: &[u16]) -> usize {
    /// Sums of so many fit in 16 bits, of which a vector holds eight.
    const RUN: usize = 1 << 14;
    let alone = |unit| 1 + u16::from(unit >= 0x80) + u16::from(unit >= 0x800);
    // A pair takes four bytes, not two threes.
    let before = |(&unit, &next): (&u16, &u16)| alone(unit) - 2 * u16::from(is_pair(unit, next));
    let Some(&last) = units.last() else { return 0 };
    let runs = units.chunks(RUN).zip(units[1..].chunks(RUN));
    let sums = runs.map(|(run, following)| run.iter().zip(following).map(before).sum::<u16>());
    sums.chain([alone(last)]).map(usize::from).sum()
}

/// Fills `room` with as many bytes as fit. Returns how many, or `None` if that was not all.
fn encode(mut units: &[u16], room: &mut [MaybeUninit<u8>]) -> Option<usize> {
    let mut len = 0;
    let mut put = |bytes: &[u32]| {
        bytes.iter().try_for_each(|&byte| {
            room.get_mut(len)?.write(byte as u8);
            len += 1;
            Some(())
        })
    };
    let tail = |bits: u32| 0x80 | bits & 0x3F;
    while let Some(&unit) = units.split_off_first() {
        match (u32::from(unit), units) {
            (point @ ..0x80, _) => put(&[point]),
            (point @ ..0x800, _) => put(&[0xC0 | point >> 6, tail(point)]),
            (high, &[low, ref rest @ ..]) if is_pair(unit, low) => {
                units = rest;
                let point = 0x1_0000 + ((high & 0x3FF) << 10 | u32::from(low) & 0x3FF);
                put(&[0xF0 | point >> 18, tail(point >> 12), tail(point >> 6), tail(point)])
            }
            (point, _) => put(&[0xE0 | point >> 12, tail(point >> 6), tail(point)]),
        }?;
    }
    Some(len)
}

/// Passes each UTF-16 unit to `emit`. Returns `None` at the first malformed sequence. As in libuv,
/// sequences of three or four bytes may be longer than they need be.
fn decode(mut bytes: &[u8], mut emit: impl FnMut(u16)) -> Option<()> {
    let extend =
        |point: u32, tail: u8| (tail >> 6 == 2).then(|| point << 6 | u32::from(tail & 0x3F));
    loop {
        let point;
        (point, bytes) = match *bytes {
            [] => return Some(()),
            [lead @ 0..0x80, ref rest @ ..] => (lead.into(), rest),
            [lead @ 0xC2..0xE0, a, ref rest @ ..] => (extend((lead & 0x1F).into(), a)?, rest),
            [lead @ 0xE0..0xF0, a, b, ref rest @ ..] => {
                (extend(extend((lead & 0x0F).into(), a)?, b)?, rest)
            }
            [lead @ 0xF0..0xF5, a, b, c, ref rest @ ..] => {
                (extend(extend(extend((lead & 0x07).into(), a)?, b)?, c)?, rest)
            }
            _ => return None,
        };
        match u16::try_from(point) {
            Ok(unit) => emit(unit),
            Err(_) => {
                char::from_u32(point)?.encode_utf16(&mut [0; 2]).iter().for_each(|&u| emit(u))
            }
        }
    }
}

/// # Safety
/// `start` must have `len` units, or end in a NUL if `len` is negative.
unsafe fn units<'a>(start: *const u16, len: isize) -> &'a [u16] {
    if start.is_null() {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe {
        let until_nul = |_| (0..).take_while(|&index| *start.add(index) != 0).count();
        slice::from_raw_parts(start, usize::try_from(len).unwrap_or_else(until_nul))
    }
}

/// Converts into `target`, or into a new block if that is null.
///
/// # Safety
/// Unless null, `target` must have room for `len` bytes and a NUL.
unsafe fn convert(units: &[u16], target: &Cell<*mut c_char>, len: &Cell<usize>) -> Result {
    if target.get().is_null() {
        len.set(wtf8_len(units));
        target.set(alloc::malloc(len.get() + 1)?.as_ptr().cast());
    }
    // No unit takes over three bytes, which bounds a length given as "plenty".
    let capacity = len.get().min(3 * units.len());
    // SAFETY: the caller's promise, or the allocation above.
    let room = unsafe { slice::from_raw_parts_mut(target.get().cast(), capacity + 1) };
    let written = encode(units, &mut room[..capacity]);
    room[written.unwrap_or(capacity)].write(0);
    len.set(written.unwrap_or_else(|| wtf8_len(units)));
    written.map(drop).ok_or(Errno::ENOBUFS)
}

/// Returns how many bytes the text takes as WTF-8, without a NUL.
///
/// # Safety
/// `utf16` must have `utf16_len` units, or end in a NUL if that is -1.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_utf16_length_as_wtf8(
    utf16: *const u16,
    utf16_len: libc::ssize_t,
) -> usize {
    // SAFETY: the caller's promise.
    wtf8_len(unsafe { units(utf16, utf16_len) })
}

/// Converts text to WTF-8 that ends in a NUL, and stores its whole length, without the NUL, in
/// `*wtf8_len_ptr`. If `wtf8_ptr` is NULL, only the length is stored. If `*wtf8_ptr` is NULL, it is
/// set to a new block for the caller to free, or `UV_ENOMEM` is returned. Otherwise the text goes
/// there, and `UV_ENOBUFS` is returned if it had to be cut short.
///
/// # Safety
/// `utf16` must have `utf16_len` units, or end in a NUL if that is -1. Unless NULL, `*wtf8_ptr`
/// must have room for `*wtf8_len_ptr` bytes and one more.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_utf16_to_wtf8(
    utf16: *const u16,
    utf16_len: libc::ssize_t,
    wtf8_ptr: Option<Ptr<Cell<*mut c_char>>>,
    wtf8_len_ptr: Option<Ptr<Cell<usize>>>,
) -> c_int {
    // SAFETY: the caller's promise.
    let units = unsafe { units(utf16, utf16_len) };
    let unreported = Cell::new(0);
    let len = wtf8_len_ptr.as_deref().unwrap_or(&unreported);
    let Some(target) = wtf8_ptr else {
        len.set(wtf8_len(units));
        return 0;
    };
    // SAFETY: the caller's promise.
    unsafe { convert(units, &target, len) }.status()
}

/// Returns how many units the text takes as UTF-16, counting its NUL, or -1 if it is not WTF-8.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_wtf8_length_as_utf16(wtf8: Text) -> libc::ssize_t {
    let mut len = 1;
    wtf8.get().and_then(|text| decode(text.to_bytes(), |_| len += 1)).map_or(-1, |()| len)
}

/// Converts text to UTF-16 that ends in a NUL. It stops early where the text is not WTF-8 or the
/// room runs out; `uv_wtf8_length_as_utf16` tells of both beforehand.
///
/// # Safety
/// `utf16` must have room for `utf16_len` units.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_wtf8_to_utf16(wtf8: Text, utf16: *mut u16, utf16_len: usize) {
    let Some(last) = utf16_len.checked_sub(1) else { return };
    let mut len = 0;
    decode(wtf8.get().unwrap_or_default().to_bytes(), |unit| {
        if len < last {
            // SAFETY: `len` is less than `utf16_len`.
            unsafe { utf16.add(len).write(unit) };
            len += 1;
        }
    });
    // SAFETY: `len` is at most `last`.
    unsafe { utf16.add(len).write(0) };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encoded(units: &[u16], capacity: usize) -> (Result, usize, Vec<u8>) {
        let mut room = vec![0xFF_u8; capacity + 1];
        let (target, len) = (Cell::new(room.as_mut_ptr().cast()), Cell::new(capacity));
        // SAFETY: `room` has a byte more than `capacity`.
        let result = unsafe { convert(units, &target, &len) };
        room.truncate(len.get().min(capacity) + 1);
        assert_eq!(room.pop(), Some(0));
        (result, len.get(), room)
    }

    fn decoded(bytes: &[u8]) -> Option<Vec<u16>> {
        let mut units = Vec::new();
        decode(bytes, |unit| units.push(unit)).map(|()| units)
    }

    #[test]
    fn any_units_survive_the_round_trip_and_valid_ones_give_utf8() {
        let ranges = [0..=0x80, 0x7F..=0x800, 0xD800..=0xDBFF, 0xDC00..=0xDFFF, 0..=0xFFFF];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let units: Vec<u16> = (0..random.usize(..7))
                .map(|_| ranges[random.usize(..ranges.len())].clone())
                .collect::<Vec<_>>()
                .into_iter()
                .map(|range| random.u16(range))
                .collect();
            let (result, len, bytes) = encoded(&units, 32);
            assert_eq!((result, len, wtf8_len(&units)), (Ok(()), bytes.len(), len));
            assert_eq!(decoded(&bytes).as_ref(), Some(&units));
            assert_eq!(str::from_utf8(&bytes).ok(), String::from_utf16(&units).ok().as_deref());
            let cut = random.usize(..=len);
            let result = if cut < len { Err(Errno::ENOBUFS) } else { Ok(()) };
            assert_eq!(encoded(&units, cut), (result, len, bytes[..cut].to_vec()));
        }
    }

    #[test]
    fn long_text_is_measured_wherever_its_pairs_fall() {
        for text in ["世".repeat(70_000), "😀".repeat(40_000), format!("a{}", "😀".repeat(40_000))]
        {
            assert_eq!(wtf8_len(&text.encode_utf16().collect::<Vec<_>>()), text.len());
        }
    }

    #[test]
    fn bytes_decode_as_std_decodes_them() {
        // The leads that WTF-8 and libuv treat more kindly than UTF-8 are left out.
        let alphabet = [0x41, 0x7F, 0x80, 0x8F, 0x90, 0xBF, 0xC1, 0xC2, 0xE1, 0xF1, 0xF4, 0xF5];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..50_000 {
            let bytes: Vec<u8> =
                (0..random.usize(..6)).map(|_| random.choice(alphabet).unwrap()).collect();
            let model = str::from_utf8(&bytes).ok().map(|text| text.encode_utf16().collect());
            assert_eq!(decoded(&bytes), model, "{bytes:x?}");
        }
    }
}
