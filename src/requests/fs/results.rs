//! Reading and releasing what a finished request holds.

use std::ffi::{c_int, c_void};

use super::directories::Dir;
use super::request::FsType::*;
use super::request::{Fs, FsType};
use crate::abi::Stat;
use crate::mem::{ConstPtr, Ptr, Text, alloc};

/// Frees what a finished request holds: its paths, and whatever `req->ptr` leads to except an open
/// directory. It may be called again, and with NULL.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_req_cleanup(req: Option<Ptr<Fs>>) {
    let Some(fs) = req else { return };
    fs.release_arguments();
    fs.release_listing();
    let found = fs.ptr.take();
    match fs.fs_type {
        // SAFETY: these calls leave null or a block from `malloc` there.
        UV_FS_READLINK | UV_FS_REALPATH | UV_FS_STATFS => unsafe { alloc::free(found) },
        UV_FS_READDIR if fs.result.get() > 0 => {
            // SAFETY: this call leaves its directory there, which the program has not closed yet.
            if let Some(dir) = unsafe { Ptr::<Dir>::from_raw(found.cast()) } {
                dir.release_names(fs.result.get() as usize);
            }
        }
        _ => {}
    }
}

/// Returns `req->fs_type`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_get_type(req: ConstPtr<Fs>) -> FsType {
    req.fs_type
}

/// Returns `req->result`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_get_result(req: ConstPtr<Fs>) -> libc::ssize_t {
    req.result.get()
}

/// Returns the `errno` with which the request failed.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_get_system_error(req: ConstPtr<Fs>) -> c_int {
    -req.result.get() as c_int
}

/// Returns `req->ptr`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_get_ptr(req: ConstPtr<Fs>) -> *mut c_void {
    req.ptr.get()
}

/// Returns `req->path`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_get_path(req: ConstPtr<Fs>) -> Text {
    req.path.get()
}

/// Returns `&req->statbuf`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_get_statbuf(req: Ptr<Fs>) -> *mut Stat {
    req.statbuf.as_ptr().cast()
}
