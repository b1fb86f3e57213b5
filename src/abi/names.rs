//! The names of the types of handle and request.

use std::ffi::{CStr, c_char, c_int};
use std::ptr;

use super::{HandleType, ReqType, Unchecked};

/// In the order of the enums, which both start with a variant that has no name.
const HANDLE_NAMES: [&CStr; HandleType::UV_HANDLE_TYPE_MAX as usize - 1] = [
    c"async",
    c"check",
    c"fs_event",
    c"fs_poll",
    c"handle",
    c"idle",
    c"pipe",
    c"poll",
    c"prepare",
    c"process",
    c"stream",
    c"tcp",
    c"timer",
    c"tty",
    c"udp",
    c"signal",
    c"file",
];
const REQ_NAMES: [&CStr; ReqType::UV_REQ_TYPE_MAX as usize - 1] = [
    c"req",
    c"connect",
    c"write",
    c"shutdown",
    c"udp_send",
    c"fs",
    c"work",
    c"getaddrinfo",
    c"getnameinfo",
    c"random",
];

fn name_among(names: &[&'static CStr], number: c_int) -> Option<&'static CStr> {
    names.get(usize::try_from(number).ok()?.checked_sub(1)?).copied()
}

impl HandleType {
    pub fn name(self) -> Option<&'static CStr> {
        name_among(&HANDLE_NAMES, self as c_int)
    }
}

impl ReqType {
    pub fn name(self) -> Option<&'static CStr> {
        name_among(&REQ_NAMES, self as c_int)
    }
}

/// Returns the name of a type of handle, such as "pipe", or NULL if there is no such type.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_handle_type_name(r#type: Unchecked<HandleType>) -> *const c_char {
    name_among(&HANDLE_NAMES, r#type.0).map_or(ptr::null(), CStr::as_ptr)
}

/// Returns the name of a type of request, such as "write", or NULL if there is no such type.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_req_type_name(r#type: Unchecked<ReqType>) -> *const c_char {
    name_among(&REQ_NAMES, r#type.0).map_or(ptr::null(), CStr::as_ptr)
}
