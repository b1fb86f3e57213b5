//! The program's own jobs, and cancelling any job.

use std::ffi::c_int;

use crate::abi::ReqType::*;
use crate::abi::{Errno, Private, Status, assert_layout};
use crate::event_loop::{Loop, Req, call};
use crate::mem::{Out, Ptr, contains};
use crate::pool::{self, Job, JobKind, Lane};

/// Does the work, on a thread of the pool.
pub type WorkCb = Option<extern "C-unwind" fn(req: Ptr<Work>)>;
/// Called on the loop's thread afterwards, with 0 or `UV_ECANCELED`.
pub type AfterWorkCb = Option<extern "C-unwind" fn(req: Ptr<Work>, status: c_int)>;

/// A request to run a function on the thread pool.
#[repr(C)]
pub struct Work {
    base: Req,
    /// The loop on which it completes.
    pub r#loop: Ptr<Loop>,
    pub work_cb: WorkCb,
    pub after_work_cb: AfterWorkCb,
    private: Private<WorkState, 5>,
}
assert_layout!(Work, 128, r#loop = 64);

struct WorkState {
    job: Job,
}
contains!(Work: Req = base, Job = private as WorkState.job);

fn work_of(job: Ptr<Job>) -> Ptr<Work> {
    // SAFETY: only work requests have jobs of this kind.
    unsafe { job.whole() }
}

static KIND: JobKind = JobKind {
    r#type: UV_WORK,
    lane: Lane::Work,
    run: |job| {
        let work = work_of(job);
        work.work_cb.into_iter().for_each(|work_cb| work_cb(work));
    },
    finish: |job, outcome| {
        let work = work_of(job);
        let (ended, after_work_cb) = (work.part::<Req>().end(), work.after_work_cb);
        call!(ended, after_work_cb(work, outcome.status()));
    },
};

/// Runs `work_cb` on the thread pool, and then `after_work_cb`, which may be NULL, on the loop.
/// Returns `UV_EINVAL` without a `work_cb`, and an error if there is no memory or no thread at all.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_queue_work(
    r#loop: Ptr<Loop>,
    req: Out<Work>,
    work_cb: WorkCb,
    after_work_cb: AfterWorkCb,
) -> c_int {
    if work_cb.is_none() {
        return Errno::EINVAL.0;
    }
    let private = Private::new(WorkState { job: Job::new(&KIND) });
    let work = Work { base: Req::new(UV_WORK), r#loop, work_cb, after_work_cb, private };
    let work = req.write_keeping_data(work);
    work.part::<Job>().submit(r#loop, work.part()).status()
}

/// Cancels a file, name, random or work request that has not started; its callback then comes with
/// `UV_ECANCELED` (`UV_EAI_CANCELED` for names). Returns `UV_EBUSY` if it has started or finished,
/// and `UV_EINVAL` for other requests.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_cancel(req: Ptr<Req>) -> c_int {
    match req.r#type {
        UV_FS | UV_WORK | UV_GETADDRINFO | UV_GETNAMEINFO | UV_RANDOM => pool::cancel(req).status(),
        _ => Errno::EINVAL.0,
    }
}
