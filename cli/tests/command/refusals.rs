//! Programs that cannot run on uvite run untouched, and the user is told so in one line.

use crate::place::Place;

/// Checks `program` when it is named to the command and when it is a child. Returns its output.
#[track_caller]
pub fn is_refused(place: &Place, program: &str, reason: &str) -> String {
    let checked = place.run(&format!("check {program}"));
    assert!(checked.status.code() == Some(1) && checked.out.contains(reason), "{checked:?}");
    let out = place.run(&format!("run {program}")).remarks(0, reason);
    assert_eq!(place.run_shell(program).remarks(0, "runs without uvite"), out);
    out
}

fn with_built_in_copy(flags: &[&str]) -> Place {
    let place = Place::new();
    place.compile("other_libuv", "program", &[&["-DENTRY=main"], flags].concat());
    place
}

#[test]
fn a_static_program() {
    let place = with_built_in_copy(&["-static", "-s"]);
    assert_eq!(is_refused(&place, "./program", "statically linked"), "own copy\n");
}

#[test]
fn a_built_in_copy_whether_exported_hidden_or_stripped() {
    for flags in [&["-rdynamic"][..], &[], &["-s"]] {
        let place = with_built_in_copy(flags);
        assert_eq!(is_refused(&place, "./program", "own copy of libuv"), "own copy\n");
    }
}

#[test]
fn a_setuid_program() {
    let place = Place::new();
    place.build_on_other_libuv(&[]);
    place.make_setuid("which_libuv");
    assert_ne!(is_refused(&place, "./which_libuv", "setuid"), place.ours());
}

#[test]
fn a_function_that_we_lack() {
    let place = Place::new();
    place.build_on_other_libuv(&["-DNEEDS_MORE"]);
    assert_ne!(is_refused(&place, "./which_libuv", "uv_from_the_future"), place.ours());
}

#[test]
fn a_copy_inside_a_library() {
    let place = Place::new();
    let flags = ["-shared", "-fvisibility=hidden", "-DENTRY=entry", "-s"];
    place.compile("other_libuv", "plugin.so", &flags);
    place.compile("plugin_host", "host", &["-ldl"]);
    assert_eq!(
        place.run("run ./host ./plugin.so").remarks(0, "libuv in \"./plugin.so\""),
        "own copy\n"
    );

    place.compile(
        "plugin_host",
        "linked",
        &["-ldl", "-Wl,--no-as-needed,-rpath,$ORIGIN", "-L.", "-l:plugin.so"],
    );
    place.run("run ./linked ./plugin.so").remarks(0, "plugin.so\" has its own copy");
}
