//! The loop: its phases, its clock and timer queue, and the bases of handles and requests. It names
//! no type of handle; each handle points to the operations of its kind.

mod callback;
mod handle;
mod hooks;
mod lifecycle;
mod mail;
mod metrics;
#[cfg(all(test, loom))]
pub mod models;
mod poll_phase;
mod request;
mod run;
mod service;
mod state;
mod tasks;
mod timers;
mod waiting;
mod walk;

pub(crate) use callback::call;
pub use callback::{Callback, Observer, Phase, Source, on_new_loop};
pub use handle::{CloseCb, Flags, Handle, HandleKind, Purpose};
pub use hooks::{Hook, HookFn, HookPhase};

pub use mail::Notifier;
pub use request::Req;
pub use run::RunMode;
pub use service::Service;
pub use state::Loop;
pub use tasks::{Task, TaskKind};
pub use timers::{Alarm, AlarmKind};
