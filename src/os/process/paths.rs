//! The program's path, and the working, home and temporary directories.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int};
use std::slice;

use crate::abi::{Errno, Result, Status};
use crate::mem::{Ptr, Text, TextBuffer};
use crate::os::output::{put_text, with_room};
use crate::sys::{accounts, environment, system};

fn working(out: &TextBuffer) -> Result {
    with_room(|room| out.put(system::working_directory(room)?.to_bytes()))
}

fn home(out: &TextBuffer) -> Result {
    match environment::get(c"HOME").get() {
        Some(path) => out.put(path.to_bytes()),
        None => with_room(|room| out.put(accounts::user(accounts::effective_uid(), room)?.home)),
    }
}

fn temporary(out: &TextBuffer) -> Result {
    let mut values = [c"TMPDIR", c"TMP", c"TEMP", c"TEMPDIR"].into_iter().map(environment::get);
    let value = values.find(|value| value.get().is_some()).unwrap_or_default();
    let path = value.get().map_or(&b"/tmp"[..], CStr::to_bytes);
    out.put(path.strip_suffix(b"/").filter(|rest| !rest.is_empty()).unwrap_or(path))
}

/// Stores the working directory, and its length in `*size`. Returns `UV_ENOENT` if it has been
/// removed, `UV_EINVAL` for NULL or no room, and `UV_ENOBUFS`, with the size needed in `*size`, for
/// too little.
///
/// # Safety
/// `buffer` must have room for `*size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_cwd(
    buffer: *mut c_char,
    size: Option<Ptr<Cell<usize>>>,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { put_text(buffer, size, working) }
}

/// Changes the working directory. Returns an error such as `UV_ENOENT`, `UV_ENOTDIR` or `UV_EACCES`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_chdir(dir: Text) -> c_int {
    dir.get().ok_or(Errno::EFAULT).and_then(system::change_directory).status()
}

/// Stores `$HOME`, or if that is not set the effective user's home directory, and its length in
/// `*size`. The errors are those of `uv_cwd` and `uv_os_get_passwd`.
///
/// # Safety
/// `buffer` must have room for `*size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_os_homedir(
    buffer: *mut c_char,
    size: Option<Ptr<Cell<usize>>>,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { put_text(buffer, size, home) }
}

/// Stores the first of `$TMPDIR`, `$TMP`, `$TEMP` and `$TEMPDIR` that is set, or else "/tmp", less
/// any final slash, and its length in `*size`. Returns `UV_EINVAL` and `UV_ENOBUFS` as `uv_cwd` does.
///
/// # Safety
/// `buffer` must have room for `*size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_os_tmpdir(
    buffer: *mut c_char,
    size: Option<Ptr<Cell<usize>>>,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { put_text(buffer, size, temporary) }
}

/// Stores as much of the program's path as fits before a NUL, and that length in `*size`. Returns
/// `UV_EINVAL` for NULL or no room, and `UV_ENOENT` if `/proc` is not mounted.
///
/// # Safety
/// `buffer` must have room for `*size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_exepath(
    buffer: *mut c_char,
    size: Option<Ptr<Cell<usize>>>,
) -> c_int {
    let Some(size) = size.filter(|size| size.get() > 0 && !buffer.is_null()) else {
        return Errno::EINVAL.0;
    };
    let last = (size.get() - 1).min(libc::PATH_MAX as usize);
    // SAFETY: the caller's promise.
    let room = unsafe { slice::from_raw_parts_mut(buffer.cast(), last + 1) };
    let stored = system::executable(&mut room[..last]).map(|len| {
        room[len].write(0);
        size.set(len);
    });
    stored.status()
}
