//! Calls on files and their names.

use std::ffi::{CStr, c_char, c_int};
use std::mem::MaybeUninit;
use std::os::fd::RawFd;
use std::ptr;

use super::fd::IOV_MAX;
use super::syscall;
use crate::abi::{Buf, Errno, Gid, Result, Uid};
use crate::mem::OwnedText;
use crate::mem::alloc::try_vec;

/// How a call finds its file.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Path(&'a CStr),
    /// As `Path`, but a symbolic link there is the file itself.
    Link(&'a CStr),
    Open(RawFd),
}

/// Reads once into the first `IOV_MAX` buffers, at `offset` or, if that is negative, at the file's
/// position. A signal can interrupt it.
#[inline]
pub fn read(fd: RawFd, bufs: &[Buf], offset: i64) -> Result<usize> {
    let (vectors, count) = (bufs.as_ptr().cast(), bufs.len().min(IOV_MAX) as c_int);
    let read = match (bufs, offset) {
        ([buf], ..0) => syscall!(read(fd, buf.base.cast(), buf.len)),
        ([buf], 0..) => syscall!(pread(fd, buf.base.cast(), buf.len, offset)),
        (_, ..0) => syscall!(readv(fd, vectors, count)),
        (_, 0..) => syscall!(preadv(fd, vectors, count, offset)),
    };
    read.map(|count| count as usize)
}

/// Writes once from the first `IOV_MAX` buffers. `offset` is as for `read`.
#[inline]
pub fn write(fd: RawFd, bufs: &[Buf], offset: i64) -> Result<usize> {
    if offset < 0 {
        return super::fd::write_bufs(fd, bufs);
    }
    let written = super::retry(|| match bufs {
        [buf] => syscall!(pwrite(fd, buf.base.cast(), buf.len, offset)),
        _ => syscall!(pwritev(fd, bufs.as_ptr().cast(), bufs.len().min(IOV_MAX) as c_int, offset)),
    });
    written.map(|count| count as usize)
}

/// Copies between regular files inside the kernel. The raw call avoids old glibc's slow stand-in.
pub fn copy_range(output: RawFd, input: RawFd, mut offset: i64, len: usize) -> Result<usize> {
    let at_position = ptr::null_mut::<i64>();
    syscall!(syscall(
        libc::SYS_copy_file_range,
        input,
        &raw mut offset,
        output,
        at_position,
        len,
        0
    ))
    .map(|count| count as usize)
}

pub fn send(output: RawFd, input: RawFd, mut offset: i64, len: usize) -> Result<usize> {
    syscall!(sendfile(output, input, &mut offset, len)).map(|count| count as usize)
}

/// Makes `output` share the blocks of `input`.
pub fn reflink(output: RawFd, input: RawFd) -> Result {
    syscall!(ioctl(output, libc::FICLONE, input)).map(drop)
}

/// Sleeps until a write to `fd` would make progress or fail.
pub fn wait_until_writable(fd: RawFd) -> Result {
    let mut request = libc::pollfd { fd, events: libc::POLLOUT, revents: 0 };
    super::retry(|| syscall!(poll(&mut request, 1, -1))).map(drop)
}

pub fn truncate(fd: RawFd, len: i64) -> Result {
    syscall!(ftruncate(fd, len)).map(drop)
}

pub fn sync(fd: RawFd) -> Result {
    syscall!(fsync(fd)).map(drop)
}

pub fn sync_data(fd: RawFd) -> Result {
    syscall!(fdatasync(fd)).map(drop)
}

pub fn access(path: &CStr, mode: c_int) -> Result {
    syscall!(access(path.as_ptr(), mode)).map(drop)
}

pub fn set_mode(target: Target, mode: libc::mode_t) -> Result {
    match target {
        Target::Path(path) => syscall!(chmod(path.as_ptr(), mode)).map(drop),
        Target::Link(_) => Err(Errno::ENOTSUP),
        Target::Open(fd) => syscall!(fchmod(fd, mode)).map(drop),
    }
}

