//! Making and removing directories, and reading them a batch at a time.

#![allow(non_camel_case_types)]

use std::cell::Cell;
use std::ffi::{c_char, c_int};
use std::ptr;

use super::request::FsType::*;
use super::request::{Call, Fs, FsCb};
use crate::abi::{Errno, Private, Result, assert_layout};
use crate::event_loop::Loop;
use crate::mem::{Out, OwnedText, Ptr, Text, alloc};
use crate::sys::directory::{self, Entries};

/// The type of a directory's entry. Some file systems call them all unknown.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum DirentType {
    UV_DIRENT_UNKNOWN,
    UV_DIRENT_FILE,
    UV_DIRENT_DIR,
    UV_DIRENT_LINK,
    UV_DIRENT_FIFO,
    UV_DIRENT_SOCKET,
    UV_DIRENT_CHAR,
    UV_DIRENT_BLOCK,
}

/// An entry of a directory.
#[repr(C)]
pub struct Dirent {
    pub name: *const c_char,
    pub r#type: DirentType,
}

impl Dirent {
    pub fn new(name: *const c_char, file_type: u8) -> Dirent {
        use DirentType::*;
        let r#type = match file_type {
            libc::DT_REG => UV_DIRENT_FILE,
            libc::DT_DIR => UV_DIRENT_DIR,
            libc::DT_LNK => UV_DIRENT_LINK,
            libc::DT_FIFO => UV_DIRENT_FIFO,
            libc::DT_SOCK => UV_DIRENT_SOCKET,
            libc::DT_CHR => UV_DIRENT_CHAR,
            libc::DT_BLK => UV_DIRENT_BLOCK,
            _ => UV_DIRENT_UNKNOWN,
        };
        Dirent { name, r#type }
    }
}

/// An open directory.
#[repr(C)]
pub struct Dir {
    /// The program's array, which `uv_fs_readdir` fills.
    pub dirents: Cell<*mut Dirent>,
    /// The length of that array.
    pub nentries: Cell<usize>,
    reserved: Private<(), 4>,
    private: Private<Cell<Option<Entries>>, 1>,
}
assert_layout!(Dir, 56);

impl Dir {
    fn open(fs: Ptr<Fs>) -> Result {
        let entries = Entries::open(fs.path())?;
        let dir = Ptr::allocate(Dir {
            dirents: Cell::default(),
            nentries: Cell::new(0),
            reserved: Private::default(),
            private: Private::default(),
        })?;
        dir.private.set(Some(entries));
        fs.ptr.set(dir.as_ptr().cast());
        Ok(())
    }

    fn read(&self) -> Result<usize> {
        let mut entries = self.private.take().ok_or(Errno::EINVAL)?;
        let mut count = 0;
        let filled = self.fill(&mut entries, &mut count);
        self.private.set(Some(entries));
        filled.map(|()| count).inspect_err(|_| self.release_names(count))
    }

    fn fill(&self, entries: &mut Entries, count: &mut usize) -> Result {
        while *count < self.nentries.get().min(c_int::MAX as usize)
            && let Some(entry) = entries.read()?
        {
            let name = OwnedText::new(entry.name.to_bytes())?.into_raw();
            // SAFETY: the program's array has `nentries` elements.
            unsafe { self.dirents.get().add(*count).write(Dirent::new(name, entry.file_type)) };
            *count += 1;
        }
        Ok(())
    }

    /// Frees the names of the `count` entries that the last read has filled in.
    pub fn release_names(&self, count: usize) {
        let dirents = self.dirents.get();
        for index in (0..count).take_while(|_| !dirents.is_null()) {
            // SAFETY: `fill` put a name from `malloc` there.
            unsafe { alloc::free((&raw mut (*dirents.add(index)).name).replace(ptr::null())) };
        }
    }
}

impl Call {
    /// Runs `operation` on `dir`, which the request shows as `ptr`.
    fn run_on(
        self,
        dir: Option<Ptr<Dir>>,
        operation: fn(Ptr<Fs>, Ptr<Dir>) -> Result<usize>,
    ) -> c_int {
        let show =
            |fs: Ptr<Fs>| dir.map(|dir| fs.ptr.set(dir.as_ptr().cast())).ok_or(Errno::EINVAL);
        self.prepare(show).run(move |fs| operation(fs, dir.ok_or(Errno::EINVAL)?))
    }
}

/// Makes a directory.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_mkdir(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    mode: c_int,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_MKDIR, cb)
        .path(path)
        .run(move |fs| directory::make(fs.path(), mode as libc::mode_t))
}

/// Makes a new directory, named as `tpl` is but for the `XXXXXX` that must end it. `req->path` is
/// the name.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_mkdtemp(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    tpl: Text,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_MKDTEMP, cb).template(tpl).run(|fs| {
        // SAFETY: the template is the request's own copy.
        unsafe { directory::make_temporary(fs.template()) }
    })
}

/// Removes an empty directory.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_rmdir(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_RMDIR, cb).path(path).run(|fs| directory::remove(fs.path()))
}

/// Opens a directory, and points `req->ptr` at a `uv_dir_t` that lives until `uv_fs_closedir`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_opendir(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_OPENDIR, cb).path(path).run(Dir::open)
}

/// Reads the next entries, other than `.` and `..`, into `dir->dirents`. The result is their number,
/// and 0 at the end. The names live until `uv_fs_req_cleanup`, which must come before
/// `uv_fs_closedir`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_readdir(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    dir: Option<Ptr<Dir>>,
    cb: FsCb,
) -> c_int {
    let dir = dir.filter(|dir| !dir.dirents.get().is_null());
    Call::new(r#loop, req, UV_FS_READDIR, cb).run_on(dir, |_, dir| dir.read())
}

/// Closes and frees a directory that `uv_fs_opendir` has opened.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_closedir(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    dir: Option<Ptr<Dir>>,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_CLOSEDIR, cb).run_on(dir, |fs, dir| {
        fs.ptr.take();
        drop(dir.private.take());
        // SAFETY: `Dir::open` allocated it, and the program has given it up.
        unsafe { dir.free() };
        Ok(0)
    })
}
