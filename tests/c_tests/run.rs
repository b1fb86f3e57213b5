//! Runs a program in its own process group and folder, with a time limit.

use crate::settings;
use libtest_mimic::Failed;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc;
use std::time::Duration;
use std::{mem, thread};

const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Program {
    pub file: PathBuf,
    /// The library that the program must find itself running on.
    pub library: PathBuf,
}

pub struct Outcome {
    /// `None` if the program ran out of time.
    status: Option<ExitStatus>,
    pub output: String,
}

impl Program {
    pub fn command(&self) -> Command {
        let runner = settings::words("C_TESTS_RUNNER");
        let mut words = runner.iter().map(PathBuf::from).chain([self.file.clone()]);
        let mut command = Command::new(words.next().expect("the program itself is a word"));
        command.args(words).env("C_TESTS_EXPECTED_LIBRARY", &self.library);
        command.env_remove("UV_THREADPOOL_SIZE");
        // Whatever the processor. Calls through libc have the sanitizers' and aarch64's runs.
        command.env("UVITE_DIRECT", "1");
        command
    }
}

impl Outcome {
    pub fn exit_code(&self) -> Option<i32> {
        self.status?.code()
    }

    /// The output of a program that succeeded.
    pub fn success(self) -> Result<String, Failed> {
        match self.status {
            Some(status) if status.success() => Ok(self.output),
            Some(status) => Err(format!("{}{status}", self.output).into()),
            None => Err(format!("{}still running after {TIME_LIMIT:?}", self.output).into()),
        }
    }
}

pub fn isolated(command: &mut Command) -> Result<Outcome, Failed> {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    let name = format!("run-{}-{}", process::id(), RUNS.fetch_add(1, Ordering::Relaxed));
    let folder = settings::workspace().join(name);
    let scratch = folder.join("scratch");
    fs::create_dir_all(&scratch)?;
    let log = File::create(folder.join("output"))?;

    command.current_dir(scratch).process_group(0);
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    let status = wait_within_limit(command.spawn()?)?;
    let output = String::from_utf8_lossy_owned(fs::read(folder.join("output"))?);
    // A case that failed may leave something that cannot be removed. Its own error says more.
    let _ = fs::remove_dir_all(folder);
    Ok(Outcome { status, output })
}

/// Waits for the child, then ends whatever is left of its process group.
fn wait_within_limit(mut child: Child) -> Result<Option<ExitStatus>, Failed> {
    let id = child.id();
    let (exited, exit) = mpsc::channel();
    thread::spawn(move || {
        // SAFETY: zeroes are a valid `siginfo_t`, which outlives the call.
        unsafe { libc::waitid(libc::P_PID, id, &mut mem::zeroed(), libc::WEXITED | libc::WNOWAIT) };
        exited.send(())
    });
    let in_time = exit.recv_timeout(TIME_LIMIT).is_ok();
    // SAFETY: no pointers. The child is not reaped yet, so the id still names its group.
    unsafe { libc::killpg(id.cast_signed(), libc::SIGKILL) };
    let status = child.wait()?;
    Ok(in_time.then_some(status))
}

/// Runs a tool to its end and returns what it printed.
pub fn output_of(tool: &mut Command) -> Result<String, Failed> {
    let name = tool.get_program().display().to_string();
    let output = tool.output().map_err(|error| format!("{name}: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy_owned(output.stdout)),
        false => Err(format!("{name} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into()),
    }
}
