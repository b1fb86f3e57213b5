//! The thread pool that all loops share.
//!
//! A request embeds a [`Job`]. Submitting it puts a ticket in a lock-free queue; a worker redeems the
//! ticket, runs the job and posts it back to its loop, where completions are opened in batches.

mod block_detector;
mod caller;
mod crew;
mod global;
mod hand;
mod heap_anchor;
mod job;
mod lookout;
mod lookups;
mod member;
#[cfg(all(test, loom))]
mod models;
mod owed_ring;
mod pace;
mod queue;
mod roster;
mod shift;
mod tethering;
mod ticket;
mod worker;

pub use global::{JobObserver, Stats, resize, set_observer, shut_down, stats};
pub use job::{Job, JobKind, Lane, cancel};
