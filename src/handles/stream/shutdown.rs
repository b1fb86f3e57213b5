//! Ending a stream's writing side.

use std::ffi::c_int;

use super::Stream;
use crate::abi::{Errno, ReqType, Result, Status, assert_layout};
use crate::event_loop::{Flags, Req, call};
use crate::mem::{Out, Ptr, contains};
use crate::sys::socket;

/// Called when the writing side has been shut down, or has failed to be.
pub type ShutdownCb = Option<extern "C-unwind" fn(req: Ptr<Shutdown>, status: c_int)>;

/// A request to shut down a stream's writing side.
#[repr(C)]
pub struct Shutdown {
    base: Req,
    pub handle: Ptr<Stream>,
    pub cb: ShutdownCb,
}
assert_layout!(Shutdown, 80);
contains!(Shutdown: Req = base);

impl Ptr<Stream> {
    pub fn is_shutting_down(self) -> bool {
        self.shutdown_req.get().is_some()
    }

    pub fn shut_down(self, room: Out<Shutdown>, cb: ShutdownCb) -> Result {
        let flags = &self.base.flags;
        if !flags.has(Flags::WRITABLE) || flags.has(Flags::SHUT) || self.is_shutting_down() {
            return Err(Errno::ENOTCONN);
        }
        let base = Req::new(ReqType::UV_SHUTDOWN);
        let shutdown = room.write_keeping_data(Shutdown { base, handle: self, cb });
        shutdown.part::<Req>().begin(self.base.r#loop);
        self.shutdown_req.set(Some(shutdown));
        flags.remove(Flags::WRITABLE);
        if self.connect_req.get().is_none() && !self.has_unwritten() {
            self.defer();
        }
        Ok(())
    }

    /// For when nothing is left to write.
    #[inline]
    pub(super) fn finish_shutdown(self) {
        let Some(shutdown) = self.shutdown_req.take() else { return };
        let result = if self.base.is_closing() {
            Err(Errno::ECANCELED)
        } else {
            socket::shut_down_writing(self.fd())
        };
        self.base.flags.set(Flags::SHUT, result.is_ok());
        let (ended, cb) = (shutdown.part::<Req>().end(), shutdown.cb);
        call!(ended, cb(shutdown, result.status()));
    }
}

/// Shuts down the writing side once the queued writes are done, and then calls `cb`, which may be
/// NULL. Returns `UV_ENOTCONN` if the stream is not writable.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_shutdown(
    req: Out<Shutdown>,
    handle: Ptr<Stream>,
    cb: ShutdownCb,
) -> c_int {
    handle.shut_down(req, cb).status()
}
