//! The names that lead to files.

use std::ffi::c_int;

use super::request::FsType::*;
use super::request::{Call, Fs, FsCb};
use crate::abi::Result;
use crate::event_loop::Loop;
use crate::mem::{Out, OwnedText, Ptr, Text};
use crate::sys::file;

/// For `uv_fs_symlink` on Windows: the link leads to a directory.
#[allow(dead_code, reason = "only C programs name it")]
pub const UV_FS_SYMLINK_DIR: c_int = 1;
/// For `uv_fs_symlink` on Windows: make a junction point.
#[allow(dead_code, reason = "only C programs name it")]
pub const UV_FS_SYMLINK_JUNCTION: c_int = 2;

fn store_text(fs: Ptr<Fs>, text: Result<OwnedText>) -> Result {
    text.map(|text| fs.ptr.set(text.into_raw().cast()))
}

/// Removes a name of a file that is no directory.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_unlink(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_UNLINK, cb).path(path).run(|fs| file::unlink(fs.path()))
}

/// Moves a file to `new_path`, replacing what is there.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_rename(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    new_path: Text,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_RENAME, cb)
        .paths(path, new_path)
        .run(|fs| file::rename(fs.path(), fs.new_path()))
}

/// Gives the file at `path` a second name.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_link(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    new_path: Text,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_LINK, cb)
        .paths(path, new_path)
        .run(|fs| file::link(fs.path(), fs.new_path()))
}

/// Makes a symbolic link at `new_path` that holds `path`. The flags mean nothing on Linux.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_symlink(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    new_path: Text,
    _flags: c_int,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_SYMLINK, cb)
        .paths(path, new_path)
        .run(|fs| file::symlink(fs.path(), fs.new_path()))
}

/// Points `req->ptr` at the string that a symbolic link holds.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_readlink(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_READLINK, cb)
        .path(path)
        .run(|fs| store_text(fs, file::read_link(fs.path())))
}

/// Points `req->ptr` at the absolute form of `path`, with no links, `.` or `..` in it.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_realpath(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_REALPATH, cb)
        .path(path)
        .run(|fs| store_text(fs, file::real_path(fs.path())))
}
