//! Looking up addresses by name, and names by address.

mod forward;
mod idna;
mod reverse;

pub use forward::Getaddrinfo;
pub use reverse::Getnameinfo;
