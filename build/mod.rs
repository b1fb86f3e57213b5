//! Generates the C headers from the Rust source.
//!
//! cbindgen reads the crate (`source`). Its items are given C's shapes (`lower`) and libuv's names
//! (`names`). cbindgen then prints them (`print`) into the gaps of the files in `templates/`.

mod constants;
mod lower;
mod names;
mod print;
mod source;
mod tables;

use std::path::PathBuf;
use std::{env, fs};

use lower::Lowering;
use print::Dialect;
use source::Source;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Writes the headers to the folder named by `UVITE_HEADERS_OUT`, if that is set.
pub fn generate() -> Result {
    println!("cargo::rerun-if-env-changed=UVITE_HEADERS_OUT");
    let Some(folder) = env::var_os("UVITE_HEADERS_OUT").map(PathBuf::from) else { return Ok(()) };
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed={}", folder.display());

    for (name, text) in headers(&Source::read()?)? {
        let file = folder.join(name);
        // An untouched header does not make every C program out of date.
        if fs::read_to_string(&file).ok().as_ref() != Some(&text) {
            fs::write(file, text)?;
        }
    }
    Ok(())
}

fn headers(source: &Source) -> Result<Vec<(&'static str, String)>> {
    let mut lowering = Lowering::new(source);
    let uv = lowering.api("uv_")?;
    let uvite = lowering.api("uvite_")?;

    let declarations = print::api(&uv, Dialect::C)?;
    let gaps = [
        ("@ERROR_DEFINES@", tables::error_defines()),
        ("@ERROR_MAP@", tables::error_map()),
        ("@ERROR_VALUES@", tables::error_values()),
        ("@HANDLE_TYPE_MAP@", tables::type_map(source, "HandleType")),
        ("@REQ_TYPE_MAP@", tables::type_map(source, "ReqType")),
        ("@HANDLE_MEMBERS@", tables::union_members(source, "HandleType")),
        ("@REQ_MEMBERS@", tables::union_members(source, "ReqType")),
        ("@HANDLE_FIELDS@", tables::handle_fields(&declarations)),
        ("@UV@", declarations),
        ("@UVITE@", print::api(&uvite, Dialect::C)?),
        ("@UV_FOR_FFI@", print::api(&uv, Dialect::Ffi)?),
        ("@UVITE_FOR_FFI@", print::api(&uvite, Dialect::Ffi)?),
        ("@VERSION@", env!("CARGO_PKG_VERSION").to_owned()),
        ("@VERSION_MAJOR@", env!("CARGO_PKG_VERSION_MAJOR").to_owned()),
        ("@VERSION_MINOR@", env!("CARGO_PKG_VERSION_MINOR").to_owned()),
        ("@VERSION_PATCH@", env!("CARGO_PKG_VERSION_PATCH").to_owned()),
        ("@NOTICE@", "Generated from the Rust source by `make headers`. Do not edit.".to_owned()),
    ];
    let fill = |template: &str| {
        gaps.iter().fold(template.to_owned(), |text, (gap, filling)| text.replace(gap, filling))
    };
    Ok(vec![
        ("uv.h", fill(include_str!("templates/uv.h"))),
        ("uv/errno.h", fill(include_str!("templates/errno.h"))),
        ("uvite.h", fill(include_str!("templates/uvite.h"))),
        ("uvite/ffi.h", fill(include_str!("templates/ffi.h"))),
    ])
}
