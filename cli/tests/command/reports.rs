//! `--report` and `--json`. Times are checked only against the least that a sleep guarantees.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;

use serde_json::Value;

use crate::place::{Outcome, Place, json};

const MS: u64 = 1_000_000;

fn report(place: &Place, trouble: &str) -> Value {
    json(&place.run(&format!("run --json ./troubles {trouble}")).err)
}

#[track_caller]
fn assert_forgotten_timer(report: &Value) {
    let alive = report["loops"][0]["alive"].as_array().unwrap();
    assert!(alive.len() == 1 && alive[0]["type"] == "timer", "{report}");
    assert_eq!(alive[0]["function"], "forgotten_timer");
    assert!(alive[0]["due_in_ms"].as_u64() > Some(3_000_000));
}

#[test]
fn finds_a_planted_stall() {
    let place = Place::troubled();
    let found = &report(&place, "stall")["loops"][0];
    assert_eq!(found["callbacks"][0]["function"], "planted_stall");
    assert_eq!(found["callbacks"][0]["type"], "timer");
    for ns in
        [&found["callbacks"][0]["max_ns"], &found["delay_ns"]["max"], &found["phase_ns"]["timers"]]
    {
        assert!(ns.as_u64() >= Some(60 * MS), "{found}");
    }
    assert_eq!(found["alive"], serde_json::json!([]));

    let text = place.run("run --report ./troubles stall").err;
    assert!(text.lines().any(|line| line.ends_with(" 1  timer       planted_stall")), "{text}");
}

#[test]
fn a_stripped_program_gets_offsets() {
    let place = Place::new();
    place.compile("troubles", "troubles", &["prefix/lib/libuv.so.1", "-s"]);
    let name = &report(&place, "stall")["loops"][0]["callbacks"][0]["function"];
    assert!(name.as_str().unwrap().starts_with("program+0x"), "{name}");
}

#[test]
fn shows_a_saturated_pool() {
    let pool = &report(&Place::troubled(), "saturated_pool")["pool"];
    let work = &pool["jobs"]["work"];
    assert!(pool["size"] == 1 && work["count"] == 8 && pool["jobs"]["fs"]["count"] == 0, "{pool}");
    assert!(work["run_total_ns"].as_u64() >= Some(80 * MS), "{pool}");
    assert!(work["wait_max_ns"].as_u64() > Some(0), "{pool}");
}

#[test]
fn appears_when_a_signal_ends_the_program() {
    let place = Place::troubled();
    for (trouble, signal) in [
        ("idle", libc::SIGINT),
        ("idle", libc::SIGTERM),
        ("idle", libc::SIGHUP),
        ("stuck", libc::SIGINT),
        ("one_use_handler", libc::SIGINT),
    ] {
        let outcome = place.interrupt(&format!("run --json ./troubles {trouble}"), signal);
        assert_eq!(outcome.status.signal(), Some(signal), "{trouble}");
        assert_forgotten_timer(&json(&outcome.err));
    }
}

#[test]
fn leaves_a_handler_to_end_the_program_its_own_way() {
    let place = Place::troubled();
    let outcome = place.interrupt("run --json ./troubles kills_itself", libc::SIGINT);
    assert_eq!(outcome.status.signal(), Some(libc::SIGINT));
    assert_forgotten_timer(&json(&outcome.err));

    let outcome = place.interrupt("run --json ./troubles chains_handlers", libc::SIGINT);
    assert_eq!(outcome.status.code(), Some(7));
    assert_forgotten_timer(&json(&outcome.err));
}

#[test]
fn appears_when_a_callback_exits() {
    let outcome = Place::troubled().run("run --json ./troubles exits");
    assert_eq!(outcome.status.code(), Some(7));
    assert_forgotten_timer(&json(&outcome.err));
    assert_eq!(json(&outcome.err)["loops"][0]["ended_in"]["function"], "exit_now");
}

#[test]
fn does_not_touch_a_loop_that_is_gone() {
    assert_forgotten_timer(&report(&Place::troubled(), "frees_its_loop"));
}

#[test]
fn covers_workers_and_keeps_the_busiest_closed_loops() {
    let report = report(&Place::troubled(), "workers");
    let loops = report["loops"].as_array().unwrap();
    assert!(loops.len() == 33 && report["loops_left_out"] == 69, "{report}");
    assert!(
        loops[0]["status"] == "closed" && loops[0]["callbacks"][0]["function"] == "planted_stall"
    );
    assert!(loops[32]["ended_in"]["function"] == "stuck_worker" && loops[32]["alive"].is_null());
}

#[test]
fn each_process_adds_its_own_line() {
    let place = Place::troubled();
    std::fs::write(place.path("out"), "from an earlier run").unwrap();
    place.run("run --report=out --json ./troubles forks").quiet();
    let functions = |line| {
        let callbacks = json(line)["loops"][0]["callbacks"].as_array().unwrap().clone();
        callbacks.iter().map(|callback| callback["function"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(
        place.read("out").lines().map(functions).collect::<Vec<_>>(),
        [["planted_stall"], ["forgotten_timer"]]
    );
}

#[test]
fn odd_names_stay_text() {
    let place = Place::troubled();
    let mut command =
        place.uvite(&["run", "--report=a b", "--json=\"é\"\n", "./troubles", "moves"]);
    Outcome::of(command.arg(OsStr::from_bytes(b"\"\\ \x1b[2J \xff \xc3\xa9"))).quiet();
    let shown = "./troubles moves \"\\ \\u{1b}[2J \u{fffd} é";
    assert_eq!(json(&place.read("\"é\"\n"))["command"], shown);
    assert!(place.read("a b").contains(shown));
}

#[test]
fn settings_work_without_the_command() {
    let place = Place::troubled();
    let run = |name, value| {
        let mut program = place.command("./troubles", &["moves"]);
        Outcome::of(program.env("LD_LIBRARY_PATH", place.path("prefix/lib")).env(name, value))
    };
    assert!(run("UVITE_REPORT", "1").err.contains("planted_stall"));
    run("UVITE_REPORT", "0").quiet();
    run("UVITE_JSON", "relative").quiet();
    assert_eq!(json(&place.read("relative"))["loops"][0]["callbacks"][0]["calls"], 1);
    run("UVITE_REPORT", "no/such/folder").remarks(0, "cannot write the report");
    run("UVITE_TRACE", "no/such/folder").remarks(0, "cannot write the trace");
    run("UVITE_WARN_BLOCKED", "soon").remarks(0, "not a whole number");
}

#[test]
fn a_setuid_program_ignores_the_settings() {
    let place = Place::new();
    let rpath = format!("-Wl,-rpath,{}", place.path("prefix/lib").display());
    place.compile("troubles", "troubles", &["prefix/lib/libuv.so.1", &rpath]);
    let run = || Outcome::of(place.command("./troubles", &["stall"]).env("UVITE_REPORT", "1"));
    assert!(run().err.contains("planted_stall"));
    if place.make_setgid_for_others("troubles") {
        run().quiet();
    }
}

/// The signal is likely to arrive inside the monitor itself.
#[test]
fn appears_when_a_busy_loop_is_interrupted() {
    let place = Place::troubled();
    for _ in 0..20 {
        let outcome = place.interrupt("run --json ./troubles starves", libc::SIGINT);
        assert_eq!(outcome.status.signal(), Some(libc::SIGINT));
        let report = json(&outcome.err);
        let alive = report["loops"][0]["alive"].as_array().unwrap();
        assert!(alive.iter().any(|group| group["type"] == "immediate"), "{report}");
    }
}
