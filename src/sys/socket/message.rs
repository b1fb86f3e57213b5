//! The header that `sendmsg`, `recvmsg` and their batched forms share.

use std::ffi::c_int;
use std::ptr;

use crate::abi::Buf;

/// A header that points to `bufs`, which must outlive its use.
pub fn header(bufs: &[Buf]) -> libc::msghdr {
    libc::msghdr {
        msg_name: ptr::null_mut(),
        msg_namelen: 0,
        msg_iov: bufs.as_ptr().cast_mut().cast(),
        msg_iovlen: bufs.len(),
        msg_control: ptr::null_mut(),
        msg_controllen: 0,
        msg_flags: 0,
    }
}

/// The control messages that the kernel has stored through `header`: level, type and data.
pub fn controls(header: &libc::msghdr) -> impl Iterator<Item = (c_int, c_int, &[u8])> {
    // SAFETY: the kernel wrote well-formed messages within the room that the header describes.
    unsafe {
        let next = |control: &&libc::cmsghdr| libc::CMSG_NXTHDR(header, *control).as_ref();
        std::iter::successors(libc::CMSG_FIRSTHDR(header).as_ref(), next).map(|control| {
            let data = header.msg_control.cast::<u8>().with_addr(libc::CMSG_DATA(control).addr());
            let len = control.cmsg_len - libc::CMSG_LEN(0) as usize;
            (control.cmsg_level, control.cmsg_type, std::slice::from_raw_parts(data, len))
        })
    }
}
