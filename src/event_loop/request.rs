//! What all requests share.

use std::cell::Cell;
use std::ffi::c_void;

use super::callback::Source;
use super::state::Loop;
use crate::abi::{Private, ReqType, assert_layout};
use crate::mem::{ConstPtr, Link, Ptr, contains};
use crate::reactor::Letter;

/// The start of every request. A request must not move, or be reused, until its callback runs.
#[repr(C)]
pub struct Req {
    /// For the program's own use; the library never touches it.
    pub data: Cell<*mut c_void>,
    pub r#type: ReqType,
    reserved: Private<ReqState, 6>,
}
assert_layout!(Req, 64, r#type = 8);

#[derive(Default)]
struct ReqState {
    link: Link<Req>,
    /// The loop that this request is keeping alive.
    event_loop: Cell<Option<Ptr<Loop>>>,
    /// For a request in the pool: the letter that will bring it back.
    letter: Cell<Option<Ptr<Letter>>>,
}
contains!(Req: Link<Req> = reserved as ReqState.link);

impl Req {
    /// The `base` of a new request, which `Out::write_keeping_data` then puts in place.
    #[inline]
    pub fn new(r#type: ReqType) -> Req {
        Req { data: Cell::default(), r#type, reserved: Private::default() }
    }

    /// Whether it has begun and not ended.
    pub fn is_active(&self) -> bool {
        self.reserved.event_loop.get().is_some()
    }

    pub fn letter(&self) -> &Cell<Option<Ptr<Letter>>> {
        &self.reserved.letter
    }
}

/// A request that has just ended, for `call!`.
#[derive(Clone, Copy)]
pub struct Ended(Ptr<Loop>, ReqType);

impl Ended {
    #[inline]
    pub fn origin(self) -> (Ptr<Loop>, Source) {
        (self.0, Source::Request(self.1))
    }
}

impl Ptr<Req> {
    /// Keeps `event_loop` alive until `end`.
    #[inline]
    pub fn begin(self, event_loop: Ptr<Loop>) {
        self.reserved.event_loop.set(Some(event_loop));
        event_loop.spinner().note_sent();
        event_loop.requests().push_back(self);
        event_loop.active_reqs.count.update(|count| count + 1);
    }

    /// Call it just before the callback: `let ended = req.end(); call!(ended, cb(..))`.
    #[inline]
    pub fn end(self) -> Ended {
        let event_loop = self.reserved.event_loop.take().expect("a request ends once");
        self.reserved.link.unlink();
        event_loop.active_reqs.count.update(|count| count - 1);
        Ended(event_loop, self.r#type)
    }
}

/// Returns `req->type`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_req_get_type(req: ConstPtr<Req>) -> ReqType {
    req.r#type
}

/// Returns `req->data`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_req_get_data(req: ConstPtr<Req>) -> *mut c_void {
    req.data.get()
}

/// Sets `req->data`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_req_set_data(req: Ptr<Req>, data: *mut c_void) {
    req.data.set(data);
}
