//! How a loop waits for events: with a glance, by spinning, or asleep.

use std::ffi::c_int;
use std::time::Duration;

use super::callback::Phase;
use super::state::Loop;
use crate::abi::Errno;
use crate::mem::Ptr;
use crate::reactor::{Batch, BatchBuffer, is_wait_wrapped};
use crate::sys::{cancellation, clock, signals};

const RECOVERY_PAUSE: Duration = Duration::from_millis(10);

impl Ptr<Loop> {
    /// For a loop that takes no turn: a muted descriptor would otherwise wake its embedder for ever.
    /// The watchers' events are level-triggered, and so come again.
    #[inline(never)]
    pub(super) fn clear_hang_ups(self) {
        if self.reactor().has_ever_muted() {
            self.wait(&mut Batch::new(&mut BatchBuffer::uninit()), 0);
        }
    }

    /// Finds events, waiting up to `timeout`, and updates the loop's time. Returns whether it is
    /// known that they were there before the wait.
    #[inline(always)]
    pub(super) fn gather(self, batch: &mut Batch, timeout: c_int) -> bool {
        let state = &self.private;
        let must_not_wait = timeout == 0 || self.has_mail();
        let looks_first = must_not_wait || state.counters.times_idle.get();
        if (looks_first && self.look(batch)) || must_not_wait {
            state.has_spun.set(false);
            self.update_time();
            return true;
        }
        self.await_events(batch, timeout, looks_first);
        false
    }

    /// Spins, sleeps, or does one and then the other.
    #[inline(never)]
    fn await_events(self, batch: &mut Batch, mut timeout: c_int, has_looked: bool) {
        let state = &self.private;
        self.enter_phase(Phase::Waiting);
        batch.clear();
        let start = clock::now_ns();
        state.counters.begin_wait(start);
        let spinner = &state.spinner;
        let quiet_until = state.quiet_until.take();
        let mut has_asked = has_looked;
        let mut is_ready = |now| {
            if now < quiet_until {
                return state.inbox.has_mail();
            }
            has_asked = true;
            self.look(batch)
        };
        let most_ns = u64::from(timeout.cast_unsigned()) * clock::NS_PER_MS;
        let spins = spinner.is_willing(start);
        let found =
            spins && ((!has_looked && is_ready(start)) || spinner.spin(start, most_ns, is_ready));
        state.has_spun.set(found);
        if !found {
            if spins {
                // A standoff can have used up milliseconds of it.
                self.update_time();
                timeout = self.timeout(false);
            }
            spinner.sleep(
                start,
                #[inline(always)]
                || self.sleep(batch, timeout),
            );
        }
        let end = self.update_time();
        if !found {
            spinner.slept(end - start);
        } else if batch.len() == 0 {
            // Asking the kernel takes longer than a brief job. So while only mail comes, spins leave
            // it alone, for about as long as a descriptor would take to wake a sleeping loop.
            let next = if has_asked { end + spinner.waking_ns() } else { quiet_until };
            state.quiet_until.set(next);
        }
        state.counters.end_wait(end);
        self.enter_phase(Phase::Poll);
    }

    /// Finds events without waiting, and returns whether there are any.
    #[inline(always)]
    fn look(self, batch: &mut Batch) -> bool {
        if self.needs_descriptors() {
            self.wait(batch, 0);
        } else {
            cancellation::point();
            batch.clear();
        }
        (batch.len() > 0) | self.private.inbox.has_mail()
    }

    /// With nothing watched, the kernel knows only of the bell, which only an embedder hears.
    #[inline(always)]
    fn needs_descriptors(self) -> bool {
        self.private.reactor.is_watching() || self.private.inbox.is_embedded()
    }

    #[inline(always)]
    fn sleep(self, batch: &mut Batch, timeout: c_int) {
        if !(self.needs_descriptors() || self.private.blocks_sigprof.get() || is_wait_wrapped()) {
            self.private.inbox.doze(timeout.try_into().ok().map(Duration::from_millis));
        } else if self.private.inbox.fall_asleep() {
            self.wait(batch, timeout);
            self.private.inbox.wake_up();
        } else {
            self.look(batch);
        }
    }

    #[inline(always)]
    fn wait(self, batch: &mut Batch, timeout: c_int) {
        let blocks_sigprof = timeout != 0 && self.private.blocks_sigprof.get();
        let mask = blocks_sigprof.then(|| signals::blocked_with(libc::SIGPROF));
        if let Err(error) = self.private.reactor.wait(batch, timeout, mask.as_ref()) {
            self.recover(error);
        }
    }

    /// Only a signal, or a backend descriptor that was closed behind our back, makes a wait fail.
    #[cold]
    #[inline(never)]
    pub(super) fn recover(self, error: Errno) {
        if error == Errno::EINTR {
            return;
        }
        self.private.reactor.abandon();
        if self.reopen_reactor().is_err() {
            std::thread::sleep(RECOVERY_PAUSE);
        }
    }
}
