//! Readiness and wake-ups: what a loop waits for, and how it waits.

mod bell;
mod epoll;
mod inbox;
#[cfg_attr(loom, path = "modelled_spinner.rs")]
mod spinner;
mod watchers;

pub use epoll::{Batch, BatchBuffer, Events};
pub use inbox::{Inbox, Letter, Ring};
pub use spinner::Spinner;
pub use watchers::{Deferred, Reactor, Watcher};
