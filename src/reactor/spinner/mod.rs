//! Decides when to spin before sleeping.
//!
//! Spinning must pay for itself. A wait that ends while spinning earns what the sleep would have
//! cost, every moment spun is charged, and with no credit left the thread just sleeps, until a probe
//! gives it a little more.

mod audit;
mod dialogue;
mod intake;
mod prober;
mod savings;
mod sleep_cost;
mod standoff;
mod yielder;

use std::cell::Cell;

use crate::sys::{clock, cpus, settings};
use audit::Audit;
use dialogue::Dialogue;
use intake::{Ending, Intake};
use prober::Prober;
use savings::Savings;
use sleep_cost::Meter;
use standoff::Standoff;
use yielder::{YIELD_PERIOD_NS, Yielder};

// These are in units of `sleep_cost::scale_ns`.
/// After a sleep: long enough for the other party, probably asleep too, to wake up and answer.
const LONGEST_SPIN: i64 = 10;
const USUAL_SPIN: i64 = 5;
const MOST_CREDIT: i64 = 4 * LONGEST_SPIN;
/// Only waits as short as this, wake-ups included, suggest that a probe could succeed.
const PROMISING_WAIT: i64 = 13;

/// Nothing piles up in a briefer wait: it found its event before the thread had left its core.
const SHORTEST_PILING_NS: u64 = 3_000;
/// Unanswered reads this large are a transfer, in which data piles up in the kernel.
const BULK_SIZE: u32 = 32 * 1024;
/// About the least time that libuv takes from one async callback to the next.
const GATHERING_NS: u64 = 2_000;
const CPU_CHECK_PERIOD_NS: u64 = 1_000_000_000;

/// The credit that a fresh try gets: enough for one spin of the longest kind.
#[inline]
fn probe_ns() -> i64 {
    LONGEST_SPIN * sleep_cost::scale_ns()
}

#[derive(Default)]
pub struct Spinner {
    credit: Cell<i64>,
    next_cpu_check: Cell<u64>,
    /// When the loop began to let async sends gather, or zero.
    gathers_since: Cell<u64>,
    /// When the last wait ended, if that was while spinning; otherwise zero.
    found_at: Cell<u64>,
    prober: Prober,
    intake: Intake,
    audit: Audit,
    yielder: Yielder,
    standoff: Standoff,
    savings: Savings,
    meter: Meter,
    dialogue: Dialogue,
    was_awaited: Cell<bool>,
    allowed: Cell<bool>,
    is_for_pool: bool,
}

impl Spinner {
    pub fn for_pool() -> Spinner {
        Spinner { is_for_pool: true, ..Spinner::default() }
    }

    /// Whether to spin for a wait that begins `now`.
    #[inline]
    pub fn is_willing(&self, now: u64) -> bool {
        self.credit.get() > 0 || (self.prober.take_turn(now) && self.probe(now))
    }

    /// Whether spinning can do without the wait that begins `now`, even to learn what a sleep costs.
    /// It cannot while strangers take the cores: two threads that once share a core then stay there.
    pub fn is_dormant(&self, now: u64) -> bool {
        let has_use = self.credit.get() > 0 || self.meter.is_due() || self.yielder.is_banned(now);
        !self.is_allowed(now) || (!has_use && self.prober.is_dormant(now))
    }

    /// Makes sure that this thread joins the other party's next probe.
    pub fn stand_by(&self) {
        self.prober.stand_by();
    }

    fn is_allowed(&self, now: u64) -> bool {
        if now >= self.next_cpu_check.get() {
            self.next_cpu_check.set(now + CPU_CHECK_PERIOD_NS);
            self.allowed.set(settings::may_spin() && cpus::usable() > 1);
        }
        self.allowed.get()
    }

    fn probe(&self, now: u64) -> bool {
        if self.is_allowed(now) {
            let cost = probe_ns();
            self.credit.set(cost);
            if self.standoff.is_certain() {
                self.prober.keep_trying();
            }
            if self.savings.cover(cost) {
                self.savings.add(-cost);
                self.prober.stay_eager(now);
            }
        }
        self.allowed.get()
    }

