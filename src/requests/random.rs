//! Random bytes fit for keys.

use std::cell::Cell;
use std::ffi::{c_int, c_uint, c_void};

use crate::abi::{Buf, Errno, Private, ReqType, Result, Status, assert_layout};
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
    private: Private<RandomState, 9>,
}
assert_layout!(Random, 144, r#loop = 64);

struct RandomState {
    filled: Cell<Result>,
    buf: Buf,
    cb: RandomCb,
    job: Job,
}
contains!(Random: Req = base, Job = private as RandomState.job);
owner!(of_job: Job => Random);

static KIND: JobKind = JobKind {
    r#type: ReqType::UV_RANDOM,
    lane: Lane::Work,
    run: |job| {
        let random = of_job(job);
        random.private.filled.set(entropy::fill(random.private.buf));
    },
    finish: |job, outcome| {
        let random = of_job(job);
        let status = outcome.and(random.private.filled.get()).status();
        let (ended, buf, cb) = (random.part::<Req>().end(), random.private.buf, random.private.cb);
        call!(ended, cb(random, status, buf.base.cast(), buf.len));
    },
};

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
    let buf = Buf { base: buf.cast(), len: buflen };
    match (r#loop, req, cb) {
        _ if buflen > c_int::MAX as usize => Errno::E2BIG.0,
        _ if flags != 0 => Errno::EINVAL.0,
        (_, _, None) => entropy::fill(buf).status(),
        (Some(r#loop), Some(req), _) => {
            let state = RandomState { filled: Cell::new(Ok(())), buf, cb, job: Job::new(&KIND) };
            let (base, private) = (Req::new(KIND.r#type), Private::new(state));
            let random = req.write_keeping_data(Random { base, r#loop, private });
            random.part::<Job>().submit(r#loop, random.part()).status()
        }
        _ => Errno::EINVAL.0,
    }
}
