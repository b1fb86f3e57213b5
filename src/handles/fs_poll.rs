//! Handles that find changes to a file by looking at it again and again.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_uint};

use super::owner;
use crate::abi::{Errno, HandleType, Private, ReqType, Result, Stat, Status, assert_layout};
use crate::event_loop::{Alarm, AlarmKind, Handle, HandleKind, Loop, Purpose, Req, call};
use crate::mem::{Out, OwnedText, Ptr, Text, TextBuffer, contains};
use crate::pool::{self, Job, JobKind, Lane};
use crate::sys::file::Target;
use crate::sys::stat::stat;

/// Called with 0 when the file has changed or come back, and once with each new error, for which
/// `curr` is all zeros. The two structs live until it returns.
pub type FsPollCb = Option<
    extern "C-unwind" fn(handle: Ptr<FsPoll>, status: c_int, prev: *const Stat, curr: *const Stat),
>;

/// A handle that polls a path, which works on every file system.
#[repr(C)]
pub struct FsPoll {
    base: Handle,
    /// Made by the first start, and kept until the handle has closed.
    private: Private<Cell<Option<Ptr<Poller>>>, 1>,
}
assert_layout!(FsPoll, 104);
contains!(FsPoll: Handle = base);
owner!(of_handle: Handle => FsPoll);

struct Poller {
    handle: Ptr<FsPoll>,
    cb: Cell<FsPollCb>,
    path: Cell<OwnedText>,
    interval: Cell<u64>,
    /// When the latest look began.
    looked_at: Cell<u64>,
    last_outcome: Cell<Option<Result>>,
    last_stat: Cell<Stat>,
    /// Whether the handle was stopped after the look in flight began.
    is_stale: Cell<bool>,
    alarm: Alarm,
    req: Req,
    job: Job,
    /// The pool's own copy of the path: a restart replaces the other one at any time.
    question: Cell<OwnedText>,
    answer: Cell<Result<Stat>>,
}
contains!(Poller: Alarm = alarm, Req = req, Job = job);
owner!(of_alarm: Alarm => Poller);
owner!(of_job: Job => Poller);

static KIND: HandleKind = HandleKind {
    lingers: Some(|handle| {
        of_handle(handle).private.get().is_some_and(|poller| poller.req.is_active())
    }),
    finish: Some(|handle| {
        if let Some(poller) = of_handle(handle).private.take() {
            // SAFETY: the poller came from `allocate`; its alarm is off, and its job is back.
            unsafe { poller.free() };
        }
    }),
    purpose: |handle| {
        Purpose::calling(
            of_handle(handle)
                .private
                .get()
                .and_then(|poller| poller.cb.get())
                .map(|cb| cb as usize),
        )
    },
    ..HandleKind::of(HandleType::UV_FS_POLL, |handle| of_handle(handle).stop())
};

static ALARM: AlarmKind = AlarmKind { expire: |_| {}, ring: |alarm| of_alarm(alarm).look_again() };

static JOB: JobKind = JobKind {
    r#type: ReqType::UV_FS,
    lane: Lane::File,
    run: |job| {
        let poller = of_job(job);
        let question = poller.question.take();
        poller.answer.set(stat(Target::Path(question.get().unwrap_or_default())));
        poller.question.set(question);
    },
    finish: |job, _| {
        let poller = of_job(job);
        poller.part::<Req>().end();
        let handle = poller.handle.part::<Handle>();
        match (poller.is_stale.take(), handle.is_active()) {
            (false, _) => poller.conclude(poller.answer.get()),
            (true, true) => poller.look_again(),
            (true, false) if handle.is_closing() => handle.queue_close(),
            (true, false) => {}
        }
    },
};

/// Reading a file, which moves its time of access, is no change.
fn differ(one: &Stat, other: &Stat) -> bool {
    let facts = |of: &Stat| {
        let times = [of.st_mtim, of.st_ctim, of.st_birthtim];
        (times, [of.st_dev, of.st_ino, of.st_size, of.st_mode, of.st_uid, of.st_gid])
    };
    facts(one) != facts(other)
}

