//! The report at the end of a process.

mod json;
mod text;

use std::time::Duration;

use super::jobs::{KINDS, TIMINGS, Timings};
use super::lock::Guard;
use super::loops::{Call, MONITORS, Monitor, State};
use super::output::{self, Page, printable, source_text};
use super::session::Session;
use super::trace;
use crate::abi::Result;
use crate::event_loop::{Phase, Source};
use crate::mem::alloc;
use crate::pool;
use crate::sys::clock;

/// How long loops that are at work on other threads get to list their handles.
const GRACE_NS: u64 = 100 * clock::NS_PER_MS;

const PERCENTILES: [(&str, f64); 4] = [("p50", 50.0), ("p90", 90.0), ("p99", 99.0), ("max", 100.0)];

struct Report<'a> {
    command: &'a str,
    loops: Vec<LoopReport<'a>>,
    forgotten_loops: u64,
    pool: pool::Stats,
    jobs: [(&'static str, Timings); KINDS.len()],
}

struct LoopReport<'a> {
    monitor: &'a Monitor,
    /// Held to the end, so that the loop stands still.
    state: Guard<'a, State>,
    /// The callback that was running, and for how long.
    unfinished: Option<(Call, u64)>,
}

impl LoopReport<'_> {
    fn status(&self) -> &'static str {
        match self.state.phase {
            _ if self.state.is_closed => "closed",
            Phase::Waiting => "waiting",
            _ if self.unfinished.is_some() || self.state.is_running() => "running",
            _ => "stopped",
        }
    }
}

/// `finisher` is the thread that asked, which stays where it is until this is done.
pub fn deliver(session: &Session, finisher: libc::pthread_t) {
    let outcome = with_report(session, finisher, |report| {
        [
            (&session.report, text::write as fn(&Report, &mut Page) -> Result),
            (&session.json, json::write),
        ]
        .map(|(path, write)| {
            let (path, mut page) = (path.as_ref()?.get(), Page::default());
            Some((path, write(report, &mut page).map(|()| page)))
        })
    });
    let pages = outcome
        .inspect_err(|&error| output::say_failed("make the report", error))
        .unwrap_or_default();
    for (path, page) in pages.into_iter().flatten() {
        if let Err(error) = page.and_then(|page| output::append(path, &page.0)) {
            let path = printable(path.unwrap_or(c"standard error").to_bytes());
            output::say_failed(format_args!("write the report to {path}"), error);
        }
    }
}

fn with_report<T>(
    session: &Session,
    finisher: libc::pthread_t,
    action: impl FnOnce(&Report) -> T,
) -> Result<T> {
    let monitors = MONITORS.lock();
    let mut loops = alloc::try_vec(monitors.list.len())?;
    let deadline = clock::now_ns() + GRACE_NS;
    monitors.list.iter().for_each(|monitor| monitor.state.lock().wants_listing = true);
    for monitor in &monitors.list {
        let mut state = with_listing(monitor, finisher, deadline);
        let now = clock::now_ns();
        let unfinished = state.call.map(|call| (call, now - call.since));
        trace::on_behalf_of(state.thread_id, || {
            state.end_call(now);
            state.end_phase(now);
        });
        state.record.close_delay();
        state.record.callbacks.sort_unstable_by_key(|(_, tally)| std::cmp::Reverse(tally.max_ns));
        if state.thread != 0 {
            loops.push(LoopReport { monitor, state, unfinished });
        }
    }
    loops.sort_unstable_by_key(|report| (!report.monitor.is_default, report.monitor.number));
    let jobs =
        KINDS.map(|kind| (source_text(Source::Request(kind)), TIMINGS.lock()[kind as usize]));
    Ok(action(&Report {
        command: &session.command,
        loops,
        forgotten_loops: monitors.forgotten,
        pool: pool::stats(),
        jobs,
    }))
}

/// Locks a loop's state once its listing is as fresh as it can be. If `wants_listing` is still set
/// then, the loop is stuck in a callback on another thread.
fn with_listing(monitor: &Monitor, finisher: libc::pthread_t, deadline: u64) -> Guard<'_, State> {
    loop {
        let mut state = monitor.state.lock();
        // A waiting loop needs the lock before it can go on.
        if state.is_running() && (state.phase == Phase::Waiting || state.thread == finisher) {
            state.alive.take_from(monitor.event_loop);
            state.wants_listing = false;
        }
        state.wants_listing &= state.is_running();
        if !state.wants_listing || clock::now_ns() > deadline {
            return state;
        }
        drop(state);
        std::thread::sleep(Duration::from_millis(1));
    }
}
