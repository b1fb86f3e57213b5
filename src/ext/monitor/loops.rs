//! Each loop's monitor, and the list of them all.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::alive::Listing;
use super::blocked::{self, Watch};
use super::javascript::Isolate;
use super::lock::Lock;
use super::record::Record;
use super::trace::{self, Slice};
use super::{jobs, session, watchdog};
use crate::abi::Result;
use crate::event_loop::{Callback, Loop, Observer, Phase, Service};
use crate::mem::{Ptr, alloc};
use crate::sys::{clock, thread};

/// Of the loops that have been closed, the report covers this many: the busiest.
const MOST_CLOSED: usize = 32;

pub static MONITORS: Lock<Monitors> = Lock::new(Monitors { list: Vec::new(), forgotten: 0 });

pub struct Monitors {
    /// A monitor is freed only after it has been taken out of here.
    pub list: Vec<Ptr<Monitor>>,
    /// Closed loops that made way for busier ones.
    pub forgotten: u64,
}

pub struct Monitor {
    /// Outside `uv_run` the program may have freed the loop without closing it. Inside, follow this
    /// only on the loop's thread, or while that thread cannot move.
    pub event_loop: Ptr<Loop>,
    pub number: u64,
    pub is_default: bool,
    pub state: Lock<State>,
}

#[derive(Clone, Copy)]
pub struct Call {
    pub callback: Callback,
    pub since: u64,
}

pub struct State {
    pub record: Record,
    pub phase: Phase,
    phase_since: u64,
    calls_before_phase: u64,
    last_return: u64,
    /// The outermost callback that is running.
    pub call: Option<Call>,
    depth: u32,
    /// In Node.js, the engine that was current when `call` began, and so outlasts it.
    pub isolate: Option<Isolate>,
    /// The latest of an unbroken run of ticks and microtasks, and when that run began.
    pub tasks: Option<Call>,
    /// The thread that last ran the loop.
    pub thread: libc::pthread_t,
    pub thread_id: libc::pid_t,
    pub is_closed: bool,
    /// The environment's, and the program's own.
    pub watches: [Option<Watch>; 2],
    pub alive: Listing,
    /// Set by the report until the loop's thread has filled `alive` in.
    pub wants_listing: bool,
    listing_credit_from: u64,
}

impl State {
    /// Reading the clock is most of what monitoring costs. In a phase that does nothing but call back,
    /// next to no time has passed since it began or its last callback returned.
    #[inline]
    fn now(&self) -> u64 {
        let only_calls_back =
            matches!(self.phase, Phase::IdleAndPrepare | Phase::Check | Phase::Timers);
        if only_calls_back && self.call.is_none() {
            self.phase_since.max(self.last_return)
        } else {
            clock::now_ns()
        }
    }

    /// Brings the record up to `now`, as if the loop had just left its phase.
    #[inline]
    pub fn end_phase(&mut self, now: u64) {
        self.record.add_time(self.phase, now - self.phase_since);
        let is_of_note =
            self.phase == Phase::Waiting || self.record.calls != self.calls_before_phase;
        if is_of_note && self.phase != Phase::Outside {
            trace::add(Slice::Phase(self.phase), self.phase_since, now);
        }
        (self.phase_since, self.calls_before_phase) = (now, self.record.calls);
    }

    #[inline]
    pub fn end_call(&mut self, now: u64) {
        (self.depth, self.last_return) = (0, now);
        if let Some(Call { callback, since }) = self.call.take() {
            self.record.add_call(callback, now - since);
            // Viewers would draw a callback exactly as long as its phase around that phase.
            trace::add(Slice::Callback(callback), since, since.max(now - 1));
        }
    }

    pub fn is_running(&self) -> bool {
        self.phase != Phase::Outside || self.call.is_some() || self.tasks.is_some()
    }

    pub fn reset(&mut self) {
        self.record.reset();
        self.phase_since = clock::now_ns();
    }

    /// Only the forking thread has come along, and the child has done no work yet.
    pub fn after_fork(&mut self) {
        self.reset();
        self.alive.clear();
        if self.thread != thread::current() {
            (self.phase, self.call, self.tasks) = (Phase::Outside, None, None);
        }
        self.thread = 0;
    }
}

