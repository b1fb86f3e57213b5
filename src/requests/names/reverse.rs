//! From an address to names.

use std::cell::Cell;
use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;
use std::ptr;

use libc::{sockaddr, sockaddr_storage};

use crate::abi::{Errno, Private, ReqType, Result, Status, assert_layout};
use crate::event_loop::{Loop, Req, call};
use crate::handles::owner;
use crate::mem::{Out, Ptr, contains};
use crate::pool::{Job, JobKind, Lane};
use crate::sys::resolver;

/// Called with 0 and the names, which live in the request; or with an error and NULLs.
pub type GetnameinfoCb = Option<
    extern "C-unwind" fn(
        req: Ptr<Getnameinfo>,
        status: c_int,
        hostname: *const c_char,
        service: *const c_char,
    ),
>;

/// A request for the names of an address's host and service.
#[repr(C)]
pub struct Getnameinfo {
    base: Req,
    /// The loop on which it completes.
    pub r#loop: Option<Ptr<Loop>>,
    private: Private<ReverseState, 22>,
    flags: c_int,
    /// The name of the host.
    pub host: Cell<[MaybeUninit<c_char>; 1025]>,
    /// The name of the service.
    pub service: Cell<[MaybeUninit<c_char>; 32]>,
    retcode: Cell<c_int>,
}
assert_layout!(Getnameinfo, 1320, r#loop = 64, host = 252, service = 1277);

struct ReverseState {
    job: Job,
    cb: GetnameinfoCb,
    address: sockaddr_storage,
}
contains!(Getnameinfo: Req = base, Job = private as ReverseState.job);
owner!(of_job: Job => Getnameinfo);

static KIND: JobKind = JobKind {
    r#type: ReqType::UV_GETNAMEINFO,
    lane: Lane::Lookup,
    run: |job| _ = of_job(job).resolve(),
    finish: |job, outcome| {
        let lookup = of_job(job);
        let status = outcome.map_or(Errno::EAI_CANCELED.0, |()| lookup.retcode.get());
        let (host, service) = match status {
            0 => (lookup.host.as_ptr().cast(), lookup.service.as_ptr().cast()),
            _ => (ptr::null_mut(), ptr::null_mut()),
        };
        let (ended, cb) = (lookup.part::<Req>().end(), lookup.private.cb);
        call!(ended, cb(lookup, status, host, service));
    },
};

impl Getnameinfo {
    fn resolve(&self) -> c_int {
        // SAFETY: until the request is done, only this thread uses the two arrays.
        let (host, service) = unsafe { (&mut *self.host.as_ptr(), &mut *self.service.as_ptr()) };
        self.retcode
            .set(resolver::names(&self.private.address, self.flags, host, service).status());
        self.retcode.get()
    }
}

/// # Safety
/// Unless null, `address` must be as long as its family says.
unsafe fn copy_address(address: *const sockaddr) -> Result<sockaddr_storage> {
    // SAFETY: the caller's promise; and all zeros is a valid storage, with room for either family.
    unsafe {
        let len = match (!address.is_null()).then(|| c_int::from((*address).sa_family)) {
            Some(libc::AF_INET) => size_of::<libc::sockaddr_in>(),
            Some(libc::AF_INET6) => size_of::<libc::sockaddr_in6>(),
            _ => return Err(Errno::EINVAL),
        };
        let mut copy = MaybeUninit::<sockaddr_storage>::zeroed();
        copy.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(address.cast(), len);
        Ok(copy.assume_init())
    }
}

/// Looks up the names of an IPv4 or IPv6 address as getnameinfo(3) does. With no callback the call
/// waits, and leaves them in `req->host` and `req->service`.
///
/// # Safety
/// Unless NULL, `addr` must be as long as its family says.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_getnameinfo(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Getnameinfo>>,
    getnameinfo_cb: GetnameinfoCb,
    addr: *const sockaddr,
    flags: c_int,
) -> c_int {
    // SAFETY: the caller's promise.
    let (Some(room), Ok(address)) = (req, unsafe { copy_address(addr) }) else {
        return Errno::EINVAL.0;
    };
    let lookup = room.write_keeping_data(Getnameinfo {
        base: Req::new(KIND.r#type),
        r#loop,
        private: Private::new(ReverseState { job: Job::new(&KIND), cb: getnameinfo_cb, address }),
        flags,
        host: Cell::new([MaybeUninit::uninit(); _]),
        service: Cell::new([MaybeUninit::uninit(); _]),
        retcode: Cell::new(0),
    });
    match (getnameinfo_cb, r#loop) {
        (None, _) => lookup.resolve(),
        (_, Some(event_loop)) => lookup.part::<Job>().submit(event_loop, lookup.part()).status(),
        (_, None) => Errno::EINVAL.0,
    }
}
