//! How a loop calls on the crew for the jobs that it has queued.
//!
//! A loop that is behind with its replies loses more by waking a thread for each new job than the jobs
//! lose by waiting for each other. So it calls once for several, and a lookout steps in should a
//! callback take long.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::crew::Crew;
use crate::event_loop::Loop;
use crate::mem::Ptr;
use crate::sys::sync::clock;

/// The time between the calls of a loop that is behind.
const PAUSE_NS: u64 = 100_000;

#[derive(Default)]
pub struct Caller {
    /// The turn from which another job gets a thread of its own, if the crew still has a latecomer.
    backup_turn: Cell<Option<u64>>,
    /// The loop's time when it last woke a thread.
    last_call_ms: Cell<u64>,
    /// The crew, from when this loop begins a pause until it has caught up.
    paused: Cell<Option<&'static Crew>>,
}

impl Caller {
    #[inline]
    pub fn announce_job(&self, crew: &'static Crew, event_loop: Ptr<Loop>) {
        let has_called = crew.has_vacancy() && self.call(crew, event_loop);
        let turn = event_loop.turns();
        let is_overdue = self.backup_turn.take().is_some_and(|due| due <= turn);
        if crew.has_latecomer() {
            let opens_burst = has_called && self.opens_burst(crew, event_loop);
            self.backup_turn.set(Some(if opens_burst { turn } else { turn + 1 }));
            if is_overdue && !has_called {
                crew.back_up_latecomers();
            }
        }
        if crew.takes_every_core() {
            event_loop.forgo_spinning();
        }
    }

    /// After a lull, the first worker is slow to wake, and would then have to call a lookout for the
    /// jobs behind its own. A second worker on this core costs no more, and may be done by then.
    fn opens_burst(&self, crew: &Crew, event_loop: Ptr<Loop>) -> bool {
        let follows_lull = self.last_call_ms.replace(event_loop.now()) != event_loop.now();
        follows_lull && event_loop.unopened_replies() == 0 && crew.has_brief_jobs()
    }

    /// Comes before each reply, so a call that was put off is made before the last.
    #[inline]
    pub fn catch_up(&self, event_loop: Ptr<Loop>) {
        let Some(crew) = self.paused.get() else { return };
        if event_loop.unopened_replies() == 0 && !event_loop.inbox().has_mail() {
            self.paused.set(None);
            crew.pause.end();
        }
        if crew.has_vacancy() {
            self.call(crew, event_loop);
        }
    }

    /// Returns whether that took a thread.
    #[inline(never)]
    fn call(&self, crew: &'static Crew, event_loop: Ptr<Loop>) -> bool {
        let replies = event_loop.unopened_replies();
        if replies > 0 && crew.working() == 0 && crew.has_brief_jobs() {
            self.paused.set(Some(crew));
            if crew.pause.is_on() && replies > crew.queue.len() && crew.post_lookout() {
                return false;
            }
            crew.pause.begin();
        }
        crew.attend(crew.place_for_loop(replies > 0))
    }
}

/// A span in which the one worker that such a loop has called gets no help: it is faster than the
/// loop already, and a second might take the loop's core.
#[derive(Default)]
pub struct Pause {
    end_ns: AtomicU64,
}

impl Pause {
    fn begin(&self) {
        self.end_ns.store(clock::now_ns() + PAUSE_NS, Relaxed);
    }

    fn end(&self) {
        self.end_ns.store(0, Relaxed);
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        let end_ns = self.end_ns.load(Relaxed);
        end_ns != 0 && clock::now_ns() < end_ns
    }
}
