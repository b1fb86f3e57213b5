//! The report for tools: one line of JSON.

use std::fmt::Write;

use super::super::output::{Page, quoted, source_text};
use super::super::record::PHASES;
use super::super::symbols;
use super::{LoopReport, PERCENTILES, Report};
use crate::abi::Result;
use crate::event_loop::{Callback, Source};

pub fn write(report: &Report, page: &mut Page) -> Result {
    write!(
        page,
        r#"{{"pid":{},"command":{},"loops":["#,
        std::process::id(),
        quoted(report.command)
    )?;
    join(&report.loops, page, write_loop)?;
    let pool = &report.pool;
    write!(page, r#"],"loops_left_out":{},"#, report.forgotten_loops)?;
    write!(
        page,
        r#""pool":{{"size":{},"running":{},"queued":{},"jobs":{{"#,
        pool.size, pool.running, pool.queued
    )?;
    join(&report.jobs, page, |(kind, timings), page| {
        write!(page, r#""{kind}":{{"count":{}"#, timings.run.count)?;
        for (name, tally) in [("wait", timings.wait), ("run", timings.run)] {
            write!(
                page,
                r#","{name}_total_ns":{},"{name}_max_ns":{}"#,
                tally.total_ns, tally.max_ns
            )?;
        }
        Ok(page.write_char('}')?)
    })?;
    Ok(page.write_str("}}}\n")?)
}

fn write_loop(one: &LoopReport, page: &mut Page) -> Result {
    let (record, alive) = (&one.state.record, &one.state.alive);
    write!(page, r#"{{"number":{},"default":{},"#, one.monitor.number, one.monitor.is_default)?;
    write!(
        page,
        r#""thread":{},"status":"{}","turns":{},"#,
        one.state.thread_id,
        one.status(),
        record.turns
    )?;
    write!(
        page,
        r#""busy_ns":{},"utilisation":{:.4},"delay_ns":{{"#,
        record.busy_ns(),
        record.utilisation()
    )?;
    join(PERCENTILES, page, |(name, at), page| {
        Ok(write!(page, r#""{name}":{}"#, record.delay_ns(at))?)
    })?;
    page.write_str(r#"},"phase_ns":{"#)?;
    join(PHASES, page, |(phase, name), page| {
        Ok(write!(page, r#""{name}":{}"#, record.time_in(phase))?)
    })?;
    page.write_str(r#"},"callbacks":["#)?;
    join(&record.callbacks, page, |(callback, tally), page| {
        open(*callback, page)?;
        Ok(write!(
            page,
            r#","calls":{},"total_ns":{},"max_ns":{}}}"#,
            tally.count, tally.total_ns, tally.max_ns
        )?)
    })?;
    page.write_str(r#"],"ended_in":"#)?;
    match one.unfinished {
        Some((call, ns)) => {
            open(call.callback, page).and_then(|()| Ok(write!(page, r#","elapsed_ns":{ns}}}"#)?))?
        }
        None => page.write_str("null")?,
    }
    if one.state.wants_listing {
        return Ok(page.write_str(r#","alive":null}"#)?);
    }
    page.write_str(r#","alive":["#)?;
    join(&alive.groups, page, |group, page| {
        open(group.callback, page)?;
        let is_request = matches!(group.callback.source, Source::Request(_));
        write!(page, r#","request":{is_request},"count":{}"#, group.count)?;
        group
            .facts
            .iter()
            .flatten()
            .try_for_each(|(name, value)| write!(page, r#","{name}":{value}"#))?;
        Ok(page.write_char('}')?)
    })?;
    Ok(write!(page, r#"],"alive_left_out":{}}}"#, alive.others)?)
}

/// Begins an object that is about a callback.
fn open(callback: Callback, page: &mut Page) -> Result {
    write!(page, r#"{{"type":"{}","function":"#, source_text(callback.source))?;
    Ok(match callback.address {
        0 => page.write_str("null"),
        address => write!(page, "{}", quoted(&symbols::name(address)?)),
    }?)
}

fn join<T>(
    items: impl IntoIterator<Item = T>,
    page: &mut Page,
    write: impl Fn(T, &mut Page) -> Result,
) -> Result {
    items.into_iter().enumerate().try_for_each(|(index, item)| {
        page.write_str(if index == 0 { "" } else { "," })?;
        write(item, page)
    })
}
