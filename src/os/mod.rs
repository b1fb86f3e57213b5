//! What needs no loop: threads, locks, the environment, CPUs, memory, addresses and strings.

mod errors;
mod machine;
mod net;
mod output;
mod process;
mod threads;
mod version;
mod wtf8;

pub use net::address::{parse_ip4, parse_ip6};
pub use process::descriptors::guess_handle;
pub use process::title::release_args;
pub use threads::stack_size;
