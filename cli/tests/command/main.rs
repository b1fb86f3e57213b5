//! Uses the installed command as a user would, on the C programs in `../programs`.

mod place;
mod refusals;
mod reports;
mod running;
mod takeover;
mod tracing;
mod warnings;
