//! IP addresses and network interfaces.

pub mod address;
mod interfaces;
mod notation;
