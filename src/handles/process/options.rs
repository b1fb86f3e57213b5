//! What a program tells `uv_spawn`.

#![allow(non_camel_case_types)]

use std::ffi::{c_char, c_int, c_uint};

use super::ExitCb;
use super::stdio::StdioContainer;
use crate::abi::{Errno, Gid, Result, Uid, assert_layout};
use crate::mem::Text;

/// The bits of `uv_process_options_t.flags`. Those for Windows are accepted and change nothing.
#[derive(Clone, Copy)]
#[repr(C)]
#[allow(dead_code, reason = "some are only for the header")]
pub enum ProcessFlags {
    /// Runs the child as `uid`, with no supplementary groups.
    UV_PROCESS_SETUID = 1,
    /// Runs the child as `gid`, with no supplementary groups.
    UV_PROCESS_SETGID = 2,
    UV_PROCESS_WINDOWS_VERBATIM_ARGUMENTS = 4,
    /// Gives the child a session and process group of its own.
    UV_PROCESS_DETACHED = 8,
    UV_PROCESS_WINDOWS_HIDE = 16,
    UV_PROCESS_WINDOWS_HIDE_CONSOLE = 32,
    UV_PROCESS_WINDOWS_HIDE_GUI = 64,
    UV_PROCESS_WINDOWS_FILE_PATH_EXACT_NAME = 128,
}

/// Describes a child. Nothing in it is needed after `uv_spawn` returns.
#[repr(C)]
pub struct ProcessOptions {
    /// May be NULL.
    pub exit_cb: ExitCb,
    /// The program. A name without a slash is looked up in the `PATH` that the child gets.
    pub file: Text,
    /// The arguments, from the program's own name to a NULL.
    pub args: *mut *mut c_char,
    /// `name=value` entries and then a NULL; or NULL for this process's environment.
    pub env: *mut *mut c_char,
    /// The child's directory, or NULL for this process's.
    pub cwd: Text,
    /// A set of `uv_process_flags`.
    pub flags: c_uint,
    pub stdio_count: c_int,
    /// The child's descriptors, from 0. Any of the first three that is left out is `/dev/null`.
    pub stdio: *mut StdioContainer,
    pub uid: Uid,
    pub gid: Gid,
}
assert_layout!(ProcessOptions, 64, flags = 40, stdio = 48, uid = 56);

impl ProcessOptions {
    pub fn validate(&self) -> Result {
        let lacks_stdio = self.stdio_count > 0 && self.stdio.is_null();
        let last_flag = ProcessFlags::UV_PROCESS_WINDOWS_FILE_PATH_EXACT_NAME as c_uint;
        if lacks_stdio || self.flags >= last_flag << 1 { Err(Errno::EINVAL) } else { Ok(()) }
    }

    pub fn has(&self, flag: ProcessFlags) -> bool {
        self.flags & flag as c_uint != 0
    }

    pub fn changes_identity(&self) -> bool {
        self.has(ProcessFlags::UV_PROCESS_SETUID) || self.has(ProcessFlags::UV_PROCESS_SETGID)
    }

    pub fn containers(&self) -> &[StdioContainer] {
        if self.stdio_count <= 0 || self.stdio.is_null() {
            return &[];
        }
        // SAFETY: the program states the length of its array.
        unsafe { std::slice::from_raw_parts(self.stdio, self.stdio_count as usize) }
    }
}
