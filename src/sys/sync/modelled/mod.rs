//! Stand-ins that loom can schedule, and the way to run a model on them.

mod atomic;
mod injector;
mod kernel;

use std::cell::Cell;

pub use crate::sys::tether;
pub use atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};
pub use injector::Injector;
pub use kernel::{clock, cpus, futex, let_others_fall_asleep, listen, ring, thread};
pub use loom::sync::atomic::fence;
pub use loom::sync::{Mutex, MutexGuard};
pub use loom::thread::yield_now;

/// An execution that takes more steps than this is going round in circles.
const MOST_STEPS: usize = 5_000;

thread_local! {
    /// Whether the model's threads spin before they sleep.
    pub static SPINS: Cell<bool> = const { Cell::new(false) };
    /// Whether a `Relaxed` load may return an old value. Each that may multiplies the executions.
    pub static READS_STALE: Cell<bool> = const { Cell::new(true) };
}

pub fn fence_after_exchange() {
    fence(std::sync::atomic::Ordering::SeqCst);
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap()
}

/// Runs `model` in each order that takes at most so many `preemptions`, or `LOOM_MAX_PREEMPTIONS`.
/// A lost wake-up or a stranded job leaves every thread asleep, which loom reports as a deadlock.
pub fn check(preemptions: usize, model: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.max_branches = MOST_STEPS;
    builder.check(move || {
        SPINS.set(false);
        READS_STALE.set(true);
        kernel::boot();
        model();
    });
}
