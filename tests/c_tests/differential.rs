//! Runs the seeded programs of `c-tests/differential/` on both libraries and compares their output.

use crate::library::Library;
use crate::run::{self, Program};
use crate::{compiler, settings};
use libtest_mimic::{Failed, Trial};
use std::ops::Range;
use std::sync::LazyLock;

const GROUPS: u32 = 10;
const SEEDS_PER_GROUP: u32 = 50;
const LINES_OF_CONTEXT: usize = 25;

pub fn trials() -> impl Iterator<Item = Trial> {
    let first = settings::text("C_TESTS_FIRST_SEED");
    let first: u32 = first.map_or(0, |seed| seed.parse().expect("a seed is a number"));
    (0..GROUPS).map(move |group| {
        let start = first + group * SEEDS_PER_GROUP;
        let seeds = start..start + SEEDS_PER_GROUP;
        Trial::test(format!("differential::seeds_from_{start}"), || compare_all(seeds))
            .with_ignored_flag(Library::stock().is_none())
    })
}

fn compare_all(mut seeds: Range<u32>) -> Result<(), Failed> {
    static PROGRAMS: LazyLock<Result<[Program; 2], Failed>> = LazyLock::new(|| {
        let sources = settings::files_in(&settings::sources().join("differential"), &["c"]);
        let stock = Library::stock().ok_or("C_TESTS_STOCK is not set")??;
        Ok([
            compiler::build(&sources, &stock)?,
            compiler::build(&sources, &Library::under_test()?)?,
        ])
    });
    let [stock, tested] = PROGRAMS.clone()?;
    seeds.try_for_each(|seed| {
        let explain = |error: Failed| format!("seed {seed}: {}", error.message().unwrap_or(""));
        Ok(compare(seed, &stock, &tested).map_err(explain)?)
    })
}

fn compare(seed: u32, stock: &Program, tested: &Program) -> Result<(), Failed> {
    let run = |program: &Program| {
        run::isolated(program.command().arg("program").env("SEED", seed.to_string()))
    };
    let expected = run(stock)?.success()?;
    let outcome = run(tested)?;
    let mut actual = outcome.output.lines();
    let expected: Vec<_> = expected.lines().collect();
    for (index, &line) in expected.iter().enumerate() {
        let found = actual.next().unwrap_or("(nothing)");
        if found != line {
            let before = expected[index.saturating_sub(LINES_OF_CONTEXT)..index].join("\n");
            let number = index + 1;
            return Err(format!("line {number}\n{before}\nstock: {line}\nours:  {found}").into());
        }
    }
    outcome.success().map(drop)
}
