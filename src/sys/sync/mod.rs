//! All that the wake-up and pool code shares between threads, or learns from the machine.
//!
//! These are the usual things, except under `--cfg loom`, where stand-ins let the models drive that
//! same code through its interleavings.

#[cfg(loom)]
mod modelled;
#[cfg(not(loom))]
mod native;

#[cfg(loom)]
pub use modelled::*;
#[cfg(not(loom))]
pub use native::*;
