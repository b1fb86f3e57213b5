//! The pump: copying one stream to another in bounded memory.

#![allow(non_camel_case_types)]

mod load;

use std::cell::Cell;
use std::ffi::{c_int, c_uint};

use load::{Depot, Load};

use crate::abi::{Errno, Private, ReqType, Result, Status, assert_layout};
use crate::event_loop::{Flags, Req, call};
use crate::handles::stream::{News, Role, Stream, Tap};
use crate::mem::{Out, Ptr, contains};
use crate::reactor::Events;
use crate::sys::splice;

/// Called once, when a pump has ended: with 0 if all of the source was passed on, with the error of
/// either stream, or with `UV_ECANCELED` if the pump was stopped or either stream was closed.
pub type PumpCb = Option<extern "C-unwind" fn(req: Ptr<Pump>, status: c_int)>;

/// Flags for `uvite_pump_start`.
#[repr(C)]
pub enum PumpFlags {
    /// Leave the sink writable at the end of the source.
    UVITE_PUMP_KEEP_OPEN = 1,
}

/// A request, of type `UV_REQ`, to copy one stream to another.
#[repr(C)]
pub struct Pump {
    base: Req,
    pub source: Ptr<Stream>,
    pub sink: Ptr<Stream>,
    /// In the callback, the stream that the error came from, or NULL.
    pub failed: Cell<Option<Ptr<Stream>>>,
    /// How many bytes the sink has taken so far.
    pub bytes: Cell<u64>,
    private: Private<PumpState, 20>,
}
assert_layout!(Pump, 256);

struct PumpState {
    reader: Reader,
    writer: Writer,
    cb: PumpCb,
    depot: Ptr<Depot>,
    /// Read, and waiting for the sink. Nothing more is read meanwhile.
    load: Cell<Option<Load>>,
    /// Why nothing more will be read: `EOF`, `ECANCELED` or the source's error.
    ending: Cell<Option<Errno>>,
    may_splice: bool,
    keeps_open: bool,
}

#[repr(transparent)]
struct Reader(Tap);
#[repr(transparent)]
struct Writer(Tap);
contains!(Pump: Req = base, Reader = private as PumpState.reader, Writer = private as PumpState.writer);

/// How many loads a pump moves before others have their turn.
const LOADS_PER_TURN: usize = 8;

fn hear_source(tap: Ptr<Tap>, news: News) {
    // SAFETY: this is the function of a pump's `reader`.
    let pump: Ptr<Pump> = unsafe { tap.cast::<Reader>().whole() };
    match news {
        News::Ready(Err(refusal)) => pump.end_reading(refusal),
        News::Ready(Ok(events)) if events.has(Events::READ | Events::ERROR | Events::HANG_UP) => {}
        News::Closed => {}
        _ => return,
    }
    pump.advance(LOADS_PER_TURN);
}

fn hear_sink(tap: Ptr<Tap>, news: News) {
    // SAFETY: this is the function of a pump's `writer`.
    let pump: Ptr<Pump> = unsafe { tap.cast::<Writer>().whole() };
    match news {
        News::Ready(Err(refusal)) => pump.finish(Err(refusal), Some(pump.sink)),
        News::Ready(Ok(events)) if !events.has(Events::WRITE | Events::ERROR | Events::HANG_UP) => {
        }
        News::Ready(Ok(_)) | News::Closed => pump.advance(0),
        News::Queued | News::Written(_) => {}
    }
}

fn can_splice(stream: Ptr<Stream>) -> bool {
    stream.has_no_boundaries() || splice::is_pipe(stream.fd())
}

impl Pump {
    fn start(
        room: Out<Pump>,
        source: Ptr<Stream>,
        sink: Ptr<Stream>,
        flags: c_uint,
        cb: PumpCb,
    ) -> Result {
        source.base.ensure_open().and(sink.base.ensure_open())?;
        let (event_loop, keep_open) =
            (source.base.r#loop, PumpFlags::UVITE_PUMP_KEEP_OPEN as c_uint);
        if flags & !keep_open != 0 || sink.base.r#loop != event_loop {
            return Err(Errno::EINVAL);
        } else if !source.is_connected() || !sink.is_connected() {
            return Err(Errno::ENOTCONN);
        } else if !sink.base.flags.has(Flags::WRITABLE) {
            return Err(Errno::EPIPE);
        } else if sink.tap(Role::Writer).is_some() {
            return Err(Errno::EALREADY);
        }
        source.ensure_can_start_reading()?;
        let state = PumpState {
            reader: Reader(Tap(hear_source)),
            writer: Writer(Tap(hear_sink)),
            cb,
            depot: event_loop.service()?,
            load: Cell::new(None),
            ending: Cell::new(None),
            may_splice: can_splice(source) && can_splice(sink),
            keeps_open: flags & keep_open != 0,
        };
        let (base, private) = (Req::new(ReqType::UV_REQ), Private::new(state));
        let (failed, bytes) = Default::default();
        let pump = room.write_keeping_data(Pump { base, source, sink, failed, bytes, private });
        source.add_tap(Role::Reader, pump.field(|pump| &pump.private.reader.0))?;
        sink.add_tap(Role::Writer, pump.field(|pump| &pump.private.writer.0))
            .inspect_err(|_| source.remove_tap(Role::Reader))?;
        pump.part::<Req>().begin(event_loop);
        source.watch(Events::READ);
        Ok(())
    }
}