    /// Spins from `start` until `is_ready`, which is told the time and has just said no, or until it
    /// stops paying or `most_ns` have passed.
    #[inline]
    pub fn spin(&self, start: u64, most_ns: u64, mut is_ready: impl FnMut(u64) -> bool) -> bool {
        let limit = if self.meter.end_run_of_sleeps() { LONGEST_SPIN } else { USUAL_SPIN };
        let usual = self.credit.get().min(limit * sleep_cost::scale_ns());
        let (length, grace) = match self.standoff.length_ns() {
            Some(length) => (length, 0),
            None => (usual, self.savings.grace_ns()),
        };
        let budget = most_ns.min((length + grace).max(0) as u64) as i64;
        let partners_gain = self.take_partners_gain(start);
        let (mut spun, mut next_yield, mut has_yielded) = (0, self.yielder.first_due(start), false);
        let found = loop {
            if is_ready(start + spun as u64) {
                break true;
            } else if spun >= budget {
                break false;
            }
            has_yielded = spun >= next_yield;
            if has_yielded {
                self.yielder.give_way(start + spun as u64);
                next_yield = spun + YIELD_PERIOD_NS;
            }
            let least = spun + clock::QUICKEST_READING_NS as i64;
            spun = least.max(clock::now_ns().saturating_sub(start) as i64);
        };
        self.yielder.note_spin(found && has_yielded);
        self.found_at.set(if found { start + spun as u64 } else { 0 });
        if spun > length && grace > 0 {
            self.savings.add(length - spun);
            spun = length;
        }
        if found {
            self.account_for_find(spun, partners_gain);
        } else {
            self.account_for_miss(spun, next_yield != i64::MAX);
        }
        if !self.is_for_pool && self.audit.has_slept_elsewhere(spun) {
            self.forgo();
            self.prober.back_off(start);
        }
        found
    }

    #[inline]
    fn account_for_find(&self, spun: i64, partners_gain: i64) {
        self.savings.note_find();
        self.standoff.end_run();
        let saving = sleep_cost::saving_ns();
        let earned = saving + partners_gain - self.intake.end_wait(Ending::Spin, saving);
        match self.standoff.length_ns() {
            Some(_) => self.standoff.note_spin(spun, true, &self.savings),
            None => self.settle(earned - spun),
        }
    }

    fn account_for_miss(&self, spun: i64, could_yield: bool) {
        self.settle(-spun);
        if self.standoff.length_ns().is_some() {
            self.standoff.note_spin(spun, false, &self.savings);
        }
        if !could_yield {
            self.standoff.end_run();
        } else if spun >= probe_ns() {
            self.standoff.note_miss(spun);
        }
    }

    #[inline]
    pub fn should_move(&self) -> bool {
        self.yielder.should_move()
    }

    /// Says that the other party has been spinning since this thread's last wait.
    #[inline]
    pub fn note_awaited(&self) {
        self.was_awaited.set(true);
    }

    /// Two that take turns can spin only together, so what one gains counts for the other too.
    #[inline]
    fn take_partners_gain(&self, now: u64) -> i64 {
        let partners_wait = now.saturating_sub(self.found_at.get()) as i64;
        if self.was_awaited.take() { (sleep_cost::saving_ns() - partners_wait).max(0) } else { 0 }
    }

    #[inline]
    fn settle(&self, gain: i64) {
        let credit = self.credit.get() + gain;
        let most = MOST_CREDIT * sleep_cost::scale_ns();
        self.credit.set(credit.min(most));
        if credit >= most {
            self.prober.note_success();
            self.savings.add(credit - most);
        }
    }

    /// About the least that a descriptor would take to wake a sleeping loop.
    #[inline]
    pub fn waking_ns(&self) -> u64 {
        sleep_cost::sure_saving_ns()
    }

