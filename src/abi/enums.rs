//! Enums that several layers share. Variants keep their C names.

#![allow(non_camel_case_types, dead_code, reason = "C programs name and make these values")]

use std::ffi::c_int;
use std::marker::PhantomData;

/// An enum as C passes it: possibly none of its variants.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Unchecked<E>(pub c_int, PhantomData<E>);

impl<E: Copy> Unchecked<E> {
    pub fn is(self, variant: E) -> bool {
        const { assert!(size_of::<E>() == size_of::<c_int>()) };
        // SAFETY: `E` is a C enum, which is an `int`.
        self.0 == unsafe { std::mem::transmute_copy::<E, c_int>(&variant) }
    }

    /// What `table` pairs with this.
    pub fn look_up<T: Copy>(self, table: &[(E, T)]) -> Option<T> {
        table.iter().find(|&&(variant, _)| self.is(variant)).map(|&(_, value)| value)
    }

    /// The one of `variants` that this is.
    pub fn among(self, variants: &[E]) -> Option<E> {
        variants.iter().copied().find(|&variant| self.is(variant))
    }
}

/// The type of a handle, or of a descriptor as `uv_guess_handle` sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum HandleType {
    UV_UNKNOWN_HANDLE = 0,
    UV_ASYNC,
    UV_CHECK,
    UV_FS_EVENT,
    UV_FS_POLL,
    UV_HANDLE,
    UV_IDLE,
    UV_NAMED_PIPE,
    UV_POLL,
    UV_PREPARE,
    UV_PROCESS,
    UV_STREAM,
    UV_TCP,
    UV_TIMER,
    UV_TTY,
    UV_UDP,
    UV_SIGNAL,
    UV_FILE,
    UV_HANDLE_TYPE_MAX,
}

/// The type of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum ReqType {
    UV_UNKNOWN_REQ = 0,
    UV_REQ,
    UV_CONNECT,
    UV_WRITE,
    UV_SHUTDOWN,
    UV_UDP_SEND,
    UV_FS,
    UV_WORK,
    UV_GETADDRINFO,
    UV_GETNAMEINFO,
    UV_RANDOM,
    UV_REQ_TYPE_MAX,
}

/// How a child's descriptor is set up, and the modes of a pipe's ends. These are bits to combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum StdioFlags {
    UV_IGNORE = 0x00,
    UV_CREATE_PIPE = 0x01,
    UV_INHERIT_FD = 0x02,
    UV_INHERIT_STREAM = 0x04,
    /// With `UV_CREATE_PIPE`: the child can read from the pipe.
    UV_READABLE_PIPE = 0x10,
    /// With `UV_CREATE_PIPE`: the child can write to the pipe.
    UV_WRITABLE_PIPE = 0x20,
    /// The child's end, or the given end, does not block.
    UV_NONBLOCK_PIPE = 0x40,
}

/// An older name for `UV_NONBLOCK_PIPE`.
pub const UV_OVERLAPPED_PIPE: StdioFlags = StdioFlags::UV_NONBLOCK_PIPE;

impl StdioFlags {
    /// Whether this bit is set in `flags`.
    pub fn is_in(self, flags: c_int) -> bool {
        flags & self as c_int != 0
    }
}
