//! What uvite adds to libuv: everything in `uvite.h`.

mod hrtimer;
pub mod monitor;
mod pump;
mod tasks;
mod version;
mod water_marks;
mod worker;
