//! An area is one source file in `c-tests/`. It is built when the first of its cases runs.

use crate::library::Library;
use crate::run::{self, Program};
use crate::{compiler, settings};
use libtest_mimic::{Completion, Failed, Trial};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::{fs, slice};

/// The exit code of `skip` in `support/main.c`.
const SKIPPED: i32 = 77;

pub struct Area {
    source: PathBuf,
    cases: Vec<Case>,
    /// `None` if there is no compiler for the area's language.
    program: OnceLock<Option<Result<Program, Failed>>>,
}

struct Case {
    name: String,
    holds_on_stock: bool,
}

impl Case {
    fn is_ignored(&self) -> bool {
        settings::on_stock() && !self.holds_on_stock
    }
}

pub fn all() -> impl Iterator<Item = Area> {
    settings::files_in(&settings::sources(), &["c", "cpp"]).into_iter().map(Area::read)
}

impl Area {
    fn read(source: PathBuf) -> Self {
        let text = fs::read_to_string(&source).expect("sources are UTF-8");
        let uses_extensions = text.lines().any(|line| {
            line.starts_with("#include <uvite.h>") || line.starts_with("#include \"uvite.h\"")
        });
        let cases = text.lines().filter_map(|line| {
            let (marker, rest) = line.split_once('(')?;
            let name = rest.split_once(')')?.0.to_owned();
            let holds_on_stock = marker == "TEST" && !uses_extensions;
            matches!(marker, "TEST" | "IMPROVEMENT").then_some(Case { name, holds_on_stock })
        });
        Self { source, cases: cases.collect(), program: OnceLock::new() }
    }

    pub fn into_trials(self) -> Vec<Trial> {
        let name = self.source.file_stem().unwrap_or_default().display().to_string();
        if self.cases.is_empty() {
            return vec![Trial::test(name, || Err("no line starts with TEST(name)".into()))];
        }
        let area = Arc::new(self);
        let trial = |case: &Case| {
            let (area, case_name) = (Arc::clone(&area), case.name.clone());
            Trial::ignorable_test(format!("{name}::{}", case.name), move || area.run(&case_name))
                .with_ignored_flag(case.is_ignored())
        };
        area.cases.iter().map(trial).collect()
    }

    /// Whether any of its cases can run on the library under test.
    pub fn can_run(&self) -> bool {
        self.cases.iter().any(|case| !case.is_ignored()) && compiler::can_compile(&self.source)
    }

    pub fn build(&self) -> Result<Program, Failed> {
        compiler::build(slice::from_ref(&self.source), &Library::under_test()?)
    }

    fn run(&self, case: &str) -> Result<Completion, Failed> {
        let build = || compiler::can_compile(&self.source).then(|| self.build());
        let Some(program) = self.program.get_or_init(build).clone() else {
            return Ok(Completion::ignored_with("no C++ compiler"));
        };
        let mut command = program?.command();
        command.arg(case).env("C_TESTS_EXPECTED_CASES", self.cases.len().to_string());
        if let Some(stock) = Library::stock() {
            command.env("C_TESTS_STOCK_LIBRARY", stock?.file);
        }
        let outcome = run::isolated(&mut command)?;
        if outcome.exit_code() == Some(SKIPPED) {
            return Ok(Completion::ignored_with(outcome.output.trim()));
        }
        outcome.success().map(|_| Completion::Completed)
    }
}
