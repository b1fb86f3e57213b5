//! The report for people.

use std::fmt::Write;

use super::super::alive::Group;
use super::super::output::{Page, Time, source_text};
use super::super::record::PHASES;
use super::super::symbols;
use super::{LoopReport, PERCENTILES, Report};
use crate::abi::Result;
use crate::event_loop::Phase;
use crate::sys::clock::NS_PER_MS;

const SLOWEST_SHOWN: usize = 6;
/// Runtimes keep loops for their own chores. One that was busy for less than this gets one line.
const QUIET_NS: u64 = 2 * NS_PER_MS;
const MOST_QUIET_LINES: usize = 8;

pub fn write(report: &Report, page: &mut Page) -> Result {
    writeln!(page, "\nuvite report for process {}: {}", std::process::id(), report.command)?;
    let is_quiet = |one: &&LoopReport| {
        report.loops.len() > 1 && !one.monitor.is_default && one.state.record.busy_ns() < QUIET_NS
    };
    report.loops.iter().filter(|one| !is_quiet(one)).try_for_each(|one| write_loop(one, page))?;

    let mut quiet = report.loops.iter().filter(is_quiet);
    for (index, one) in quiet.by_ref().take(MOST_QUIET_LINES).enumerate() {
        let (gap, busy) = (if index == 0 { "\n" } else { "" }, Time(one.state.record.busy_ns()));
        write!(page, "{gap}{}: busy for only {busy}", title(one))?;
        for (index, group) in one.state.alive.groups.iter().enumerate() {
            let lead = if index == 0 { ", kept alive by" } else { "," };
            write!(page, "{lead} {} {}", group.count, source_text(group.callback.source))?;
        }
        writeln!(page)?;
    }
    if let left_out @ 1.. = quiet.count() as u64 + report.forgotten_loops {
        writeln!(page, "{left_out} less busy loops are not shown")?;
    }
    if report.loops.is_empty() {
        writeln!(page, "\nno loop ran")?;
    }
    write_pool(report, page)
}

fn title(one: &LoopReport) -> impl std::fmt::Display {
    let which = if one.monitor.is_default { "default, " } else { "" };
    std::fmt::from_fn(move |out| {
        write!(
            out,
            "loop {} ({which}thread {}, {})",
            one.monitor.number,
            one.state.thread_id,
            one.status()
        )
    })
}

fn write_loop(one: &LoopReport, page: &mut Page) -> Result {
    let record = &one.state.record;
    let total = Time(record.busy_ns() + record.time_in(Phase::Waiting));
    writeln!(
        page,
        "\n{}: {total} in uv_run, {:.1}% busy",
        title(one),
        100.0 * record.utilisation()
    )?;

    write!(page, "  delay    ")?;
    for (name, percentile) in PERCENTILES {
        write!(page, "{name} {}   ", Time(record.delay_ns(percentile)))?;
    }
    writeln!(page, "({} turns)", record.turns)?;

    for (row, lead) in PHASES[..6].chunks(3).zip(["phases", ""]) {
        write!(page, "  {lead:6}")?;
        for &(phase, name) in row {
            write!(
                page,
                "   {name:<width$} {:7}",
                Time(record.time_in(phase)),
                width = name.len().max(column(phase))
            )?;
        }
        writeln!(page)?;
    }

    if !record.callbacks.is_empty() {
        writeln!(
            page,
            "  slowest callbacks\n    longest     total     calls  type        function"
        )?;
    }
    for (callback, tally) in record.callbacks.iter().take(SLOWEST_SHOWN) {
        let (source, name) = (source_text(callback.source), symbols::name(callback.address)?);
        writeln!(
            page,
            "   {:8}  {:8} {:9}  {source:11} {name}",
            Time(tally.max_ns),
            Time(tally.total_ns),
            tally.count
        )?;
    }
    if let Some((call, ns)) = one.unfinished {
        let (source, name) =
            (source_text(call.callback.source), symbols::name(call.callback.address)?);
        writeln!(page, "  ended {} into a callback: {source} {name}", Time(ns))?;
    }
    write_alive(one, page)
}

/// The width of the longest name in the same column of phases.
fn column(phase: Phase) -> usize {
    match phase {
        Phase::Timers | Phase::Poll => "timers".len(),
        Phase::Pending | Phase::Check => "pending".len(),
        _ => "idle_prepare".len(),
    }
}

fn write_alive(one: &LoopReport, page: &mut Page) -> Result {
    let alive = &one.state.alive;
    if one.state.wants_listing {
        return Ok(writeln!(
            page,
            "  kept alive by: unknown, since its thread is still in that callback"
        )?);
    }
    writeln!(page, "  kept alive by{}", if alive.groups.is_empty() { " nothing" } else { "" })?;
    for Group { callback, count, facts } in &alive.groups {
        write!(page, "   {count:4} {}", source_text(callback.source))?;
        if callback.address != 0 {
            write!(page, "  {}", symbols::name(callback.address)?)?;
        }
        let oldest = if *count > 1 { "oldest: " } else { "" };
        for (index, (name, value)) in facts.iter().flatten().enumerate() {
            let lead = if index == 0 { format_args!("  ({oldest}") } else { format_args!(", ") };
            write!(page, "{lead}")?;
            write_fact(name, *value, page)?;
        }
        writeln!(page, "{}", if facts.iter().any(Option::is_some) { ")" } else { "" })?;
    }
    if alive.others > 0 {
        writeln!(page, "   {:4} others", alive.others)?;
    }
    Ok(())
}

/// Writes `("due_in_ms", 5)` as "due in 5 ms".
fn write_fact(name: &str, value: u64, page: &mut Page) -> std::fmt::Result {
    let (words, unit) = name.strip_suffix("_ms").map_or((name, ""), |words| (words, " ms"));
    words
        .chars()
        .try_for_each(|letter| page.write_char(if letter == '_' { ' ' } else { letter }))?;
    if name == "closing" { Ok(()) } else { write!(page, " {value}{unit}") }
}

fn write_pool(Report { pool, jobs, .. }: &Report, page: &mut Page) -> Result {
    let mut jobs = jobs.iter().filter(|(_, timings)| timings.run.count > 0).peekable();
    if jobs.peek().is_none() && pool.running + pool.queued == 0 {
        return Ok(writeln!(page, "\nthread pool: no jobs")?);
    }
    writeln!(
        page,
        "\nthread pool (size {}): {} jobs still running, {} still queued",
        pool.size, pool.running, pool.queued
    )?;
    writeln!(page, "  kind             jobs  mean wait  longest wait  mean run  longest run")?;
    for (kind, timings) in jobs {
        let [wait, run] =
            [timings.wait, timings.run].map(|tally| (Time(tally.mean_ns()), Time(tally.max_ns)));
        writeln!(
            page,
            "  {kind:11} {:9} {:10} {:13} {:9} {:12}",
            timings.run.count, wait.0, wait.1, run.0, run.1
        )?;
    }
    Ok(())
}
