//! Going through a loop's handles.

use std::ffi::c_void;

use super::handle::{Flags, Handle};
use super::lifecycle::uv_default_loop;
use super::state::Loop;
use crate::mem::{List, Ptr};

/// Called for each handle by `uv_walk`.
pub type WalkCb = Option<extern "C-unwind" fn(handle: Ptr<Handle>, arg: *mut c_void)>;

/// Calls `walk_cb` for each handle that has not finished closing, oldest first.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_walk(r#loop: Ptr<Loop>, walk_cb: WalkCb, arg: *mut c_void) {
    if let Some(walk_cb) = walk_cb {
        r#loop.handles().visit(&List::new(), |handle| walk_cb(handle, arg));
    }
}

unsafe extern "C" {
    static stderr: *mut libc::FILE;
}

fn print(event_loop: Option<Ptr<Loop>>, stream: Option<Ptr<libc::FILE>>, only_active: bool) {
    let Some(event_loop) = event_loop.or_else(|| uv_default_loop()) else { return };
    for handle in event_loop.handles().iter().filter(|handle| handle.is_active() || !only_active) {
        let mark = |flag, letter| i32::from(if handle.flags.has(flag) { letter } else { b'-' });
        let name = handle.r#type.name().unwrap_or(c"<unknown>");
        // SAFETY: the stream is open, and the arguments match the format.
        unsafe {
            libc::fprintf(
                stream.map_or(stderr, Ptr::as_ptr),
                c"[%c%c-] %-8s %p\n".as_ptr(),
                mark(Flags::REF, b'R'),
                mark(Flags::ACTIVE, b'A'),
                name.as_ptr(),
                handle.as_ptr(),
            );
        }
    }
}

/// Prints a line for each handle: `R` if referenced, `A` if active, its type and its address. NULL
/// means the default loop, and `stderr`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_print_all_handles(
    r#loop: Option<Ptr<Loop>>,
    stream: Option<Ptr<libc::FILE>>,
) {
    print(r#loop, stream, false);
}

/// As `uv_print_all_handles`, for the active ones only.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_print_active_handles(
    r#loop: Option<Ptr<Loop>>,
    stream: Option<Ptr<libc::FILE>>,
) {
    print(r#loop, stream, true);
}
