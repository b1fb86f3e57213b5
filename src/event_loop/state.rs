//! What a loop is made of.

use std::cell::Cell;
use std::ffi::{c_int, c_uint, c_ulong, c_void};

use super::callback::Observer;
use super::handle::Handle;
use super::hooks::Hooks;
use super::mail::Mail;
use super::metrics::Counters;
use super::request::Req;
use super::service::Services;
use super::tasks::Tasks;
use super::timers::Timers;
use crate::abi::{Private, assert_layout};
use crate::mem::{ConstPtr, List, Ptr, contains};
use crate::reactor::{Deferred, Events, Inbox, Reactor, Spinner, Watcher};
use crate::sys::clock;

/// An event loop. It must not move once initialised.
#[repr(C)]
pub struct Loop {
    /// For the program's own use; the library never touches it.
    pub data: Cell<*mut c_void>,
    /// How many handles are active and referenced.
    pub active_handles: Cell<c_uint>,
    pub(super) handle_queue: Private<List<Handle>, 2>,
    pub active_reqs: ActiveReqs,
    pub(super) internal_fields: *mut c_void,
    /// Set by `uv_stop`.
    pub stop_flag: Cell<c_uint>,
    pub(super) flags: c_ulong,
    pub(super) backend_fd: Cell<c_int>,
    pub(super) private: Private<LoopState, 92>,
    /// Stock's loop holds a mutex, whose size depends on the architecture.
    pub(super) padding: libc::pthread_mutex_t,
}
assert_layout!(
    Loop,
    808 + size_of::<libc::pthread_mutex_t>(),
    active_handles = 8,
    active_reqs = 32,
    stop_flag = 48,
    backend_fd = 64,
);
contains!(Loop: Inbox = private as LoopState.inbox);

/// How many requests await their callbacks.
#[repr(C)]
pub struct ActiveReqs {
    pub count: Cell<c_uint>,
}

#[repr(C)]
pub struct LoopState {
    /// Milliseconds, as of the last look at the clock.
    pub now: Cell<u64>,
    pub timers: Timers,
    pub observer: Cell<Option<&'static dyn Observer>>,
    pub tasks: Cell<Option<Ptr<Tasks>>>,
    pub hooks: Hooks,
    pub pending: List<Deferred>,
    /// The part of `pending` that the current pass has yet to run.
    pub pending_pass: List<Deferred>,
    /// The handle closed last; the others follow from it.
    pub closing: Cell<Option<Ptr<Handle>>>,
    pub requests: List<Req>,
    pub reactor: Reactor,
    pub doubts_due: Cell<u64>,
    pub mail: Mail,
    pub spinner: Spinner,
    /// Until when, in nanoseconds, a spin looks only for mail.
    pub quiet_until: Cell<u64>,
    pub counters: Counters,
    pub services: Services,
    /// Whether the poll phase found its latest events by spinning.
    pub has_spun: Cell<bool>,
    pub blocks_sigprof: Cell<bool>,
    /// The process whose threads post to the inbox.
    pub process_id: Cell<u32>,
    /// Last, so that the unused end of the loop keeps the program's data off its cache line.
    pub inbox: Inbox,
}

impl Ptr<Loop> {
    #[inline]
    pub fn now(self) -> u64 {
        self.private.now.get()
    }

    /// How many turns have begun.
    #[inline]
    pub fn turns(self) -> u64 {
        self.private.counters.turns.get()
    }

    /// Reads the clock, and returns it in nanoseconds.
    #[inline]
    pub fn update_time(self) -> u64 {
        let now = clock::now();
        self.private.now.set(now.in_ms());
        now.in_ns()
    }

    /// Says that a worker has spun for what the loop has just given it. Returns whether the loop had
    /// spun for that worker too.
    #[inline]
    pub fn note_awaited(self) -> bool {
        self.private.spinner.note_awaited();
        self.private.has_spun.get()
    }

    /// Has `watcher` told `Events::WRITE` in the next pending phase, so that what finished inside a
    /// call is reported outside it.
    #[inline]
    pub fn defer(self, watcher: Ptr<Watcher>) {
        let deferred = watcher.part::<Deferred>();
        if !deferred.link.is_linked() {
            self.private.pending.push_back(deferred);
        }
    }

    #[inline]
    pub fn watch(self, watcher: Ptr<Watcher>, events: Events) {
        self.private.reactor.watch(watcher, watcher.wanted() | events);
    }

    #[inline]
    pub fn pause(self, watcher: Ptr<Watcher>, events: Events) {
        self.private.reactor.watch(watcher, watcher.wanted() - events);
    }

    /// Makes the loop forget `watcher`, whose descriptor can then be closed.
    pub fn unwatch(self, watcher: Ptr<Watcher>) {
        self.private.reactor.unwatch(watcher);
        watcher.part::<Deferred>().link.unlink();
    }
}

impl Loop {
    pub fn reactor(&self) -> &Reactor {
        &self.private.reactor
    }

    /// For telling it what bears on whether spinning will pay.
    #[inline]
    pub fn spinner(&self) -> &Spinner {
        &self.private.spinner
    }

    /// Every handle that has not finished closing, oldest first.
    pub fn handles(&self) -> &List<Handle> {
        &self.handle_queue
    }

    /// Every request that awaits its callback, oldest first.
    pub fn requests(&self) -> &List<Req> {
        &self.private.requests
    }
}

/// Returns the loop's time in milliseconds, as it stood when the loop last read the clock.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_now(r#loop: ConstPtr<Loop>) -> u64 {
    r#loop.now()
}

/// Reads the clock into the loop's time. The loop does so itself after each wait and before timers.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_update_time(r#loop: Ptr<Loop>) {
    r#loop.update_time();
}

/// Returns `loop->data`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_loop_get_data(r#loop: ConstPtr<Loop>) -> *mut c_void {
    r#loop.data.get()
}

/// Sets `loop->data`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_loop_set_data(r#loop: Ptr<Loop>, data: *mut c_void) {
    r#loop.data.set(data);
}

/// Returns `sizeof(uv_loop_t)`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_loop_size() -> usize {
    size_of::<Loop>()
}
