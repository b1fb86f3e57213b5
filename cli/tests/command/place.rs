//! A folder with uvite installed in it, in which a test builds and runs programs.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

/// `cargo test` does not build a `cdylib`, so ask for both. This is the folder that they are in.
pub static BUILT: LazyLock<&Path> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_BIN_EXE_uvite")).parent().unwrap();
    let profile = folder.file_name().filter(|&name| name != "debug").unwrap_or("dev".as_ref());
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--lib", "-p", "uvite", "-p", "uvite-takeover", "--profile"]);
    assert!(
        cargo.arg(profile).arg("--target-dir").args(folder.parent()).status().unwrap().success()
    );
    folder
});

pub struct Place(TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub out: String,
    pub err: String,
}

impl Place {
    pub fn new() -> Self {
        let place = Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        place.install("prefix");
        place
    }

    pub fn install(&self, prefix: &str) {
        for (from, to) in [
            ("uvite", "bin/uvite"),
            ("libuv.so", "lib/libuv.so.1"),
            ("libuvite_takeover.so", "lib/uvite/libuvite_takeover.so"),
        ] {
            let to = self.path(prefix).join(to);
            fs::create_dir_all(to.parent().unwrap()).unwrap();
            fs::hard_link(BUILT.join(from), to).unwrap();
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    /// What `which_libuv.c` prints on uvite.
    pub fn ours(&self) -> String {
        format!("{}\n", self.path("prefix/lib/libuv.so.1").display())
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Written by another process, so that no thread of ours can fork while it is open.
    pub fn script(&self, name: &str, text: &str) {
        let script = r#"printf %s "$1" > "$0" && chmod +x "$0""#;
        assert!(self.command("sh", &["-c", script, name, text]).status().unwrap().success());
    }

    pub fn make_setuid(&self, name: &str) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o4755)).unwrap();
    }

    /// Makes the loader treat a program as privileged, which takes root and a file system that allows it.
    pub fn make_setgid_for_others(&self, name: &str) -> bool {
        let script =
            r#"cp "$(command -v id)" id && chgrp 12345 id "$0" && chmod g+s id "$0" && ./id -g"#;
        Outcome::of(&mut self.command("sh", &["-c", script, name])).out == "12345\n"
    }

    pub fn compile(&self, source: &str, name: &str, flags: &[&str]) {
        let mut compiler =
            self.command("cc", &["-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-pthread"]);
        compiler
            .arg(format!("-I{CRATE}/../include"))
            .arg(format!("{CRATE}/tests/programs/{source}.c"));
        let outcome = Outcome::of(compiler.args(["-fPIC", "-o", name]).args(flags));
        assert!(outcome.status.success(), "{}", outcome.err);
    }

    /// Builds a program that starts only under uvite: the loader has no other way to find its libuv.
    pub fn build(&self, source: &str) {
        self.compile(source, source, &["prefix/lib/libuv.so.1"]);
    }

    /// Builds `which_libuv` so that, left alone, it loads a libuv that is not ours.
    pub fn build_on_other_libuv(&self, flags: &[&str]) {
        self.compile("other_libuv", "libuv.so.1", &["-shared", "-Wl,-soname,libuv.so.1"]);
        let rpath = format!("-Wl,--disable-new-dtags,-rpath,{}", self.0.path().display());
        self.compile("which_libuv", "which_libuv", &[&["libuv.so.1", &rpath], flags].concat());
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.0).stdin(Stdio::null());
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command
    }

    pub fn uvite(&self, arguments: &[&str]) -> Command {
        self.command(self.path("prefix/bin/uvite"), arguments)
    }

    /// Runs `uvite` with these arguments, which are separated by spaces.
    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.uvite(&line.split(' ').collect::<Vec<_>>()))
    }

    pub fn run_shell(&self, script: &str) -> Outcome {
        Outcome::of(&mut self.uvite(&["run", "--", "sh", "-c", script]))
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    /// The output of a program that succeeded and drew no remark.
    #[track_caller]
    pub fn quiet(self) -> String {
        assert!(self.status.success() && self.err.is_empty(), "{self:?}");
        self.out
    }

    /// Checks the exit status, and that standard error is one line with `text` in it.
    #[track_caller]
    pub fn remarks(self, status: i32, text: &str) -> String {
        assert_eq!(self.status.code(), Some(status), "{self:?}");
        assert!(self.err.lines().count() == 1 && self.err.contains(text), "{self:?}");
        self.out
    }
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status, out, err }
    }
}

impl Place {
    /// With `troubles.c` built.
    pub fn troubled() -> Self {
        let place = Self::new();
        place.build("troubles");
        place
    }

    /// Starts `uvite` with pipes for its streams, and waits until the program has printed a line.
    pub fn start(&self, line: &str) -> Child {
        let mut command = self.uvite(&line.split(' ').collect::<Vec<_>>());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A test run in the background would pass these on as ignored.
        let heed_signals = || {
            // SAFETY: no pointers.
            _ = [libc::SIGINT, libc::SIGHUP]
                .map(|signal| unsafe { libc::signal(signal, libc::SIG_DFL) });
            Ok(())
        };
        // SAFETY: `signal` is safe after a fork.
        unsafe { command.pre_exec(heed_signals) };
        let mut child = command.spawn().unwrap();
        assert_eq!(first_line(child.stdout.take().unwrap()), "ready\n");
        child
    }

    pub fn interrupt(&self, line: &str, signal: i32) -> Outcome {
        let mut child = self.start(line);
        let _input = child.stdin.take();
        // SAFETY: no pointers, and the child has not been reaped.
        unsafe { libc::kill(child.id() as i32, signal) };
        child.wait_with_output().unwrap().into()
    }
}

pub fn first_line(stream: impl Read) -> String {
    let mut line = String::new();
    BufReader::new(stream).read_line(&mut line).unwrap();
    line
}

#[track_caller]
pub fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error}: {text}"))
}
