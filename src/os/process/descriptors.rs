//! Plain descriptors: making pairs of them, telling their kind, and keeping them from children.

use std::ffi::c_int;
use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd};

use crate::abi::{File, HandleType, OsFd, OsSock, Result, Status, StdioFlags};
use crate::mem::Out;
use crate::os::output::put;
use crate::sys::{fd, procfs, socket, system};

/// The kind of handle that suits a descriptor.
pub fn guess_handle(file: File) -> HandleType {
    let property = |name| socket::property(file, name).ok();
    match system::file_type(file) {
        Ok(libc::S_IFCHR) if system::is_terminal(file) => HandleType::UV_TTY,
        Ok(libc::S_IFCHR | libc::S_IFREG) => HandleType::UV_FILE,
        Ok(libc::S_IFIFO) => HandleType::UV_NAMED_PIPE,
        Ok(libc::S_IFSOCK) => match property(libc::SO_DOMAIN).zip(property(libc::SO_TYPE)) {
            Some((libc::AF_UNIX, libc::SOCK_STREAM)) => HandleType::UV_NAMED_PIPE,
            Some((libc::AF_INET | libc::AF_INET6, libc::SOCK_STREAM)) => HandleType::UV_TCP,
            Some((libc::AF_INET | libc::AF_INET6, libc::SOCK_DGRAM)) => HandleType::UV_UDP,
            _ => HandleType::UV_UNKNOWN_HANDLE,
        },
        _ => HandleType::UV_UNKNOWN_HANDLE,
    }
}

/// Makes two ends, each blocking or not as its flags say. `make` takes `O_NONBLOCK` or 0, which
/// applies to both ends, and is also `SOCK_NONBLOCK`.
fn pair(flags: [c_int; 2], make: impl FnOnce(c_int) -> Result<[OwnedFd; 2]>) -> Result<[File; 2]> {
    let [first, second] = flags.map(|flags| StdioFlags::UV_NONBLOCK_PIPE.is_in(flags));
    let ends = make(if first && second { libc::O_NONBLOCK } else { 0 })?;
    if first != second {
        fd::set_nonblocking(ends[usize::from(second)].as_raw_fd(), true)?;
    }
    Ok(ends.map(IntoRawFd::into_raw_fd))
}

/// Returns the kind of handle that suits a descriptor: `UV_TTY`, `UV_NAMED_PIPE`, `UV_TCP`,
/// `UV_UDP`, `UV_FILE`, or `UV_UNKNOWN_HANDLE` for anything else or a closed one.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_guess_handle(file: File) -> HandleType {
    guess_handle(file)
}

/// Makes a close-on-exec pipe: `fds[0]` reads what `fds[1]` writes. An end whose flags have
/// `UV_NONBLOCK_PIPE` does not block. Returns `UV_EMFILE` or `UV_ENFILE` if descriptors run out.
///
/// # Safety
/// `fds` must have room for two descriptors.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_pipe(
    fds: *mut File,
    read_flags: c_int,
    write_flags: c_int,
) -> c_int {
    // SAFETY: the caller's promise.
    put(unsafe { Out::from_raw(fds.cast()) }, || pair([read_flags, write_flags], fd::pipe)).status()
}

/// Makes two connected, close-on-exec Unix sockets of a type such as `SOCK_STREAM`. An end whose
/// flags have `UV_NONBLOCK_PIPE` does not block. The errors are those of socketpair(2).
///
/// # Safety
/// `socket_vector` must have room for two descriptors.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_socketpair(
    r#type: c_int,
    protocol: c_int,
    socket_vector: *mut OsSock,
    flags0: c_int,
    flags1: c_int,
) -> c_int {
    let make = |mode| fd::socket_pair(r#type | mode, protocol);
    // SAFETY: the caller's promise.
    put(unsafe { Out::from_raw(socket_vector.cast()) }, || pair([flags0, flags1], make)).status()
}

/// Returns the system's handle for a descriptor. On Linux they are the same.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_get_osfhandle(fd: c_int) -> OsFd {
    fd
}

/// Returns the descriptor for a system's handle. On Linux they are the same.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_open_osfhandle(os_fd: OsFd) -> c_int {
    os_fd
}

/// Marks every open descriptor close-on-exec, so that children get only those passed to them on
/// purpose. Call it early, to cover what this process has itself inherited.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_disable_stdio_inheritance() {
    if system::set_all_cloexec().is_ok() {
        return;
    }
    let mut room = [0; 1024];
    let status = procfs::head(c"/proc/self/status", &mut room).unwrap_or_default();
    let table_size = procfs::field(status, "FDSize").unwrap_or(libc::FD_SETSIZE as u64);
    for file in 0..table_size {
        // Most are not open.
        let _ = fd::set_cloexec(file as File, true);
    }
}
