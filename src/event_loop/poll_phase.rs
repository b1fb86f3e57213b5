//! The poll phase: delivering descriptors' events and mail, until there has been some or time is up.

use std::ffi::c_int;

use super::state::Loop;
use crate::mem::{Ptr, seldom};
use crate::reactor::{Batch, BatchBuffer};

/// Bounds how often the phase goes back for events that did not fit in a batch.
const MOST_BATCHES: usize = 48;
const LONGEST_DOUBT_MS: u64 = 50;

impl Ptr<Loop> {
    /// Updates the loop's time, and returns whether any event was delivered after that.
    #[inline(always)]
    pub(super) fn poll(self, may_wait: bool) -> bool {
        let mut buffer = BatchBuffer::uninit();
        let mut batch = Batch::new(&mut buffer);
        let timeout = if may_wait { self.timeout(false) } else { 0 };
        // Most turns that may not wait have nothing to prepare, and find nothing.
        let glances = timeout == 0 && !(self.private.reactor.has_changes() | self.has_mail());
        if glances {
            self.gather(&mut batch, 0);
            if !seldom((batch.len() > 0) | self.private.inbox.has_mail()) {
                return false;
            }
        }
        self.poll_batches(&mut batch, timeout, glances)
    }

    /// `is_gathered` says that the first batch is there already.
    #[inline(always)]
    fn poll_batches(self, batch: &mut Batch, mut timeout: c_int, mut is_gathered: bool) -> bool {
        let state = &self.private;
        let mut batches = 0;
        loop {
            let (mut events, mut has_doubts, mut were_waiting) = (0, false, true);
            if !std::mem::take(&mut is_gathered) {
                has_doubts = self.keeps_doubts();
                events = state.reactor.apply_changes().unwrap_or_else(|error| {
                    self.recover(error);
                    timeout = 0;
                    0
                });
                self.admit_late_mail();
                let may_wait = events == 0 && !has_doubts;
                were_waiting = self.gather(batch, if may_wait { timeout } else { 0 });
            }
            events += self.deliver(batch);
            if events > 0 {
                state.counters.count_events(events, were_waiting);
                batches += 1;
                if !batch.is_full() || batches == MOST_BATCHES {
                    return true;
                }
                timeout = 0;
            } else if has_doubts {
                state.reactor.settle_doubts();
            } else {
                // A signal, a stale wake-up or a timer that was stopped is no reason to return.
                timeout = if timeout == 0 { 0 } else { self.timeout(false) };
                if timeout == 0 {
                    return false;
                }
            }
        }
    }

    /// Doubts about registrations are settled when the loop finds nothing to do, and now and then
    /// while it is busy. Returns whether any remain.
    #[inline]
    fn keeps_doubts(self) -> bool {
        let state = &self.private;
        if state.reactor.has_doubts() && self.now() >= state.doubts_due.get() {
            state.doubts_due.set(self.now() + LONGEST_DOUBT_MS);
            state.reactor.settle_doubts();
        }
        state.reactor.has_doubts()
    }

    #[inline]
    pub(super) fn has_mail(self) -> bool {
        self.private.inbox.has_mail() | self.private.mail.has_unopened()
    }

    #[inline(always)]
    fn deliver(self, batch: &Batch) -> usize {
        let dispatch = || if batch.len() > 0 { self.private.reactor.dispatch(batch) } else { 0 };
        if self.has_mail() {
            self.open_mail() + dispatch() + self.open_late_mail()
        } else {
            dispatch()
        }
    }
}
