//! Tells a loop that takes turns with others from one that only listens.
//!
//! Spinning pays only while the other party waits for an answer. What comes regardless piles up during
//! a sleep, which then serves for many events.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;

use crate::sys::thread;

const MOST_UNANSWERED: u8 = 8;
const TELLING_TURNS: u8 = 8;
const MARK_BITS: u32 = 5;

/// Which threads have woken a loop lately. Thread-local storage is not safe in a signal handler, and
/// two threads that share a mark only spin a little more or less than they should.
static MARKS: [CachePadded<AtomicBool>; 1 << MARK_BITS] =
    [const { CachePadded::new(AtomicBool::new(false)) }; _];

#[inline]
fn own_mark() -> &'static AtomicBool {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    &MARKS[(thread::current().wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - MARK_BITS)) as usize]
}

#[inline]
fn take_own_mark() -> bool {
    own_mark().load(Relaxed) && own_mark().swap(false, Relaxed)
}

#[derive(Default)]
pub struct Dialogue {
    unanswered: Cell<u8>,
    /// How many sleeps in a row have followed something sent.
    turns: Cell<u8>,
}

impl Dialogue {
    /// Records that something has come, and returns whether the loop has only listened of late.
    #[inline]
    pub fn hear(&self) -> bool {
        if self.unanswered.get() < MOST_UNANSWERED {
            self.unanswered.update(|count| count + 1);
        } else if take_own_mark() {
            self.answer();
        } else {
            return true;
        }
        false
    }

    /// Records a sleep, and returns whether each of the last few was for an answer.
    #[inline]
    pub fn end_wait(&self) -> bool {
        if take_own_mark() || self.unanswered.get() == 0 {
            self.unanswered.set(1);
            self.turns.update(|turns| turns.saturating_add(1));
        } else {
            self.break_off();
        }
        self.turns.get() >= TELLING_TURNS
    }

    #[inline]
    pub fn break_off(&self) {
        self.turns.set(0);
    }

    #[inline]
    pub fn answer(&self) {
        self.unanswered.set(0);
    }

    /// As `answer`, for whichever loop runs on this thread. Safe in a signal handler.
    #[inline]
    pub fn answer_from_thread() {
        own_mark().store(true, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_only_listens_if_it_sends_nothing() {
        let dialogue = Dialogue::default();
        for answer in [Dialogue::answer, |_: &Dialogue| Dialogue::answer_from_thread()] {
            assert!((0..100).any(|_| dialogue.hear()));
            for _ in 0..100 {
                answer(&dialogue);
                assert!(!dialogue.hear() && !dialogue.hear());
            }
        }
    }

    #[test]
    fn a_loop_takes_turns_while_it_sends_before_every_sleep() {
        let dialogue = Dialogue::default();
        let turn = || (dialogue.answer(), dialogue.end_wait()).1;
        assert_eq!((0..300).filter(|_| !turn()).count(), 7);
        assert!(!(0..100).any(|_| dialogue.end_wait() || turn()));
    }
}
