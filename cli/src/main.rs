//! The `uvite` command.

// Rust's usual start-up ignores SIGPIPE and opens closed standard streams, and the program that we
// become would inherit both.
#![no_main]

mod check;
mod monitoring;
mod preload;
mod program;
mod run;
mod witness;

use std::ffi::{OsString, c_int};

use clap::Parser;
use uvite_inspect::Libraries;

/// Runs a program on uvite, the faster libuv, and shows why its event loop is slow.
#[derive(Parser)]
#[command(name = "uvite", version)]
enum Command {
    /// Run a program, and all that it starts, on uvite
    #[command(after_help = "Example: uvite run --report --warn-blocked -- node app.js")]
    Run {
        #[command(flatten)]
        monitoring: monitoring::Options,
        /// The program and its arguments
        #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
    },
    /// Say, without running it, how a program gets libuv and whether uvite can take its place
    #[command(after_help = "The exit status is 0 if uvite can take libuv's place, and 1 if not.")]
    Check {
        /// A path, or a name to look for in PATH
        program: OsString,
    },
}

/// Why the command stopped before starting the program.
struct Failure {
    message: String,
    status: c_int,
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { message, status: 2 }
    }
}

#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    let command = Command::parse();
    let outcome = libraries().and_then(|libraries| match command {
        Command::Run { monitoring, command } => run::run(&libraries, &monitoring, &command),
        Command::Check { program } => check::check(&libraries, &program),
    });
    outcome.unwrap_or_else(|failure| {
        say(&failure.message);
        failure.status
    })
}

fn libraries() -> Result<Libraries, Failure> {
    let command =
        std::env::current_exe().map_err(|error| format!("cannot find my own file: {error}"))?;
    Ok(Libraries::near_command(&command).ok_or_else(|| {
        format!(
            "cannot find ../lib/libuv.so.1 and ../lib/uvite/libuvite_takeover.so from {command:?}"
        )
    })?)
}

/// Prints a line on standard error, which may be closed or full.
fn say(message: &str) {
    let _ =
        std::io::Write::write_all(&mut std::io::stderr(), format!("uvite: {message}\n").as_bytes());
}