impl Poller {
    fn new(handle: Ptr<FsPoll>) -> Poller {
        Poller {
            handle,
            cb: Cell::new(None),
            path: Cell::default(),
            interval: Cell::new(1),
            looked_at: Cell::new(0),
            last_outcome: Cell::new(None),
            last_stat: Cell::default(),
            is_stale: Cell::new(false),
            alarm: Alarm::new(&ALARM),
            req: Req::new(JOB.r#type),
            job: Job::new(&JOB),
            question: Cell::default(),
            answer: Cell::new(Err(Errno::ECANCELED)),
        }
    }

    fn with_path<T>(&self, action: impl FnOnce(&[u8]) -> T) -> T {
        let path = self.path.take();
        let result = action(path.get().unwrap_or_default().to_bytes());
        self.path.set(path);
        result
    }
}

impl Ptr<Poller> {
    fn look(self) -> Result {
        let event_loop = self.handle.base.r#loop;
        self.looked_at.set(event_loop.now());
        // Only a look that has succeeded since the start proves that the pool has the right path.
        if self.last_outcome.get().is_none_or(|outcome| outcome.is_err()) {
            self.question.set(self.with_path(OwnedText::new)?);
        }
        self.part::<Job>().submit(event_loop, self.part())
    }

    fn look_again(self) {
        self.look().unwrap_or_else(|error| self.conclude(Err(error)));
    }

    fn conclude(self, answer: Result<Stat>) {
        let (handle, interval) = (self.handle, self.interval.get());
        let late = handle.base.r#loop.now() - self.looked_at.get();
        handle.base.r#loop.set_alarm(self.part(), interval - late % interval);

        let (prev, curr, outcome) =
            (self.last_stat.get(), answer.unwrap_or_default(), answer.map(drop));
        self.last_stat.set(answer.unwrap_or(prev));
        let is_news = match (self.last_outcome.replace(Some(outcome)), outcome) {
            (None, Ok(())) => false,
            (Some(Ok(())), Ok(())) => differ(&prev, &curr),
            (last, _) => last != Some(outcome),
        };
        let cb = self.cb.get().filter(|_| is_news);
        call!(handle.base, cb(handle, outcome.status(), &prev, &curr));
    }
}

impl Ptr<FsPoll> {
    fn start(self, cb: FsPollCb, path: &CStr, interval: u64) -> Result {
        if self.base.is_active() {
            return Ok(());
        }
        self.base.ensure_open()?;
        let poller = self.private.get().map_or_else(|| Ptr::allocate(Poller::new(self)), Ok)?;
        self.private.set(Some(poller));
        poller.path.set(OwnedText::new(path.to_bytes())?);
        poller.cb.set(cb);
        poller.interval.set(interval.max(1));
        poller.last_outcome.take();
        poller.last_stat.take();
        if !poller.req.is_active() {
            poller.look()?;
        }
        self.base.set_active(true);
        Ok(())
    }

    fn stop(self) {
        self.base.set_active(false);
        if let Some(poller) = self.private.get() {
            self.base.r#loop.cancel_alarm(poller.part());
            poller.is_stale.set(poller.req.is_active());
            let _ = pool::cancel(poller.part());
        }
    }
}

/// Initialises a handle.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_poll_init(r#loop: Ptr<Loop>, handle: Out<FsPoll>) -> c_int {
    handle.init_handle(FsPoll { base: Handle::new(r#loop, &KIND), private: Private::default() });
    0
}

/// Looks at `path` every `interval` milliseconds, on the pool. On an active handle it does nothing.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_poll_start(
    handle: Ptr<FsPoll>,
    poll_cb: FsPollCb,
    path: Text,
    interval: c_uint,
) -> c_int {
    path.required().and_then(|path| handle.start(poll_cb, path, interval.into())).status()
}

/// Stops polling; the callback does not come again.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_poll_stop(handle: Ptr<FsPoll>) -> c_int {
    handle.stop();
    0
}

/// Stores the path of an active handle, and its length. If it does not fit, stores the size needed
/// and returns `UV_ENOBUFS`.
///
/// # Safety
/// `buffer` must have room for `*size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_fs_poll_getpath(
    handle: Ptr<FsPoll>,
    buffer: *mut c_char,
    size: Option<Ptr<Cell<usize>>>,
) -> c_int {
    // SAFETY: the caller's promise.
    let out = unsafe { TextBuffer::new(buffer, size) };
    let put = |out: TextBuffer| match handle.private.get().filter(|_| handle.base.is_active()) {
        Some(poller) => poller.with_path(|path| out.put(path)),
        None => out.put_unterminated(b"").and(Err(Errno::EINVAL)),
    };
    out.and_then(put).status()
}
