//! Facts about the machine and about this process.

use std::ffi::{CStr, c_int, c_long};
use std::mem::MaybeUninit;

use super::{direct, retry, syscall};
use crate::abi::{Errno, Pid, Result};

/// The struct of plain numbers that `call` fills in.
///
/// # Safety
/// All zeros must be a valid `T`.
unsafe fn filled<T, R>(call: impl FnOnce(*mut T) -> Result<R>) -> Result<T> {
    let mut value = MaybeUninit::zeroed();
    call(value.as_mut_ptr())?;
    // SAFETY: the caller's promise.
    Ok(unsafe { value.assume_init() })
}

/// `query!(rusage, getrusage(who))` calls a function whose last argument is a C struct to fill in.
macro_rules! query {
    ($type:ident, $function:ident($($argument:expr),*)) => {{
        let call = |room: *mut libc::$type| syscall!($function($($argument,)* room));
        // SAFETY: libc's structs hold only numbers.
        unsafe { filled(call) }
    }};
}

pub fn uname() -> Result<libc::utsname> {
    query!(utsname, uname())
}

pub fn info() -> Result<libc::sysinfo> {
    query!(sysinfo, sysinfo())
}

pub fn usage(who: c_int) -> Result<libc::rusage> {
    query!(rusage, getrusage(who))
}

/// How often this thread has given up its core to wait for something.
pub fn sleeps_of_thread() -> Option<i64> {
    usage(libc::RUSAGE_THREAD).ok().map(|usage| usage.ru_nvcsw)
}

/// The `S_IF*` type of an open file.
pub fn file_type(fd: c_int) -> Result<libc::mode_t> {
    query!(stat, syscall(libc::SYS_fstat, fd)).map(|status| status.st_mode & libc::S_IFMT)
}

/// The soft limit on a resource, if it has one.
pub fn limit(resource: libc::__rlimit_resource_t) -> Option<u64> {
    let soft = query!(rlimit, getrlimit(resource)).ok()?.rlim_cur;
    (soft != libc::RLIM_INFINITY).then_some(soft)
}

/// A value from `sysconf`.
pub fn setting(name: c_int) -> Option<usize> {
    syscall!(sysconf(name)).ok().map(|value| value as usize)
}

pub fn page_size() -> usize {
    setting(libc::_SC_PAGESIZE).unwrap_or(4096)
}

/// The nice value of a process or thread; 0 is the calling thread.
pub fn nice(id: Pid) -> Result<c_int> {
    // The raw call returns 20 minus the value, so that no result looks like a failure.
    syscall!(syscall(libc::SYS_getpriority, libc::PRIO_PROCESS, id)).map(|raw| 20 - raw as c_int)
}

pub fn set_nice(id: Pid, nice: c_int) -> Result {
    syscall!(setpriority(libc::PRIO_PROCESS, id as libc::id_t, nice)).map(drop)
}

#[inline]
pub fn time_of_day() -> Result<libc::timeval> {
    let mut time = libc::timeval { tv_sec: 0, tv_usec: 0 };
    syscall!(gettimeofday(&mut time, std::ptr::null_mut()))?;
    Ok(time)
}

pub fn sleep_ms(ms: u32) {
    let (tv_sec, tv_nsec) = (c_long::from(ms / 1000), c_long::from(ms % 1000) * 1_000_000);
    let mut left = libc::timespec { tv_sec, tv_nsec };
    let _ = retry(|| syscall!(nanosleep(&{ left }, &mut left)));
}

/// The working directory, or `ERANGE` if it does not fit.
pub fn working_directory(room: &mut [MaybeUninit<u8>]) -> Result<&CStr> {
    direct::note_use();
    // SAFETY: the length is the buffer's.
    if unsafe { direct::getcwd(room.as_mut_ptr().cast(), room.len()) }.is_null() {
        return Err(Errno::last());
    }
    // SAFETY: `getcwd` has put a C string there.
    Ok(unsafe { CStr::from_ptr(room.as_ptr().cast()) })
}

pub fn change_directory(path: &CStr) -> Result {
    syscall!(chdir(path.as_ptr())).map(drop)
}

/// Stores as much of the program's path as fits, with no NUL, and returns that length.
pub fn executable(room: &mut [MaybeUninit<u8>]) -> Result<usize> {
    match room.len() {
        // The kernel refuses an empty buffer.
        0 => Ok(0),
        len => syscall!(readlink(c"/proc/self/exe".as_ptr(), room.as_mut_ptr().cast(), len))
            .map(|len| len as usize),
    }
}

pub fn is_terminal(fd: c_int) -> bool {
    syscall!(isatty(fd)) == Ok(1)
}

/// Marks every descriptor close-on-exec. Fails before Linux 5.11.
pub fn set_all_cloexec() -> Result {
    syscall!(syscall(libc::SYS_close_range, 0, u32::MAX, libc::CLOSE_RANGE_CLOEXEC)).map(drop)
}
