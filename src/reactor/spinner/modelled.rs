//! The spinner under loom. The real one goes by the clock, which would make no two executions alike.

use crate::sys::sync::{SPINS, yield_now};

#[derive(Default)]
pub struct Spinner(());

impl Spinner {
    pub fn for_pool() -> Spinner {
        Spinner::default()
    }

    pub fn is_willing(&self, _now: u64) -> bool {
        SPINS.get()
    }

    pub fn is_dormant(&self, _now: u64) -> bool {
        false
    }

    pub fn stand_by(&self) {}

    /// Gives the other threads a chance, and looks once.
    pub fn spin(&self, start: u64, _: u64, mut is_ready: impl FnMut(u64) -> bool) -> bool {
        yield_now();
        is_ready(start)
    }

    pub fn should_move(&self) -> bool {
        false
    }

    pub fn waking_ns(&self) -> u64 {
        0
    }

    pub fn begin_gathering(&self) {}

    pub fn finish_gathering(&self) {}

    pub fn let_gather(&self, _since: u64, _length_ns: u64) {}

    pub fn note_awaited(&self) {}

    pub fn note_read(&self, _bytes: usize) {}

    pub fn note_datagram(&self, _bytes: usize) {}

    pub fn note_sent(&self) {}

    pub fn note_slow_answer(&self) {}

    pub fn note_sent_from_thread() {}

    pub fn forgo(&self) {}

    pub fn sleep(&self, _now: u64, sleep: impl FnOnce()) {
        sleep();
    }

    pub fn slept(&self, _wait_ns: u64) {}
}