pub fn set_owner(target: Target, uid: Uid, gid: Gid) -> Result {
    match target {
        Target::Path(path) => syscall!(chown(path.as_ptr(), uid, gid)),
        Target::Link(path) => syscall!(lchown(path.as_ptr(), uid, gid)),
        Target::Open(fd) => syscall!(fchown(fd, uid, gid)),
    }
    .map(drop)
}

/// Sets the times of last access and last modification.
pub fn set_times(target: Target, times: [libc::timespec; 2]) -> Result {
    let by_name = |path: &CStr, flags: c_int| {
        syscall!(utimensat(libc::AT_FDCWD, path.as_ptr(), times.as_ptr(), flags))
    };
    match target {
        Target::Path(path) => by_name(path, 0),
        Target::Link(path) => by_name(path, libc::AT_SYMLINK_NOFOLLOW),
        Target::Open(fd) => syscall!(futimens(fd, times.as_ptr())),
    }
    .map(drop)
}

pub fn unlink(path: &CStr) -> Result {
    syscall!(unlink(path.as_ptr())).map(drop)
}

pub fn rename(path: &CStr, new_path: &CStr) -> Result {
    syscall!(rename(path.as_ptr(), new_path.as_ptr())).map(drop)
}

pub fn link(path: &CStr, new_path: &CStr) -> Result {
    syscall!(link(path.as_ptr(), new_path.as_ptr())).map(drop)
}

pub fn symlink(contents: &CStr, new_path: &CStr) -> Result {
    syscall!(symlink(contents.as_ptr(), new_path.as_ptr())).map(drop)
}

/// What a symbolic link holds, however long: links in /proc state no true size.
pub fn read_link(path: &CStr) -> Result<OwnedText> {
    let mut room = 1024;
    loop {
        let mut bytes = try_vec::<u8>(room)?;
        let len = syscall!(readlink(path.as_ptr(), bytes.as_mut_ptr().cast(), room))? as usize;
        if len < room {
            // SAFETY: the kernel has filled in that many.
            unsafe { bytes.set_len(len) };
            return OwnedText::new(&bytes);
        }
        room *= 4;
    }
}

/// The absolute path with no links, `.` or `..` in it.
pub fn real_path(path: &CStr) -> Result<OwnedText> {
    // SAFETY: given no buffer, `realpath` returns null or a string from libc's `malloc`.
    unsafe {
        let found = libc::realpath(path.as_ptr(), ptr::null_mut());
        if found.is_null() {
            return Err(Errno::last());
        }
        let copy = OwnedText::new(CStr::from_ptr(found).to_bytes());
        libc::free(found.cast());
        copy
    }
}

/// Makes and opens a new file, close-on-exec, replacing the `XXXXXX` that ends `template`.
///
/// # Safety
/// `template` must be a writable C string.
pub unsafe fn make_temporary(template: *mut c_char) -> Result<RawFd> {
    let make = || syscall!(mkostemp(template, libc::O_CLOEXEC));
    // SAFETY: the caller's promise.
    unsafe { fill_template(template, make) }
}

/// Repeats `make` if it is interrupted, which leaves the last name that it tried in `template`.
///
/// # Safety
/// `template` must be a writable C string.
pub unsafe fn fill_template<T>(template: *mut c_char, make: impl Fn() -> Result<T>) -> Result<T> {
    const BLANKS: usize = "XXXXXX".len();
    super::retry(|| {
        make().inspect_err(|&error| {
            if error == Errno::EINTR {
                // SAFETY: the caller's promise; libc makes no call for a template without blanks.
                unsafe { template.add(libc::strlen(template) - BLANKS).write_bytes(b'X', BLANKS) };
            }
        })
    })
}

/// The figures of the file system that holds `target`.
pub fn file_system(target: Target) -> Result<libc::statfs> {
    let mut found = MaybeUninit::uninit();
    match target {
        Target::Path(path) | Target::Link(path) => {
            syscall!(statfs(path.as_ptr(), found.as_mut_ptr()))
        }
        Target::Open(fd) => syscall!(fstatfs(fd, found.as_mut_ptr())),
    }?;
    // SAFETY: the call succeeded, so it has filled the struct in.
    Ok(unsafe { found.assume_init() })
}
