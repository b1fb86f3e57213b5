//! Taking over a built-in libuv, on a mock. `tests/programs` does so on the real Node.js.

#![cfg(target_arch = "x86_64")]

use std::ffi::CString;

use uvite_inspect::Binary;

use crate::place::{Outcome, Place};
use crate::refusals::is_refused;

const UNTOUCHED: &str = "7 1\n";

fn mock_node(lto: bool, modules: u32, change: impl FnOnce(&mut Vec<&str>)) -> Place {
    let place = Place::new();
    let ours = Binary::open(&CString::new(place.ours().trim_end()).unwrap()).unwrap();
    let mut names = ours.libuv_exports().map(|function| function.name).collect();
    change(&mut names);
    let functions: String = names.iter().map(|name| format!("DEFINE({name}) ")).collect();
    let defines = [
        format!("-DFUNCTIONS={functions}"),
        format!("-DLTO=\"{lto}\""),
        format!("-DMODULES=\"{modules}\""),
    ];
    place.compile("mock_node", "node", &["-rdynamic", &defines[0], &defines[1], &defines[2]]);
    place
}

#[test]
fn redirects_an_official_build() {
    let place = mock_node(false, 115, |names| names.retain(|&name| name != "uv_udp_open_ex"));
    assert_eq!(Outcome::of(&mut place.command("./node", &[])).quiet(), UNTOUCHED);
    assert_eq!(place.run("run ./node").quiet(), "13401 0\n");
    assert_eq!(place.run("run env -i ./node").out, "13401 0\n");
    assert!(place.run("check ./node").quiet().contains("is Node.js 20"));
}

#[test]
fn leaves_an_inlined_libuv() {
    assert_eq!(is_refused(&mock_node(true, 115, |_| {}), "./node", "inlined"), UNTOUCHED);
}

#[test]
fn leaves_an_unknown_release() {
    assert_eq!(
        is_refused(&mock_node(false, 108, |_| {}), "./node", "not Node.js 20 to 26"),
        UNTOUCHED
    );
}

#[test]
fn leaves_a_partly_exported_libuv() {
    let place = mock_node(false, 115, |names| names.retain(|&name| name != "uv_close"));
    assert_eq!(is_refused(&place, "./node", "does not export uv_close"), UNTOUCHED);
}

#[test]
fn leaves_a_libuv_with_more_than_ours() {
    let place = mock_node(false, 147, |names| names.push("uv_from_the_future"));
    assert_eq!(is_refused(&place, "./node", "uv_from_the_future"), UNTOUCHED);
}
