//! Copying a file.

use std::ffi::{CStr, c_int};
use std::os::fd::{AsRawFd, IntoRawFd};

use super::request::FsType::*;
use super::request::{Call, Fs, FsCb};
use super::transfer::Transfer;
use crate::abi::{Errno, File, Result, Stat, Timespec};
use crate::event_loop::Loop;
use crate::mem::{Out, Ptr, Text};
use crate::sys::file::{self, Target};
use crate::sys::stat::stat;
use crate::sys::{fd, retry};

/// For `uv_fs_copyfile`: fail with `UV_EEXIST` if the destination exists.
pub const UV_FS_COPYFILE_EXCL: c_int = 1;
/// For `uv_fs_copyfile`: share the source's blocks where the file system can.
pub const UV_FS_COPYFILE_FICLONE: c_int = 2;
/// For `uv_fs_copyfile`: share the source's blocks, or fail.
pub const UV_FS_COPYFILE_FICLONE_FORCE: c_int = 4;

/// An open file, as it was before the copy.
struct End {
    file: File,
    stat: Stat,
}

impl End {
    fn of(file: &impl AsRawFd) -> Result<End> {
        let file = file.as_raw_fd();
        Ok(End { file, stat: stat(Target::Open(file))? })
    }
}

fn copy(path: &CStr, new_path: &CStr, flags: c_int) -> Result {
    let input = fd::open(path, libc::O_RDONLY, 0)?;
    let source = End::of(&input)?;
    if source.stat.is(libc::S_IFDIR) {
        return Err(Errno::EISDIR);
    }
    let exclusive = if flags & UV_FS_COPYFILE_EXCL != 0 { libc::O_EXCL } else { 0 };
    let mode = source.stat.st_mode as libc::mode_t;
    let output = fd::open(new_path, libc::O_WRONLY | libc::O_CREAT | exclusive, mode)?;
    let copy = End::of(&output)?;
    if copy.stat.is_same_file(&source.stat) {
        return Ok(());
    }
    if !copy.stat.is(libc::S_IFREG) {
        return Err(Errno::EINVAL);
    }
    // This fails for another user's file, which is then still whole and is left so.
    let dated = copy_times(&source, &copy);
    if copy.stat.st_size > 0 {
        dated?;
        retry(|| file::truncate(copy.file, 0))?;
    }
    dated
        .and_then(|()| copy_permissions(&source, &copy))
        .and_then(|()| copy_contents(&source, &copy, flags))
        .and_then(|()| fd::close(output.into_raw_fd()))
        .inspect_err(|_| _ = file::unlink(new_path))
}

fn copy_times(source: &End, copy: &End) -> Result {
    let convert = |Timespec { tv_sec, tv_nsec }| libc::timespec { tv_sec, tv_nsec };
    file::set_times(
        Target::Open(copy.file),
        [source.stat.st_atim, source.stat.st_mtim].map(convert),
    )
}

fn copy_permissions(End { stat: wanted, .. }: &End, copy: &End) -> Result {
    let target = Target::Open(copy.file);
    if (wanted.st_uid, wanted.st_gid) != (copy.stat.st_uid, copy.stat.st_gid) {
        // Only a privileged user can give a file away.
        let _ = file::set_owner(target, wanted.st_uid as u32, wanted.st_gid as u32);
    } else if wanted.st_mode == copy.stat.st_mode {
        return Ok(());
    }
    match file::set_mode(target, wanted.st_mode as libc::mode_t) {
        Err(Errno::EPERM) if is_windows_share(target) => Ok(()),
        result => result,
    }
}

/// Such a share has one mode for all its files, and refuses to change it.
fn is_windows_share(target: Target) -> bool {
    const SMB_SMB2_AND_CIFS: [u32; 3] = [0x517b, 0xfe53_4d42, 0xff53_4d42];
    file::file_system(target).is_ok_and(|found| SMB_SMB2_AND_CIFS.contains(&(found.f_type as u32)))
}

fn copy_contents(source: &End, copy: &End, flags: c_int) -> Result {
    if flags & (UV_FS_COPYFILE_FICLONE | UV_FS_COPYFILE_FICLONE_FORCE) != 0 {
        let cloned = file::reflink(copy.file, source.file);
        if cloned.is_ok() || flags & UV_FS_COPYFILE_FICLONE_FORCE != 0 {
            return cloned;
        }
    }
    // A device such as /dev/zero has no end, and would fill the disk.
    if source.stat.is(libc::S_IFCHR) {
        return Ok(());
    }
    let mut transfer = Transfer { output: copy.file, input: source.file, offset: 0 };
    transfer.send(source.stat.st_size as usize)?;
    // Files in /proc, among others, hold more than they state.
    transfer.through_memory(usize::MAX)
}

/// Copies a file's contents and permissions to `new_path`, replacing what is there. `flags` is a set
/// of `UV_FS_COPYFILE_*`. A copy that fails half-way is removed; copying a file onto itself does
/// nothing.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_copyfile(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    new_path: Text,
    flags: c_int,
    cb: FsCb,
) -> c_int {
    let known = UV_FS_COPYFILE_EXCL | UV_FS_COPYFILE_FICLONE | UV_FS_COPYFILE_FICLONE_FORCE;
    Call::new(r#loop, req, UV_FS_COPYFILE, cb)
        .require(flags & !known == 0)
        .paths(path, new_path)
        .run(move |fs| copy(fs.path(), fs.new_path(), flags))
}
