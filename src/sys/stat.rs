//! What the kernel knows of a file.

use std::ffi::{CStr, c_int};
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::file::Target;
use super::{retry, syscall};
use crate::abi::{Errno, Result, Stat, Timespec};

/// Kernels before 4.11 have no `statx`, and the filters of some containers refuse it.
static LACKS_STATX: AtomicBool = AtomicBool::new(false);

#[inline]
pub fn stat(target: Target) -> Result<Stat> {
    let (base, path, flags) = match target {
        Target::Path(path) => (libc::AT_FDCWD, path, 0),
        Target::Link(path) => (libc::AT_FDCWD, path, libc::AT_SYMLINK_NOFOLLOW),
        Target::Open(..0) => return Err(Errno::EBADF),
        Target::Open(fd) => (fd, c"", libc::AT_EMPTY_PATH),
    };
    if LACKS_STATX.load(Relaxed) {
        return without_birth_time(base, path, flags);
    }
    match with_birth_time(base, path, flags) {
        Err(refusal @ (Errno::ENOSYS | Errno::EPERM | Errno::EINVAL | Errno::ENOTSUP)) => {
            let found = without_birth_time(base, path, flags);
            // An error that both calls give, or that one file system gives, says nothing of others.
            if found.is_ok() && matches!(refusal, Errno::ENOSYS | Errno::EPERM) {
                LACKS_STATX.store(true, Relaxed);
            }
            found
        }
        found => found,
    }
}

impl Stat {
    /// Whether the file is of a type such as `S_IFDIR`.
    pub fn is(&self, file_type: libc::mode_t) -> bool {
        self.st_mode as libc::mode_t & libc::S_IFMT == file_type
    }

    pub fn is_same_file(&self, other: &Stat) -> bool {
        (self.st_dev, self.st_ino) == (other.st_dev, other.st_ino)
    }
}

#[inline]
fn with_birth_time(base: c_int, path: &CStr, flags: c_int) -> Result<Stat> {
    const WANTED: u32 = libc::STATX_BASIC_STATS | libc::STATX_BTIME;
    let mut room = MaybeUninit::<libc::statx>::uninit();
    let (path, out) = (path.as_ptr(), room.as_mut_ptr());
    // Some filters make a refused call return a positive number.
    if retry(|| syscall!(syscall(libc::SYS_statx, base, path, flags, WANTED, out)))? != 0 {
        return Err(Errno::ENOSYS);
    }
    // SAFETY: the call succeeded, so it has filled the struct in.
    let found = unsafe { room.assume_init_ref() };
    let time = |time: libc::statx_timestamp| Timespec {
        tv_sec: time.tv_sec,
        tv_nsec: time.tv_nsec.into(),
    };
    Ok(Stat {
        st_dev: libc::makedev(found.stx_dev_major, found.stx_dev_minor),
        st_mode: found.stx_mode.into(),
        st_nlink: found.stx_nlink.into(),
        st_uid: found.stx_uid.into(),
        st_gid: found.stx_gid.into(),
        st_rdev: libc::makedev(found.stx_rdev_major, found.stx_rdev_minor),
        st_ino: found.stx_ino,
        st_size: found.stx_size,
        st_blksize: found.stx_blksize.into(),
        st_blocks: found.stx_blocks,
        st_flags: 0,
        st_gen: 0,
        st_atim: time(found.stx_atime),
        st_mtim: time(found.stx_mtime),
        st_ctim: time(found.stx_ctime),
        st_birthtim: time(found.stx_btime),
    })
}

/// The time of the last change stands in for the birth. glibc exports `fstatat` only from 2.33.
#[cold]
#[allow(clippy::useless_conversion, reason = "the fields' widths differ between architectures")]
fn without_birth_time(base: c_int, path: &CStr, flags: c_int) -> Result<Stat> {
    let mut room = MaybeUninit::<libc::stat>::uninit();
    retry(|| {
        syscall!(syscall(libc::SYS_newfstatat, base, path.as_ptr(), room.as_mut_ptr(), flags))
    })?;
    // SAFETY: the call succeeded, so it has filled the struct in.
    let found = unsafe { room.assume_init_ref() };
    let changed = Timespec { tv_sec: found.st_ctime, tv_nsec: found.st_ctime_nsec };
    Ok(Stat {
        st_dev: found.st_dev,
        st_mode: found.st_mode.into(),
        st_nlink: found.st_nlink.into(),
        st_uid: found.st_uid.into(),
        st_gid: found.st_gid.into(),
        st_rdev: found.st_rdev,
        st_ino: found.st_ino,
        st_size: found.st_size as u64,
        st_blksize: found.st_blksize as u64,
        st_blocks: found.st_blocks as u64,
        st_flags: 0,
        st_gen: 0,
        st_atim: Timespec { tv_sec: found.st_atime, tv_nsec: found.st_atime_nsec },
        st_mtim: Timespec { tv_sec: found.st_mtime, tv_nsec: found.st_mtime_nsec },
        st_ctim: changed,
        st_birthtim: changed,
    })
}
