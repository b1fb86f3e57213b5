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

pub use udp::UdpSend;

use crate::abi::{HandleType, Unchecked};
use crate::event_loop::Handle;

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

/// Returns the size of a type of handle, or `SIZE_MAX` if there is no such type.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_handle_size(r#type: Unchecked<HandleType>) -> usize {
    use HandleType::*;
    r#type
        .look_up(&[
            (UV_ASYNC, size_of::<r#async::Async>()),
            (UV_CHECK, size_of::<every_turn::Check>()),
            (UV_FS_EVENT, size_of::<fs_event::FsEvent>()),
            (UV_FS_POLL, size_of::<fs_poll::FsPoll>()),
            (UV_HANDLE, size_of::<Handle>()),
            (UV_IDLE, size_of::<every_turn::Idle>()),
            (UV_NAMED_PIPE, size_of::<pipe::Pipe>()),
            (UV_POLL, size_of::<poll::Poll>()),
            (UV_PREPARE, size_of::<every_turn::Prepare>()),
            (UV_PROCESS, size_of::<process::Process>()),
            (UV_STREAM, size_of::<stream::Stream>()),
            (UV_TCP, size_of::<tcp::Tcp>()),
            (UV_TIMER, size_of::<timer::Timer>()),
            (UV_TTY, size_of::<tty::Tty>()),
            (UV_UDP, size_of::<udp::Udp>()),
            (UV_SIGNAL, size_of::<signal::Signal>()),
        ])
        .unwrap_or(usize::MAX)
}
