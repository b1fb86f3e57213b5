//! Process ids, priorities, and what this process has used.

use std::ffi::{c_int, c_long};

use crate::abi::{Errno, Pid, Result, Status, assert_layout};
use crate::mem::Out;
use crate::os::output::put;
use crate::sys::{procfs, system};

pub const UV_PRIORITY_LOW: c_int = 19;
#[allow(dead_code, reason = "for C programs")]
pub const UV_PRIORITY_BELOW_NORMAL: c_int = 10;
#[allow(dead_code, reason = "for C programs")]
pub const UV_PRIORITY_NORMAL: c_int = 0;
#[allow(dead_code, reason = "for C programs")]
pub const UV_PRIORITY_ABOVE_NORMAL: c_int = -7;
#[allow(dead_code, reason = "for C programs")]
pub const UV_PRIORITY_HIGH: c_int = -14;
pub const UV_PRIORITY_HIGHEST: c_int = -20;

/// A length of time in seconds and microseconds.
#[repr(C)]
pub struct Timeval {
    pub tv_sec: c_long,
    pub tv_usec: c_long,
}
assert_layout!(Timeval, 16);

/// What a process or thread has used. See getrusage(2).
#[repr(C)]
pub struct Rusage {
    /// CPU time in the program.
    pub ru_utime: Timeval,
    /// CPU time in the kernel.
    pub ru_stime: Timeval,
    /// The most memory that was ever resident, in KiB.
    pub ru_maxrss: u64,
    pub ru_ixrss: u64,
    pub ru_idrss: u64,
    pub ru_isrss: u64,
    /// Page faults that needed no I/O.
    pub ru_minflt: u64,
    /// Page faults that needed I/O.
    pub ru_majflt: u64,
    pub ru_nswap: u64,
    /// Blocks read from storage.
    pub ru_inblock: u64,
    /// Blocks written to storage.
    pub ru_oublock: u64,
    pub ru_msgsnd: u64,
    pub ru_msgrcv: u64,
    pub ru_nsignals: u64,
    /// Times it gave up the CPU to wait.
    pub ru_nvcsw: u64,
    /// Times the CPU was taken from it.
    pub ru_nivcsw: u64,
}
assert_layout!(Rusage, 144, ru_nivcsw = std::mem::offset_of!(libc::rusage, ru_nivcsw));

fn usage(who: c_int) -> Result<Rusage> {
    // SAFETY: both structs are the same eighteen 64-bit numbers, in the same order.
    Ok(unsafe { std::mem::transmute::<libc::rusage, Rusage>(system::usage(who)?) })
}

/// Stores what the whole process has used. Returns `UV_EINVAL` for NULL.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_getrusage(rusage: Option<Out<Rusage>>) -> c_int {
    put(rusage, || usage(libc::RUSAGE_SELF)).status()
}

/// Stores what the calling thread has used. Returns `UV_EINVAL` for NULL.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_getrusage_thread(rusage: Option<Out<Rusage>>) -> c_int {
    put(rusage, || usage(libc::RUSAGE_THREAD)).status()
}

/// Stores how many bytes of the process are in physical memory. Returns `UV_EINVAL` for NULL, or
/// the error from reading `/proc`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_resident_set_memory(rss: Option<Out<usize>>) -> c_int {
    let pages = || procfs::number_in::<usize>(c"/proc/self/statm", 1);
    put(rss, || Ok(pages()?.saturating_mul(system::page_size()))).status()
}

/// Returns this process's id.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_os_getpid() -> Pid {
    std::process::id() as Pid
}

/// Returns the id of this process's parent.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_os_getppid() -> Pid {
    std::os::unix::process::parent_id() as Pid
}

/// Stores a process's nice value, from -20 (most favoured) to 19. A `pid` of 0 means the caller.
/// Returns `UV_ESRCH` if there is no such process, and `UV_EINVAL` for NULL.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_os_getpriority(pid: Pid, priority: Option<Out<c_int>>) -> c_int {
    put(priority, || system::nice(pid)).status()
}

/// Sets a process's nice value. Returns `UV_EINVAL` unless it is from `UV_PRIORITY_HIGHEST` to
/// `UV_PRIORITY_LOW`, `UV_ESRCH` if there is no such process, and `UV_EACCES` or `UV_EPERM` if the
/// change is not allowed.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_os_setpriority(pid: Pid, priority: c_int) -> c_int {
    match priority {
        UV_PRIORITY_HIGHEST..=UV_PRIORITY_LOW => system::set_nice(pid, priority),
        _ => Err(Errno::EINVAL),
    }
    .status()
}