impl Monitor {
    /// Starts monitoring a loop, unless that has been done.
    pub fn start(event_loop: Ptr<Loop>) -> Result<Ptr<Monitor>> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let slot = event_loop.service::<Slot>()?;
        if let Some(monitor) = slot.0.get() {
            return Ok(monitor);
        }
        session::prepare_for_forks()?;
        let state = Lock::new(State {
            record: Record::new()?,
            phase: Phase::Outside,
            phase_since: clock::now_ns(),
            calls_before_phase: 0,
            last_return: 0,
            call: None,
            depth: 0,
            isolate: None,
            tasks: None,
            thread: 0,
            thread_id: 0,
            is_closed: false,
            watches: [None; 2],
            alive: Listing::new()?,
            wants_listing: false,
            listing_credit_from: 0,
        });
        let (number, is_default) = (COUNT.fetch_add(1, Relaxed) + 1, event_loop.is_default());
        let monitor = Ptr::allocate(Monitor { event_loop, number, is_default, state })?;
        // SAFETY: on failure nothing else has the monitor. Otherwise `stop` takes it from the loop before freeing it.
        unsafe {
            alloc::try_push(&mut MONITORS.lock().list, monitor).inspect_err(|_| monitor.free())?;
            event_loop.set_observer(Some(&*monitor.as_ptr()));
        }
        slot.0.set(Some(monitor));
        jobs::start_timing();
        Ok(monitor)
    }

    pub fn of(event_loop: Ptr<Loop>) -> Option<Ptr<Monitor>> {
        event_loop.existing_service::<Slot>()?.0.get()
    }

    pub fn stop(event_loop: Ptr<Loop>) {
        if let Some(slot) = event_loop.existing_service::<Slot>() {
            Slot::close(slot, event_loop);
        }
    }

    /// Does what only the loop's thread can, at a moment when the loop is sure to be whole.
    #[inline]
    fn attend(&self, state: &mut State) {
        if state.thread != thread::current() {
            (state.thread, state.thread_id) = (thread::current(), trace::thread_id());
        }
        if state.wants_listing {
            state.alive.take_from(self.event_loop);
            state.wants_listing = false;
        }
    }

    /// By the time of the report a stopped loop's handles may be gone, so list them now. Programs
    /// that stop it very often get a listing that is a little older, to keep the cost near 1%.
    fn list_before_leaving(&self, state: &mut State, now: u64) {
        const MOST_CREDIT_NS: u64 = 100 * clock::NS_PER_MS;
        if !self.event_loop.is_alive() {
            state.alive.clear();
        } else if now >= state.listing_credit_from {
            state.alive.take_from(self.event_loop);
            let cost = clock::now_ns() - now;
            state.listing_credit_from =
                state.listing_credit_from.max(now.saturating_sub(MOST_CREDIT_NS)) + 100 * cost;
        }
    }
}

impl Observer for Monitor {
    fn enter_phase(&self, phase: Phase) {
        let mut state = self.state.lock();
        // The moments that `now` has put off are counted before the loop returns.
        let now = if phase == Phase::Outside { clock::now_ns() } else { state.now() };
        // A callback that is still open has left by an exception, or is running the loop itself.
        state.end_call(now);
        state.end_phase(now);
        self.attend(&mut state);
        let is_new_turn = phase == Phase::Poll && state.phase != Phase::Waiting;
        (state.phase, state.tasks) = (phase, None);
        if is_new_turn {
            state.record.turns += 1;
            state.record.close_delay();
        } else if phase == Phase::Outside && session::wants_report() {
            self.list_before_leaving(&mut state, now);
        }
        drop(state);
        watchdog::resume_after_fork();
    }

    fn enter_callback(&self, callback: Callback) {
        let mut state = self.state.lock();
        state.depth += 1;
        if state.depth == 1 {
            self.attend(&mut state);
            let now = state.now();
            state.call = Some(Call { callback, since: now });
            state.isolate = Isolate::current();
            let since = state.tasks.map_or(now, |tasks| tasks.since);
            state.tasks = blocked::is_task(callback.source).then_some(Call { callback, since });
        }
    }

    fn leave_callback(&self) {
        let mut state = self.state.lock();
        match state.depth {
            ..=1 => state.end_call(clock::now_ns()),
            _ => state.depth -= 1,
        }
    }
}

/// Where a loop keeps its monitor.
#[derive(Default)]
struct Slot(Cell<Option<Ptr<Monitor>>>);

impl Service for Slot {
    fn new(_: Ptr<Loop>) -> Result<Slot> {
        Ok(Slot::default())
    }

    fn close(slot: Ptr<Slot>, event_loop: Ptr<Loop>) {
        let Some(monitor) = slot.0.take() else { return };
        event_loop.set_observer(None);
        blocked::unwatch(monitor);
        let mut monitors = MONITORS.lock();
        let mut state = monitor.state.lock();
        let now = clock::now_ns();
        state.end_call(now);
        state.end_phase(now);
        state.alive.clear();
        (state.phase, state.tasks, state.is_closed) = (Phase::Outside, None, true);
        let is_reported = session::wants_report() && state.thread != 0;
        drop(state);
        if let Some(unwanted) = if is_reported { monitors.surplus() } else { Some(monitor) } {
            monitors.remove(unwanted);
        }
    }
}

impl Monitors {
    /// The least busy closed loop, if too many are being kept.
    fn surplus(&mut self) -> Option<Ptr<Monitor>> {
        let closed = || self.list.iter().copied().filter(|monitor| monitor.state.lock().is_closed);
        closed().nth(MOST_CLOSED)?;
        self.forgotten += 1;
        closed().min_by_key(|monitor| monitor.state.lock().record.busy_ns())
    }

    fn remove(&mut self, monitor: Ptr<Monitor>) {
        self.list.retain(|&other| other != monitor);
        if self.list.is_empty() {
            self.list = Vec::new();
        }
        // SAFETY: its loop has let go of it, and other threads reach it only through this list.
        unsafe { monitor.free() };
    }
}
