//! Compiles and links C programs against a library, redoing only what is out of date.

use crate::library::Library;
use crate::run::{Program, output_of};
use crate::settings;
use libtest_mimic::Failed;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, os};

const FLAGS: &str = "-D_GNU_SOURCE -g -O1 -Wall -Wextra -Werror -pthread -fPIE -fexceptions";

/// Builds a program from the sources and those in `support/`.
pub fn build(sources: &[PathBuf], library: &Library) -> Result<Program, Failed> {
    let folder = output_folder(library)?;
    let support = settings::files_in(&settings::sources().join("support"), &["c"]);
    let objects = sources.iter().chain(&support).map(|source| compile(source, library, &folder));
    let objects = objects.collect::<Result<Vec<_>, _>>()?;
    let file = objects[0].with_extension("");

    let _lock = lock(&file)?;
    if is_stale(&file, objects.iter().chain([&library.file])) {
        let mut linker = compiler_for(&sources[0])?;
        linker.args(&objects).arg(&library.file).args(["-pie", "-ldl", "-o"]).arg(&file);
        // Helpers that a program does not use are dropped, with the imports that they need.
        linker.arg("-Wl,--gc-sections");
        // Unlike RUNPATH, RPATH wins over the LD_LIBRARY_PATH that cargo sets.
        linker.args(["-Wl,--disable-new-dtags", "-Xlinker", "-rpath", "-Xlinker"]).arg(&folder);
        output_of(&mut linker)?;
    }
    Ok(Program { file, library: library.file.clone() })
}

/// False for C++ on a machine that has only a C compiler.
pub fn can_compile(source: &Path) -> bool {
    !is_cpp(source)
        || compiler_for(source).and_then(|mut tool| output_of(tool.arg("--version"))).is_ok()
}

fn is_cpp(source: &Path) -> bool {
    source.extension() == Some("cpp".as_ref())
}

/// A folder for this library and these settings, in which the library has its SONAME.
fn output_folder(library: &Library) -> Result<PathBuf, Failed> {
    let mut hasher = DefaultHasher::new();
    let choices = ["C_TESTS_CC", "C_TESTS_CXX", "C_TESTS_CFLAGS"].map(settings::text);
    (library, FLAGS, choices).hash(&mut hasher);
    let folder = settings::workspace().join(format!("{:016x}", hasher.finish()));
    fs::create_dir_all(&folder)?;

    let link = folder.join("libuv.so.1");
    let _lock = lock(&link)?;
    if !link.exists() {
        os::unix::fs::symlink(&library.file, link)?;
    }
    Ok(folder)
}

fn compile(source: &Path, library: &Library, folder: &Path) -> Result<PathBuf, Failed> {
    let name = source.strip_prefix(settings::sources())?.to_string_lossy().replace('/', "-");
    let object = folder.join(name).with_extension("o");

    let _lock = lock(&object)?;
    if inputs_of(&object).is_none_or(|inputs| is_stale(&object, &inputs)) {
        let mut compiler = compiler_for(source)?;
        compiler.arg("-I").arg(settings::sources().join("support"));
        compiler.arg("-I").arg(&library.headers);
        compiler.args(["-ffunction-sections", "-MMD", "-c"]).arg(source).arg("-o").arg(&object);
        output_of(&mut compiler)?;
    }
    Ok(object)
}

fn compiler_for(source: &Path) -> Result<Command, Failed> {
    let host = format!("{}-unknown-linux-gnu", env::consts::ARCH);
    let mut build = cc::Build::new();
    build.host(&host).target(&host).opt_level(1).debug(true).cpp(is_cpp(source));
    build.no_default_flags(true).cargo_metadata(false).cargo_warnings(false);
    build.out_dir(settings::workspace());
    if let Some(tool) = settings::text(if is_cpp(source) { "C_TESTS_CXX" } else { "C_TESTS_CC" }) {
        build.compiler(tool);
    }
    let mut command = build.try_get_compiler()?.to_command();
    command.args(FLAGS.split(' ')).args(settings::words("C_TESTS_CFLAGS"));
    Ok(command)
}

/// The files that an object was made from, as the compiler listed them in a make rule.
fn inputs_of(object: &Path) -> Option<Vec<PathBuf>> {
    let rule = fs::read_to_string(object.with_extension("d")).ok()?;
    Some(rule.split_whitespace().skip(1).filter(|&word| word != "\\").map(PathBuf::from).collect())
}

fn is_stale<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> bool {
    fn modified(path: &Path) -> Option<SystemTime> {
        path.metadata().ok()?.modified().ok()
    }
    let Some(made) = modified(output) else { return true };
    inputs.into_iter().any(|input| modified(input).is_none_or(|changed| changed > made))
}

/// Keeps other threads and other test runs from making the same file.
fn lock(output: &Path) -> Result<File, Failed> {
    let file = File::create(output.with_added_extension("lock"))?;
    file.lock()?;
    Ok(file)
}
