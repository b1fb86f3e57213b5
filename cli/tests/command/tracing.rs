//! `--trace`.

use serde_json::Value;

use crate::place::{Place, json};

fn named<'a>(trace: &'a Value, name: &str) -> Vec<&'a Value> {
    trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == name).collect()
}

#[test]
fn has_phases_callbacks_and_jobs_on_their_threads() {
    let place = Place::troubled();
    place.run("run --trace trace.json ./troubles saturated_pool").quiet();
    let trace = json(&place.read("trace.json"));
    let (stall, phase, jobs) =
        (named(&trace, "planted_stall")[0], named(&trace, "timers")[0], named(&trace, "work"));
    let span = |event: &Value| ["ts", "dur"].map(|key| event[key].as_f64().unwrap());
    assert!(
        span(stall)[1] >= 60_000.0
            && span(phase)[0] <= span(stall)[0]
            && span(phase)[1] >= span(stall)[1]
    );
    assert!(stall["tid"] == stall["pid"] && phase["tid"] == stall["tid"]);
    assert!(jobs.len() == 8 && jobs.iter().all(|job| job["tid"] != stall["tid"]));
    assert!(named(&trace, "thread_name").iter().any(|event| event["tid"] == jobs[0]["tid"]));
    assert_eq!(trace["otherData"]["dropped_events"], 0);
}

#[test]
fn every_event_is_written_or_counted() {
    let place = Place::troubled();
    assert!(place.run("run --trace trace ./troubles spins").status.success());
    let text = place.read("trace");
    let written = text.lines().filter(|line| line.contains(r#""ph":"X""#)).count() as u64;
    let ending = json(&format!("{{{}", text.rsplit_once("],").unwrap().1));
    // Each turn has a callback and its phase.
    assert_eq!(written + ending["otherData"]["dropped_events"].as_u64().unwrap(), 2 * 200_000);
}

#[test]
fn children_get_files_of_their_own() {
    let place = Place::troubled();
    place.script("both", "#!/bin/sh\n./troubles forks && ./troubles stall\n");
    place.run("run --trace trace.json ./both").quiet();
    let names = std::fs::read_dir(place.path(""))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let traces: Vec<_> = names
        .filter(|name| name.starts_with("trace."))
        .map(|name| (json(&place.read(&name)), name))
        .collect();
    assert_eq!(traces.len(), 3);
    for (trace, name) in traces {
        let is_parent = name == "trace.json";
        assert!(is_parent || name == format!("trace.{}.json", trace["traceEvents"][0]["pid"]));
        assert_eq!(named(&trace, "forgotten_timer").len(), usize::from(is_parent), "{name}");
        assert_eq!(named(&trace, "planted_stall").len(), usize::from(!is_parent), "{name}");
    }
}

#[test]
fn ctrl_c_leaves_the_unfinished_callback_in_it() {
    let place = Place::troubled();
    place.interrupt("run --trace trace.json ./troubles stuck", libc::SIGINT);
    assert_eq!(named(&json(&place.read("trace.json")), "wait_for_input").len(), 1);
}
