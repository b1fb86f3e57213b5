//! `--warn-blocked`.

use crate::place::{Place, first_line};

#[test]
fn names_a_callback_while_it_still_blocks() {
    let place = Place::troubled();
    for option in ["--warn-blocked", "--warn-blocked=20", "--warn-blocked=20MS"] {
        let mut child = place.start(&format!("run {option} ./troubles stuck"));
        let warning = first_line(child.stderr.take().unwrap());
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(warning.ends_with("so far by a timer callback: wait_for_input\n"), "{warning}");
    }
}

#[test]
fn says_nothing_of_a_callback_within_the_limit() {
    Place::troubled().run("run --warn-blocked=600000 ./troubles stall").quiet();
}

#[test]
fn names_a_tick_that_queues_itself_for_ever() {
    let place = Place::troubled();
    let mut child = place.start("run --warn-blocked=1000 ./troubles starves");
    let warning = first_line(child.stderr.take().unwrap());
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(warning.contains("by a tick that keeps queueing more"), "{warning}");
    assert!(warning.ends_with(": endless_tick\n"), "{warning}");
}
