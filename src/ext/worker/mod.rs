//! Workers: threads with a loop of their own, each joined to its parent by a channel.
//!
//! This file is the parent's side.

mod channel;
mod ring;
mod thread;

use std::cell::Cell;
use std::ffi::{c_int, c_void};

use channel::Channel;
use ring::Ring;
use thread::{WorkerStartCb, Workplace};

use crate::abi::{Errno, Private, ReqType, Result, Status, assert_layout};
use crate::event_loop::{Handle, HandleKind, Loop, Notifier, Req, call};
use crate::handles::owner;
use crate::mem::{ConstPtr, Out, Ptr, contains};
use crate::reactor::Letter;

const DEFAULT_CAPACITY: usize = 1024;
const MOST_CAPACITY: usize = 1 << 20;

/// Called once, when a worker's thread is gone: with 0, with `UV_ECANCELED` if the handle was closed
/// first, or with `UV_ESRCH` in a forked child, which has no such thread.
pub type WorkerExitCb = Option<extern "C-unwind" fn(worker: Ptr<Worker>, status: c_int)>;

/// Gives back a message that was sent and will never be read. Those to the worker come just before
/// the exit callback, and those from it just before the close callback.
pub type UndeliveredCb =
    Option<extern "C-unwind" fn(worker: Ptr<Worker>, message: *mut c_void, from_worker: c_int)>;

/// How to start a worker. Fill it with zeros first: only `start_cb` is required.
#[repr(C)]
pub struct WorkerOptions {
    pub start_cb: WorkerStartCb,
    /// Passed to `start_cb`.
    pub arg: *mut c_void,
    /// Runs on the parent's loop.
    pub exit_cb: WorkerExitCb,
    /// Runs on the parent's loop.
    pub undelivered_cb: UndeliveredCb,
    /// How many messages can wait in each direction: up to 1,048,576, or 0 for 1,024.
    pub capacity: usize,
    /// As in `uv_thread_options_t`.
    pub stack_size: usize,
    reserved: Private<(), 4>,
}
assert_layout!(WorkerOptions, 80);

/// The parent's handle to a worker. Cast it to `uvite_channel_t*` to send and read.
#[repr(C)]
pub struct Worker {
    base: Channel,
    private: Private<WorkerState, 16>,
}
assert_layout!(Worker, 384);

struct WorkerState {
    workplace: Ptr<Workplace>,
    exit_cb: WorkerExitCb,
    undelivered_cb: UndeliveredCb,
    stage: Cell<Stage>,
    /// Keeps the loop alive while a closing handle waits for its thread.
    closing: Req,
}
contains!(Worker: Channel = base, Handle = base.base, Req = private as WorkerState.closing);
owner!(of_handle: Handle => Worker);
owner!(of_channel: Channel => Worker);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Running,
    Joined,
    /// The thread stayed behind in a fork.
    Lost,
    /// As `Lost`, and the program has been told.
    Mourned,
}

static KIND: HandleKind = HandleKind {
    stop: |handle| of_handle(handle).cancel(),
    lingers: Some(|handle| of_handle(handle).private.closing.is_active()),
    finish: Some(|handle| of_handle(handle).finish()),
    after_fork: |handle| of_handle(handle).after_fork(),
    ..channel::KIND
};

fn open(letter: Ptr<Letter>) {
    let worker = of_channel(Channel::of(letter));
    // Asked first, so that all of the worker's messages come before its exit.
    let has_exited = worker.private.workplace.has_exited();
    worker.channel().serve();
    match worker.private.stage.get() {
        Stage::Running if has_exited => {
            worker.private.workplace.join();
            worker.report_exit(Stage::Joined, Ok(()));
        }
        Stage::Lost => worker.report_exit(Stage::Mourned, Err(Errno::ESRCH)),
        _ => {}
    }
}

impl Worker {
    fn start(event_loop: Ptr<Loop>, room: Out<Worker>, options: &WorkerOptions) -> Result {
        if options.start_cb.is_none() || options.capacity > MOST_CAPACITY {
            return Err(Errno::EINVAL);
        }
        let capacity = if options.capacity == 0 { DEFAULT_CAPACITY } else { options.capacity };
        let workplace = Workplace::new(capacity, options.start_cb, options.arg)?;
        Worker::launch(event_loop, room, options, workplace).inspect_err(|_| {
            // SAFETY: no thread has started, and the parent's handle has been taken back.
            unsafe { workplace.free() }
        })
    }

