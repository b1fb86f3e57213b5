//! What all handles share.

use std::cell::Cell;
use std::ffi::{c_int, c_uint, c_void};
use std::os::fd::RawFd;

use super::callback::{Source, call};
use super::state::Loop;
use crate::abi::{Errno, HandleType, OsFd, Private, Result, Status, assert_layout};
use crate::mem::{ConstPtr, Link, Out, Ptr, contains};

/// Called once a handle is closed; its memory can then be freed.
pub type CloseCb = Option<extern "C-unwind" fn(handle: Ptr<Handle>)>;

/// The start of every handle. A handle must not move until its close callback has run.
#[repr(C)]
pub struct Handle {
    /// For the program's own use; the library never touches it.
    pub data: Cell<*mut c_void>,
    /// The loop that the handle belongs to.
    pub r#loop: Ptr<Loop>,
    pub r#type: HandleType,
    close_cb: Cell<CloseCb>,
    handle_queue: Link<Handle>,
    u: Private<HandleState, 4>,
    next_closing: Cell<Option<Ptr<Handle>>>,
    /// Private, but with libuv's bit values, which some programs rely on.
    pub flags: Flags,
}
assert_layout!(Handle, 96, r#loop = 8, r#type = 16, close_cb = 24, flags = 88);
contains!(Handle: Link<Handle> = handle_queue);

struct HandleState {
    kind: &'static HandleKind,
    owns_descriptor: Cell<bool>,
    refuses_socket_calls: Cell<bool>,
    is_known_ipv4: Cell<bool>,
    attachment: Cell<Option<Ptr<()>>>,
}

/// Programs set bits here and copy the word between handles, so it holds nothing of our own.
#[repr(transparent)]
pub struct Flags(Cell<c_uint>);

impl Flags {
    pub const CLOSING: c_uint = 0x1;
    pub const CLOSED: c_uint = 0x2;
    pub const ACTIVE: c_uint = 0x4;
    pub const REF: c_uint = 0x8;
    pub const SHUT: c_uint = 0x200;
    pub const READ_EOF: c_uint = 0x800;
    pub const READING: c_uint = 0x1000;
    pub const BOUND: c_uint = 0x2000;
    pub const READABLE: c_uint = 0x4000;
    pub const WRITABLE: c_uint = 0x8000;
    pub const BLOCKING_WRITES: c_uint = 0x10_0000;
    pub const IPV6: c_uint = 0x40_0000;

    /// Whether any of `bits` is set.
    #[inline]
    pub fn has(&self, bits: c_uint) -> bool {
        self.0.get() & bits != 0
    }

    #[inline]
    pub fn insert(&self, bits: c_uint) {
        self.0.set(self.0.get() | bits);
    }

    #[inline]
    pub fn remove(&self, bits: c_uint) {
        self.0.set(self.0.get() & !bits);
    }

    #[inline]
    pub fn set(&self, bits: c_uint, on: bool) {
        if on { self.insert(bits) } else { self.remove(bits) }
    }
}

/// The operations of one type of handle. Build it with `..HandleKind::of(type, stop)`.
pub struct HandleKind {
    pub r#type: HandleType,
    /// Stops the handle for good, inside `uv_close`. It runs no callbacks.
    pub stop: fn(Ptr<Handle>),
    /// Whether closing must wait after `stop`, until the handle calls `queue_close`.
    pub lingers: Option<fn(Ptr<Handle>) -> bool>,
    /// Runs in the close phase, just before the close callback: the place to cancel requests.
    pub finish: Option<fn(Ptr<Handle>)>,
    /// The descriptor or -1, for types that have one.
    pub fd: Option<fn(Ptr<Handle>) -> RawFd>,
    /// Runs inside `uv_loop_fork`.
    pub after_fork: fn(Ptr<Handle>),
    pub purpose: fn(Ptr<Handle>) -> Purpose,
}

/// What an active handle is waiting to do, for reports.
#[derive(Default)]
pub struct Purpose {
    /// The address of the callback, or zero.
    pub callback: usize,
    /// Named numbers that help to recognise the handle, such as `("pid", 7)`.
    pub facts: [Option<(&'static str, u64)>; 2],
}

impl Purpose {
    pub fn calling(callback: Option<usize>) -> Purpose {
        Purpose { callback: callback.unwrap_or(0), facts: [None; 2] }
    }
}

impl HandleKind {
    pub const fn of(r#type: HandleType, stop: fn(Ptr<Handle>)) -> HandleKind {
        HandleKind {
            r#type,
            stop,
            lingers: None,
            finish: None,
            fd: None,
            after_fork: |_| {},
            purpose: |_| Purpose::default(),
        }
    }
}

impl Handle {
    /// The `base` of a new handle, which `Out::init_handle` then puts in place.
    #[inline]
    pub fn new(event_loop: Ptr<Loop>, kind: &'static HandleKind) -> Handle {
        Handle {
            data: Cell::default(),
            r#loop: event_loop,
            r#type: kind.r#type,
            close_cb: Cell::new(None),
            handle_queue: Link::new(),
            u: Private::new(HandleState {
                kind,
                owns_descriptor: Cell::new(false),
                refuses_socket_calls: Cell::new(kind.r#type == HandleType::UV_TTY),
                is_known_ipv4: Cell::new(false),
                attachment: Cell::new(None),
            }),
            next_closing: Cell::new(None),
            flags: Flags(Cell::new(Flags::REF)),
        }
    }

    fn kind(&self) -> &'static HandleKind {
        self.u.kind
    }

    #[inline]
    pub fn origin(&self) -> (Ptr<Loop>, Source) {
        (self.r#loop, Source::Handle(self.r#type))
    }

    #[inline]
    pub fn is_active(&self) -> bool {
        self.flags.has(Flags::ACTIVE)
    }

    #[inline]
    pub fn is_closing(&self) -> bool {
        self.flags.has(Flags::CLOSING | Flags::CLOSED)
    }

    /// Whether the library made the handle's descriptor, rather than being given it.
    pub fn owns_descriptor(&self) -> &Cell<bool> {
        &self.u.owns_descriptor
    }

    /// Whether the handle's descriptor is known to need `read` and `write`.
    #[inline]
    pub fn refuses_socket_calls(&self) -> &Cell<bool> {
        &self.u.refuses_socket_calls
    }

    /// Whether the handle's socket is known to be an IPv4 one, which `Flags::IPV6` cannot say.
    pub fn is_known_ipv4(&self) -> &Cell<bool> {
        &self.u.is_known_ipv4
    }

    /// A word for a type of handle that has no room left of its own.
    #[inline]
    pub fn attachment(&self) -> &Cell<Option<Ptr<()>>> {
        &self.u.attachment
    }

    /// Returns `EINVAL` once `uv_close` has been called.
    #[inline]
    pub fn ensure_open(&self) -> Result {
        if self.is_closing() { Err(Errno::EINVAL) } else { Ok(()) }
    }

    #[inline]
    pub fn set_active(&self, active: bool) {
        self.set_counted(Flags::ACTIVE, Flags::REF, active);
    }

    pub fn set_referenced(&self, referenced: bool) {
        self.set_counted(Flags::REF, Flags::ACTIVE, referenced);
    }

    /// The loop counts the handles that have both `bit` and `other`.
    #[inline]
    fn set_counted(&self, bit: c_uint, other: c_uint, on: bool) {
        if self.flags.has(bit) != on {
            self.flags.set(bit, on);
            if self.flags.has(other) {
                let count = &self.r#loop.active_handles;
                count.set(count.get().wrapping_add_signed(if on { 1 } else { -1 }));
            }
        }
    }
}

impl<T: crate::mem::Contains<Handle>> Out<T> {
    /// Puts a new handle in place, keeping the program's `data`, and adds it to its loop.
    #[inline(always)]
    pub fn init_handle(self, value: T) -> Ptr<T> {
        let whole = self.write_keeping_data(value);
        let handle = whole.part::<Handle>();
        handle.r#loop.handles().push_back(handle);
        whole
    }
}

impl Ptr<Handle> {
    /// Closing twice changes nothing.
    pub fn close(self, close_cb: CloseCb) {
        if self.is_closing() {
            return;
        }
        self.flags.insert(Flags::CLOSING);
        self.close_cb.set(close_cb);
        (self.kind().stop)(self);
        self.set_active(false);
        if !self.kind().lingers.is_some_and(|lingers| lingers(self)) {
            self.queue_close();
        }
    }

    /// Hands a closing handle to the next close phase.
    pub fn queue_close(self) {
        self.next_closing.set(self.r#loop.private.closing.replace(Some(self)));
    }

    /// Finishes closing this handle and those closed before it.
    pub(super) fn finish_closing(self) {
        let mut next = Some(self);
        while let Some(handle) = next {
            next = handle.next_closing.get();
            handle.flags.insert(Flags::CLOSED);
            if let Some(finish) = handle.kind().finish {
                finish(handle);
            }
            handle.set_referenced(false);
            handle.handle_queue.unlink();
            let close_cb = handle.close_cb.get();
            call!(handle, close_cb(handle));
        }
    }

    /// Takes back a handle whose initialisation has failed. It may still be closed.
    pub fn abandon(self) {
        self.handle_queue.unlink();
    }

    pub(super) fn after_fork(self) {
        (self.kind().after_fork)(self);
    }

    pub fn purpose(self) -> Purpose {
        (self.kind().purpose)(self)
    }

    pub fn fd(self) -> Result<RawFd> {
        let fd = self.kind().fd.ok_or(Errno::EINVAL)?(self);
        if fd < 0 || self.is_closing() { Err(Errno::EBADF) } else { Ok(fd) }
    }
}

/// Closes a handle. It stops at once; in the loop's close phase its requests are cancelled with
/// `UV_ECANCELED`, and then `close_cb`, which may be NULL, is called.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_close(handle: Ptr<Handle>, close_cb: CloseCb) {
    handle.close(close_cb);
}

/// Returns non-zero while the handle is started, or is reading, listening or the like.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_is_active(handle: ConstPtr<Handle>) -> c_int {
    handle.is_active().into()
}

/// Returns non-zero once `uv_close` has been called on the handle.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_is_closing(handle: ConstPtr<Handle>) -> c_int {
    handle.is_closing().into()
}

/// Makes the handle keep its loop running while it is active, as a new handle does.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_ref(handle: Ptr<Handle>) {
    handle.set_referenced(true);
}

/// Lets the loop end even while this handle is active.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_unref(handle: Ptr<Handle>) {
    handle.set_referenced(false);
}

/// Returns non-zero if the handle is referenced.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_has_ref(handle: ConstPtr<Handle>) -> c_int {
    handle.flags.has(Flags::REF).into()
}

/// Stores the descriptor of a stream, UDP or poll handle. Returns `UV_EINVAL` for other types, and
/// `UV_EBADF` if the handle has none or is closing.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fileno(handle: ConstPtr<Handle>, fd: Out<OsFd>) -> c_int {
    handle.fd().map(|found| _ = fd.write(found)).status()
}

/// Returns `handle->type`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_handle_get_type(handle: ConstPtr<Handle>) -> HandleType {
    handle.r#type
}

/// Returns `handle->loop`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_handle_get_loop(handle: ConstPtr<Handle>) -> Ptr<Loop> {
    handle.r#loop
}

/// Returns `handle->data`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_handle_get_data(handle: ConstPtr<Handle>) -> *mut c_void {
    handle.data.get()
}

/// Sets `handle->data`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_handle_set_data(handle: Ptr<Handle>, data: *mut c_void) {
    handle.data.set(data);
}
