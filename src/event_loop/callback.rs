//! The one door through which the loop calls the program, and where it can be watched doing so.

use std::sync::OnceLock;

use super::state::Loop;
use crate::abi::{HandleType, ReqType};
use crate::mem::{Ptr, seldom_some};

/// On whose behalf a callback runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Handle(HandleType),
    Request(ReqType),
    Tick,
    Microtask,
    Immediate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Callback {
    pub source: Source,
    /// The address of the program's function.
    pub address: usize,
}

/// Where a loop is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Timers,
    Pending,
    IdleAndPrepare,
    Poll,
    /// In the poll phase with nothing to do: spinning or asleep.
    Waiting,
    Check,
    Close,
    /// Not in `uv_run`.
    Outside,
}

/// Is told, on the loop's thread, what the loop does.
pub trait Observer {
    fn enter_phase(&self, phase: Phase);
    fn enter_callback(&self, callback: Callback);
    /// Does not come if the callback leaves by an exception or `longjmp`.
    fn leave_callback(&self);
}

static NEW_LOOP_HOOK: OnceLock<fn(Ptr<Loop>)> = OnceLock::new();

/// Has `hook` called for each loop initialised from now on.
pub fn on_new_loop(hook: fn(Ptr<Loop>)) {
    let _ = NEW_LOOP_HOOK.set(hook);
}

pub(super) fn announce(event_loop: Ptr<Loop>) {
    if let Some(hook) = NEW_LOOP_HOOK.get() {
        hook(event_loop);
    }
}

impl Ptr<Loop> {
    pub fn set_observer(self, observer: Option<&'static dyn Observer>) {
        self.private.observer.set(observer);
    }

    #[inline(always)]
    pub(super) fn enter_phase(self, phase: Phase) {
        if let Some(observer) = seldom_some(self.private.observer.get()) {
            observer.enter_phase(phase);
        }
    }

    /// Runs `call`, which calls the program's function at `address`. That may re-enter the library,
    /// free its own handle or never return, so hold no reference and no `Drop` value across this.
    #[inline(always)]
    pub fn call(self, source: Source, address: usize, call: impl FnOnce()) {
        self.observe(source, address, call);
        self.run_urgent_tasks();
    }

    /// As `call`, without the ticks and microtasks that follow a callback.
    #[inline(always)]
    pub(super) fn observe(self, source: Source, address: usize, call: impl FnOnce()) {
        if let Some(observer) = seldom_some(self.private.observer.get()) {
            observer.enter_callback(Callback { source, address });
        }
        call();
        if let Some(observer) = seldom_some(self.private.observer.get()) {
            observer.leave_callback();
        }
    }
}

/// `call!(owner, callback(arguments))` calls a program's callback, if it is set, on behalf of
/// `owner`: a `Ptr` to a handle or a request.
macro_rules! call {
    ($owner:expr, $callback:ident($($argument:expr),*)) => {
        if let Some(callback) = $callback {
            let (event_loop, source) = $owner.origin();
            event_loop.call(source, callback as usize, || callback($($argument),*));
        }
    };
}
pub(crate) use call;
