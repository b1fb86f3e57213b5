//! Sending and receiving datagrams, singly and in batches.

use std::ffi::c_uint;
use std::mem::MaybeUninit;
use std::os::fd::RawFd;
use std::ptr;

use super::{Address, message};
use crate::abi::{Buf, Errno, Result};
use crate::sys::{retry, syscall};

/// The most datagrams in one batch.
pub const BATCH: usize = 20;

/// A datagram to send. Whatever it was made from must stay in place until it has been.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Outgoing(libc::mmsghdr);

impl Outgoing {
    /// An address of length zero means the connected peer.
    #[inline]
    pub fn new(bufs: &[Buf], to: &Address) -> Outgoing {
        let msg_name = if to.len() == 0 { ptr::null_mut() } else { to.as_ptr().cast_mut().cast() };
        let msg_hdr = libc::msghdr { msg_name, msg_namelen: to.len(), ..message::header(bufs) };
        Outgoing(libc::mmsghdr { msg_hdr, msg_len: 0 })
    }
}

/// Sends up to `BATCH` datagrams, and returns how many. Only a failure of the first is an error.
#[inline]
pub fn send(fd: RawFd, datagrams: impl Iterator<Item = Outgoing>) -> Result<usize> {
    let mut batch = [MaybeUninit::uninit(); BATCH];
    let count =
        batch.iter_mut().zip(datagrams).map(|(room, datagram)| room.write(datagram)).count();
    let first = batch.as_mut_ptr().cast::<libc::mmsghdr>();
    let sent = retry(|| match count {
        // SAFETY: the first of the batch is set.
        1 => send_one(fd, unsafe { &(*first).msg_hdr }).map(|_| 1),
        _ => syscall!(sendmmsg(fd, first, count as c_uint, 0)).map(|sent| sent as usize),
    });
    // A full device queue clears, just as a full socket does.
    sent.map_err(|error| if error == Errno::ENOBUFS { Errno::EAGAIN } else { error })
}

/// The kernel has less to copy for `sendto`.
#[inline]
fn send_one(fd: RawFd, header: &libc::msghdr) -> Result<isize> {
    if header.msg_iovlen != 1 {
        return syscall!(sendmsg(fd, header, 0));
    }
    // SAFETY: the header points to one buffer.
    let libc::iovec { iov_base, iov_len } = unsafe { *header.msg_iov };
    syscall!(sendto(fd, iov_base, iov_len, 0, header.msg_name.cast(), header.msg_namelen))
}

/// A datagram that has been read.
#[derive(Clone, Copy)]
pub struct Incoming {
    pub len: usize,
    pub is_truncated: bool,
    pub from: Address,
}

impl Incoming {
    pub const NONE: Incoming = Incoming { len: 0, is_truncated: false, from: Address::NONE };
}

pub fn receive(fd: RawFd, buf: Buf) -> Result<Incoming> {
    let mut len = 0;
    let from = Address::filled_by(|from, from_len| {
        // With `MSG_TRUNC` the result is the whole length, however much of it fitted.
        len = retry(|| {
            syscall!(recvfrom(fd, buf.base.cast(), buf.len, libc::MSG_TRUNC, from, from_len))
        })?;
        Ok(0)
    })?;
    Ok(Incoming { len: buf.len.min(len as usize), is_truncated: len as usize > buf.len, from })
}

/// Reads one datagram into each of up to `BATCH` buffers. Returns how many of `found` it has set.
pub fn receive_many(fd: RawFd, bufs: &[Buf], found: &mut [Incoming; BATCH]) -> Result<usize> {
    let bufs = &bufs[..bufs.len().min(BATCH)];
    let mut headers = [libc::mmsghdr { msg_hdr: message::header(&[]), msg_len: 0 }; BATCH];
    for ((header, buf), incoming) in headers.iter_mut().zip(bufs.chunks(1)).zip(found.iter_mut()) {
        header.msg_hdr = libc::msghdr {
            msg_name: (&raw mut incoming.from).cast(),
            msg_namelen: size_of::<libc::sockaddr_storage>() as libc::socklen_t,
            ..message::header(buf)
        };
    }
    let (first, most) = (headers.as_mut_ptr(), bufs.len() as c_uint);
    let count = retry(|| syscall!(recvmmsg(fd, first, most, 0, ptr::null_mut())))? as usize;
    for (incoming, header) in found.iter_mut().zip(&headers[..count]) {
        incoming.len = header.msg_len as usize;
        incoming.is_truncated = header.msg_hdr.msg_flags & libc::MSG_TRUNC != 0;
    }
    Ok(count)
}

/// Takes an entry from the queue that `IP_RECVERR` fills: the error, and who reported it. The
/// datagram that caused it goes into `buf`.
pub fn receive_error(fd: RawFd, buf: Buf) -> Result<(Errno, Address)> {
    let (mut room, bufs) = ([0usize; 64], [buf]);
    let mut header = libc::msghdr {
        msg_control: room.as_mut_ptr().cast(),
        msg_controllen: size_of_val(&room),
        ..message::header(&bufs)
    };
    retry(|| syscall!(recvmsg(fd, &mut header, libc::MSG_ERRQUEUE)))?;
    let kinds = [(libc::SOL_IP, libc::IP_RECVERR), (libc::SOL_IPV6, libc::IPV6_RECVERR)];
    let report =
        message::controls(&header).find(|&(level, kind, _)| kinds.contains(&(level, kind)));
    let parts =
        report.and_then(|(_, _, data)| data.split_at_checked(size_of::<libc::sock_extended_err>()));
    let (details, offender) = parts.ok_or(Errno::EPROTO)?;
    let number = details.first_chunk().map_or(0, |&bytes| i32::from_ne_bytes(bytes));
    Ok((Errno(-number), Address::from_bytes(offender)))
}
