//! Finding and running a child's program by the rules of `execvp`, which cannot be used itself: it
//! takes `PATH` from `environ`, and that is the parent's too.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::ptr;

use super::options::ProcessOptions;
use crate::abi::{Errno, Result};
use crate::mem::alloc;
use crate::sys::{environment, process};

const DEFAULT_PATH: &[u8] = b"/bin:/usr/bin";
const SHELL: &CStr = c"/bin/sh";
const NAME_MAX: usize = 255;
/// Failures that say only that the program is not in one directory.
const NOT_HERE: [Errno; 5] =
    [Errno::ENOENT, Errno::ENOTDIR, Errno::ENODEV, Errno::ETIMEDOUT, Errno(-libc::ESTALE)];

type Strings = *const *const c_char;

pub struct Program<'a> {
    file: &'a CStr,
    args: Strings,
    env: Strings,
    /// For a script with no `#!` line: the shell, room for the script, and its arguments.
    shell_args: Vec<Cell<*const c_char>>,
}

impl Program<'_> {
    pub fn new(options: &ProcessOptions) -> Result<Program<'_>> {
        let (args, env): (Strings, Strings) = (options.args.cast(), options.env.cast());
        // SAFETY: the program passes null, or a list that ends in a null pointer.
        let rest = unsafe { environment::strings(args) }.skip(1).map(|arg| arg.as_ptr().cast());
        let all = [SHELL.as_ptr(), ptr::null()].into_iter().chain(rest).chain([ptr::null()]);
        let mut shell_args = alloc::try_vec(all.clone().count())?;
        shell_args.extend(all.map(Cell::new));
        Ok(Program { file: options.file.required()?, args, env, shell_args })
    }

    /// In the child. Returns only on failure.
    pub fn exec(&self) -> Errno {
        // Not looked at earlier, because a fork handler may change it.
        let env = if self.env.is_null() { environment::list() } else { self.env };
        match self.file.to_bytes() {
            [] => Errno::ENOENT,
            name if name.contains(&b'/') => self.exec_at(self.file, env),
            name if name.len() > NAME_MAX => Errno::ENAMETOOLONG,
            _ => self.search(env),
        }
    }

    fn search(&self, env: Strings) -> Errno {
        // SAFETY: as in `new`.
        let path = unsafe { environment::strings(env) }.find_map(|e| e.strip_prefix(b"PATH="));
        let mut buffer = [0; libc::PATH_MAX as usize];
        let (mut error, mut was_denied) = (Errno::ENOENT, false);
        for directory in path.unwrap_or(DEFAULT_PATH).split(|&byte| byte == b':') {
            let Some(candidate) = join(&mut buffer, directory, self.file) else { continue };
            error = self.exec_at(candidate, env);
            if error == Errno::EACCES {
                was_denied = true;
            } else if !NOT_HERE.contains(&error) {
                return error;
            }
        }
        if was_denied { Errno::EACCES } else { error }
    }

    fn exec_at(&self, path: &CStr, env: Strings) -> Errno {
        // SAFETY: the lists are the program's, the process's, or ended by `new`.
        let exec = |path, args| unsafe { process::exec(path, args, env) };
        let error = exec(path, self.args);
        if error != Errno(-libc::ENOEXEC) {
            return error;
        }
        self.shell_args[1].set(path.as_ptr());
        exec(SHELL, self.shell_args.as_ptr().cast())
    }
}

/// The path of `name` in `directory`, if it fits. An empty directory is the current one.
fn join<'a>(buffer: &'a mut [u8], directory: &[u8], name: &CStr) -> Option<&'a CStr> {
    let separator: &[u8] = if directory.is_empty() { b"" } else { b"/" };
    let mut length = 0;
    for part in [directory, separator, name.to_bytes_with_nul()] {
        buffer.get_mut(length..length + part.len())?.copy_from_slice(part);
        length += part.len();
    }
    CStr::from_bytes_until_nul(buffer).ok()
}
