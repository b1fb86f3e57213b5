//! Async handles: waking a loop from another thread.

use std::ffi::c_int;

use super::owner;
use crate::abi::{HandleType, Private, Status, assert_layout};
use crate::event_loop::{Handle, HandleKind, Loop, Notifier, Purpose, call};
use crate::mem::{Out, Ptr, contains};
use crate::reactor::Letter;

/// Called on the loop's thread after one or more sends.
pub type AsyncCb = Option<extern "C-unwind" fn(handle: Ptr<Async>)>;

/// A handle through which any thread can have a callback run on the loop's.
#[repr(C)]
pub struct Async {
    base: Handle,
    async_cb: AsyncCb,
    private: Private<AsyncState, 3>,
}
assert_layout!(Async, 128, async_cb = 96);

struct AsyncState {
    notifier: Notifier,
}
contains!(Async: Handle = base, Notifier = private as AsyncState.notifier);
owner!(of_handle: Handle => Async);
owner!(of_notifier: Notifier => Async);

fn notifier(handle: Ptr<Handle>) -> Ptr<Notifier> {
    of_handle(handle).part()
}

static KIND: HandleKind = HandleKind {
    finish: Some(|handle| notifier(handle).finish(handle.r#loop)),
    after_fork: |handle| notifier(handle).after_fork(),
    purpose: |handle| Purpose::calling(of_handle(handle).async_cb.map(|cb| cb as usize)),
    ..HandleKind::of(HandleType::UV_ASYNC, |handle| notifier(handle).close(handle.r#loop))
};

fn open(letter: Ptr<Letter>) {
    let handle = of_notifier(Notifier::of(letter));
    let async_cb = handle.async_cb;
    call!(handle.base, async_cb(handle));
}

/// Initialises an async handle, which is active until it is closed. `async_cb` may be NULL.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_async_init(
    r#loop: Ptr<Loop>,
    r#async: Out<Async>,
    async_cb: AsyncCb,
) -> c_int {
    let started = Notifier::new(r#loop, open).map(|notifier| {
        let (base, private) = (Handle::new(r#loop, &KIND), Private::new(AsyncState { notifier }));
        r#async.init_handle(Async { base, async_cb, private }).base.set_active(true);
    });
    started.status()
}

/// Has the handle's callback run on the loop's thread. Sends that come before it starts are merged.
/// It is safe on any thread and in a signal handler.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_async_send(r#async: Ptr<Async>) -> c_int {
    r#async.part::<Notifier>().notify(r#async.base.r#loop);
    0
}
