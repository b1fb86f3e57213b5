//! Readiness and wake-ups: what a loop waits for, and how it waits.

mod bell;
mod epoll;
mod estimate;
mod inbox;
#[cfg_attr(loom, path = "spinner/modelled.rs")]
mod spinner;
mod watchers;

pub use bell::{Bell, Ring};
pub use epoll::{Batch, BatchBuffer, Events, is_wait_wrapped};
pub use estimate::Estimate;
pub use inbox::{Inbox, Letter, Letters};
pub use spinner::Spinner;
pub use watchers::{Deferred, Reactor, Watcher};
