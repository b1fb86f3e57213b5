//! Process handles. `stdio` makes a child's descriptors, `launch` makes the child, in which `child`
//! and `program` then run, and the loop's `reaper` reports its end.

mod child;
mod launch;
mod options;
mod program;
mod reaper;
mod stdio;

use std::cell::Cell;
use std::ffi::c_int;

use options::ProcessOptions;
use program::Program;
use reaper::Reaper;
use stdio::Stdio;

use super::owner;
use crate::abi::{Errno, HandleType, Pid, Private, Result, Status, assert_layout};
use crate::event_loop::{Handle, HandleKind, Loop, Purpose, call};
use crate::mem::{ConstPtr, Link, Out, Ptr, contains};
use crate::sys::signals;

/// Called when the child has ended, with its exit status or the signal that ended it.
pub type ExitCb =
    Option<extern "C-unwind" fn(process: Ptr<Process>, exit_status: i64, term_signal: c_int)>;

/// A handle for a child process.
#[repr(C)]
pub struct Process {
    base: Handle,
    pub exit_cb: Cell<ExitCb>,
    /// The child's id, or 0 if it could not be started.
    pub pid: Cell<c_int>,
    private: Private<ProcessState, 3>,
}
assert_layout!(Process, 136, exit_cb = 96, pid = 104);

#[derive(Default)]
struct ProcessState {
    link: Link<Process>,
    /// Set once the child has been reaped.
    wait_status: Cell<Option<c_int>>,
}
contains!(Process: Handle = base, Link<Process> = private as ProcessState.link);
owner!(of_handle: Handle => Process);

static KIND: HandleKind = HandleKind {
    purpose: |handle| Purpose {
        facts: [Some(("pid", of_handle(handle).pid.get() as u64)), None],
        ..Purpose::calling(of_handle(handle).exit_cb.get().map(|cb| cb as usize))
    },
    ..HandleKind::of(HandleType::UV_PROCESS, |handle| {
        if let Some(reaper) = handle.r#loop.existing_service::<Reaper>() {
            reaper.forget(of_handle(handle));
        }
    })
};

impl Ptr<Process> {
    fn spawn(self, options: &ProcessOptions) -> Result {
        let prepare = || -> Result<_> {
            options.validate()?;
            let (program, stdio) = (Program::new(options)?, Stdio::new(options.containers())?);
            let reaper = self.base.r#loop.service::<Reaper>()?;
            reaper.expect_child()?;
            Ok((program, stdio, reaper))
        };
        // After an error this early, libuv lets the program free the handle without closing it.
        let (program, stdio, reaper) =
            prepare().inspect_err(|_| self.part::<Handle>().abandon())?;
        let launched = launch::launch(options, &program, &stdio).map(|pid| {
            self.pid.set(pid);
            self.base.set_active(true);
            reaper.add(self);
        });
        // Programs count on reading the end of the file from a child that failed to start.
        launched.and(stdio.open_pipes())
    }

    fn report_exit(self) {
        self.base.set_active(false);
        let status = self.private.wait_status.get().unwrap_or(0);
        let (code, signal) = match libc::WIFSIGNALED(status) {
            true => (0, libc::WTERMSIG(status)),
            false => (libc::WEXITSTATUS(status), 0),
        };
        let exit_cb = self.exit_cb.get();
        call!(self.base, exit_cb(self, code.into(), signal));
    }

    fn kill(self, signum: c_int) -> Result {
        // Zero would mean our own group, and a reaped child's id may be someone else's by now.
        if self.pid.get() == 0 || self.private.wait_status.get().is_some() {
            return Err(Errno::ESRCH);
        }
        signals::send(self.pid.get(), signum)
    }
}

/// Initialises `handle` and starts a child. If its program cannot be run, the reason is returned,
/// such as `UV_ENOENT`, and `exit_cb` is not called. Close the handle in either case. A child whose
/// handle is closed before it ends is not reaped.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_spawn(
    r#loop: Ptr<Loop>,
    handle: Out<Process>,
    options: ConstPtr<ProcessOptions>,
) -> c_int {
    let process = handle.init_handle(Process {
        base: Handle::new(r#loop, &KIND),
        exit_cb: Cell::new(options.exit_cb),
        pid: Cell::new(0),
        private: Private::default(),
    });
    process.spawn(&options).status()
}

/// Sends a signal to the child. Returns `UV_ESRCH` if it never started or has been reaped.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_process_kill(handle: Ptr<Process>, signum: c_int) -> c_int {
    handle.kill(signum).status()
}

/// Sends a signal to a process, as `kill` does. Signal 0 only checks that it could.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_kill(pid: c_int, signum: c_int) -> c_int {
    signals::send(pid, signum).status()
}

/// Returns `handle->pid`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_process_get_pid(handle: ConstPtr<Process>) -> Pid {
    handle.pid.get()
}
