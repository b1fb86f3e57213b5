//! The options that look inside a loop. Each becomes an environment setting that the library reads.

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use crate::Failure;

/// The library's name for standard error.
const STDERR: &str = "-";

#[derive(clap::Args)]
pub struct Options {
    /// On exit, report on each loop: delay, phases, slow callbacks, the pool and what keeps it alive [default: standard error]
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = STDERR)]
    report: Option<PathBuf>,
    /// Give the report as JSON, a line for each process [default: where --report goes]
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = STDERR)]
    json: Option<PathBuf>,
    /// Name a callback that has blocked its loop for MS milliseconds, while it still blocks [default: 100]
    #[arg(long, value_name = "MS", num_args = 0..=1, require_equals = true, default_missing_value = "100")]
    #[arg(value_parser = milliseconds)]
    warn_blocked: Option<u32>,
    /// Write phases, callbacks and pool jobs to a Trace Event file, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

impl Options {
    /// In `--warn-blocked 50`, the 50 is taken for the program. This adds a word on that.
    pub fn explain(&self, mut failure: Failure) -> Failure {
        if self.warn_blocked.is_some() || self.report.is_some() || self.json.is_some() {
            failure.message +=
                "; an option's value needs an \"=\", as in --warn-blocked=50 or --report=FILE";
        }
        failure
    }

    /// Empties the output files, and returns the settings.
    pub fn settings(&self) -> Result<Vec<(&'static str, OsString)>, Failure> {
        let (report, json) = match (&self.report, &self.json) {
            (Some(report), Some(json)) if json == Path::new(STDERR) || json == report => {
                (None, Some(report))
            }
            (report, json) => (report.as_ref(), json.as_ref()),
        };
        let is_stream =
            |path: &&PathBuf| *path == Path::new(STDERR) || path.exists() && !path.is_file();
        if let Some(path) = self.trace.as_ref().filter(is_stream) {
            return Err(format!("--trace needs a regular file, and {path:?} is not one").into());
        }
        let mut settings = Vec::from_iter(
            self.warn_blocked.map(|ms| ("UVITE_WARN_BLOCKED", ms.to_string().into())),
        );
        let mut files = Vec::new();
        for (name, path) in
            [("UVITE_REPORT", report), ("UVITE_JSON", json), ("UVITE_TRACE", self.trace.as_ref())]
        {
            match path {
                None => {}
                Some(path) if path == Path::new(STDERR) => settings.push((name, STDERR.into())),
                Some(path) => {
                    let (file, path) =
                        open(path).map_err(|error| format!("cannot write {path:?}: {error}"))?;
                    if settings.iter().any(|(_, other)| other == path.as_os_str()) {
                        return Err(format!("two options write to {path:?}").into());
                    }
                    settings.push((name, path.into()));
                    files.push(file);
                }
            }
        }
        // Nothing is emptied until every file is known to be good. A terminal cannot be, and need not.
        for file in files {
            let _ = file.set_len(0);
        }
        Ok(settings)
    }
}

/// Gives an absolute path, since the program may change its folder.
fn open(path: &Path) -> std::io::Result<(File, PathBuf)> {
    let file =
        File::options().append(true).create(true).custom_flags(libc::O_NONBLOCK).open(path)?;
    Ok((file, std::path::absolute(path)?))
}

fn milliseconds(text: &str) -> Result<u32, &'static str> {
    let number = text.trim().to_ascii_lowercase().trim_end_matches("ms").trim_end().parse();
    number.ok().filter(|&ms| ms > 0).ok_or("expected a whole number of milliseconds, 1 or more")
}
