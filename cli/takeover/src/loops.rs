//! Notices whose libuv makes each loop.
//!
//! Every libuv loop begins with `epoll_create1`. So that function's caller gives away a copy that
//! no look at the program could have found, such as one inside a plug-in.

use std::arch::naked_asm;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use uvite_inspect::{Binary, Obstacle, as_path};

use crate::loader::{self, EXECUTABLE, Next};
use crate::{START, tell};

// SAFETY: this is the function's type.
static EPOLL_CREATE1: Next<extern "C" fn(c_int) -> c_int> = unsafe { Next::new(c"epoll_create1") };

/// Passes its return address on as a second argument.
#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn epoll_create1(flags: c_int) -> c_int {
    #[cfg(target_arch = "x86_64")]
    naked_asm!("mov rsi, [rsp]", "jmp {}", sym create_for);
    #[cfg(target_arch = "aarch64")]
    naked_asm!("mov x1, x30", "b {}", sym create_for);
}

extern "C" fn create_for(flags: c_int, caller: *mut c_void) -> c_int {
    // Remembering callers also keeps the loader's lock out of a forked child that remakes its loop.
    static SEEN: [AtomicPtr<c_void>; 8] = [const { AtomicPtr::new(std::ptr::null_mut()) }; 8];
    let is_new = SEEN.iter().find_map(|seen| {
        match seen.compare_exchange(std::ptr::null_mut(), caller, Relaxed, Relaxed) {
            Ok(_) => Some(true),
            Err(other) => (other == caller).then_some(false),
        }
    });
    if is_new.unwrap_or(true) {
        notice(caller);
    }
    EPOLL_CREATE1.find().map_or(-1, |create| create(flags))
}

fn notice(caller: *const c_void) {
    let (Some(start), Some(file)) = (START.get(), loader::object_at(caller)) else { return };
    if file == &*start.libraries.libuv {
        tell::settled();
    } else if Binary::open(file).is_ok_and(|binary| binary.contains_libuv()) {
        if file == EXECUTABLE {
            tell::about_this_program(format_args!("it {}", Obstacle::BuiltIn));
        } else {
            tell::about_this_program(format_args!("it uses the libuv in {:?}", as_path(file)));
        }
    }
}
