//! The machine: its clocks, CPUs, memory, names and accounts.

mod accounts;
mod arm_cores;
mod clocks;
mod cpus;
mod identity;
mod memory;
