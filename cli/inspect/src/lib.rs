//! Reads from a program's file how it gets libuv, and whether uvite can take that libuv's place.
//!
//! The command and the library it preloads both decide here, so they cannot disagree. Whatever
//! runs before an `exec` allocates nothing, because that may be in the child of a `vfork`.

mod binary;
mod layout;
mod node;
mod obstacle;
mod search;
pub mod witness;

pub use binary::{Binary, Function};
pub use layout::Libraries;
pub use node::{JUMP_SIZE, Node};
pub use obstacle::Obstacle;
pub use search::{PathBuffer, as_path, search};
