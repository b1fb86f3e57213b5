//! Backpressure for programs that write: knowing when to pause, and when to go on.

use std::cell::Cell;
use std::ffi::c_int;

use crate::abi::{Errno, Result, Status};
use crate::event_loop::call;
use crate::handles::owner;
use crate::handles::stream::{News, Role, Stream, Tap};
use crate::mem::{ConstPtr, Ptr, contains};

/// Called once each time that a stream has been full: with 0 when its queue is down to the low mark,
/// with the error if a write fails first, or with `UV_ECANCELED` if the stream is closed first.
pub type StreamDrainCb = Option<extern "C-unwind" fn(stream: Ptr<Stream>, status: c_int)>;

struct Meter {
    tap: Tap,
    stream: Ptr<Stream>,
    high: Cell<usize>,
    low: Cell<usize>,
    drain_cb: Cell<StreamDrainCb>,
    is_full: Cell<bool>,
}
contains!(Meter: Tap = tap);
owner!(of_tap: Tap => Meter);

fn hear(tap: Ptr<Tap>, news: News) {
    let meter = of_tap(tap);
    match news {
        News::Queued => meter.measure(),
        News::Written(result) if !meter.stream.base.is_closing() => {
            if result.is_err() || meter.stream.write_queue_size.get() <= meter.low.get() {
                meter.drain(result);
            }
        }
        News::Closed => {
            meter.drain(Err(Errno::ECANCELED));
            meter.stream.remove_tap(Role::Meter);
            // SAFETY: `add_meter` allocated it, and the stream has let go.
            unsafe { meter.free() };
        }
        News::Written(_) | News::Ready(_) => {}
    }
}

impl Meter {
    fn measure(&self) {
        if self.stream.write_queue_size.get() >= self.high.get() {
            self.is_full.set(true);
        }
    }
}

impl Ptr<Meter> {
    fn drain(self, result: Result) {
        if self.is_full.take() {
            let (stream, drain_cb) = (self.stream, self.drain_cb.get());
            call!(stream.base, drain_cb(stream, result.status()));
        }
    }
}

fn meter_of(stream: Ptr<Stream>) -> Option<Ptr<Meter>> {
    stream.tap(Role::Meter).map(of_tap)
}

fn add_meter(stream: Ptr<Stream>) -> Result<Ptr<Meter>> {
    let (high, low, drain_cb, is_full) = Default::default();
    let meter = Ptr::allocate(Meter { tap: Tap(hear), stream, high, low, drain_cb, is_full })?;
    // SAFETY: after a failure nothing else knows of the meter.
    stream.add_tap(Role::Meter, meter.part()).inspect_err(|_| unsafe { meter.free() })?;
    Ok(meter)
}

fn set_marks(stream: Ptr<Stream>, high: usize, low: usize, drain_cb: StreamDrainCb) -> Result {
    stream.base.ensure_open()?;
    if low >= high {
        return Err(Errno::EINVAL);
    }
    let meter = meter_of(stream).map_or_else(|| add_meter(stream), Ok)?;
    meter.high.set(high);
    meter.low.set(low);
    meter.drain_cb.set(drain_cb);
    meter.measure();
    Ok(())
}

/// Makes a stream count as full from when `high` bytes wait in its write queue until no more than
/// `low` do; then `drain_cb`, which may be NULL, runs after the write callbacks. A full stream still
/// takes writes. Call it again to change the marks. Returns `UV_EINVAL` unless `low < high` and the
/// stream is open, or `UV_ENOMEM`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_stream_set_water_marks(
    stream: Ptr<Stream>,
    high: usize,
    low: usize,
    drain_cb: StreamDrainCb,
) -> c_int {
    set_marks(stream, high, low, drain_cb).status()
}

/// Returns 1 while the stream is full: stop writing until its drain callback.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_stream_is_full(stream: ConstPtr<Stream>) -> c_int {
    meter_of(stream).is_some_and(|meter| meter.is_full.get()).into()
}
