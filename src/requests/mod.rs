//! Requests that run on the pool.

mod fs;
mod names;
mod random;
mod work;

use crate::abi::{ReqType, Unchecked};
use crate::event_loop::Req;
use crate::handles::{UdpSend, stream};

/// Returns the size of a type of request, or `SIZE_MAX` if there is no such type.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_req_size(r#type: Unchecked<ReqType>) -> usize {
    use ReqType::*;
    r#type
        .look_up(&[
            (UV_REQ, size_of::<Req>()),
            (UV_CONNECT, size_of::<stream::Connect>()),
            (UV_WRITE, size_of::<stream::Write>()),
            (UV_SHUTDOWN, size_of::<stream::Shutdown>()),
            (UV_UDP_SEND, size_of::<UdpSend>()),
            (UV_FS, size_of::<fs::Fs>()),
            (UV_WORK, size_of::<work::Work>()),
            (UV_GETADDRINFO, size_of::<names::Getaddrinfo>()),
            (UV_GETNAMEINFO, size_of::<names::Getnameinfo>()),
            (UV_RANDOM, size_of::<random::Random>()),
        ])
        .unwrap_or(usize::MAX)
}