    /// If this fails, the workplace's loop has been closed.
    fn launch(
        event_loop: Ptr<Loop>,
        room: Out<Worker>,
        options: &WorkerOptions,
        workplace: Ptr<Workplace>,
    ) -> Result {
        let notifier = Notifier::new(event_loop, open).inspect_err(|_| workplace.close_loop())?;
        let rings = [workplace.field(|it| &it.to_parent), workplace.field(|it| &it.to_worker)];
        let worker = room.init_handle(Worker {
            base: Channel::new(Handle::new(event_loop, &KIND), notifier, rings),
            private: Private::new(WorkerState {
                workplace,
                exit_cb: options.exit_cb,
                undelivered_cb: options.undelivered_cb,
                stage: Cell::new(Stage::Running),
                closing: Req::new(ReqType::UV_REQ),
            }),
        });
        worker.channel().join(workplace.channel());
        workplace.spawn(options.stack_size).inspect_err(|_| {
            workplace.close_loop();
            worker.channel().retire_notifier();
            worker.part::<Handle>().abandon();
        })?;
        worker.channel().stay_active(true);
        Ok(())
    }
}

impl Ptr<Worker> {
    fn channel(self) -> Ptr<Channel> {
        self.part()
    }

    /// For when the worker's thread is gone.
    fn give_back(self, ring: Ptr<Ring>, from_worker: bool) {
        let undelivered_cb = self.private.undelivered_cb;
        ring.refresh();
        while let Some(message) = ring.pop().map(|parcel| parcel.message) {
            call!(self.base.base, undelivered_cb(self, message, from_worker.into()));
        }
    }

    fn report_exit(self, stage: Stage, mut result: Result) {
        self.private.stage.set(stage);
        self.channel().stay_active(false);
        if self.private.closing.is_active() {
            self.part::<Req>().end();
            self.part::<Handle>().queue_close();
            result = Err(Errno::ECANCELED);
        }
        self.give_back(self.private.workplace.field(|it| &it.to_worker), false);
        let exit_cb = self.private.exit_cb;
        call!(self.base.base, exit_cb(self, result.status()));
    }

    fn cancel(self) {
        if matches!(self.private.stage.get(), Stage::Running | Stage::Lost) {
            self.part::<Req>().begin(self.base.base.r#loop);
            self.private.workplace.cancel();
        }
        self.channel().stop();
    }

    fn finish(self) {
        let workplace = self.private.workplace;
        self.channel().finish();
        self.give_back(workplace.field(|it| &it.to_parent), true);
        self.channel().retire_notifier();
        // A fork may have caught a lost thread half-way through anything, so its memory stays.
        if self.private.stage.get() == Stage::Joined {
            // SAFETY: it came from `Workplace::new`, and its thread and its loop are gone.
            unsafe { workplace.free() };
        }
    }

    fn after_fork(self) {
        if self.private.stage.get() == Stage::Running {
            self.private.stage.set(Stage::Lost);
        }
        self.channel().after_fork();
    }
}

/// Starts a thread with a loop of its own, and initialises `worker`, which is active until its exit
/// callback. The thread ends when nothing keeps its loop alive, or after `uv_stop` on that loop; the
/// library then closes the handles that are left there, and waits for the requests.
///
/// Close the handle with `uv_close`. If the thread is still running, that stops its loop after the
/// current turn, and the close callback follows the exit callback; the parent never blocks.
///
/// Returns `UV_EINVAL` for bad options, or the error of making the loop or the thread. After a
/// failure there is no callback, and nothing to close.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_worker_start(
    r#loop: Ptr<Loop>,
    worker: Out<Worker>,
    options: Option<ConstPtr<WorkerOptions>>,
) -> c_int {
    options
        .ok_or(Errno::EINVAL)
        .and_then(|options| Worker::start(r#loop, worker, &options))
        .status()
}

/// Asks a worker to finish. It reads the messages that were already sent and then `UV_EOF`, and can
/// still reply. It cannot fail, and a second call changes nothing.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_worker_stop(worker: Ptr<Worker>) -> c_int {
    if !worker.base.base.is_closing() {
        worker.channel().end();
    }
    0
}
