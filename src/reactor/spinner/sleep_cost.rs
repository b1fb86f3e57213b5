//! What a sleep costs on this machine: a few microseconds on bare metal, and many in a virtual one.

use crate::reactor::Estimate;
use crate::sys::clock;

const GREATEST_SAVING_NS: i64 = 13_000;
const MOST_COST_NS: u64 = 40_000;
const LEAST_SCALE_NS: i64 = 5_000;
/// The sleeper can measure only its own part. The waker's is about as large.
const SLEEPERS_SHARE_PERCENT: u64 = 45;
/// A wait that is off the CPU for less than this found its event in time, and never slept.
const SHORTEST_SLEEP_NS: u64 = 500;

/// It starts low, since a thread that spins too little goes on to sleep, and so to measure.
static COST: Estimate = Estimate::new(5_000, 1_500..=MOST_COST_NS);

/// The CPU time that a sleep and its wake-up take from the two threads.
#[inline]
fn in_ns() -> i64 {
    COST.in_ns() as i64
}

/// What a spin can count on saving. Where waking another core is dear, the kernel would have avoided
/// some of those wake-ups by running both threads on one.
#[inline]
pub fn saving_ns() -> i64 {
    in_ns().min(GREATEST_SAVING_NS)
}

/// The unit for the lengths of spins and waits. Waking a thread takes up to three of them.
#[inline]
pub fn scale_ns() -> i64 {
    (in_ns() / 2).max(LEAST_SCALE_NS)
}

/// Learns from `sleep`, unless it lasts over `longest_ns`: a core that has gone cold costs more.
/// Returns whether it cost over twice the estimate.
#[cold]
pub fn measure(longest_ns: u64, sleep: impl FnOnce()) -> bool {
    let (began, used_before, fell_asleep) = (clock::now_ns(), clock::thread_ns(), clock::now_ns());
    sleep();
    let (used, ended) = (clock::thread_ns().saturating_sub(used_before), clock::now_ns());
    let (length, reading) = (ended - fell_asleep, fell_asleep - began);
    if !(used + SHORTEST_SLEEP_NS..longest_ns).contains(&length) {
        return false;
    }
    let cost = used.saturating_sub(reading) * 100 / SLEEPERS_SHARE_PERCENT;
    COST.add(cost);
    cost.min(MOST_COST_NS) > 2 * COST.in_ns()
}
