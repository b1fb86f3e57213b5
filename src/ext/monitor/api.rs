//! Monitoring a loop from C.

use std::ffi::c_int;

use super::loops::{Monitor, State};
use super::{blocked, session};
use crate::abi::{Errno, Result, Status};
use crate::event_loop::{Loop, Phase};
use crate::mem::{Out, Ptr};

/// What a loop has done since monitoring began or was reset. A phase counts once it has ended.
#[repr(C)]
pub struct LoopStats {
    pub turns: u64,
    pub callbacks: u64,
    /// Time in the six phases together. Utilisation is `busy_ns / (busy_ns + waiting_ns)`.
    pub busy_ns: u64,
    /// Time with nothing to do, which is no part of `poll_ns`.
    pub waiting_ns: u64,
    pub timers_ns: u64,
    pub pending_ns: u64,
    pub idle_prepare_ns: u64,
    pub poll_ns: u64,
    pub check_ns: u64,
    pub close_ns: u64,
}

fn with_state(event_loop: Ptr<Loop>, action: impl FnOnce(&mut State) -> Result) -> c_int {
    Monitor::of(event_loop)
        .ok_or(Errno::EINVAL)
        .and_then(|monitor| action(&mut monitor.state.lock()))
        .status()
}

/// Starts measuring a loop, and timing the pool's jobs. Starting twice changes nothing. It takes about
/// 40 KiB and no thread. Call this and the other `uvite_monitor_*` functions on the loop's thread.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_monitor_start(r#loop: Ptr<Loop>) -> c_int {
    Monitor::start(r#loop).map(drop).status()
}

/// Stops measuring a loop and frees its figures, as `uv_loop_close` also does. What the environment
/// asked for, such as a report, goes on.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_monitor_stop(r#loop: Ptr<Loop>) {
    match session::current() {
        Some(_) => Monitor::of(r#loop).into_iter().for_each(blocked::unwatch),
        None => Monitor::stop(r#loop),
    }
}

/// Sets a loop's figures back to zero. Returns `UV_EINVAL` if it is not being monitored.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_monitor_reset(r#loop: Ptr<Loop>) -> c_int {
    with_state(r#loop, |state| {
        state.reset();
        Ok(())
    })
}

/// Gives a loop's counts and the time in each phase. Returns `UV_EINVAL` if it is not being monitored.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_monitor_stats(
    r#loop: Ptr<Loop>,
    stats: Option<Out<LoopStats>>,
) -> c_int {
    with_state(r#loop, |State { record, .. }| {
        stats.ok_or(Errno::EINVAL)?.write(LoopStats {
            turns: record.turns,
            callbacks: record.calls,
            busy_ns: record.busy_ns(),
            waiting_ns: record.time_in(Phase::Waiting),
            timers_ns: record.time_in(Phase::Timers),
            pending_ns: record.time_in(Phase::Pending),
            idle_prepare_ns: record.time_in(Phase::IdleAndPrepare),
            poll_ns: record.time_in(Phase::Poll),
            check_ns: record.time_in(Phase::Check),
            close_ns: record.time_in(Phase::Close),
        });
        Ok(())
    })
}

/// Gives a percentile, from 0 to 100, of the loop's delays, to within 1%. Each turn has one delay: the
/// time spent working between two looks for events, which is the longest that an event could have
/// waited. Returns `UV_EINVAL` for any other percentile, or if the loop is not being monitored.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_monitor_delay(
    r#loop: Ptr<Loop>,
    percentile: f64,
    delay_ns: Option<Out<u64>>,
) -> c_int {
    with_state(r#loop, |state| {
        let delay_ns =
            delay_ns.filter(|_| (0.0..=100.0).contains(&percentile)).ok_or(Errno::EINVAL)?;
        if !state.is_running() {
            state.record.close_delay();
        }
        delay_ns.write(state.record.delay_ns(percentile));
        Ok(())
    })
}
