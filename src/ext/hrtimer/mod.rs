//! Precise timers.

mod heap;
mod schedule;

use std::cell::Cell;
use std::ffi::c_int;

use heap::Place;
use schedule::Schedule;

use crate::abi::{Errno, HandleType, Private, Result, Status, assert_layout};
use crate::event_loop::{Handle, HandleKind, Loop, Purpose, call};
use crate::handles::owner;
use crate::mem::{ConstPtr, Out, Ptr, contains};
use crate::sys::clock;

/// Called when a precise timer is due.
pub type HrtimerCb = Option<extern "C-unwind" fn(handle: Ptr<Hrtimer>)>;

/// A timer that counts nanoseconds and never fires early. It is a handle of type `UV_HANDLE`.
#[repr(C)]
pub struct Hrtimer {
    base: Handle,
    private: Private<HrtimerState, 12>,
}
assert_layout!(Hrtimer, 192);

struct HrtimerState {
    schedule: Ptr<Schedule>,
    place: Place,
    callback: Cell<HrtimerCb>,
    deadline: Cell<u64>,
    repeat: Cell<u64>,
}
contains!(Hrtimer: Handle = base, Place = private as HrtimerState.place);
owner!(of_handle: Handle => Hrtimer);
owner!(of_place: Place => Hrtimer);

static KIND: HandleKind = HandleKind {
    purpose: |handle| Purpose::calling(of_handle(handle).private.callback.get().map(|cb| cb as _)),
    ..HandleKind::of(HandleType::UV_HANDLE, |handle| of_handle(handle).stop())
};

fn ring(place: Ptr<Place>, now: u64) {
    let timer = of_place(place);
    match timer.private.repeat.get() {
        0 => timer.stop(),
        repeat => {
            let last_beat = now - (now - timer.private.deadline.get()) % repeat;
            // It is still in the schedule, so this cannot fail.
            let _ = timer.set_deadline(last_beat.saturating_add(repeat));
        }
    }
    let callback = timer.private.callback.get();
    call!(timer.base, callback(timer));
}

impl Ptr<Hrtimer> {
    fn set_deadline(self, deadline: u64) -> Result {
        self.private.schedule.set(self.part(), deadline)?;
        self.private.deadline.set(deadline);
        Ok(())
    }

    fn start(self, callback: HrtimerCb, timeout: u64, repeat: u64) -> Result {
        self.base.ensure_open()?;
        let callback = callback.ok_or(Errno::EINVAL)?;
        self.set_deadline(clock::now_ns().saturating_add(timeout))?;
        self.private.callback.set(Some(callback));
        self.private.repeat.set(repeat);
        self.base.set_active(true);
        Ok(())
    }

    fn stop(self) {
        self.private.schedule.remove(self.part());
        self.private.deadline.set(0);
        self.base.set_active(false);
    }
}

/// Initialises a precise timer; close it with `uv_close`. The first one in a loop takes a descriptor
/// and some memory, and fails if there are none.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_hrtimer_init(r#loop: Ptr<Loop>, handle: Out<Hrtimer>) -> c_int {
    let ready = r#loop.service().map(|schedule| {
        let (place, callback, deadline, repeat) = Default::default();
        let private = Private::new(HrtimerState { schedule, place, callback, deadline, repeat });
        handle.init_handle(Hrtimer { base: Handle::new(r#loop, &KIND), private });
    });
    ready.status()
}

/// Starts or restarts a precise timer: `cb` runs, in the poll phase, once `timeout_ns` have passed
/// since this call by `uv_hrtime`. Unless `repeat_ns` is 0, it runs again at each multiple of that
/// after the first deadline, skipping those that it has missed. Returns `UV_EINVAL` without a `cb`
/// or if the handle is closing, or `UV_ENOMEM`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_hrtimer_start(
    handle: Ptr<Hrtimer>,
    cb: HrtimerCb,
    timeout_ns: u64,
    repeat_ns: u64,
) -> c_int {
    handle.start(cb, timeout_ns, repeat_ns).status()
}

/// Stops a precise timer, even one that is already due. It cannot fail.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_hrtimer_stop(handle: Ptr<Hrtimer>) -> c_int {
    handle.stop();
    0
}

/// Returns the nanoseconds until the timer is due, or 0 if it is due or stopped.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_hrtimer_get_due_in(handle: ConstPtr<Hrtimer>) -> u64 {
    handle.private.deadline.get().saturating_sub(clock::now_ns())
}
