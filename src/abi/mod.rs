//! Plain C types, enums and error codes that several layers share.

mod enums;
mod error;
mod layout;
mod names;
mod types;

pub use enums::*;
pub use error::{Errno, Result, Status};
pub use layout::Private;
pub(crate) use layout::assert_layout;
pub use types::*;
