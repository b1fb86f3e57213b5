//! The reasons why a program cannot run on uvite.

use std::ffi::CStr;
use std::fmt;

use memchr::memmem;

use crate::Binary;
use crate::search::mode;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle<'a> {
    Privileged,
    OtherProcessor,
    OtherLibc,
    Static,
    /// It calls or exports this function, which we lack.
    Lacking(&'a str),
    BuiltIn,
    UnknownNode,
    Inlined,
    /// It does not export this function.
    PartlyExported(&'a str),
    /// This function cannot be overwritten.
    NoRoom(&'a str),
}

impl<'a> Obstacle<'a> {
    /// What keeps the loader from giving `program`, found at `path`, the library at `libuv`.
    pub fn to_preloading(path: &CStr, program: &'a Binary, libuv: &CStr) -> Option<Self> {
        if !program.is_elf() {
            return None;
        }
        match program.loader() {
            _ if is_privileged(path) => Some(Self::Privileged),
            _ if !program.is_native() => Some(Self::OtherProcessor),
            None if is_glibc_loader(path.to_bytes()) => None,
            None => Some(Self::Static),
            Some(loader) if !is_glibc_loader(loader) => Some(Self::OtherLibc),
            Some(_) => Self::to_linking(program, libuv),
        }
    }

    /// The first function that `user` imports and the library at `libuv` lacks.
    pub fn to_linking(user: &'a Binary, libuv: &CStr) -> Option<Self> {
        let mut imports = user.libuv_imports().peekable();
        imports.peek()?;
        let ours = Binary::open(libuv).ok()?;
        imports
            .find(|name| !ours.libuv_exports().any(|function| function.name == *name))
            .map(Self::Lacking)
    }
}

impl fmt::Display for Obstacle<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Privileged => write!(out, "is setuid, setgid or has capabilities"),
            Self::OtherProcessor => write!(out, "is built for another processor"),
            Self::OtherLibc => write!(out, "is built for another C library than glibc"),
            Self::Static => write!(out, "is statically linked"),
            Self::Lacking(name) => write!(out, "needs {}, which uvite lacks", name.escape_debug()),
            Self::BuiltIn => write!(out, "has its own copy of libuv built in"),
            Self::UnknownNode => {
                write!(out, "has libuv built in, and is not Node.js 20 to 26 for x86-64")
            }
            Self::Inlined => {
                write!(out, "was built with link-time optimisation, so its libuv may be inlined")
            }
            Self::PartlyExported(name) => {
                write!(out, "has libuv built in, and does not export {name}")
            }
            Self::NoRoom(name) => {
                write!(out, "has libuv built in, with no room to redirect {name}")
            }
        }
    }
}

fn is_glibc_loader(path: &[u8]) -> bool {
    memmem::find(path, b"/ld-linux-").is_some()
}

fn is_privileged(path: &CStr) -> bool {
    // SAFETY: both are C strings, and a size of zero asks only for the attribute's length.
    let gains_capabilities = unsafe {
        libc::geteuid() != 0
            && libc::getxattr(
                path.as_ptr(),
                c"security.capability".as_ptr(),
                std::ptr::null_mut(),
                0,
            ) > 0
    };
    gains_capabilities || mode(path).is_some_and(|mode| mode & (libc::S_ISUID | libc::S_ISGID) != 0)
}
