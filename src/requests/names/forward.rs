//! From names to addresses.

use std::cell::Cell;
use std::ffi::c_int;

use libc::addrinfo;

use super::idna::AsciiName;
use crate::abi::{Errno, Private, ReqType, Result, Status, assert_layout};
use crate::event_loop::{Loop, Req, call};
use crate::handles::owner;
use crate::mem::{ConstPtr, Out, OwnedText, Ptr, Text, alloc, contains};
use crate::pool::{Job, JobKind, Lane};
use crate::sys::resolver;

/// Called with 0 and a list to release with `uv_freeaddrinfo`, or with an error and NULL.
pub type GetaddrinfoCb =
    Option<extern "C-unwind" fn(req: Ptr<Getaddrinfo>, status: c_int, res: *mut addrinfo)>;

/// A request for the addresses of a host and a service.
#[repr(C)]
pub struct Getaddrinfo {
    base: Req,
    /// The loop on which it completes.
    pub r#loop: Option<Ptr<Loop>>,
    private: Private<ForwardState, 9>,
    /// What was found.
    pub addrinfo: Cell<*mut addrinfo>,
    retcode: Cell<c_int>,
}
assert_layout!(Getaddrinfo, 160, r#loop = 64, addrinfo = 144);

struct ForwardState {
    job: Job,
    cb: GetaddrinfoCb,
    /// Held while the request is in the pool.
    query: Cell<Option<Box<Query>>>,
}
contains!(Getaddrinfo: Req = base, Job = private as ForwardState.job);
owner!(of_job: Job => Getaddrinfo);

struct Query {
    node: Option<AsciiName>,
    service: OwnedText,
    hints: Option<addrinfo>,
}

static KIND: JobKind = JobKind {
    r#type: ReqType::UV_GETADDRINFO,
    lane: Lane::Lookup,
    run: |job| {
        let lookup = of_job(job);
        if let Some(query) = lookup.private.query.take() {
            lookup.resolve(&query);
            // Freeing is cheapest on the thread that allocated.
            lookup.private.query.set(Some(query));
        }
    },
    finish: |job, outcome| {
        let lookup = of_job(job);
        drop(lookup.private.query.take());
        outcome.unwrap_or_else(|_| lookup.retcode.set(Errno::EAI_CANCELED.0));
        let (ended, cb) = (lookup.part::<Req>().end(), lookup.private.cb);
        call!(ended, cb(lookup, lookup.retcode.get(), lookup.addrinfo.get()));
    },
};

impl Query {
    fn new(node: Text, service: Text, hints: Option<addrinfo>) -> Result<Query> {
        node.get().or(service.get()).ok_or(Errno::EINVAL)?;
        let node = node.get().map(|node| AsciiName::new(node.to_bytes())).transpose()?;
        let service =
            service.get().map(|service| OwnedText::new(service.to_bytes())).transpose()?;
        Ok(Query { node, service: service.unwrap_or_default(), hints })
    }
}

impl Getaddrinfo {
    fn start(
        r#loop: Option<Ptr<Loop>>,
        room: Option<Out<Getaddrinfo>>,
        cb: GetaddrinfoCb,
        query: Query,
    ) -> Result<c_int> {
        let lookup = room.ok_or(Errno::EINVAL)?.write_keeping_data(Getaddrinfo {
            base: Req::new(KIND.r#type),
            r#loop,
            private: Private::new(ForwardState {
                job: Job::new(&KIND),
                cb,
                query: Cell::new(None),
            }),
            addrinfo: Cell::default(),
            retcode: Cell::new(0),
        });
        if cb.is_none() {
            lookup.resolve(&query);
            return Ok(lookup.retcode.get());
        }
        let event_loop = r#loop.ok_or(Errno::EINVAL)?;
        lookup.private.query.set(Some(alloc::try_box(query)?));
        let submitted = lookup.part::<Job>().submit(event_loop, lookup.part());
        submitted.map(|()| 0).inspect_err(|_| drop(lookup.private.query.take()))
    }

    fn resolve(&self, query: &Query) {
        let node = query.node.as_ref().map(AsciiName::as_c_str);
        let found = resolver::addresses(node, query.service.get(), query.hints.as_ref());
        self.retcode.set(found.map(|list| self.addrinfo.set(list)).status());
    }
}

/// Looks up addresses as getaddrinfo(3) does; one of `node` and `service` may be NULL. `node` is
/// UTF-8, and gets IDNA's encoding; if it is empty, invalid or too long, the call returns
/// `UV_EINVAL`. With no callback the call waits, and leaves the list in `req->addrinfo`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_getaddrinfo(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Getaddrinfo>>,
    getaddrinfo_cb: GetaddrinfoCb,
    node: Text,
    service: Text,
    hints: Option<ConstPtr<addrinfo>>,
) -> c_int {
    Query::new(node, service, hints.map(|hints| *hints))
        .and_then(|query| Getaddrinfo::start(r#loop, req, getaddrinfo_cb, query))
        .status()
}

/// Frees a list of addresses.
///
/// # Safety
/// `ai` must be NULL or a list from `uv_getaddrinfo`, and must not be used afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_freeaddrinfo(ai: *mut addrinfo) {
    if !ai.is_null() {
        // SAFETY: the caller's promise.
        unsafe { libc::freeaddrinfo(ai) }
    }
}