    /// For when a sender on another core has asked more than once for one callback. Each callback
    /// takes cache lines from it, so it would crawl if the loop answered as fast as it can.
    #[cold]
    pub fn begin_gathering(&self) {
        if self.dialogue.hear() {
            self.forgo();
        }
        let now = clock::now_ns();
        if self.is_allowed(now) {
            self.gathers_since.set(now);
        }
    }

    /// Lets such a sender be for the rest of that time.
    #[inline]
    pub fn finish_gathering(&self) {
        if self.gathers_since.get() != 0 {
            self.let_gather(self.gathers_since.take(), GATHERING_NS);
        }
    }

    /// Spins for `length_ns`, or at least a moment, without touching anything that another core may want.
    #[inline]
    pub fn let_gather(&self, since: u64, length_ns: u64) {
        clock::spin_through(since, length_ns.max(GATHERING_NS));
    }

    /// For a stream, where one read takes a whole pile, so that even rare ones save much.
    #[inline]
    pub fn note_read(&self, bytes: usize) {
        let bytes = bytes as u32;
        self.intake.add(bytes);
        // Some programs, such as uvloop, answer without us: but then nothing piles up.
        if self.dialogue.hear() && (bytes >= BULK_SIZE || self.intake.has_piled_up(bytes)) {
            self.forgo();
        }
    }

    #[inline]
    pub fn note_datagram(&self, bytes: usize) {
        self.intake.add(bytes as u32);
        if self.dialogue.hear() {
            self.forgo();
        }
    }

    /// For a write or a request.
    #[inline]
    pub fn note_sent(&self) {
        self.dialogue.answer();
    }

    /// For a request that is not known to be brief.
    #[inline]
    pub fn note_slow_answer(&self) {
        self.dialogue.break_off();
    }

    /// For an async send, which may come from any thread or a signal handler.
    #[inline]
    pub fn note_sent_from_thread() {
        Dialogue::answer_from_thread();
    }

    #[inline]
    pub fn forgo(&self) {
        self.credit.set(0);
        self.prober.forget_waits();
    }

    /// Runs `sleep`, and now and then learns what that costs, if spinning is in question.
    #[inline]
    pub fn sleep(&self, now: u64, sleep: impl FnOnce()) {
        if self.meter.is_due() && self.is_allowed(now) {
            self.meter.measure(sleep);
        } else {
            sleep();
        }
    }

    /// Records the whole length of a wait that ended in sleep.
    #[inline]
    pub fn slept(&self, wait_ns: u64) {
        self.meter.note_sleep(wait_ns);
        self.savings.note_sleep();
        self.audit.note_sleep();
        let is_short = (wait_ns as i64) < PROMISING_WAIT * sleep_cost::scale_ns();
        let takes_turns = !self.is_for_pool && self.dialogue.end_wait();
        self.prober.note_wait(is_short, takes_turns);
        let borrow = || takes_turns && self.savings.borrow(clock::now_ns());
        if self.standoff.note_sleep(wait_ns, &self.savings, borrow) {
            self.credit.set(probe_ns());
        }
        if wait_ns >= SHORTEST_PILING_NS {
            let ending = if is_short { Ending::ShortSleep } else { Ending::LongSleep };
            self.settle(-self.intake.end_wait(ending, sleep_cost::saving_ns()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_partners_gain_counts_once_and_only_if_it_was_spinning() {
        let (spinner, saving) = (Spinner::default(), sleep_cost::saving_ns());
        assert!(spinner.spin(1_000_000, u64::MAX, |_| true));
        assert_eq!(spinner.take_partners_gain(1_001_000), 0);
        spinner.note_awaited();
        assert_eq!(spinner.take_partners_gain(1_001_000), saving - 1_000);
        assert_eq!(spinner.take_partners_gain(1_001_000), 0);
        spinner.note_awaited();
        assert_eq!(spinner.take_partners_gain(2_000_000), 0);
    }
}
