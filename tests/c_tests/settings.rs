//! What the environment asks for, and where things are.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn sources() -> PathBuf {
    repository().join("c-tests")
}

/// Where programs are built and run. Unlike `/tmp`, it is on a real disk.
pub fn workspace() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("c-tests")
}

/// The files directly in `folder` that have one of the extensions, sorted.
pub fn files_in(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the folder is part of the repository");
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| extensions.iter().any(|&wanted| file.extension() == Some(wanted.as_ref())));
    files.sort();
    files
}

pub fn text(variable: &str) -> Option<String> {
    env::var(variable).ok().filter(|value| !value.is_empty())
}

pub fn words(variable: &str) -> Vec<String> {
    text(variable).unwrap_or_default().split_whitespace().map(String::from).collect()
}

/// A relative path starts at the repository.
pub fn path(variable: &str) -> Option<PathBuf> {
    text(variable).map(|path| repository().join(path))
}

pub fn on_stock() -> bool {
    text("C_TESTS_ON_STOCK").is_some()
}
