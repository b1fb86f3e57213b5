//! libuv's error codes, and how a `Result` becomes a C return value.

use std::collections::TryReserveError;
use std::ffi::c_int;
use std::io;

/// An error as libuv reports it: a negated `errno`, or one of its own codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Errno(pub c_int);

pub type Result<T = ()> = std::result::Result<T, Errno>;

macro_rules! error_table {
    ($($name:ident = $value:expr, $message:literal;)*) => {
        #[allow(dead_code, reason = "most codes only ever pass through from the kernel")]
        impl Errno {
            $(pub const $name: Errno = Errno($value);)*
        }

        impl Errno {
            /// The name and the message of a known code, each ending in NUL.
            #[inline(always)]
            pub fn describe(self) -> Option<(&'static str, &'static str)> {
                match self {
                    $(Errno::$name => {
                        Some((concat!(stringify!($name), "\0"), concat!($message, "\0")))
                    })*
                    _ => None,
                }
            }
        }
    };
}
include!("error_table.rs");

impl Errno {
    /// The error of this thread's last failed system call.
    pub fn last() -> Errno {
        io::Error::last_os_error().into()
    }

    /// Reads a number that is zero or a positive `errno`, as pthread functions return.
    pub fn check(number: c_int) -> Result {
        (number == 0).ok_or(Errno(-number))
    }
}

impl From<io::Error> for Errno {
    fn from(error: io::Error) -> Errno {
        error.raw_os_error().map_or(Errno::EIO, |number| Errno(-number))
    }
}

impl From<TryReserveError> for Errno {
    fn from(_: TryReserveError) -> Errno {
        Errno::ENOMEM
    }
}

/// A result in C's form: zero or a count, or a negative error code.
pub trait Status {
    fn status(self) -> c_int;
}

impl Status for Result {
    fn status(self) -> c_int {
        self.map(|()| 0).status()
    }
}

impl Status for Result<c_int> {
    fn status(self) -> c_int {
        self.unwrap_or_else(|error| error.0)
    }
}
