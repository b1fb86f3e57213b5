//! `uvite run` and `uvite check` on programs that link libuv, and on what starts them.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;

use crate::place::{BUILT, Outcome, Place};

fn with_program() -> Place {
    let place = Place::new();
    place.build_on_other_libuv(&[]);
    place
}

#[test]
fn replaces_a_libuv_that_rpath_would_find() {
    let place = with_program();
    assert_ne!(Outcome::of(&mut place.command("./which_libuv", &[])).quiet(), place.ours());
    assert_eq!(place.run("run -- ./which_libuv").quiet(), place.ours());
    assert_eq!(place.run("run ./which_libuv --report --help").quiet(), place.ours());
    assert!(place.run("check ./which_libuv").quiet().contains("links libuv dynamically"));
}

#[test]
fn finds_its_libraries_through_a_link_and_in_a_build_tree() {
    let place = with_program();
    std::os::unix::fs::symlink("prefix/bin/uvite", place.path("link")).unwrap();
    let run = |uvite| Outcome::of(&mut place.command(uvite, &["run", "./which_libuv"])).quiet();
    assert_eq!(run(place.path("link")), place.ours());
    assert!(run(BUILT.join("uvite")).ends_with("/libuv.so\n"));
}

#[test]
fn follows_scripts() {
    let place = with_program();
    place.script("odd \"name\"\n", "#!/usr/bin/env ./which_libuv\n");
    place.script("outer", "#!/bin/sh\n./odd*\n");
    assert_eq!(place.run("run ./outer").quiet(), place.ours());
    let found = Outcome::of(&mut place.uvite(&["check", "./odd \"name\"\n"])).quiet();
    assert!(
        found.starts_with(r#""./odd \"name\"\n" is a script run by "./which_libuv"."#),
        "{found}"
    );
}

#[test]
fn the_program_has_its_own_status_signals_and_process_id() {
    let place = with_program();
    assert_eq!(place.run_shell("./which_libuv; exit 42").status.code(), Some(42));
    assert_eq!(
        place.run_shell("./which_libuv; kill -USR1 $$").status.signal(),
        Some(libc::SIGUSR1)
    );

    let script =
        r#"trap '' PIPE; echo $$; exec "$0" run sh -c 'echo $$; kill -PIPE $$; echo alive'"#;
    let out = Outcome::of(place.command("sh", &["-c", script]).arg("prefix/bin/uvite")).out;
    let lines: Vec<_> = out.lines().collect();
    assert_eq!(lines, [lines[0], lines[0], "alive"]);
}

#[test]
fn keeps_a_preload_and_does_not_repeat_its_own() {
    let place = Place::new();
    let mut nested = place.uvite(&["run", "prefix/bin/uvite", "run", "printenv", "LD_PRELOAD"]);
    let out = Outcome::of(nested.env("LD_PRELOAD", "libm.so.6")).out;
    let takeover = place.path("prefix/lib/uvite/libuvite_takeover.so");
    assert_eq!(out, format!("libm.so.6:{}:{}", takeover.display(), place.ours()));
}

#[test]
fn reaches_children_with_a_new_environment() {
    let place = with_program();
    place.build("launcher");
    for way in ["uv_spawn", "execve", "execv", "execvp", "execvpe", "posix_spawn", "posix_spawnp"] {
        for variables in [0, 1500] {
            let outcome = place.run(&format!("run ./launcher {way} {variables} ./which_libuv"));
            assert_eq!(outcome.quiet(), place.ours(), "{way}");
        }
    }
    let out = place.run("run --warn-blocked=7000 ./launcher execve 1 /usr/bin/env").quiet();
    let names: Vec<_> = out.lines().map(|line| line.split('=').next().unwrap()).collect();
    assert_eq!(names, ["NAME0", "LD_PRELOAD", "UVITE_WARN_BLOCKED"]);
}

#[test]
fn says_when_nothing_used_libuv() {
    let place = Place::new();
    assert_eq!(place.run("run echo hello").remarks(0, "nothing ran on uvite"), "hello\n");
    place.run_shell("exit 3").remarks(3, "nothing ran on uvite");
    assert!(place.run_shell("kill -KILL $$").err.contains("nothing ran on uvite"));
    assert_eq!(place.run("check echo").status.code(), Some(1));
}

#[test]
fn refuses_what_cannot_start() {
    let place = Place::new();
    std::fs::write(place.path("text"), "").unwrap();
    place.script("orphan", "#!/no/such/interpreter\n");
    place.run("run no-such-program").remarks(127, "cannot run \"no-such-program\"");
    place.run("check ./missing").remarks(127, "cannot run");
    place.run("run --warn-blocked 50 -- echo").remarks(127, "as in --warn-blocked=50");
    place.run("run ./orphan").remarks(127, "cannot run");
    place.run("run ./text").remarks(126, "Permission denied");
    place.run("run ./prefix").remarks(126, "not a file");
}

#[test]
fn works_from_a_prefix_that_the_loader_cannot_name() {
    let place = with_program();
    let temporary = tempfile::tempdir().unwrap();
    let run = |prefix: &str| {
        let uvite = place.path(prefix).join("bin/uvite");
        Outcome::of(
            place
                .command(uvite, &["run", "env", "-i", "./which_libuv"])
                .env("TMPDIR", temporary.path()),
        )
    };
    for prefix in ["a b", "a:b", "$LIB"] {
        place.install(prefix);
        for _ in 0..2 {
            let loaded = std::fs::canonicalize(run(prefix).quiet().trim_end()).unwrap();
            assert_eq!(loaded, place.path(prefix).join("lib/libuv.so.1"));
        }
    }
    let links = temporary.path().read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::set_permissions(links, std::fs::Permissions::from_mode(0o777)).unwrap();
    assert_eq!(run("a b").remarks(2, "not a folder that only you can change"), "");
}

#[test]
fn refuses_to_run_without_its_library() {
    let place = Place::new();
    std::fs::remove_file(place.path("prefix/lib/libuv.so.1")).unwrap();
    assert_eq!(place.run("run echo").remarks(2, "cannot find"), "");
}

#[test]
fn refuses_bad_options_before_anything_runs_or_is_lost() {
    let place = Place::new();
    std::fs::write(place.path("old"), "kept").unwrap();
    for options in [
        "--reprot",
        "--warn-blocked=0",
        "--warn-blocked=-5",
        "--warn-blocked=soon",
        "--trace prefix",
        "--trace -",
        "--report=old --trace no/such/folder",
        "--report=old --trace ./old",
        "--json=prefix",
    ] {
        let outcome = place.run(&format!("run {options} -- echo ran"));
        assert!(
            outcome.status.code() == Some(2) && outcome.out.is_empty(),
            "{options}: {outcome:?}"
        );
        assert_eq!(place.read("old"), "kept");
    }
}
