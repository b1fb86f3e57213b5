//! Random bytes fit for keys.

use std::cell::Cell;
use std::ffi::{c_int, c_uint, c_void};

use crate::abi::{Buf, Errno, Private, ReqType, Status, assert_layout};
use crate::event_loop::{Loop, Req, call};
use crate::handles::owner;
use crate::mem::{Out, Ptr, contains};
use crate::pool::{Job, JobKind, Lane};
use crate::sys::entropy;

/// Called with 0 once all of `buf` is filled, or with an error.
pub type RandomCb =
    Option<extern "C-unwind" fn(req: Ptr<Random>, status: c_int, buf: *mut c_void, buflen: usize)>;

/// A request for random bytes.
#[repr(C)]
pub struct Random {
    base: Req,
    /// The loop on which it completes.
    pub r#loop: Ptr<Loop>,
    status: Cell<c_int>,
    buf: *mut c_void,
    buflen: usize,
    cb: RandomCb,
    private: Private<RandomState, 5>,
}
assert_layout!(Random, 144, r#loop = 64, cb = 96);

struct RandomState {
    job: Job,
}
contains!(Random: Req = base, Job = private as RandomState.job);
owner!(of_job: Job => Random);

static KIND: JobKind = JobKind {
    r#type: ReqType::UV_RANDOM,
    lane: Lane::Work,
    run: |job| {
        let random = of_job(job);
        random.status.set(fill(random.buf, random.buflen));
    },
    finish: |job, outcome| {
        let random = of_job(job);
        outcome.unwrap_or_else(|error| random.status.set(error.0));
        let (ended, cb) = (random.part::<Req>().end(), random.cb);
        call!(ended, cb(random, random.status.get(), random.buf, random.buflen));
    },
};

fn fill(buf: *mut c_void, len: usize) -> c_int {
    entropy::fill(Buf { base: buf.cast(), len }).status()
}

/// Fills `buf` with random bytes from the kernel: on the pool, or with no `cb` at once, needing
/// neither `loop` nor `req`. `flags` must be 0. Returns `UV_E2BIG` for 2 GiB or more.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_random(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Random>>,
    buf: *mut c_void,
    buflen: usize,
    flags: c_uint,
    cb: RandomCb,
) -> c_int {
    match (r#loop, req, cb) {
        _ if buflen > c_int::MAX as usize => Errno::E2BIG.0,
        _ if flags != 0 => Errno::EINVAL.0,
        (_, _, None) => fill(buf, buflen),
        (Some(r#loop), Some(req), _) => {
            let (base, status) = (Req::new(KIND.r#type), Cell::new(0));
            let private = Private::new(RandomState { job: Job::new(&KIND) });
            let random =
                req.write_keeping_data(Random { base, r#loop, status, buf, buflen, cb, private });
            random.part::<Job>().submit(r#loop, random.part()).status()
        }
        _ => Errno::EINVAL.0,
    }
}
