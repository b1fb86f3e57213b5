//! Waiting for a connection to be made.

use std::cell::Cell;
use std::ffi::c_int;

use super::Stream;
use crate::abi::{Errno, Private, ReqType, Result, Status, assert_layout};
use crate::event_loop::{Req, call};
use crate::mem::{Out, Ptr, contains};
use crate::reactor::Events;
use crate::sys::socket;

/// Called when the connection has been made, or has failed.
pub type ConnectCb = Option<extern "C-unwind" fn(req: Ptr<Connect>, status: c_int)>;

/// A request to connect a TCP handle or a pipe.
#[repr(C)]
pub struct Connect {
    base: Req,
    pub cb: ConnectCb,
    pub handle: Ptr<Stream>,
    private: Private<ConnectState, 2>,
}
assert_layout!(Connect, 96, cb = 64);
contains!(Connect: Req = base);

struct ConnectState {
    /// How the attempt began.
    start: Result,
    /// One made while this was under way, by `uv_pipe_connect`, which cannot refuse.
    next: Cell<Option<Ptr<Connect>>>,
}

impl Ptr<Stream> {
    /// Returns `EALREADY` if a connection is being made.
    pub fn ensure_not_connecting(self) -> Result {
        self.connect_req.get().map_or(Ok(()), |_| Err(Errno::EALREADY))
    }

    /// Begins a request, whose callback gets the error in `start` or else the socket's outcome.
    pub fn await_connection(self, room: Out<Connect>, cb: ConnectCb, start: Result) {
        let private = Private::new(ConnectState { start, next: Cell::new(None) });
        let base = Req::new(ReqType::UV_CONNECT);
        let connect = room.write_keeping_data(Connect { base, cb, handle: self, private });
        connect.part::<Req>().begin(self.base.r#loop);
        let earlier =
            std::iter::successors(self.connect_req.get(), |other| other.private.next.get());
        if let Some(last) = earlier.last() {
            return last.private.next.set(Some(connect));
        }
        self.connect_req.set(Some(connect));
        match start {
            Ok(()) => self.watch(Events::WRITE),
            Err(_) if self.base.is_closing() => {}
            Err(_) => self.defer(),
        }
    }

    pub(super) fn finish_connecting(self, events: Result<Events>) {
        let start = self.connect_req.get().map_or(Ok(()), |connect| connect.private.start);
        let result = start.and(events).and_then(|events| {
            let may_have_failed = events.has(Events::ERROR | Events::HANG_UP);
            Errno::check(if may_have_failed {
                socket::property(self.fd(), libc::SO_ERROR)?
            } else {
                0
            })
        });
        if result.is_err() || !(self.has_unwritten() || self.is_shutting_down()) {
            self.pause(Events::WRITE);
        }
        self.tcp_state().forget_bind_error();
        self.call_back_connects(result);
        if result.is_err() && !self.base.is_closing() {
            self.fail_writes(Errno::ECANCELED);
            self.call_back_writes();
            if let Err(refusal) = events {
                self.fail_reading(refusal, Default::default());
            }
        }
    }

    pub(super) fn call_back_connects(self, mut result: Result) {
        let mut next = self.connect_req.take();
        while let Some(connect) = next {
            let (ended, cb) = (connect.part::<Req>().end(), connect.cb);
            next = connect.private.next.get();
            call!(ended, cb(connect, result.status()));
            result = Err(Errno::EALREADY);
        }
    }
}
