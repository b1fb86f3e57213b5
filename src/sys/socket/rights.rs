//! Passing descriptors over a Unix socket.

use std::mem::MaybeUninit;
use std::os::fd::{OwnedFd, RawFd};

use super::message;
use crate::abi::{Buf, Result};
use crate::sys::{fd, retry, syscall};

/// The most descriptors that the kernel lets one message carry.
pub const MOST_PER_MESSAGE: usize = 253;

#[repr(C)]
struct Rights<const COUNT: usize> {
    header: libc::cmsghdr,
    fds: [RawFd; COUNT],
}

/// Writes from the first `IOV_MAX` buffers, with a copy of `passed`.
pub fn send(socket: RawFd, bufs: &[Buf], passed: RawFd) -> Result<usize> {
    let cmsg_len = std::mem::offset_of!(Rights<1>, fds) + size_of::<RawFd>();
    let control =
        libc::cmsghdr { cmsg_len, cmsg_level: libc::SOL_SOCKET, cmsg_type: libc::SCM_RIGHTS };
    let mut rights = Rights { header: control, fds: [passed] };
    let header = libc::msghdr {
        msg_control: (&raw mut rights).cast(),
        msg_controllen: cmsg_len,
        ..message::header(&bufs[..bufs.len().min(fd::IOV_MAX)])
    };
    retry(|| syscall!(sendmsg(socket, &header, 0))).map(|count| count as usize)
}

/// Reads into `buf`, and hands any descriptors that come along, close-on-exec, to `keep`.
pub fn receive(socket: RawFd, buf: Buf, mut keep: impl FnMut(OwnedFd)) -> Result<usize> {
    // Twice the room, for the credentials or security label that a program may have asked for.
    let (mut room, bufs) = (MaybeUninit::<Rights<{ 2 * MOST_PER_MESSAGE }>>::uninit(), [buf]);
    let mut header = libc::msghdr {
        msg_control: room.as_mut_ptr().cast(),
        msg_controllen: size_of_val(&room),
        ..message::header(&bufs)
    };
    let count = retry(|| syscall!(recvmsg(socket, &mut header, libc::MSG_CMSG_CLOEXEC)))?;
    for (level, kind, data) in message::controls(&header) {
        if (level, kind) == (libc::SOL_SOCKET, libc::SCM_RIGHTS) {
            data.as_chunks()
                .0
                .iter()
                .for_each(|&bytes| keep(fd::adopt(RawFd::from_ne_bytes(bytes))));
        }
    }
    Ok(count as usize)
}
