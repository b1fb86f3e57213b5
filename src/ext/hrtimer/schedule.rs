//! A loop's precise deadlines. They share one kernel timer, which an embedder's wait sees too.

use std::cell::{Cell, RefCell};
use std::os::fd::AsRawFd;

use super::heap::{Heap, Place};
use crate::abi::Result;
use crate::event_loop::{Alarm, AlarmKind, Loop, Service};
use crate::handles::owner;
use crate::mem::{Ptr, contains};
use crate::reactor::{Events, Watcher};
use crate::sys::{clock, fd, timer_fd};

const NEVER: u64 = u64::MAX;
const RETRY_MS: u64 = 1;

pub struct Schedule {
    event_loop: Ptr<Loop>,
    heap: RefCell<Heap>,
    last_serial: Cell<u64>,
    timer: fd::Internal,
    /// What the kernel's timer is set to. It may be early: putting a deadline off makes no call.
    wakes_at: Cell<u64>,
    watcher: Watcher,
    /// Stands in while the kernel refuses to set or watch its timer.
    retry: Alarm,
}
contains!(Schedule: Watcher = watcher, Alarm = retry);
owner!(of_watcher: Watcher => Schedule);
owner!(of_alarm: Alarm => Schedule);

static RETRY: AlarmKind = AlarmKind { expire: |_| {}, ring: |alarm| of_alarm(alarm).run() };

fn ready(watcher: Ptr<Watcher>, events: Result<Events>) {
    let schedule = of_watcher(watcher);
    if events.is_ok() { schedule.run() } else { schedule.retry_later() }
}

impl Service for Schedule {
    fn new(event_loop: Ptr<Loop>) -> Result<Schedule> {
        let timer = timer_fd::open()?;
        Ok(Schedule {
            event_loop,
            heap: RefCell::default(),
            last_serial: Cell::new(0),
            watcher: Watcher::new(timer.as_raw_fd(), ready),
            timer,
            wakes_at: Cell::new(NEVER),
            retry: Alarm::new(&RETRY),
        })
    }

    fn after_fork(schedule: Ptr<Schedule>, _: Ptr<Loop>) -> Result {
        fd::replace(schedule.timer.as_raw_fd(), timer_fd::open()?.as_raw_fd())?;
        schedule.wake_for_first();
        Ok(())
    }

    fn close(schedule: Ptr<Schedule>, event_loop: Ptr<Loop>) {
        event_loop.unwatch(schedule.part());
        event_loop.cancel_alarm(schedule.part());
    }
}

impl Ptr<Schedule> {
    /// Adds `member` or moves it. Only adding can fail.
    pub fn set(self, member: Ptr<Place>, deadline: u64) -> Result {
        self.last_serial.update(|serial| serial + 1);
        self.heap.borrow_mut().set(member, (deadline, self.last_serial.get()))?;
        if deadline < self.wakes_at.get() {
            self.wake_at(deadline);
        }
        self.watch_if_needed();
        Ok(())
    }

    pub fn remove(self, member: Ptr<Place>) {
        self.heap.borrow_mut().remove(member);
        self.watch_if_needed();
    }

    fn watch_if_needed(self) {
        let is_needed = self.heap.borrow().first().is_some();
        let events = if is_needed { Events::READ } else { Events::NONE };
        self.event_loop.reactor().watch(self.part(), events);
    }

    fn wake_at(self, deadline: u64) {
        self.wakes_at.set(deadline);
        if timer_fd::set(self.timer.as_raw_fd(), deadline).is_err() && deadline != NEVER {
            self.retry_later();
        }
    }

    fn wake_for_first(self) {
        let first = self.heap.borrow().first();
        self.wake_at(first.map_or(NEVER, |((deadline, _), _)| deadline));
        self.watch_if_needed();
    }

    fn retry_later(self) {
        self.event_loop.set_alarm(self.part(), RETRY_MS);
    }

    /// Rings those that are due. Any that their callbacks start wait for the next turn.
    fn run(self) {
        let now = (clock::now_ns(), self.last_serial.get());
        let first_due = || self.heap.borrow().first().filter(|(key, _)| *key <= now);
        while let Some((_, member)) = first_due() {
            super::ring(member, now.0);
        }
        self.wake_for_first();
    }
}
