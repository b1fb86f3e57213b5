//! Making a child, without copying this process wherever that is safe.

use std::ffi::CStr;
use std::ops::ControlFlow;
use std::os::fd::AsRawFd;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::child;
use super::options::ProcessOptions;
use super::program::Program;
use super::stdio::Stdio;
use crate::abi::{Errno, Pid, Result};
use crate::sys::objects::{self, Object};
use crate::sys::{fd, process};

/// These keep state of their own, which a child in the same memory would spoil.
const SANITIZERS: [&CStr; 3] = [c"__asan_init", c"__msan_init", c"__tsan_init"];

/// Returns once the child runs its program, or has failed and been reaped.
///
/// The child reports through a close-on-exec pipe even when it shares our memory. An emulator may
/// have copied that after all; and the kernel gives it back early in `exec`, while the child still
/// holds our sockets and locks.
pub fn launch(options: &ProcessOptions, program: &Program, stdio: &Stdio) -> Result<Pid> {
    let report_pipe = fd::pipe(0)?;
    stdio.disown(&report_pipe)?;
    let [from_child, to_parent] = report_pipe;
    let run = || child::run(options, program, &stdio.slots, to_parent.as_raw_fd());
    // A child that changed its user in our memory would expose it, and make us undumpable.
    let pid = if options.changes_identity() || is_fork_expected() {
        process::fork(&run)
    } else {
        process::vfork(&run).or_else(|error| match error {
            Errno::EINVAL | Errno::ENOSYS | Errno::EPERM => process::fork(&run),
            _ => Err(error),
        })
    }?;
    drop(to_parent);
    let mut error = [0; _];
    if fd::read(from_child.as_raw_fd(), &mut error) == Ok(error.len()) {
        process::reap(pid);
        return Err(Errno(i32::from_ne_bytes(error)));
    }
    Ok(pid)
}

/// Whether any loaded object needs a real `fork`.
fn is_fork_expected() -> bool {
    /// The generation of the loaded objects, above a bit for the answer.
    static LAST_ANSWER: AtomicU64 = AtomicU64::new(u64::MAX);
    let (generation, last) = (objects::generation(), LAST_ANSWER.load(Relaxed));
    if last >> 1 == generation {
        return last & 1 != 0;
    }
    let found = objects::find(|object| match expects_fork(&object) {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    });
    LAST_ANSWER.store(generation << 1 | u64::from(found.is_some()), Relaxed);
    found.is_some()
}

/// One that both spawns and registers fork handlers may rely on them: uvloop runs `preexec_fn` from
/// one. Others register them to repair their own state in a child, which `exec` makes needless.
/// Of one that has `libuv.a` linked in, the imports cannot tell, since ours are among them.
fn expects_fork(object: &Object) -> bool {
    let has_us_built_in =
        object.contains(launch as *const () as usize) && object.soname() != Some(c"libuv.so.1");
    let imports_any = |names: &[&CStr]| names.iter().any(|name| object.imports(name));
    has_us_built_in
        || (object.imports(c"uv_spawn") && imports_any(&[c"__register_atfork", c"pthread_atfork"]))
        || imports_any(&SANITIZERS)
}
