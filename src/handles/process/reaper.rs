//! Learning that a loop's children have ended.
//!
//! It goes by `SIGCHLD`, as libuv does. A pidfd would take a descriptor for each child, and lose the
//! status in a process that inherited the signal as ignored. Since signals merge, and other children
//! are not ours to wait for, the only sure answer is a sweep that asks after each child. So that a
//! crowd does not take quadratic time, its sweeps are spaced out, and the child that a signal names
//! is reaped at once.

use std::cell::{Cell, RefCell};

use super::Process;
use crate::abi::{Pid, Result};
use crate::event_loop::{Alarm, AlarmKind, Loop, Service};
use crate::handles::owner;
use crate::handles::signal::{Interest, Listener};
use crate::mem::{List, NumberMap, Ptr, contains};
use crate::sys::process;

/// Each this many children add a millisecond between sweeps, of which those take a few percent.
const CROWD: usize = 128;

pub struct Reaper {
    event_loop: Ptr<Loop>,
    listener: Ptr<Listener>,
    interest: Cell<Option<Interest>>,
    /// In the order they were spawned.
    running: List<Process>,
    by_pid: RefCell<NumberMap<Ptr<Process>>>,
    /// Reaped, but not reported yet.
    ended: List<Process>,
    last_sweep: Cell<u64>,
    next_sweep: Alarm,
}
contains!(Reaper: Alarm = next_sweep);
owner!(of_alarm: Alarm => Reaper);

static ALARM: AlarmKind = AlarmKind {
    expire: |_| {},
    ring: |alarm| {
        of_alarm(alarm).sweep();
        of_alarm(alarm).report();
    },
};

impl Service for Reaper {
    fn new(event_loop: Ptr<Loop>) -> Result<Reaper> {
        Ok(Reaper {
            event_loop,
            listener: event_loop.service()?,
            interest: Cell::new(None),
            running: List::new(),
            by_pid: RefCell::default(),
            ended: List::new(),
            last_sweep: Cell::new(0),
            next_sweep: Alarm::new(&ALARM),
        })
    }

    /// The listener is older, so it is still there.
    fn close(reaper: Ptr<Reaper>, _: Ptr<Loop>) {
        reaper.stop();
    }
}

fn on_signal(event_loop: Ptr<Loop>, sender: Pid, is_last: bool) {
    let Some(reaper) = event_loop.existing_service::<Reaper>() else { return };
    let named = reaper.by_pid.borrow().get(&sender).copied();
    named.inspect(|&process| reaper.try_reap(process));
    if is_last {
        let pause = (reaper.by_pid.borrow().len() / CROWD) as u64;
        match (reaper.last_sweep.get() + pause).saturating_sub(event_loop.now()) {
            0 => reaper.sweep(),
            wait => event_loop.set_alarm(reaper.part(), wait),
        }
        reaper.report();
    }
}

impl Ptr<Reaper> {
    /// Does all that can fail before a child exists.
    pub fn expect_child(self) -> Result {
        self.by_pid.borrow_mut().try_reserve(1)?;
        let is_crowd = self.by_pid.borrow().len() + 1 >= CROWD;
        let needed = if is_crowd { Interest::Senders } else { Interest::Lasting };
        if self.interest.get() < Some(needed) {
            self.listener.watch_children(needed, on_signal)?;
            self.replace_interest(Some(needed));
        }
        Ok(())
    }

    pub fn add(self, process: Ptr<Process>) {
        self.by_pid.borrow_mut().insert(process.pid.get(), process);
        self.running.push_back(process);
    }

    /// For a handle that is closing. As in libuv, this is when the signal is given up.
    pub fn forget(self, process: Ptr<Process>) {
        self.remove(process);
        if self.running.is_empty() {
            self.stop();
        }
    }

    fn remove(self, process: Ptr<Process>) {
        process.private.link.unlink();
        let mut by_pid = self.by_pid.borrow_mut();
        // The id may have passed to a newer child.
        if by_pid.get(&process.pid.get()) == Some(&process) {
            by_pid.remove(&process.pid.get());
        }
    }

    fn stop(self) {
        self.event_loop.cancel_alarm(self.part());
        self.replace_interest(None);
    }

    fn replace_interest(self, interest: Option<Interest>) {
        if let Some(former) = self.interest.replace(interest) {
            self.listener.unwatch_children(former);
        }
    }

    fn try_reap(self, process: Ptr<Process>) {
        if let Some(status) = process::try_reap(process.pid.get()) {
            process.private.wait_status.set(Some(status));
            self.remove(process);
            self.ended.push_back(process);
        }
    }

    fn sweep(self) {
        self.event_loop.cancel_alarm(self.part());
        self.last_sweep.set(self.event_loop.now());
        self.running.iter().for_each(|process| self.try_reap(process));
    }

    fn report(self) {
        while let Some(process) = self.ended.pop_front() {
            process.report_exit();
        }
    }
}
