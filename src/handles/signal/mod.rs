//! Signal handles. A signal is counted by the process's `catcher` in the `tally` of each loop that
//! wants it, and the loop's `listener` then calls its handles.

mod catcher;
mod listener;
mod tally;

use std::cell::Cell;
use std::ffi::c_int;

pub use catcher::Interest;
pub use listener::Listener;
use tally::Number;

use super::owner;
use crate::abi::{HandleType, Private, Result, Status, assert_layout};
use crate::event_loop::{Handle, HandleKind, Loop, Purpose, call};
use crate::mem::{Link, Out, Ptr, contains};

/// Called on the loop's thread, once for each time that the signal was caught.
pub type SignalCb = Option<extern "C-unwind" fn(handle: Ptr<Signal>, signum: c_int)>;

/// A handle that watches for a signal.
#[repr(C)]
pub struct Signal {
    base: Handle,
    pub signal_cb: Cell<SignalCb>,
    /// The signal being watched for, or 0.
    pub signum: Cell<c_int>,
    private: Private<SignalState, 5>,
}
assert_layout!(Signal, 152, signal_cb = 96, signum = 104);

#[derive(Default)]
struct SignalState {
    link: Link<Signal>,
    /// The signal that the handle watches for, or did last.
    number: Cell<Option<Number>>,
    is_oneshot: Cell<bool>,
    /// The loop's count of that signal when the handle started, and when it stopped.
    started_at: Cell<u64>,
    stopped_at: Cell<u64>,
}
contains!(Signal: Handle = base, Link<Signal> = private as SignalState.link);
owner!(of_handle: Handle => Signal);

static KIND: HandleKind = HandleKind {
    purpose: |handle| Purpose {
        facts: [Some(("signal", of_handle(handle).signum.get() as u64)), None],
        ..Purpose::calling(of_handle(handle).signal_cb.get().map(|cb| cb as usize))
    },
    ..HandleKind::of(HandleType::UV_SIGNAL, |handle| of_handle(handle).stop())
};

impl Ptr<Signal> {
    fn start(self, signal_cb: SignalCb, signum: c_int, is_oneshot: bool) -> Result {
        self.base.ensure_open()?;
        if signum != 0 && signum != self.signum.get() {
            self.stop();
        }
        let number = Number::new(signum)?;
        if !self.base.is_active() {
            self.private.is_oneshot.set(is_oneshot);
            self.join(self.base.r#loop.service()?, number)?;
        }
        self.signal_cb.set(signal_cb);
        Ok(())
    }

    fn join(self, listener: Ptr<Listener>, number: Number) -> Result {
        let state = &self.private;
        let (delivered, caught) = listener.counts(number);
        listener.subscribe(number, self.interest())?;
        // A handle that comes back to the same signal is still owed what it caught before.
        let is_back = state.number.replace(Some(number)) == Some(number);
        let owed = state.stopped_at.get().saturating_sub(state.started_at.get().max(delivered));
        state.started_at.set(if is_back { caught - owed } else { caught });
        listener.handles(number).push_back(self);
        self.signum.set(number.get());
        self.base.set_active(true);
        Ok(())
    }

    fn stop(self) {
        if self.base.is_active()
            && let Some(number) = self.private.number.get()
            && let Some(listener) = self.base.r#loop.existing_service::<Listener>()
        {
            self.private.link.unlink();
            listener.unsubscribe(number, self.interest());
            self.private.stopped_at.set(listener.counts(number).1);
            self.signum.set(0);
            self.base.set_active(false);
        }
    }

    fn interest(self) -> Interest {
        if self.private.is_oneshot.get() { Interest::Once } else { Interest::Lasting }
    }

    /// Handles hear of a signal in libuv's order: one-shots last, and otherwise by address.
    fn rank(self) -> impl Ord {
        (self.private.is_oneshot.get(), self)
    }

    /// Delivers the `ordinal`th signal of its number that the loop has caught.
    fn deliver(self, ordinal: u64) {
        if ordinal > self.private.started_at.get() {
            let signal_cb = self.signal_cb.get();
            call!(self.base, signal_cb(self, self.signum.get()));
            if self.private.is_oneshot.get() {
                self.stop();
            }
        }
    }
}

/// Initialises a signal handle.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_signal_init(r#loop: Ptr<Loop>, handle: Out<Signal>) -> c_int {
    handle.init_handle(Signal {
        base: Handle::new(r#loop, &KIND),
        signal_cb: Cell::new(None),
        signum: Cell::new(0),
        private: Private::default(),
    });
    0
}

/// Watches for `signum`, in place of any other signal, and replaces the process's action for it.
/// Every handle that watches for a signal, on any loop, is called each time it is caught. Returns
/// `UV_EINVAL` for one that cannot be caught.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_signal_start(
    handle: Ptr<Signal>,
    signal_cb: SignalCb,
    signum: c_int,
) -> c_int {
    handle.start(signal_cb, signum, false).status()
}

/// As `uv_signal_start`, but the handle stops when its first callback returns. If only such handles
/// watch for the signal, its default action is back from the moment it is caught.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_signal_start_oneshot(
    handle: Ptr<Signal>,
    signal_cb: SignalCb,
    signum: c_int,
) -> c_int {
    handle.start(signal_cb, signum, true).status()
}

/// Stops watching. When a signal's last handle stops, it gets its default action, whatever it had
/// before.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_signal_stop(handle: Ptr<Signal>) -> c_int {
    handle.stop();
    0
}
