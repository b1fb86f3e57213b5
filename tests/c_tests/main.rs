//! Runs the C programs in `c-tests/`, with one result per case. See `c-tests/README.md`.

mod area;
mod compiler;
mod differential;
mod exports;
mod library;
mod run;
mod settings;

use libtest_mimic::Arguments;
use std::process::ExitCode;

fn main() -> ExitCode {
    let cases = area::all().flat_map(area::Area::into_trials);
    let trials = cases.chain(exports::trials()).chain(differential::trials()).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
