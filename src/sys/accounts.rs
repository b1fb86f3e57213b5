//! The user and group databases. Each look-up gives `ERANGE` if its `room` is too small.

use std::ffi::{CStr, c_char, c_int};
use std::mem::MaybeUninit;
use std::ptr;

use super::{environment, retry};
use crate::abi::{Errno, Gid, Result, Uid};

pub struct User<'a> {
    pub name: &'a [u8],
    pub uid: Uid,
    pub gid: Gid,
    pub shell: &'a [u8],
    pub home: &'a [u8],
}

type Lookup<T> = unsafe extern "C" fn(u32, *mut T, *mut c_char, usize, *mut *mut T) -> c_int;

fn look_up<T>(call: Lookup<T>, id: u32, room: &mut [MaybeUninit<u8>]) -> Result<T> {
    let (mut entry, mut found) = (MaybeUninit::uninit(), ptr::null_mut());
    let (strings, len) = (room.as_mut_ptr().cast(), room.len());
    // SAFETY: every pointer is valid for the call, and the length is the buffer's.
    retry(|| Errno::check(unsafe { call(id, entry.as_mut_ptr(), strings, len, &mut found) }))?;
    // SAFETY: libc has filled the entry in if it found one.
    if found.is_null() { Err(Errno::ENOENT) } else { Ok(unsafe { entry.assume_init() }) }
}

/// # Safety
/// `field` must be null, as some name services leave it, or a C string that lasts for `'a`.
unsafe fn text<'a>(field: *const c_char) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if field.is_null() { b"" } else { unsafe { CStr::from_ptr(field) }.to_bytes() }
}

pub fn effective_uid() -> Uid {
    // SAFETY: no preconditions.
    unsafe { libc::geteuid() }
}

pub fn user(uid: Uid, room: &mut [MaybeUninit<u8>]) -> Result<User<'_>> {
    let entry = look_up(libc::getpwuid_r, uid, room)?;
    // SAFETY: the strings are in `room`, which stays borrowed.
    let [name, shell, home] =
        [entry.pw_name, entry.pw_shell, entry.pw_dir].map(|field| unsafe { text(field) });
    Ok(User { name, uid: entry.pw_uid, gid: entry.pw_gid, shell, home })
}

/// A group's name, and its members' names.
pub fn group(
    gid: Gid,
    room: &mut [MaybeUninit<u8>],
) -> Result<(&[u8], impl Iterator<Item = &[u8]> + Clone)> {
    let entry = look_up(libc::getgrgid_r, gid, room)?;
    // SAFETY: the strings and their list are in `room`, which stays borrowed.
    Ok(unsafe { (text(entry.gr_name), environment::strings(entry.gr_mem.cast())) })
}
