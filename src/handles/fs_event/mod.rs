//! Handles that the kernel tells of changes to files.
//!
//! A started handle has a `Tree` of `Node`s: one for its path and, if it is recursive, one for each
//! folder below. Nodes subscribe to the loop's `Watches`, so handles that overlap share them. Events
//! only rearrange a tree and queue nodes; the `scan`, a slice in each turn, compares those with the
//! disk. So a tree comes right however far its events lag behind.

mod hub;
mod node;
mod path;
mod scan;
mod tree;
mod watches;

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_uint};
use std::ptr;

use super::owner;
use crate::abi::{Errno, HandleType, Private, Result, Status, assert_layout};
use crate::event_loop::{Handle, HandleKind, Loop, Purpose, call};
use crate::mem::{Out, Ptr, Text, TextBuffer, contains};
use tree::Tree;

/// A file has appeared, gone or moved.
pub const UV_RENAME: c_int = 1;
/// A file's contents or attributes have changed.
pub const UV_CHANGE: c_int = 2;

/// Has no effect.
#[allow(dead_code, reason = "only C programs name it")]
pub const UV_FS_EVENT_WATCH_ENTRY: c_uint = 1;
/// Has no effect.
#[allow(dead_code, reason = "only C programs name it")]
pub const UV_FS_EVENT_STAT: c_uint = 2;
/// Watch every folder below the path too, but follow no links there.
pub const UV_FS_EVENT_RECURSIVE: c_uint = 4;

/// Called with a set of `uv_fs_event` and a name relative to the watched folder, which lives until it
/// returns. A NULL name means that events were lost: anything may have changed. An error means that
/// the named folder cannot be watched; the others still are.
pub type FsEventCb = Option<
    extern "C-unwind" fn(
        handle: Ptr<FsEvent>,
        filename: *const c_char,
        events: c_int,
        status: c_int,
    ),
>;

/// A handle that watches a file or a folder.
#[repr(C)]
pub struct FsEvent {
    base: Handle,
    path: Cell<*const c_char>,
    cb: Cell<FsEventCb>,
    /// Set while the handle is active.
    private: Private<Cell<Option<Ptr<Tree>>>, 3>,
}
assert_layout!(FsEvent, 136, path = 96, cb = 104);
contains!(FsEvent: Handle = base);
owner!(of_handle: Handle => FsEvent);

static KIND: HandleKind = HandleKind {
    purpose: |handle| Purpose::calling(of_handle(handle).cb.get().map(|cb| cb as usize)),
    ..HandleKind::of(HandleType::UV_FS_EVENT, |handle| of_handle(handle).stop())
};

impl Ptr<FsEvent> {
    fn start(self, cb: FsEventCb, path: &CStr, flags: c_uint) -> Result {
        self.base.ensure_open()?;
        if self.base.is_active() {
            return Err(Errno::EINVAL);
        }
        let tree = Tree::new(self, path, flags & UV_FS_EVENT_RECURSIVE != 0)?;
        self.private.set(Some(tree));
        self.path.set(tree.path().as_ptr());
        self.cb.set(cb);
        self.base.set_active(true);
        tree.plant().inspect_err(|_| self.stop())
    }

    fn stop(self) {
        if let Some(tree) = self.private.take() {
            self.path.set(ptr::null());
            self.base.set_active(false);
            tree.destroy();
        }
    }

    /// Calls back. That may free any tree, node or watch.
    fn report(self, name: *const c_char, events: Result<c_int>) {
        let cb = self.cb.get();
        call!(self.base, cb(self, name, events.unwrap_or(0), events.map(drop).status()));
    }
}

/// Initialises a handle.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_event_init(r#loop: Ptr<Loop>, handle: Out<FsEvent>) -> c_int {
    handle.init_handle(FsEvent {
        base: Handle::new(r#loop, &KIND),
        path: Cell::default(),
        cb: Cell::new(None),
        private: Private::default(),
    });
    0
}

/// Watches a file, or a folder and its entries. `flags` is a set of `uv_fs_event_flags`. Returns
/// `UV_EINVAL` if the handle is active, and `UV_ENOSPC` if the user has no watches left. Most of a
/// large tree is walked later, between turns; what changes in it meanwhile is still reported.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_event_start(
    handle: Ptr<FsEvent>,
    cb: FsEventCb,
    path: Text,
    flags: c_uint,
) -> c_int {
    path.required().and_then(|path| handle.start(cb, path, flags)).status()
}

/// Stops watching, dropping any event not yet reported.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_event_stop(handle: Ptr<FsEvent>) -> c_int {
    handle.stop();
    0
}

/// Stores the path of an active handle, and its length. If it does not fit, stores the size needed
/// and returns `UV_ENOBUFS`.
///
/// # Safety
/// `buffer` must have room for `*size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_fs_event_getpath(
    handle: Ptr<FsEvent>,
    buffer: *mut c_char,
    size: Option<Ptr<Cell<usize>>>,
) -> c_int {
    // SAFETY: the caller's promise.
    let out = unsafe { TextBuffer::new(buffer, size) };
    let put = |out: TextBuffer| match handle.private.get() {
        Some(tree) => out.put(tree.path().to_bytes()),
        None => out.put_unterminated(b"").and(Err(Errno::EINVAL)),
    };
    out.and_then(put).status()
}
