//! Memory: the replaceable allocator, pointers shared with C, and intrusive lists.
//!
//! Callbacks re-enter the library and free their own handles, so nothing here makes a `&mut` to
//! memory that C knows of. Such memory is reached through [`Ptr`] and changed through `Cell`s.

pub mod alloc;
mod bufs;
mod hint;
mod list;
mod map;
mod parcel;
mod ptr;
mod text;

pub use bufs::{BufList, Slice};
pub use hint::{seldom, seldom_some};
pub use list::{Link, List};
pub use map::{NameMap, NumberMap};
pub use parcel::Parcel;
pub(crate) use ptr::contains;
pub use ptr::{ConstPtr, Contains, Out, Ptr};
pub use text::{ConstOwnedText, OwnedText, Text, TextBuffer};
