//! Reading and setting what is known of a file, apart from its contents.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use super::request::FsType::*;
use super::request::{Call, Fs, FsCb};
use crate::abi::{File, Gid, Result, Uid, assert_layout};
use crate::event_loop::Loop;
use crate::mem::{Out, Ptr, Text};
use crate::sys::file::{self, Target};
use crate::sys::stat::stat;

/// The figures of a file system, as statfs(2) describes them.
#[repr(C)]
pub struct Statfs {
    pub f_type: u64,
    pub f_bsize: u64,
    pub f_blocks: u64,
    pub f_bfree: u64,
    pub f_bavail: u64,
    pub f_files: u64,
    pub f_ffree: u64,
    pub f_frsize: u64,
    pub f_spare: [u64; 3],
}
assert_layout!(Statfs, 88);

#[inline]
fn store_stat(fs: &Fs, target: Target) -> Result {
    fs.statbuf.set(MaybeUninit::new(stat(target)?));
    fs.ptr.set(fs.statbuf.as_ptr().cast());
    Ok(())
}

fn store_statfs(fs: Ptr<Fs>) -> Result {
    let found = file::file_system(Target::Path(fs.path()))?;
    let figures = Ptr::allocate(Statfs {
        f_type: found.f_type as u64,
        f_bsize: found.f_bsize as u64,
        f_blocks: found.f_blocks,
        f_bfree: found.f_bfree,
        f_bavail: found.f_bavail,
        f_files: found.f_files,
        f_ffree: found.f_ffree,
        f_frsize: found.f_frsize as u64,
        f_spare: [0; 3],
    })?;
    fs.ptr.set(figures.as_ptr().cast());
    Ok(())
}

fn timespec(seconds: f64) -> libc::timespec {
    let whole = seconds.floor();
    let tv_nsec = match seconds {
        _ if seconds.is_nan() => libc::UTIME_OMIT,
        _ if seconds.is_infinite() => libc::UTIME_NOW,
        _ => (((seconds - whole) * 1e9) as i64).min(999_999_999),
    };
    libc::timespec { tv_sec: whole as i64, tv_nsec }
}

fn set_times(target: Target, atime: f64, mtime: f64) -> Result {
    file::set_times(target, [atime, mtime].map(timespec))
}

/// Fills in `req->statbuf` for the file that `path` leads to, and points `req->ptr` at it.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_stat(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_STAT, cb)
        .path(path)
        .run(|fs| store_stat(&fs, Target::Path(fs.path())))
}

/// As `uv_fs_stat`, but describes a symbolic link itself.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_lstat(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_LSTAT, cb)
        .path(path)
        .run(|fs| store_stat(&fs, Target::Link(fs.path())))
}

/// As `uv_fs_stat`, for an open file.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_fstat(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    file: File,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_FSTAT, cb)
        .file(file)
        .run(move |fs| store_stat(&fs, Target::Open(file)))
}

/// Points `req->ptr` at a `uv_statfs_t` for the file system that holds `path`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_statfs(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_STATFS, cb).path(path).run(store_statfs)
}

/// Checks that the real user may use a file in `mode`: `F_OK`, or any of `R_OK`, `W_OK` and `X_OK`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_access(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    mode: c_int,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_ACCESS, cb).path(path).run(move |fs| file::access(fs.path(), mode))
}

/// Sets a file's permissions.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_chmod(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    mode: c_int,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_CHMOD, cb)
        .path(path)
        .run(move |fs| file::set_mode(Target::Path(fs.path()), mode as libc::mode_t))
}

/// As `uv_fs_chmod`, for an open file.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_fchmod(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    file: File,
    mode: c_int,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_FCHMOD, cb)
        .file(file)
        .run(move |_| file::set_mode(Target::Open(file), mode as libc::mode_t))
}

/// Sets a file's owner and group; -1 leaves either as it is.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_chown(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    uid: Uid,
    gid: Gid,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_CHOWN, cb)
        .path(path)
        .run(move |fs| file::set_owner(Target::Path(fs.path()), uid, gid))
}

/// As `uv_fs_chown`, but changes a symbolic link itself.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_lchown(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    uid: Uid,
    gid: Gid,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_LCHOWN, cb)
        .path(path)
        .run(move |fs| file::set_owner(Target::Link(fs.path()), uid, gid))
}

/// As `uv_fs_chown`, for an open file.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_fchown(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    file: File,
    uid: Uid,
    gid: Gid,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_FCHOWN, cb)
        .file(file)
        .run(move |_| file::set_owner(Target::Open(file), uid, gid))
}

/// Sets when a file was last read and last modified, in seconds since 1970. Either may be
/// `UV_FS_UTIME_NOW` or `UV_FS_UTIME_OMIT`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_utime(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    atime: f64,
    mtime: f64,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_UTIME, cb)
        .path(path)
        .run(move |fs| set_times(Target::Path(fs.path()), atime, mtime))
}

/// As `uv_fs_utime`, but changes a symbolic link itself.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_lutime(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    atime: f64,
    mtime: f64,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_LUTIME, cb)
        .path(path)
        .run(move |fs| set_times(Target::Link(fs.path()), atime, mtime))
}

/// As `uv_fs_utime`, for an open file.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_futime(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    file: File,
    atime: f64,
    mtime: f64,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_FUTIME, cb)
        .file(file)
        .run(move |_| set_times(Target::Open(file), atime, mtime))
}
