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

pub fn type_map(source: &Source, enum_name: &str) -> String {
    map(types(source, enum_name).map(|(variant, short)| format!("{variant}, {short}")))
}

pub fn union_members(source: &Source, enum_name: &str) -> String {
    lines(types(source, enum_name).map(|(_, short)| format!("  uv_{short}_t {short};")))
}

/// Each variant that has a struct, with that struct's short name: `("NAMED_PIPE", "pipe")`.
fn types<'a>(source: &'a Source, enum_name: &str) -> impl Iterator<Item = (&'a str, String)> {
    let found = source.enums().filter(move |found| found.path.name() == enum_name);
    let names = found.flat_map(|found| &found.variants).map(|variant| &variant.name["UV_".len()..]);
    names
        .filter(|name| !name.starts_with("UNKNOWN_") && !name.ends_with("_MAX") && *name != "FILE")
        .map(|name| (name, name.trim_start_matches("NAMED_").to_lowercase()))
}

fn map(rows: impl Iterator<Item = String>) -> String {
    rows.map(|row| format!("  XX({row})")).collect::<Vec<_>>().join(" \\\n")
}

fn lines(rows: impl Iterator<Item = String>) -> String {
    rows.collect::<Vec<_>>().join("\n")
}

/// The body of a macro that repeats the fields of the printed `uv_handle_s`.
pub fn handle_fields(declarations: &str) -> String {
    let lines = declarations.lines().skip_while(|line| *line != "struct uv_handle_s {");
    let is_field = |line: &&str| line.ends_with(';') && !line.contains(" * ");
    lines.take_while(|line| *line != "};").filter(is_field).collect::<Vec<_>>().join(" \\\n")
}
