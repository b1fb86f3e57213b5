//! Making, configuring, forking and closing loops.

#![allow(non_camel_case_types)]

use std::cell::Cell;
use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use super::callback;
use super::state::{ActiveReqs, Loop, LoopState};
use super::timers::Timers;
use crate::abi::{Errno, Private, Result, Status, Unchecked};
use crate::mem::{List, Out, Ptr, alloc};
use crate::reactor::{Bell, Inbox, Reactor};
use crate::sys::{clock, cpus};

/// What `uv_loop_configure` can set.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum LoopOption {
    UV_LOOP_BLOCK_SIGNAL = 0,
    UV_METRICS_IDLE_TIME,
    UV_LOOP_USE_IO_URING_SQPOLL,
}

static mut DEFAULT_LOOP_ROOM: MaybeUninit<Loop> = MaybeUninit::zeroed();
static DEFAULT_LOOP: AtomicPtr<Loop> = AtomicPtr::new(ptr::null_mut());

impl Loop {
    pub fn init(room: Out<Loop>) -> Result<Ptr<Loop>> {
        cpus::learn_quota();
        let now = clock::now().in_ms();
        let reactor = Reactor::new()?;
        let descriptors @ [backend_fd, _] = reactor.descriptors();
        let (bell, timers) = (alloc::try_box(Bell::new(descriptors))?, Timers::new(now)?);
        let event_loop = room.write_keeping_data(Loop {
            data: Cell::default(),
            active_handles: Cell::new(0),
            handle_queue: Private::default(),
            active_reqs: ActiveReqs { count: Cell::new(0) },
            internal_fields: ptr::null_mut(),
            stop_flag: Cell::new(0),
            flags: 0,
            backend_fd: Cell::new(backend_fd),
            private: Private::new(LoopState {
                now: Cell::new(now),
                timers,
                observer: Cell::new(None),
                tasks: Cell::new(None),
                hooks: Default::default(),
                pending: List::new(),
                pending_pass: List::new(),
                closing: Cell::new(None),
                requests: List::new(),
                reactor,
                doubts_due: Cell::new(0),
                mail: Default::default(),
                spinner: Default::default(),
                has_spun: Cell::new(false),
                quiet_until: Cell::new(0),
                counters: Default::default(),
                services: Default::default(),
                blocks_sigprof: Cell::new(false),
                process_id: Cell::new(std::process::id()),
                inbox: Inbox::new(bell),
            }),
            padding: libc::PTHREAD_MUTEX_INITIALIZER,
        });
        callback::announce(event_loop);
        Ok(event_loop)
    }
}

impl Ptr<Loop> {
    pub fn is_default(self) -> bool {
        ptr::addr_eq(self.as_ptr(), &raw const DEFAULT_LOOP_ROOM)
    }

    /// Leaves a loop that has nothing to do, so that `uv_run` can still return if a callback did this.
    pub fn close(self) -> Result {
        if self.active_reqs.count.get() > 0 || !self.handles().is_empty() || self.has_tasks() {
            return Err(Errno::EBUSY);
        }
        let state = &self.private;
        state.services.close(self);
        self.free_tasks();
        if state.process_id.get() != std::process::id() {
            // A forked child that only tidies up before it exits has had no `uv_loop_fork`.
            state.inbox.bell().inspect(|bell| bell.forget_ringers());
        }
        state.inbox.close();
        state.mail.close();
        state.timers.close();
        state.reactor.close();
        self.backend_fd.set(-1);
        let _ = DEFAULT_LOOP.compare_exchange(self.as_ptr(), ptr::null_mut(), Relaxed, Relaxed);
        Ok(())
    }

    pub(super) fn reopen_reactor(self) -> Result {
        let reopened = self.private.reactor.reopen();
        let descriptors @ [backend_fd, _] = self.private.reactor.descriptors();
        self.backend_fd.set(backend_fd);
        self.private.inbox.bell().inspect(|bell| bell.set(descriptors));
        reopened
    }

