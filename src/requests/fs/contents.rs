//! Opening, reading, writing and closing files.

use std::ffi::{c_int, c_uint};
use std::os::fd::IntoRawFd;

use super::request::FsType::*;
use super::request::{Call, Fs, FsCb};
use crate::abi::{Buf, File, Result};
use crate::event_loop::Loop;
use crate::mem::{BufList, Out, Ptr, Slice, Text};
use crate::sys::{fd, file};

/// Writes until all is written. A failure after some of it gives the count so far.
fn write_all(file: File, bufs: &BufList, offset: i64) -> Result<usize> {
    let mut total = 0;
    loop {
        let at = if offset < 0 { offset } else { offset.saturating_add(total as i64) };
        let written = match bufs.with_rest(|rest| file::write(file, rest, at)) {
            Ok(written) => written,
            Err(error) if total == 0 => return Err(error),
            Err(_) => return Ok(total),
        };
        total += written;
        // Writing nothing is progress only if it leaves empty buffers behind.
        let is_stuck = written == 0 && bufs.with_rest(|rest| rest[0].len > 0);
        if bufs.advance(written) || is_stuck {
            return Ok(total);
        }
    }
}

/// Opens a file as open(2) does, always close-on-exec. The result is the descriptor.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_open(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    flags: c_int,
    mode: c_int,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_OPEN, cb)
        .path(path)
        .run(move |fs| Ok(fd::open(fs.path(), flags, mode as libc::mode_t)?.into_raw_fd() as usize))
}

/// Makes and opens a new file, named as `tpl` is but for the `XXXXXX` that must end it. The result
/// is the descriptor, and `req->path` is the name, or empty on failure.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_mkstemp(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    tpl: Text,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_MKSTEMP, cb).template(tpl).run(|fs| {
        // SAFETY: the template is the request's own copy, so it has at least its NUL to write to.
        unsafe {
            let made = file::make_temporary(fs.template());
            made.map(|file| file as usize).inspect_err(|_| fs.template().write(0))
        }
    })
}

/// Closes a descriptor.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_close(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    file: File,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_CLOSE, cb).file(file).run(move |_| fd::close(file))
}

/// Reads once into `bufs`, at `offset` or, if that is -1, at the file's position. The result is the
/// number of bytes, which is 0 at the end of the file and may be less than there was room for.
///
/// # Safety
/// `bufs` must have `nbufs` elements. The array is copied; its memory must outlive the request.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_fs_read(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    file: File,
    bufs: Slice<Buf>,
    nbufs: c_uint,
    offset: i64,
    cb: FsCb,
) -> c_int {
    // SAFETY: the caller's promise.
    let bufs = unsafe { bufs.get(nbufs as usize) };
    let call = Call::new(r#loop, req, UV_FS_READ, cb).file(file).require(!bufs.is_empty());
    if cb.is_none() {
        return call.run_now(|_| file::read(file, bufs, offset));
    }
    call.prepare(|fs| fs.bufs.set(bufs)).run(move |fs| {
        let read = fs.bufs.with_rest(|bufs| file::read(file, bufs, offset));
        fs.bufs.clear();
        read
    })
}

/// Writes all of `bufs`, at `offset` or, if that is -1, at the file's position. The result is the
/// number of bytes, which is short only if an error followed them. With no `cb`, more bytes than the
/// return value can count are refused with `UV_EINVAL`.
///
/// # Safety
/// `bufs` must have `nbufs` elements. The array is copied; its memory must outlive the request.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_fs_write(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    file: File,
    bufs: Slice<Buf>,
    nbufs: c_uint,
    offset: i64,
    cb: FsCb,
) -> c_int {
    // SAFETY: the caller's promise.
    let bufs = unsafe { bufs.get(nbufs as usize) };
    let can_count = cb.is_some() || Buf::total_len(bufs) <= c_int::MAX as usize;
    let call =
        Call::new(r#loop, req, UV_FS_WRITE, cb).file(file).require(!bufs.is_empty() && can_count);
    call.prepare(|fs| fs.bufs.set(bufs)).run(move |fs| {
        let written = write_all(file, &fs.bufs, offset);
        fs.bufs.clear();
        written
    })
}

/// Cuts or extends a file to `offset` bytes.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_ftruncate(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    file: File,
    offset: i64,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_FTRUNCATE, cb)
        .file(file)
        .run(move |_| file::truncate(file, offset))
}

/// Waits until a file's contents and attributes are on its storage.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_fsync(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    file: File,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_FSYNC, cb).file(file).run(move |_| file::sync(file))
}

/// As `uv_fs_fsync`, but leaves out attributes that reading the contents does not need.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_fdatasync(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    file: File,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_FDATASYNC, cb).file(file).run(move |_| file::sync_data(file))
}
