//! The builds of libuv that programs can be linked to.

use crate::run::output_of;
use crate::settings;
use libtest_mimic::Failed;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

#[derive(Clone, Hash)]
pub struct Library {
    /// The shared object, with links resolved.
    pub file: PathBuf,
    pub headers: PathBuf,
}

impl Library {
    pub fn under_test() -> Result<Self, Failed> {
        static LIBRARY: LazyLock<Result<Library, Failed>> = LazyLock::new(|| {
            let mut library = match settings::on_stock() {
                true => Library::stock().ok_or("C_TESTS_ON_STOCK needs C_TESTS_STOCK")??,
                false => Library::ours()?,
            };
            library.headers = settings::path("C_TESTS_INCLUDE").unwrap_or(library.headers);
            Ok(library)
        });
        LIBRARY.clone()
    }

    pub fn stock() -> Option<Result<Self, Failed>> {
        let prefix = settings::path("C_TESTS_STOCK")?;
        Some(Self::new(&prefix.join("lib"), prefix.join("include")))
    }

    fn ours() -> Result<Self, Failed> {
        let folder = settings::path("C_TESTS_LIB").map_or_else(build_with_cargo, Ok)?;
        Self::new(&folder, settings::repository().join("include"))
    }

    fn new(folder: &Path, headers: PathBuf) -> Result<Self, Failed> {
        let file = folder.join("libuv.so");
        let file = file.canonicalize().map_err(|error| format!("{}: {error}", file.display()))?;
        Ok(Self { file, headers })
    }
}

/// `cargo test` does not build a `cdylib`, so ask for it. Returns the folder that it is in.
fn build_with_cargo() -> Result<PathBuf, Failed> {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().ok_or("no target folder")?;
    let (profile, folder) =
        if cfg!(debug_assertions) { ("dev", "debug") } else { ("release", "release") };
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(settings::repository());
    cargo.args(["build", "--quiet", "--package", "uvite", "--lib", "--profile"]).arg(profile);
    cargo.arg("--target-dir").arg(target);
    output_of(&mut cargo)?;
    Ok(target.join(folder))
}
