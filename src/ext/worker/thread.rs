//! The worker's side: its thread, its loop and its end of the channel.

use std::cell::{Cell, UnsafeCell};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::channel::{self, Channel};
use super::ring::Ring;
use crate::abi::{Errno, Result};
use crate::event_loop::{Handle, HandleKind, Loop, Notifier, RunMode, call};
use crate::mem::{Out, Ptr, contains};
use crate::reactor::Letter;
use crate::{os, sys};

/// Runs first on a worker's thread, to give `channel->loop` something to do. The library owns the
/// channel and the loop, and runs the loop when this returns.
pub type WorkerStartCb = Option<extern "C-unwind" fn(channel: Ptr<Channel>, arg: *mut c_void)>;

type Room<T> = UnsafeCell<MaybeUninit<T>>;

/// All that the two threads share. The parent frees it, after joining the worker.
pub struct Workplace {
    pub to_worker: Ring,
    pub to_parent: Ring,
    start_cb: WorkerStartCb,
    arg: *mut c_void,
    thread: Cell<libc::pthread_t>,
    is_cancelled: AtomicBool,
    has_exited: AtomicBool,
    event_loop: Room<Loop>,
    channel: Room<Channel>,
}
contains!(Workplace: Room<Channel> = channel);

static KIND: HandleKind = channel::KIND;

fn open(letter: Ptr<Letter>) {
    let channel = Channel::of(letter);
    // SAFETY: this is the function of the channel in a workplace.
    let workplace: Ptr<Workplace> = unsafe { channel.cast::<Room<Channel>>().whole() };
    if workplace.is_cancelled.load(Acquire) {
        channel.base.r#loop.stop_flag.set(1);
        channel.end_reading(Errno::ECANCELED);
    } else {
        channel.serve();
    }
}

extern "C-unwind" fn work(workplace: *mut c_void) -> *mut c_void {
    // SAFETY: `spawn` passes a workplace, which outlives this thread.
    if let Some(workplace) = unsafe { Ptr::<Workplace>::from_raw(workplace.cast()) } {
        let _ = sys::thread::set_name(c"uvite-worker");
        let (channel, start_cb, arg) = (workplace.channel(), workplace.start_cb, workplace.arg);
        call!(channel.base, start_cb(channel, arg));
        channel.base.r#loop.run(RunMode::UV_RUN_DEFAULT);
        workplace.close_loop();
        workplace.has_exited.store(true, Release);
        channel.wake_peer();
    }
    ptr::null_mut()
}

fn room<T>(room: Ptr<Room<T>>) -> Out<T> {
    // SAFETY: a `Room` is laid out as what it is for, and nothing is read through this.
    unsafe { room.cast::<T>() }.recycle()
}

impl Workplace {
    /// The loop is made here, on the parent's thread, so that a failure is reported at once.
    pub fn new(
        capacity: usize,
        start_cb: WorkerStartCb,
        arg: *mut c_void,
    ) -> Result<Ptr<Workplace>> {
        let workplace = Ptr::allocate(Workplace {
            to_worker: Ring::new(capacity)?,
            to_parent: Ring::new(capacity)?,
            start_cb,
            arg,
            thread: Cell::new(0),
            is_cancelled: AtomicBool::new(false),
            has_exited: AtomicBool::new(false),
            event_loop: MaybeUninit::zeroed().into(),
            channel: MaybeUninit::zeroed().into(),
        })?;
        // SAFETY: after a failure nothing else knows of the workplace.
        workplace.furnish().inspect_err(|_| unsafe { workplace.free() })?;
        Ok(workplace)
    }

    pub fn has_exited(&self) -> bool {
        self.has_exited.load(Acquire)
    }

    /// The worker reads no further message, and stops when it is next woken.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Release);
        self.to_worker.abandon();
    }

    pub fn join(&self) {
        let _ = sys::thread::join(self.thread.get());
    }
}

impl Ptr<Workplace> {
    fn furnish(self) -> Result {
        let event_loop = Loop::init(room(self.field(|it| &it.event_loop)))?;
        let notifier = Notifier::new(event_loop, open).inspect_err(|_| _ = event_loop.close())?;
        let rings = [self.field(|it| &it.to_worker), self.field(|it| &it.to_parent)];
        room(self.part()).init_handle(Channel::new(
            Handle::new(event_loop, &KIND),
            notifier,
            rings,
        ));
        Ok(())
    }

    pub fn channel(self) -> Ptr<Channel> {
        // SAFETY: `new` has initialised it.
        unsafe { self.part::<Room<Channel>>().cast() }
    }

    pub fn spawn(self, stack_size: usize) -> Result {
        let mut thread = MaybeUninit::zeroed();
        sys::thread::spawn(&mut thread, os::stack_size(stack_size)?, work, self.as_ptr().cast())?;
        // SAFETY: it was zeroed, and is an integer.
        self.thread.set(unsafe { thread.assume_init() });
        Ok(())
    }

    /// Closes the handles that are left, waits for the requests, and closes the loop.
    pub fn close_loop(self) {
        let channel = self.channel();
        let event_loop = channel.base.r#loop;
        while event_loop.is_alive() || !event_loop.handles().is_empty() {
            event_loop.handles().iter().for_each(|handle| handle.close(None));
            event_loop.run(RunMode::UV_RUN_ONCE);
        }
        channel.retire_notifier();
        let _ = event_loop.close();
    }
}
