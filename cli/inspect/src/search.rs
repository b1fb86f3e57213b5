//! Finds a program as `execvp` does, without allocating.

use std::ffi::{CStr, OsStr};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub type PathBuffer = [u8; libc::PATH_MAX as usize];

/// The file that `name` stands for: itself if it has a slash, or else the first match in `PATH`.
pub fn search<'a>(name: &'a CStr, buffer: &'a mut PathBuffer) -> Option<&'a CStr> {
    if name.to_bytes().contains(&b'/') {
        return Some(name);
    }
    // SAFETY: the result is null or a C string, which is used before the environment can change.
    let folders =
        unsafe { libc::getenv(c"PATH".as_ptr()).as_ref().map(|value| CStr::from_ptr(value)) };
    folders.unwrap_or(c"/bin:/usr/bin").to_bytes().split(|&byte| byte == b':').find(|folder| {
        let folder = if folder.is_empty() { b"." } else { *folder };
        let mut rest = &mut buffer[..];
        [folder, b"/", name.to_bytes_with_nul()].iter().all(|part| rest.write_all(part).is_ok())
            && CStr::from_bytes_until_nul(buffer).is_ok_and(is_executable)
    })?;
    CStr::from_bytes_until_nul(buffer).ok()
}

pub fn as_path(path: &CStr) -> &Path {
    Path::new(OsStr::from_bytes(path.to_bytes()))
}

pub(crate) fn mode(path: &CStr) -> Option<libc::mode_t> {
    let mut status = std::mem::MaybeUninit::uninit();
    // SAFETY: `path` is a C string, and a successful call fills `status`.
    unsafe {
        (libc::stat(path.as_ptr(), status.as_mut_ptr()) == 0).then(|| status.assume_init().st_mode)
    }
}

fn is_executable(path: &CStr) -> bool {
    // SAFETY: `path` is a C string.
    let allowed = unsafe { libc::access(path.as_ptr(), libc::X_OK) } == 0;
    allowed && mode(path).is_some_and(|mode| mode & libc::S_IFMT == libc::S_IFREG)
}
