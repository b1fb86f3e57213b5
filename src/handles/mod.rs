//! The types of handle, one to a file or folder.

mod r#async;
mod descriptor;
mod every_turn;
mod fs_event;
mod fs_poll;
mod pipe;
mod poll;
mod process;
mod signal;
pub mod stream;
mod tcp;
mod timer;
mod tty;
mod udp;

/// Defines `fn $name(Ptr<$part>) -> Ptr<$whole>`, for the functions that a type hands to the loop:
/// the loop passes each of them only the part that it was registered with.
macro_rules! owner {
    ($name:ident: $part:ty => $whole:ty) => {
        #[inline]
        fn $name(part: $crate::mem::Ptr<$part>) -> $crate::mem::Ptr<$whole> {
            // SAFETY: only this type's own kind, watcher, alarm or hook functions call this.
            unsafe { part.whole() }
        }
    };
}
pub(crate) use owner;
