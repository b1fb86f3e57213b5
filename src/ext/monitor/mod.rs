//! Seeing inside a loop: its delay, its phases, its slow callbacks, the pool, and what keeps it alive.
//!
//! A `Monitor` observes one loop and keeps its `Record`. One helper thread, the `watchdog`, looks for
//! blocked loops, writes the trace and makes the final report. Until the program or the environment
//! asks for monitoring, none of this is allocated or running.

mod alive;
mod api;
mod blocked;
mod ending;
mod javascript;
mod jobs;
mod lock;
mod loops;
mod output;
mod record;
mod report;
mod session;
mod symbols;
mod trace;
mod watchdog;

pub use ending::shut_down;
