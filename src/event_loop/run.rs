//! Turning the loop.

#![allow(non_camel_case_types)]

use std::ffi::c_int;

use super::callback::Phase;
use super::hooks::HookPhase;
use super::state::Loop;
use crate::abi::Unchecked;
use crate::mem::{ConstPtr, Ptr, seldom, seldom_some};
use crate::reactor::{Events, Watcher};
use crate::sys::direct;

/// How long `uv_run` goes on.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub enum RunMode {
    /// Until nothing keeps the loop alive, or `uv_stop` is called.
    UV_RUN_DEFAULT = 0,
    /// For one turn, which waits if there is nothing to do yet.
    UV_RUN_ONCE,
    /// For one turn that does not wait.
    UV_RUN_NOWAIT,
}
use RunMode::*;

/// Bounds the passes after the poll phase, so that a chain of writes cannot hold up the rest.
const MOST_PENDING_PASSES: usize = 8;

impl Ptr<Loop> {
    /// Returns whether the loop is still alive.
    pub fn run(self, mode: RunMode) -> bool {
        self.private.inbox.enter();
        if self.private.inbox.is_embedded() {
            self.reactor().shun_one_shots();
        }
        self.private.quiet_until.set(0);
        let has_worked = self.has_tasks() && {
            self.enter_phase(Phase::Pending);
            self.run_urgent_tasks()
        };
        // One turn that has already done something does not wait for more.
        let mode = if has_worked && mode == UV_RUN_ONCE { UV_RUN_NOWAIT } else { mode };
        let mut is_alive = self.is_alive();
        if !is_alive {
            if self.private.inbox.is_embedded() {
                self.clear_hang_ups();
            }
            self.update_time();
        } else if mode == UV_RUN_DEFAULT && !self.is_stopping() {
            self.update_time();
            self.run_timers();
        }
        while is_alive && !self.is_stopping() {
            self.turn(mode);
            is_alive = self.is_alive();
            if mode != UV_RUN_DEFAULT {
                break;
            }
        }
        self.stop_flag.set(0);
        self.reactor().renew_spent();
        self.enter_phase(Phase::Outside);
        self.private.inbox.leave(self.private.mail.has_unopened());
        is_alive
    }

    #[inline(always)]
    fn turn(self, mode: RunMode) {
        direct::note_use();
        let hooks = &self.private.hooks;
        let had_work = || self.has_pending() || hooks.any(HookPhase::Idle);
        let may_wait = mode == UV_RUN_DEFAULT || (mode == UV_RUN_ONCE && !had_work());
        self.run_pending();

        self.enter_phase(Phase::IdleAndPrepare);
        hooks.run(HookPhase::Idle);
        hooks.run(HookPhase::Prepare);

        self.private.counters.turns.update(|turns| turns + 1);
        self.enter_phase(Phase::Poll);
        let mut time_has_passed = self.poll(may_wait);
        for _ in (0..MOST_PENDING_PASSES).take_while(|_| self.has_pending()) {
            self.run_pending();
            time_has_passed = true;
        }

        self.enter_phase(Phase::Check);
        time_has_passed |= hooks.run(HookPhase::Check);
        time_has_passed |= self.run_immediates();

        if let Some(last_closed) = seldom_some(self.private.closing.get()) {
            self.private.closing.set(None);
            self.enter_phase(Phase::Close);
            last_closed.finish_closing();
            time_has_passed = true;
        }

        if time_has_passed {
            self.update_time();
        }
        self.run_timers();
    }

    #[inline(always)]
    fn run_timers(self) {
        self.enter_phase(Phase::Timers);
        self.private.timers.run(self.now());
    }

    #[inline]
    fn has_pending(self) -> bool {
        seldom(!self.private.pending.is_empty() | !self.private.pending_pass.is_empty())
    }

    #[inline]
    fn run_pending(self) {
        if self.has_pending() {
            self.enter_phase(Phase::Pending);
            let pass = &self.private.pending_pass;
            pass.append(&self.private.pending);
            while let Some(deferred) = pass.pop_front() {
                // SAFETY: only watchers are deferred.
                unsafe { deferred.whole::<Watcher>() }.tell(Ok(Events::WRITE));
            }
        }
    }

    #[inline]
    fn is_stopping(self) -> bool {
        self.stop_flag.get() != 0
    }

    #[inline]
    fn has_activity(self) -> bool {
        self.active_handles.get() > 0 || self.active_reqs.count.get() > 0
    }

    #[inline]
    fn has_unfinished_work(self) -> bool {
        self.has_pending() || self.private.closing.get().is_some() || self.has_tasks()
    }

    #[inline]
    pub fn is_alive(self) -> bool {
        self.has_activity() || self.has_unfinished_work()
    }

    /// How many milliseconds the poll phase may wait, or -1 for ever. Unless `must_be_exact`, the
    /// wait may end before a timer is due.
    #[inline(always)]
    pub(super) fn timeout(self, must_be_exact: bool) -> c_int {
        let is_busy = self.private.hooks.any(HookPhase::Idle) || self.has_unfinished_work();
        if is_busy || self.is_stopping() || !self.has_activity() {
            return 0;
        }
        let deadline = self.private.timers.next_deadline(self.now(), must_be_exact);
        deadline.map_or(-1, |due| due.saturating_sub(self.now()).try_into().unwrap_or(c_int::MAX))
    }
}

/// Runs the loop. Returns non-zero if handles or requests still keep it alive. It must not be called
/// from one of the loop's own callbacks.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_run(r#loop: Ptr<Loop>, mode: Unchecked<RunMode>) -> c_int {
    r#loop.run(mode.among(&[UV_RUN_ONCE, UV_RUN_NOWAIT]).unwrap_or(UV_RUN_DEFAULT)).into()
}

/// Makes `uv_run` return at the end of the current turn, without waiting in it.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_stop(r#loop: Ptr<Loop>) {
    r#loop.stop_flag.set(1);
}

/// Returns non-zero if the loop has active, referenced handles, requests, or handles that are closing.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_loop_alive(r#loop: ConstPtr<Loop>) -> c_int {
    r#loop.is_alive().into()
}

/// Returns an epoll descriptor that is readable when the loop has events. To embed the loop in
/// another, wait on it for up to `uv_backend_timeout`, and then call `uv_run` with `UV_RUN_NOWAIT`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_backend_fd(r#loop: ConstPtr<Loop>) -> c_int {
    r#loop.private.inbox.embed();
    r#loop.backend_fd.get()
}

/// Returns how many milliseconds the loop would wait for events now, or -1 for no limit.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_backend_timeout(r#loop: ConstPtr<Loop>) -> c_int {
    // The backend descriptor knows nothing of a new watcher until a turn has registered it.
    let needs_turn = r#loop.turns() == 0 || r#loop.reactor().has_changes();
    if needs_turn { 0 } else { r#loop.timeout(true) }
}
