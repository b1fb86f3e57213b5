//! Timers.

use std::cell::Cell;
use std::ffi::c_int;

use super::owner;
use crate::abi::{Errno, HandleType, Private, Result, Status, assert_layout};
use crate::event_loop::{Alarm, AlarmKind, Handle, HandleKind, Loop, Purpose, call};
use crate::mem::{ConstPtr, Out, Ptr, contains};
use crate::sys::clock;

/// Called when a timer is due.
pub type TimerCb = Option<extern "C-unwind" fn(handle: Ptr<Timer>)>;

/// A handle that calls back after a delay, once or repeatedly.
#[repr(C)]
pub struct Timer {
    base: Handle,
    timer_cb: Cell<TimerCb>,
    base_alarm: Alarm,
    repeat: Cell<u64>,
    private: Private<(), 1>,
}
assert_layout!(Timer, 152, timer_cb = 96, base_alarm.timeout = 128, repeat = 136);
contains!(Timer: Handle = base, Alarm = base_alarm);
owner!(of_handle: Handle => Timer);
owner!(of_alarm: Alarm => Timer);

static KIND: HandleKind = HandleKind {
    purpose: |handle| {
        let timer = of_handle(handle);
        let due_in = timer.base_alarm.timeout.get().saturating_sub(clock::now().in_ms());
        let repeat = Some(("repeat_ms", timer.repeat.get())).filter(|&(_, repeat)| repeat > 0);
        Purpose {
            facts: [Some(("due_in_ms", due_in)), repeat],
            ..Purpose::calling(timer.timer_cb.get().map(|cb| cb as usize))
        }
    },
    ..HandleKind::of(HandleType::UV_TIMER, |handle| of_handle(handle).stop())
};

static ALARM: AlarmKind = AlarmKind {
    expire: |alarm| of_alarm(alarm).base.set_active(false),
    ring: |alarm| {
        let timer = of_alarm(alarm);
        timer.repeat();
        let timer_cb = timer.timer_cb.get();
        call!(timer.base, timer_cb(timer));
    },
};

impl Ptr<Timer> {
    #[inline(always)]
    fn start(self, timer_cb: TimerCb, timeout: u64, repeat: u64) -> Result {
        self.base.ensure_open()?;
        self.timer_cb.set(Some(timer_cb.ok_or(Errno::EINVAL)?));
        self.repeat.set(repeat);
        self.base.set_active(true);
        self.base.r#loop.set_alarm(self.part(), timeout);
        Ok(())
    }

    #[inline]
    fn stop(self) {
        self.base.set_active(false);
        self.base.r#loop.cancel_alarm(self.part());
    }

    #[inline]
    fn repeat(self) {
        let repeat = self.repeat.get();
        if repeat > 0 {
            // For a closing timer this does nothing, and is no error.
            self.restart(repeat);
        }
    }

    #[inline(never)]
    fn restart(self, repeat: u64) {
        let _ = self.start(self.timer_cb.get(), repeat, repeat);
    }
}

/// Initialises a timer.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_timer_init(r#loop: Ptr<Loop>, handle: Out<Timer>) -> c_int {
    handle.init_handle(Timer {
        base: Handle::new(r#loop, &KIND),
        timer_cb: Cell::new(None),
        base_alarm: Alarm::new(&ALARM),
        repeat: Cell::new(0),
        private: Private::new(()),
    });
    0
}

/// Starts or restarts a timer: `cb` runs `timeout` milliseconds after `uv_now`, and then every
/// `repeat` unless that is 0. Timers with one deadline run in the order they were started. Returns
/// `UV_EINVAL` without a `cb`, or if the handle is closing.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_timer_start(
    handle: Ptr<Timer>,
    cb: TimerCb,
    timeout: u64,
    repeat: u64,
) -> c_int {
    handle.start(cb, timeout, repeat).status()
}

/// Stops a timer, even one that is already due.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_timer_stop(handle: Ptr<Timer>) -> c_int {
    handle.stop();
    0
}

/// Restarts a repeating timer with its repeat as the timeout. Returns `UV_EINVAL` if the timer has
/// never been started.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_timer_again(handle: Ptr<Timer>) -> c_int {
    handle.timer_cb.get().ok_or(Errno::EINVAL).map(|_| handle.repeat()).status()
}

/// Sets the repeat in milliseconds. A deadline that is already set stays.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_timer_set_repeat(handle: Ptr<Timer>, repeat: u64) {
    handle.repeat.set(repeat);
}

/// Returns the repeat in milliseconds.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_timer_get_repeat(handle: ConstPtr<Timer>) -> u64 {
    handle.repeat.get()
}

/// Returns the milliseconds from `uv_now` to the timer's deadline, or 0 if that has passed.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_timer_get_due_in(handle: ConstPtr<Timer>) -> u64 {
    handle.base_alarm.timeout.get().saturating_sub(handle.base.r#loop.now())
}
