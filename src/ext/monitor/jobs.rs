//! The thread pool's figures.

use std::ffi::{c_int, c_uint};

use super::lock::Lock;
use super::record::Tally;
use super::trace::{self, Slice};
use crate::abi::ReqType::{self, *};
use crate::abi::{Errno, Status, Unchecked};
use crate::mem::Out;
use crate::pool::{self, JobKind, JobObserver};

pub const KINDS: [ReqType; 5] = [UV_FS, UV_WORK, UV_GETADDRINFO, UV_GETNAMEINFO, UV_RANDOM];

#[derive(Clone, Copy, Default)]
pub struct Timings {
    pub wait: Tally,
    pub run: Tally,
}

/// By type of request.
pub static TIMINGS: Lock<[Timings; UV_REQ_TYPE_MAX as usize]> =
    Lock::new([Timings { wait: Tally::ZERO, run: Tally::ZERO }; _]);

struct Stopwatch;

impl JobObserver for Stopwatch {
    fn job_ran(&self, kind: &'static JobKind, queued_at: u64, started_at: u64, ended_at: u64) {
        let wait_ns = started_at.saturating_sub(queued_at);
        trace::add(Slice::Job { kind: kind.r#type, wait_ns }, started_at, ended_at);
        let timings = &mut TIMINGS.lock()[kind.r#type as usize];
        timings.wait.add(wait_ns);
        timings.run.add(ended_at - started_at);
    }
}

pub fn start_timing() {
    pool::set_observer(&Stopwatch);
}

/// The thread pool at one moment.
#[repr(C)]
pub struct PoolStats {
    /// How many of the program's jobs may run at once.
    pub size: u64,
    /// The threads that exist.
    pub threads: u64,
    /// The jobs that are running.
    pub running: u64,
    /// The jobs that wait for a thread.
    pub queued: u64,
    /// The jobs that have been taken from the queue so far.
    pub started: u64,
}

/// The finished jobs of one kind.
#[repr(C)]
pub struct JobStats {
    pub count: u64,
    /// Time in the queue.
    pub wait_total_ns: u64,
    pub wait_max_ns: u64,
    /// Time on a thread.
    pub run_total_ns: u64,
    pub run_max_ns: u64,
}

/// Describes the thread pool, which all loops share. Any thread may call it.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_pool_stats(stats: Option<Out<PoolStats>>) -> c_int {
    let Some(stats) = stats else { return Errno::EINVAL.0 };
    let now = pool::stats();
    let [size, threads, running, queued] =
        [now.size, now.threads, now.running, now.queued].map(|count| count as u64);
    stats.write(PoolStats { size, threads, running, queued, started: now.started });
    0
}

/// Gives the times of the pool's `UV_FS`, `UV_WORK`, `UV_GETADDRINFO`, `UV_GETNAMEINFO` or `UV_RANDOM`
/// jobs, for all loops, since the process first monitored one. Any thread may call it. Returns
/// `UV_EINVAL` for other types.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_pool_job_stats(
    r#type: Unchecked<ReqType>,
    stats: Option<Out<JobStats>>,
) -> c_int {
    let (Some(kind), Some(stats)) = (r#type.among(&KINDS), stats) else { return Errno::EINVAL.0 };
    let Timings { wait, run } = TIMINGS.lock()[kind as usize];
    stats.write(JobStats {
        count: run.count,
        wait_total_ns: wait.total_ns,
        wait_max_ns: wait.max_ns,
        run_total_ns: run.total_ns,
        run_max_ns: run.max_ns,
    });
    0
}

/// Sets how many jobs the pool runs at once, from 1 to 1024. Queued jobs start on the new threads at
/// once, and jobs that are running finish. Any thread may call it.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_pool_resize(size: c_uint) -> c_int {
    pool::resize(size as usize).status()
}
