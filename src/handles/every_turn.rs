//! Idle, prepare and check handles, which differ only in the phase that they run in.

use std::ffi::c_int;

use super::owner;
use crate::abi::HandleType::{self, UV_CHECK, UV_IDLE, UV_PREPARE};
use crate::abi::Status;
use crate::event_loop::{Handle, HandleKind, Hook, HookFn, HookPhase, Loop, Purpose};
use crate::mem::{Contains, Out, Ptr, contains};

owner!(of_handle: Handle => Hook);

fn init<T: Contains<Hook>>(
    event_loop: Ptr<Loop>,
    room: Out<T>,
    kind: &'static HandleKind,
) -> c_int {
    room.part::<Hook>().init_handle(Hook::new(event_loop, kind));
    0
}

fn start<T: Contains<Hook>>(
    handle: Ptr<T>,
    phase: HookPhase,
    callback: Option<extern "C-unwind" fn(Ptr<T>)>,
) -> c_int {
    // SAFETY: a `T` is nothing but a hook, so the two kinds of pointer are passed alike.
    let callback =
        unsafe { std::mem::transmute::<Option<extern "C-unwind" fn(Ptr<T>)>, HookFn>(callback) };
    handle.part::<Hook>().start(phase, callback).status()
}

const fn kind(r#type: HandleType) -> HandleKind {
    HandleKind {
        purpose: |handle| Purpose::calling(of_handle(handle).callback().map(|cb| cb as usize)),
        ..HandleKind::of(r#type, |handle| of_handle(handle).stop())
    }
}

/// The callback of an idle handle.
pub type IdleCb = Option<extern "C-unwind" fn(handle: Ptr<Idle>)>;

/// A handle that calls back in every turn, before the prepare handles. While one is active the loop never waits.
#[repr(C)]
pub struct Idle {
    base: Hook,
}
contains!(Idle: Hook = base);

/// Initialises an idle handle.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_idle_init(r#loop: Ptr<Loop>, idle: Out<Idle>) -> c_int {
    static KIND: HandleKind = kind(UV_IDLE);
    init(r#loop, idle, &KIND)
}

/// Starts an idle handle, unless it is active. Returns `UV_EINVAL` without a `cb`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_idle_start(idle: Ptr<Idle>, cb: IdleCb) -> c_int {
    start(idle, HookPhase::Idle, cb)
}

/// Stops an idle handle.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_idle_stop(idle: Ptr<Idle>) -> c_int {
    idle.part::<Hook>().stop();
    0
}

/// The callback of a prepare handle.
pub type PrepareCb = Option<extern "C-unwind" fn(handle: Ptr<Prepare>)>;

/// A handle that calls back in every turn, just before the poll phase.
#[repr(C)]
pub struct Prepare {
    base: Hook,
}
contains!(Prepare: Hook = base);

/// Initialises a prepare handle.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_prepare_init(r#loop: Ptr<Loop>, prepare: Out<Prepare>) -> c_int {
    static KIND: HandleKind = kind(UV_PREPARE);
    init(r#loop, prepare, &KIND)
}

/// Starts a prepare handle, unless it is active. Returns `UV_EINVAL` without a `cb`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_prepare_start(prepare: Ptr<Prepare>, cb: PrepareCb) -> c_int {
    start(prepare, HookPhase::Prepare, cb)
}

/// Stops a prepare handle.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_prepare_stop(prepare: Ptr<Prepare>) -> c_int {
    prepare.part::<Hook>().stop();
    0
}

/// The callback of a check handle.
pub type CheckCb = Option<extern "C-unwind" fn(handle: Ptr<Check>)>;

/// A handle that calls back in every turn, just after the poll phase.
#[repr(C)]
pub struct Check {
    base: Hook,
}
contains!(Check: Hook = base);

/// Initialises a check handle.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_check_init(r#loop: Ptr<Loop>, check: Out<Check>) -> c_int {
    static KIND: HandleKind = kind(UV_CHECK);
    init(r#loop, check, &KIND)
}

/// Starts a check handle, unless it is active. Returns `UV_EINVAL` without a `cb`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_check_start(check: Ptr<Check>, cb: CheckCb) -> c_int {
    start(check, HookPhase::Check, cb)
}

/// Stops a check handle.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_check_stop(check: Ptr<Check>) -> c_int {
    check.part::<Hook>().stop();
    0
}
