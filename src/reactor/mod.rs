//! Readiness and wake-ups: what a loop waits for, and how it waits.

mod bell;
#[cfg(not(loom))]
mod dialogue;
mod epoll;
mod estimate;
mod inbox;
#[cfg(not(loom))]
mod sleep_cost;
#[cfg_attr(loom, path = "modelled_spinner.rs")]
mod spinner;
mod watchers;
#[cfg(not(loom))]
mod yielder;

pub use epoll::{Batch, BatchBuffer, Events};
pub use estimate::Estimate;
pub use inbox::{Inbox, Letter, Letters, Ring};
pub use spinner::Spinner;
pub use watchers::{Deferred, Reactor, Watcher};
