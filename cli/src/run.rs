//! `uvite run`. The command becomes the program, so the process id, terminal, signals and exit
//! status are all the program's own.

use std::ffi::{CString, OsString, c_int};
use std::io;
use std::os::unix::ffi::OsStrExt;

use uvite_inspect::{Libraries, as_path};

use crate::program::{Program, Verdict, cannot_run};
use crate::{Failure, monitoring, preload, say, witness};

pub fn run(
    libraries: &Libraries,
    monitoring: &monitoring::Options,
    command: &[OsString],
) -> Result<c_int, Failure> {
    let preload = preload::value(libraries)?;
    let program = Program::find(&command[0]).map_err(|failure| monitoring.explain(failure))?;
    let verdict = program.judge(&libraries.libuv);
    let mut settings = monitoring.settings()?;
    settings.push(("LD_PRELOAD", preload));

    let executable = as_path(program.executable());
    match verdict {
        Verdict::Linked(_) | Verdict::Node(_) => {}
        Verdict::NoLibuv => match witness::start(&command[0]) {
            Ok(setting) => settings.push(setting),
            Err(_) => say(&format!(
                "{executable:?} does not link libuv: only what it loads or starts can run on uvite"
            )),
        },
        Verdict::Refused { reason, pass_on } => {
            say(&format!("{executable:?} runs without uvite: {reason}"));
            settings.retain(|_| pass_on);
        }
    }
    for (name, value) in settings {
        // SAFETY: the command has one thread.
        unsafe { std::env::set_var(name, value) };
    }
    let error = exec(command);
    witness::dismiss();
    Err(cannot_run(&command[0], &error))
}

/// Unlike the standard library's, leaves an ignored SIGPIPE ignored.
fn exec(command: &[OsString]) -> io::Error {
    let words: Vec<_> =
        command.iter().filter_map(|word| CString::new(word.as_bytes()).ok()).collect();
    let list: Vec<_> = words.iter().map(|word| word.as_ptr()).chain([std::ptr::null()]).collect();
    // SAFETY: `list` holds C strings and ends in null.
    unsafe { libc::execvp(list[0], list.as_ptr()) };
    io::Error::last_os_error()
}
