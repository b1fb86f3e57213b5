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

    /// Gives the other threads a chance, and looks once.
    pub fn spin(&self, _start: u64, mut is_ready: impl FnMut() -> bool) -> bool {
        yield_now();
        is_ready()
    }

    pub fn forgo(&self) {}

    pub fn sleep(&self, _now: u64, sleep: impl FnOnce()) {
        sleep();
    }

    pub fn slept(&self, _wait_ns: u64) {}
}
