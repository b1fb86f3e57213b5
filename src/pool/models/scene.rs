//! A loop and the process's pool, for a model to submit jobs to.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::Ordering::SeqCst;

use crate::abi::{ReqType, Result};
use crate::event_loop::models::{Room, close_and_free, free};
use crate::event_loop::{Loop, Req, RunMode};
use crate::mem::{Ptr, contains};
use crate::pool::{self, Job, JobKind, Lane};
use crate::sys::sync::{self, AtomicU32, futex};

pub enum Size {
    Exact(usize),
    Elastic(usize),
}

pub struct Request {
    req: Req,
    job: Job,
    work: Box<dyn Fn()>,
    reply: Box<dyn Fn(Result)>,
    /// Loom checks that each access to this is ordered after the one before.
    runs: loom::cell::Cell<u32>,
}
contains!(Request: Req = req, Job = job);

fn request_of(job: Ptr<Job>) -> Ptr<Request> {
    // SAFETY: only these requests have jobs of these kinds.
    unsafe { job.whole() }
}

const fn kind(lane: Lane) -> JobKind {
    JobKind {
        r#type: ReqType::UV_WORK,
        lane,
        run: |job| {
            let request = request_of(job);
            (request.work)();
            request.runs.set(request.runs.get() + 1);
        },
        finish: |job, outcome| {
            let request = request_of(job);
            // This panics at a second reply.
            request.part::<Req>().end();
            assert_eq!(request.runs.get(), u32::from(outcome.is_ok()));
            (request.reply)(outcome);
            free(request);
        },
    }
}

pub static WORK: JobKind = kind(Lane::Work);
pub static FILE: JobKind = kind(Lane::File);
pub static LOOKUP: JobKind = kind(Lane::Lookup);

#[derive(Clone)]
pub struct Scene {
    pub event_loop: Ptr<Loop>,
    rooms: Rc<RefCell<Vec<Room<Request>>>>,
}

impl Scene {
    pub fn submit(&self, kind: &'static JobKind, work: impl Fn() + 'static) -> Ptr<Req> {
        self.submit_then(kind, work, |outcome| outcome.unwrap())
    }

    pub fn submit_then(
        &self,
        kind: &'static JobKind,
        work: impl Fn() + 'static,
        reply: impl Fn(Result) + 'static,
    ) -> Ptr<Req> {
        let mut room = Room::new();
        let request = room.out().write(Request {
            req: Req::new(kind.r#type),
            job: Job::new(kind),
            work: Box::new(work),
            reply: Box::new(reply),
            runs: 0.into(),
        });
        self.rooms.borrow_mut().push(room);
        request.part::<Job>().submit(self.event_loop, request.part()).unwrap();
        request.part()
    }

    /// Returns once every job has had its reply.
    pub fn run(&self) {
        assert!(!self.event_loop.run(RunMode::UV_RUN_DEFAULT));
    }
}

/// Does what only sets the scene in just one order.
pub fn prepare<T>(action: impl FnOnce() -> T) -> T {
    loom::stop_exploring();
    let result = action();
    sync::let_others_fall_asleep();
    loom::explore();
    result
}

/// Runs `model` with a pool at rest. Every job that it submits must then come back.
pub fn check(preemptions: usize, size: Size, model: fn(&Scene)) {
    const SETTING: &str = "UV_THREADPOOL_SIZE";
    // SAFETY: the models run one at a time.
    let (Size::Exact(threads) | Size::Elastic(threads)) = unsafe {
        match size {
            Size::Exact(threads) => std::env::set_var(SETTING, threads.to_string()),
            Size::Elastic(_) => std::env::remove_var(SETTING),
        }
        size
    };
    sync::check(preemptions, move || {
        // The pool reads only hints that way, and the models of the loop cover its inbox.
        sync::READS_STALE.set(false);
        let mut room = Room::new();
        let scene = Scene { event_loop: Loop::init(room.out()).unwrap(), rooms: Rc::default() };
        prepare(|| pool::resize(threads).unwrap());
        model(&scene);
        scene.run();
        close_and_free(scene.event_loop);
        loom::skip_branch();
        pool::shut_down(true);
    });
}

/// Holds up jobs until it is opened.
#[derive(Default)]
pub struct Gate(Rc<AtomicU32>);

impl Gate {
    pub fn waiter(&self) -> impl Fn() + use<> {
        let is_open = self.0.clone();
        move || {
            while is_open.load(SeqCst) == 0 {
                futex::wait(&is_open, 0, None);
            }
            futex::wake(&*is_open);
        }
    }

    pub fn opener(&self) -> impl Fn() + use<> {
        let is_open = self.0.clone();
        move || {
            is_open.store(1, SeqCst);
            futex::wake(&*is_open);
        }
    }
}

/// Fails the model if two of its jobs ever run at once.
#[derive(Default)]
pub struct OneAtATime(Rc<Cell<bool>>);

impl OneAtATime {
    pub fn job<F: Fn()>(&self, work: F) -> impl Fn() + use<F> {
        let is_running = self.0.clone();
        move || {
            assert!(!is_running.replace(true), "too many jobs are running");
            work();
            sync::yield_now();
            is_running.set(false);
        }
    }
}
