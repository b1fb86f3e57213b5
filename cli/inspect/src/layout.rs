//! Where the command's two libraries are, installed or in a build tree.

use std::ffi::CString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

const TAKEOVER: &str = "libuvite_takeover.so";

pub struct Libraries {
    pub libuv: CString,
    pub takeover: CString,
}

impl Libraries {
    /// Finds them from `PREFIX/bin/uvite`, or beside the command.
    pub fn near_command(command: &Path) -> Option<Self> {
        let folder = command.parent()?;
        Self::near_takeover(&folder.join(TAKEOVER))
            .or_else(|| Self::near_takeover(&folder.parent()?.join("lib/uvite").join(TAKEOVER)))
    }

    /// Finds them from `PREFIX/lib/uvite/libuvite_takeover.so`, or side by side.
    pub fn near_takeover(takeover: &Path) -> Option<Self> {
        let folder = takeover.parent()?;
        let libuv = existing(folder.join("libuv.so"))
            .or_else(|| existing(folder.parent()?.join("libuv.so.1")))?;
        Some(Self { libuv, takeover: existing(takeover.into())? })
    }

    /// Ours, in the order of `LD_PRELOAD`.
    pub fn paths(&self) -> [&[u8]; 2] {
        [self.takeover.as_bytes(), self.libuv.as_bytes()]
    }

    /// The entries of an `LD_PRELOAD` that are the user's own.
    pub fn others<'a>(&'a self, preload: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        entries(preload).filter(|entry| !self.paths().contains(entry))
    }

    pub fn are_in(&self, preload: &[u8]) -> bool {
        self.paths().iter().all(|path| entries(preload).any(|entry| entry == *path))
    }
}

fn entries(preload: &[u8]) -> impl Iterator<Item = &[u8]> {
    preload.split(|byte| b": ".contains(byte)).filter(|entry| !entry.is_empty())
}

fn existing(path: PathBuf) -> Option<CString> {
    path.is_file().then(|| CString::new(path.into_os_string().into_vec()).ok())?
}
