//! The lists that C gets as macros: error codes, handle types and request types.

use super::source::Source;

macro_rules! error_table {
    ($($name:ident = $value:expr, $message:literal;)*) => {
        const ERRORS: &[(&str, i32, &str)] = &[$((stringify!($name), $value, $message)),*];
    };
}
include!("../src/abi/error_table.rs");

pub fn error_defines() -> String {
    lines(ERRORS.iter().map(|(name, value, _)| format!("#define UV__{name} ({value})")))
}

pub fn error_values() -> String {
    lines(ERRORS.iter().map(|(name, value, _)| format!("  UV_{name} = {value},")))
}

pub fn error_map() -> String {
    map(ERRORS.iter().map(|(name, _, message)| format!("{name}, {message:?}")))
}

/// Pairs each variant that has a struct with that struct's short name.
pub fn type_map(source: &Source, enum_name: &str) -> String {
    let found = source.enums().filter(|found| found.path.name() == enum_name);
    let names = found.flat_map(|found| &found.variants).map(|variant| &variant.name["UV_".len()..]);
    let has_struct =
        |name: &&str| !name.starts_with("UNKNOWN_") && !name.ends_with("_MAX") && *name != "FILE";
    let pair = |name: &str| format!("{name}, {}", name.trim_start_matches("NAMED_").to_lowercase());
    map(names.filter(has_struct).map(pair))
}

fn map(rows: impl Iterator<Item = String>) -> String {
    rows.map(|row| format!("  XX({row})")).collect::<Vec<_>>().join(" \\\n")
}

fn lines(rows: impl Iterator<Item = String>) -> String {
    rows.collect::<Vec<_>>().join("\n")
}
