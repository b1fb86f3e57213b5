//! The handles, requests and tasks that keep a loop alive.

use std::ffi::{c_int, c_void};
use std::os::fd::RawFd;

use crate::abi::{Errno, Result};
use crate::event_loop::{Callback, Flags, Handle, Loop, Purpose, Req, Source};
use crate::mem::{List, Ptr, alloc};
use crate::sys::socket;

const MOST_GROUPS: usize = 32;
/// Bounds the walk even if a signal stopped the loop's thread halfway through changing a list.
const MOST_MEMBERS: usize = 1 << 24;

/// Handles or requests with the same type and callback.
pub struct Group {
    /// The address is zero if there is none to show.
    pub callback: Callback,
    pub count: u64,
    /// Of the oldest: each has a name and a value.
    pub facts: [Option<(&'static str, u64)>; 4],
}

pub struct Listing {
    pub groups: Vec<Group>,
    /// How many had no room in `groups`.
    pub others: u64,
}

impl Listing {
    pub fn new() -> Result<Listing> {
        Ok(Listing { groups: alloc::try_vec(MOST_GROUPS)?, others: 0 })
    }

    pub fn clear(&mut self) {
        self.groups.clear();
        self.others = 0;
    }

    pub fn take_from(&mut self, event_loop: Ptr<Loop>) {
        self.clear();
        for (callback, count) in event_loop.waiting_tasks() {
            self.groups.push(Group { callback, count: count as u64, facts: Default::default() });
        }
        for handle in
            event_loop.handles().iter().take(MOST_MEMBERS).filter(|handle| keeps_alive(handle))
        {
            let purpose = if handle.is_closing() { Purpose::default() } else { handle.purpose() };
            let callback = Callback { source: handle.origin().1, address: purpose.callback };
            self.add(callback, || {
                let fd = handle.fd().ok();
                let closing = handle.is_closing().then_some(("closing", 1));
                [
                    purpose.facts[0].or(closing),
                    purpose.facts[1],
                    fd.and_then(port),
                    fd.map(|fd| ("fd", fd as u64)),
                ]
            });
        }
        for req in event_loop.requests().iter().take(MOST_MEMBERS) {
            self.add(
                Callback { source: Source::Request(req.r#type), address: 0 },
                Default::default,
            );
        }
    }

    fn add(
        &mut self,
        callback: Callback,
        facts: impl FnOnce() -> [Option<(&'static str, u64)>; 4],
    ) {
        if let Some(group) = self.groups.iter_mut().find(|group| group.callback == callback) {
            group.count += 1;
        } else if self.groups.len() < MOST_GROUPS {
            self.groups.push(Group { callback, count: 1, facts: facts() });
        } else {
            self.others += 1;
        }
    }
}

fn keeps_alive(handle: &Handle) -> bool {
    handle.is_closing() || handle.is_active() && handle.flags.has(Flags::REF)
}

fn port(fd: RawFd) -> Option<(&'static str, u64)> {
    let address = socket::local_address(fd).ok()?;
    let is_ip = matches!(address.family(), libc::AF_INET | libc::AF_INET6);
    // The port follows the family in both kinds of address.
    let port = u16::from_be_bytes(*address.bytes().get(2..).filter(|_| is_ip)?.first_chunk()?);
    let is_listening = socket::property(fd, libc::SO_ACCEPTCONN) == Ok(1);
    Some((if is_listening { "listening_on" } else { "port" }, port.into()))
}

/// Called by `uvite_walk_alive` with a handle or a request; the other is NULL.
pub type AliveCb = Option<
    extern "C-unwind" fn(handle: Option<Ptr<Handle>>, req: Option<Ptr<Req>>, arg: *mut c_void),
>;

/// Calls `cb` for each handle, and then each request, that keeps the loop from ending: handles that
/// are active and referenced or are closing, and requests that await their callbacks. It needs no
/// monitor. Returns `UV_EINVAL` without a `cb`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_walk_alive(
    r#loop: Ptr<Loop>,
    cb: AliveCb,
    arg: *mut c_void,
) -> c_int {
    let Some(cb) = cb else { return Errno::EINVAL.0 };
    r#loop.handles().visit(&List::new(), |handle| {
        if keeps_alive(&handle) {
            cb(Some(handle), None, arg);
        }
    });
    r#loop.requests().visit(&List::new(), |req| cb(None, Some(req), arg));
    0
}
