//! The value of `LD_PRELOAD`.
//!
//! The loader splits it at spaces and colons and expands dollar signs, and has no way to quote them.
//! An installation with any of those in its path is reached through a link in a plainer place.

use std::ffi::{OsStr, OsString};
use std::fs::DirBuilder;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};

use uvite_inspect::{Libraries, as_path};

use crate::Failure;

/// The user's own preloads stay first: sanitizers insist on it.
pub fn value(libraries: &Libraries) -> Result<OsString, Failure> {
    let libuv = as_path(&libraries.libuv);
    let linked = (!is_plain(libuv)).then(|| through_link(libraries)).transpose().map_err(|error| {
        format!("cannot preload {libuv:?}: a path with a space, a colon or a dollar sign needs a link, and {error}")
    })?;
    let libraries = linked.as_ref().unwrap_or(libraries);
    let existing = std::env::var_os("LD_PRELOAD").unwrap_or_default();
    let entries: Vec<_> = libraries.others(existing.as_bytes()).chain(libraries.paths()).collect();
    Ok(OsStr::from_bytes(&entries.join(&b':')).into())
}

fn is_plain(path: &Path) -> bool {
    !path.as_os_str().as_bytes().iter().any(|byte| b" :$".contains(byte))
}

fn through_link(libraries: &Libraries) -> io::Result<Libraries> {
    let target = as_path(&libraries.libuv).parent().ok_or(ErrorKind::NotFound)?;
    let takeover = as_path(&libraries.takeover).strip_prefix(target).map_err(io::Error::other)?;
    let mut hasher = DefaultHasher::new();
    target.hash(&mut hasher);
    let link = own_folder()?.join(format!("{:016x}", hasher.finish()));
    let made = symlink(target, &link);
    if !link.read_link().is_ok_and(|found| found == target) {
        made.map_err(|error| io::Error::other(format!("{link:?} cannot be made: {error}")))?;
    }
    Ok(Libraries::near_takeover(&link.join(takeover)).ok_or(ErrorKind::NotFound)?)
}

/// Nobody else may change it, or they would choose the code that the program loads. Anybody may
/// read it, because the program may become another user before it starts a child.
fn own_folder() -> io::Result<PathBuf> {
    let temporary =
        Some(std::env::temp_dir()).filter(|folder| folder.is_absolute() && is_plain(folder));
    // SAFETY: no preconditions.
    let user = unsafe { libc::geteuid() };
    let folder = temporary.unwrap_or("/tmp".into()).join(format!("uvite-{user}"));
    let made = DirBuilder::new().mode(0o755).create(&folder);
    match folder.symlink_metadata() {
        Ok(found) if found.is_dir() && found.uid() == user && found.mode() & 0o022 == 0 => {
            Ok(folder)
        }
        Ok(_) => {
            Err(io::Error::other(format!("{folder:?} is not a folder that only you can change")))
        }
        Err(error) => Err(io::Error::other(format!(
            "{folder:?} cannot be made: {}",
            made.err().unwrap_or(error)
        ))),
    }
}
