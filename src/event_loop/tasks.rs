//! Node's three task queues. A loop that has never had a task pays one null check per callback.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ffi::c_void;

use super::callback::{Callback, Source};
use super::state::Loop;
use crate::abi::Result;
use crate::mem::{Ptr, seldom_some};

#[derive(Clone, Copy)]
pub struct Task {
    pub function: extern "C-unwind" fn(*mut c_void),
    pub argument: *mut c_void,
}

#[derive(Clone, Copy)]
pub enum TaskKind {
    Tick,
    Microtask,
    Immediate,
}
use TaskKind::*;

const SOURCES: [Source; 3] = [Source::Tick, Source::Microtask, Source::Immediate];

pub struct Tasks {
    queues: [RefCell<VecDeque<Task>>; 3],
    /// How many ticks and microtasks may run in a row.
    budget: Cell<u64>,
}

impl Tasks {
    #[inline]
    fn len(&self, kind: TaskKind) -> usize {
        self.queues[kind as usize].borrow().len()
    }

    #[inline]
    fn has_urgent(&self) -> bool {
        self.len(Tick) + self.len(Microtask) > 0
    }
}

impl Ptr<Loop> {
    fn tasks(self) -> Result<Ptr<Tasks>> {
        if let Some(tasks) = self.private.tasks.get() {
            return Ok(tasks);
        }
        let tasks = Ptr::allocate(Tasks { queues: Default::default(), budget: u64::MAX.into() })?;
        self.private.tasks.set(Some(tasks));
        Ok(tasks)
    }

    pub(super) fn free_tasks(self) {
        if let Some(tasks) = self.private.tasks.take() {
            // SAFETY: `tasks` allocated it, and no copy is kept across a callback.
            unsafe { tasks.free() };
        }
    }

    #[inline(always)]
    pub fn queue_task(self, kind: TaskKind, task: Task) -> Result {
        if let Some(tasks) = self.private.tasks.get()
            && let Ok(mut queue) = tasks.queues[kind as usize].try_borrow_mut()
            && queue.len() != queue.capacity()
        {
            queue.push_back(task);
            return Ok(());
        }
        self.grow_and_queue(kind, task)
    }

    #[cold]
    fn grow_and_queue(self, kind: TaskKind, task: Task) -> Result {
        let tasks = self.tasks()?;
        let mut queue = tasks.queues[kind as usize].borrow_mut();
        queue.try_reserve(1)?;
        queue.push_back(task);
        Ok(())
    }

    pub fn set_task_budget(self, budget: u64) -> Result {
        self.tasks().map(|tasks| tasks.budget.set(budget))
    }

    #[inline]
    pub(super) fn has_tasks(self) -> bool {
        self.private.tasks.get().is_some_and(|tasks| tasks.has_urgent() || tasks.len(Immediate) > 0)
    }

    /// For each kind of task that is waiting: the first, and how many there are.
    pub fn waiting_tasks(self) -> impl Iterator<Item = (Callback, usize)> {
        SOURCES.into_iter().enumerate().filter_map(move |(kind, source)| {
            let tasks = self.private.tasks.get()?;
            // A report may come while a signal has stopped the thread inside `queue_task`.
            let queue = tasks.queues[kind].try_borrow().ok()?;
            Some((Callback { source, address: queue.front()?.function as usize }, queue.len()))
        })
    }

    /// Runs the first task of a kind, and returns whether there was one.
    #[inline(always)]
    fn run_task(self, kind: TaskKind) -> bool {
        let pop = |tasks: Ptr<Tasks>| tasks.queues[kind as usize].borrow_mut().pop_front();
        let Some(Task { function, argument }) = self.private.tasks.get().and_then(pop) else {
            return false;
        };
        self.observe(SOURCES[kind as usize], function as usize, || function(argument));
        true
    }

    /// Runs the ticks and microtasks, and returns whether there were any.
    #[inline(always)]
    pub(super) fn run_urgent_tasks(self) -> bool {
        seldom_some(self.private.tasks.get()).is_some_and(|tasks| self.drain(tasks))
    }

    #[inline(never)]
    fn drain(self, tasks: Ptr<Tasks>) -> bool {
        if !tasks.has_urgent() {
            return false;
        }
        let mut budget = tasks.budget.get();
        loop {
            while budget > 0 && self.run_task(Tick) {
                budget -= 1;
            }
            let after_ticks = budget;
            while budget > 0 && self.run_task(Microtask) {
                budget -= 1;
            }
            if budget == after_ticks {
                return true;
            }
        }
    }

    /// Runs what a budget has held back, and the immediates that are waiting now. Returns whether
    /// there were any.
    #[inline]
    pub(super) fn run_immediates(self) -> bool {
        let Some(tasks) = seldom_some(self.private.tasks.get()) else { return false };
        let immediates = tasks.len(Immediate);
        let had_urgent = self.drain(tasks);
        for _ in 0..immediates {
            self.run_task(Immediate);
            // Looking here, and not only in `drain`, spares most immediates a call.
            if self.private.tasks.get().is_some_and(|tasks| tasks.has_urgent()) {
                self.run_urgent_tasks();
            }
        }
        had_urgent || immediates > 0
    }
}