    fn after_fork(self) -> Result {
        self.reopen_reactor()?;
        self.private.inbox.bell().inspect(|bell| bell.forget_ringers());
        self.private.process_id.set(std::process::id());
        self.forget_notifications();
        self.handles().iter().for_each(|handle| handle.after_fork());
        self.private.services.after_fork(self)
    }
}

/// Initialises a loop, leaving `loop->data` as it is. Fails if memory or descriptors have run out.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_loop_init(r#loop: Out<Loop>) -> c_int {
    Loop::init(r#loop).map(drop).status()
}

/// Releases the loop's resources, after which its memory can be freed. Returns `UV_EBUSY` while any
/// handle, request or task is left in it.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_loop_close(r#loop: Ptr<Loop>) -> c_int {
    r#loop.close().status()
}

/// Returns the process's default loop, initialising it if needed, or NULL if that fails. It is not
/// thread-safe.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_default_loop() -> Option<Ptr<Loop>> {
    // SAFETY: the pointer is null or the initialised default loop; while null, its room is unused.
    unsafe {
        Ptr::from_raw(DEFAULT_LOOP.load(Relaxed)).or_else(|| {
            let default = Loop::init(Out::from_raw((&raw mut DEFAULT_LOOP_ROOM).cast())?).ok()?;
            DEFAULT_LOOP.store(default.as_ptr(), Relaxed);
            Some(default)
        })
    }
}

/// Allocates and initialises a loop, or returns NULL. Deprecated: use `uv_loop_init`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_loop_new() -> Option<Ptr<Loop>> {
    let block = alloc::malloc(size_of::<Loop>()).ok()?.as_ptr();
    // SAFETY: the block is new and large enough, and freed only if no loop came to live in it.
    unsafe { Loop::init(Out::from_raw(block.cast())?).inspect_err(|_| alloc::free(block)).ok() }
}

/// Closes and frees a loop; one that is still busy is left as it is. Deprecated: use
/// `uv_loop_close`.
///
/// # Safety
/// The loop must come from `uv_loop_new` or `uv_default_loop`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_loop_delete(r#loop: Ptr<Loop>) {
    if r#loop.close().is_ok() && !r#loop.is_default() {
        // SAFETY: not being the default loop, it was allocated by `uv_loop_new`.
        unsafe { alloc::free(r#loop.as_ptr()) };
    }
}

/// Sets an option. `UV_LOOP_BLOCK_SIGNAL` takes a signal to block while waiting, which must be
/// `SIGPROF`. `UV_METRICS_IDLE_TIME` starts `uv_metrics_idle_time` counting.
/// `UV_LOOP_USE_IO_URING_SQPOLL` is a hint, and changes nothing. Others give `UV_ENOSYS`.
///
/// # Safety
/// An `int` must follow `UV_LOOP_BLOCK_SIGNAL`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_loop_configure(
    r#loop: Ptr<Loop>,
    option: Unchecked<LoopOption>,
    mut rest: ...
) -> c_int {
    use LoopOption::*;
    match option.among(&[UV_LOOP_BLOCK_SIGNAL, UV_METRICS_IDLE_TIME, UV_LOOP_USE_IO_URING_SQPOLL]) {
        // SAFETY: the caller's promise.
        Some(UV_LOOP_BLOCK_SIGNAL) => match unsafe { rest.next_arg() } {
            libc::SIGPROF => r#loop.private.blocks_sigprof.set(true),
            _ => return Errno::EINVAL.0,
        },
        Some(UV_METRICS_IDLE_TIME) => r#loop.private.counters.times_idle.set(true),
        Some(UV_LOOP_USE_IO_URING_SQPOLL) => {}
        None => return Errno::ENOSYS.0,
    }
    0
}

/// Makes a loop inherited through `fork` the child's own. Call it before any other use of the loop.
/// Its handles keep running; the backend descriptor may change.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_loop_fork(r#loop: Ptr<Loop>) -> c_int {
    r#loop.after_fork().status()
}
