//! All of libc, with stand-ins for its busiest wrappers. Each makes the system call that glibc does,
//! so a filter that allows one allows the other, and is a cancellation point just if glibc's is.

pub use libc::*;

use super::{entry, gate, padded};

/// A row's call gets the function's parameters, behind any `int` in brackets and before zeros. As in
/// glibc, that `int` is not sign-extended, which a filter could tell.
macro_rules! stand_ins {
    ($($way:ident $number:ident $([$first:ident])? for $name:ident(
        $($parameter:ident: $type:ty),*
    ) -> $result:ty;)*) => {$(
        /// # Safety
        /// As for libc's.
        #[inline(always)]
        pub unsafe fn $name($($parameter: $type),*) -> $result {
            if gate::may_skip(libc::$name as *const ()) {
                let arguments = padded([$($first as c_uint as usize,)? $($parameter as usize),*]);
                // SAFETY: the caller's promise, and the gate is open.
                return unsafe { entry::$way($number, &arguments) } as $result;
            }
            // SAFETY: the caller's promise.
            unsafe { libc::$name($($parameter),*) }
        }
    )*};
}

stand_ins! {
    plain SYS_sched_yield for sched_yield() -> c_int;
    plain SYS_epoll_ctl for
        epoll_ctl(epoll: c_int, operation: c_int, fd: c_int, event: *mut epoll_event) -> c_int;
    cancellable_wait SYS_epoll_wait for
        epoll_wait(epoll: c_int, events: *mut epoll_event, most: c_int, timeout: c_int) -> c_int;
    plain SYS_inotify_add_watch for
        inotify_add_watch(fd: c_int, path: *const c_char, mask: u32) -> c_int;
    plain SYS_inotify_rm_watch for inotify_rm_watch(fd: c_int, watch: c_int) -> c_int;

    cancellable SYS_openat[AT_FDCWD] for
        open(path: *const c_char, flags: c_int, mode: mode_t) -> c_int;
    cancellable SYS_read for read(fd: c_int, room: *mut c_void, len: usize) -> isize;
    cancellable SYS_write for write(fd: c_int, bytes: *const c_void, len: usize) -> isize;
    cancellable SYS_writev for writev(fd: c_int, parts: *const iovec, count: c_int) -> isize;
    cancellable SYS_pread64 for pread(fd: c_int, room: *mut c_void, len: usize, at: off_t) -> isize;
    cancellable SYS_pwrite64 for
        pwrite(fd: c_int, bytes: *const c_void, len: usize, at: off_t) -> isize;
    cancellable SYS_preadv for
        preadv(fd: c_int, parts: *const iovec, count: c_int, at: off_t) -> isize;
    cancellable SYS_pwritev for
        pwritev(fd: c_int, parts: *const iovec, count: c_int, at: off_t) -> isize;
    plain SYS_mkdir for mkdir(path: *const c_char, mode: mode_t) -> c_int;
    plain SYS_unlink for unlink(path: *const c_char) -> c_int;
    plain SYS_rename for rename(path: *const c_char, new_path: *const c_char) -> c_int;
    plain SYS_access for access(path: *const c_char, mode: c_int) -> c_int;
    plain SYS_readlink for readlink(path: *const c_char, room: *mut c_char, len: usize) -> isize;

    plain SYS_socket for socket(family: c_int, kind: c_int, protocol: c_int) -> c_int;
    plain SYS_shutdown for shutdown(fd: c_int, how: c_int) -> c_int;
    plain SYS_setsockopt for setsockopt(
        fd: c_int, level: c_int, name: c_int, value: *const c_void, len: socklen_t
    ) -> c_int;
    plain SYS_getsockopt for getsockopt(
        fd: c_int, level: c_int, name: c_int, value: *mut c_void, len: *mut socklen_t
    ) -> c_int;
    plain SYS_getsockname for
        getsockname(fd: c_int, address: *mut sockaddr, len: *mut socklen_t) -> c_int;
    plain SYS_getpeername for
        getpeername(fd: c_int, address: *mut sockaddr, len: *mut socklen_t) -> c_int;
    cancellable SYS_connect for connect(fd: c_int, to: *const sockaddr, len: socklen_t) -> c_int;
    cancellable SYS_accept4 for
        accept4(fd: c_int, from: *mut sockaddr, len: *mut socklen_t, flags: c_int) -> c_int;

    cancellable SYS_recvfrom for
        recv(fd: c_int, room: *mut c_void, len: usize, flags: c_int) -> isize;
    cancellable SYS_recvfrom for recvfrom(
        fd: c_int, room: *mut c_void, len: usize, flags: c_int, from: *mut sockaddr,
        from_len: *mut socklen_t
    ) -> isize;
    cancellable SYS_recvmsg for recvmsg(fd: c_int, header: *mut msghdr, flags: c_int) -> isize;
    cancellable SYS_recvmmsg for recvmmsg(
        fd: c_int, headers: *mut mmsghdr, most: c_uint, flags: c_int, timeout: *mut timespec
    ) -> c_int;
    cancellable SYS_sendto for
        send(fd: c_int, bytes: *const c_void, len: usize, flags: c_int) -> isize;
    cancellable SYS_sendto for sendto(
        fd: c_int, bytes: *const c_void, len: usize, flags: c_int, to: *const sockaddr,
        to_len: socklen_t
    ) -> isize;
    cancellable SYS_sendmsg for sendmsg(fd: c_int, header: *const msghdr, flags: c_int) -> isize;
    cancellable SYS_sendmmsg for
        sendmmsg(fd: c_int, headers: *mut mmsghdr, count: c_uint, flags: c_int) -> c_int;
    cancellable SYS_splice for splice(
        from: c_int, from_at: *mut loff_t, to: c_int, to_at: *mut loff_t, len: usize, flags: c_uint
    ) -> isize;
}

/// Leaves to libc the paths that the kernel finds too long, or marks as out of the root's reach.
///
/// # Safety
/// `room` must have `len` bytes.
#[inline]
pub unsafe fn getcwd(room: *mut c_char, len: usize) -> *mut c_char {
    // SAFETY: the caller's promise, and a call that succeeds has stored a string.
    unsafe {
        let is_stored = gate::may_skip(libc::getcwd as *const ())
            && entry::plain(SYS_getcwd, &padded([room as usize, len])) > 0
            && *room == b'/' as c_char;
        if is_stored { room } else { libc::getcwd(room, len) }
    }
}
