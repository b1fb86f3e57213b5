//! Checks on the set of exported functions.

use crate::library::Library;
use crate::run::output_of;
use crate::{area, settings};
use libtest_mimic::{Failed, Trial};
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

/// The functions of libuv 1.52.1 on Linux.
const LIBUV: &str = include_str!("exports.txt");

pub fn trials() -> [Trial; 2] {
    [
        Trial::test("exports::are_libuvs_functions_and_uvites", are_libuvs_and_uvites)
            .with_ignored_flag(settings::on_stock()),
        Trial::test("exports::are_all_used_by_some_case", are_all_used),
    ]
}

fn are_libuvs_and_uvites() -> Result<(), Failed> {
    let mut exported = exported()?;
    exported.retain(|name| !name.starts_with("uvite_"));
    let expected = LIBUV.lines().map(String::from).collect();
    expect_none("missing or extra", exported.symmetric_difference(&expected))
}

/// Asks the linked programs, so that comments and unused helpers do not count.
fn are_all_used() -> Result<(), Failed> {
    let mut unused = exported()?;
    unused.retain(|name| name.starts_with("uv"));
    for area in area::all().filter(area::Area::can_run) {
        let imported = dynamic_symbols(&area.build()?.file, "--undefined-only")?;
        unused.retain(|name| !imported.contains(name));
    }
    expect_none("never used", unused.iter())
}

fn exported() -> Result<BTreeSet<String>, Failed> {
    dynamic_symbols(&Library::under_test()?.file, "--defined-only")
}

fn dynamic_symbols(file: &Path, which: &str) -> Result<BTreeSet<String>, Failed> {
    let table = output_of(Command::new("nm").args(["--dynamic", which]).arg(file))?;
    Ok(table.lines().filter_map(|row| row.rsplit(' ').next()).map(String::from).collect())
}

fn expect_none<'a>(fault: &str, names: impl Iterator<Item = &'a String>) -> Result<(), Failed> {
    let names: Vec<_> = names.collect();
    names.is_empty().ok_or_else(|| format!("{fault}: {names:?}").into())
}