impl Ptr<Pump> {
    /// Sends what is waiting and up to `loads` more; then waits for one of the streams, or finishes.
    fn advance(self, mut loads: usize) {
        let (source, sink) = (self.source, self.sink);
        if source.base.is_closing() || sink.base.is_closing() {
            return self.finish(Err(Errno::ECANCELED), None);
        }
        loop {
            match self.unload() {
                Ok(()) => {}
                Err(Errno::EAGAIN) => {
                    source.pause(Events::READ);
                    return sink.watch(Events::WRITE);
                }
                Err(error) => return self.finish(Err(error), Some(sink)),
            }
            match self.private.ending.get() {
                Some(Errno::EOF) if self.private.keeps_open => return self.finish(Ok(()), None),
                Some(Errno::EOF) if sink.has_unwritten() => return sink.watch(Events::WRITE),
                Some(Errno::EOF) => return self.finish(sink.end_writing(), Some(sink)),
                Some(Errno::ECANCELED) => return self.finish(Err(Errno::ECANCELED), None),
                Some(error) => return self.finish(Err(error), Some(source)),
                None if loads == 0 => return source.watch(Events::READ),
                None => loads = if self.load() { loads - 1 } else { 0 },
            }
        }
    }

    /// Reads a load, and returns whether there may be more.
    fn load(self) -> bool {
        match self.private.depot.fetch(self.source, self.private.may_splice) {
            Ok(load) => {
                let is_brimming = load.is_brimming();
                self.private.load.set(Some(load));
                return is_brimming;
            }
            Err(Errno::EAGAIN) => {}
            Err(reason) => self.end_reading(reason),
        }
        false
    }

    /// Returns `EAGAIN` unless all of the load, if there is one, has gone.
    fn unload(self) -> Result {
        let Some(mut load) = self.private.load.take() else { return Ok(()) };
        let sent = if self.sink.has_unwritten() {
            Err(Errno::EAGAIN)
        } else if self.sink.base.flags.has(Flags::WRITABLE) {
            load.send(self.sink)
        } else {
            Err(Errno::EPIPE)
        };
        self.bytes.update(|bytes| bytes + sent.unwrap_or(0) as u64);
        if load.is_sent() {
            self.private.depot.take_back(load);
            return Ok(());
        }
        self.private.load.set(Some(load));
        sent.and(Err(Errno::EAGAIN))
    }

    /// The first reason counts.
    fn end_reading(self, reason: Errno) {
        self.private.ending.update(|ending| ending.or(Some(reason)));
        self.source.pause(Events::READ);
    }

    fn stop(self) {
        if self.base.is_active() {
            self.end_reading(Errno::ECANCELED);
            if !self.sink.base.is_closing() {
                self.sink.defer();
            }
        }
    }

    /// `culprit` counts only with an error.
    fn finish(self, result: Result, culprit: Option<Ptr<Stream>>) {
        self.source.pause(Events::READ);
        self.source.remove_tap(Role::Reader);
        self.sink.remove_tap(Role::Writer);
        if let Some(load) = self.private.load.take() {
            self.private.depot.take_back(load);
        }
        self.failed.set(culprit.filter(|_| result.is_err()));
        let (ended, cb) = (self.part::<Req>().end(), self.private.cb);
        call!(ended, cb(self, result.status()));
    }
}

/// Copies `source` to `sink`, after the sink's queued writes, reading no faster than the sink takes
/// it. At the end of the source, a sink that is a socket is shut down; close any other in `cb`, which
/// may be NULL. After an error it is not, so that its reader cannot take a part for the whole.
///
/// Returns `UV_ENOTCONN` unless both are connected and the source is readable, `UV_EPIPE` if the
/// sink is not writable, `UV_EALREADY` if the source is being read or the sink has a pump,
/// `UV_EINVAL` for unknown flags, a closing stream or two loops, or `UV_ENOMEM`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_pump_start(
    req: Out<Pump>,
    source: Ptr<Stream>,
    sink: Ptr<Stream>,
    flags: c_uint,
    cb: PumpCb,
) -> c_int {
    Pump::start(req, source, sink, flags, cb).status()
}

/// Makes a pump read no more. Its callback comes once the sink has taken what was already read, so
/// no byte is lost; to give up at once, close either stream. After the callback this does nothing.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_pump_stop(req: Ptr<Pump>) -> c_int {
    req.stop();
    0
}
