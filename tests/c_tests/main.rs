//! Runs the C programs in `c-tests/`, with one result per case. See `c-tests/README.md`.

mod area;
mod compiler;
mod exports;
mod library;
mod run;
mod settings;

use libtest_mimic::Arguments;
use std::process::ExitCode;

fn main() -> ExitCode {
    let trials = area::all().flat_map(area::Area::into_trials).chain(exports::trials()).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
