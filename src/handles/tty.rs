//! Terminals.

#![allow(non_camel_case_types)]

use std::cell::Cell;
use std::ffi::c_int;
use std::os::fd::{AsRawFd, RawFd};
use std::sync::Mutex;

use super::owner;
use super::stream::{self, Stream};
use crate::abi::HandleType::{UV_FILE, UV_TTY, UV_UNKNOWN_HANDLE};
use crate::abi::{Errno, File, Private, Result, Status, Unchecked, assert_layout};
use crate::event_loop::{Flags, Handle, HandleKind, Loop};
use crate::mem::{Out, Ptr, contains};
use crate::os::guess_handle;
use crate::sys::{self, fd, lock, terminal};

/// How a terminal treats its input and output.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub enum TtyMode {
    /// As it was found.
    UV_TTY_MODE_NORMAL,
    /// Each key at once, with no echo and no signals.
    UV_TTY_MODE_RAW,
    /// No processing in either direction.
    UV_TTY_MODE_IO,
    /// The same as `UV_TTY_MODE_RAW`, except on Windows.
    UV_TTY_MODE_RAW_VT,
}
use TtyMode::*;

/// Whether a Windows console understands escape sequences.
#[derive(Clone, Copy)]
#[repr(C)]
#[allow(dead_code, reason = "C programs name these values")]
pub enum TtyVtermstate {
    UV_TTY_SUPPORTED,
    UV_TTY_UNSUPPORTED,
}

/// A stream over a terminal.
#[repr(C)]
pub struct Tty {
    base: Stream,
    private: Private<TtyState, 8>,
}
assert_layout!(Tty, 312);
contains!(Tty: Stream = base, Handle = base.base);
owner!(of_handle: Handle => Tty);

/// The mode and the attributes to go back to, unless the mode is normal.
struct TtyState(Cell<Option<(TtyMode, libc::termios)>>);

/// The first terminal whose mode was changed, and how it was found.
static TO_RESTORE: Mutex<Option<(RawFd, libc::termios)>> = Mutex::new(None);

static KIND: HandleKind = stream::kind(UV_TTY, |handle| {
    let stream = of_handle(handle).part::<Stream>();
    if let Some((fd, original)) = lock(&TO_RESTORE).take_if(|(fd, _)| *fd == stream.fd()) {
        let _ = terminal::set_attributes(fd, libc::TCSANOW, &original);
    }
    stream.close();
});

impl Tty {
    /// Making a descriptor non-blocking would do so for every process that shares it, the shell too.
    /// So a terminal is opened anew, and if that fails writes to it block.
    fn init(event_loop: Ptr<Loop>, room: Out<Tty>, fd: RawFd) -> Result {
        let kind = guess_handle(fd);
        if [UV_FILE, UV_UNKNOWN_HANDLE].contains(&kind) {
            return Err(Errno::EINVAL);
        }
        let access_mode = fd::status_flags(fd)? & libc::O_ACCMODE;
        let mut flags = stream::directions(access_mode);
        let own = (kind == UV_TTY).then(|| terminal::reopen(fd, access_mode).ok()).flatten();
        if let Some(own) = &own {
            fd::replace(fd, own.as_raw_fd())?;
        }
        if kind == UV_TTY && own.is_none() && access_mode != libc::O_RDONLY {
            flags |= Flags::BLOCKING_WRITES;
        } else {
            fd::set_nonblocking(fd, true)?;
        }
        let private = Private::new(TtyState(Cell::new(None)));
        let stream = room
            .init_handle(Tty { base: Stream::new(event_loop, &KIND), private })
            .part::<Stream>();
        match own {
            Some(own) => stream.adopt(own, flags),
            None => stream.open(fd, flags),
        }
    }

    fn set_mode(&self, mode: TtyMode) -> Result {
        let (fd, current) = (self.base.fd(), self.private.0.get());
        let mode = if mode == UV_TTY_MODE_RAW_VT { UV_TTY_MODE_RAW } else { mode };
        if mode == current.map_or(UV_TTY_MODE_NORMAL, |(mode, _)| mode) {
            return Ok(());
        }
        let original =
            current.map_or_else(|| terminal::attributes(fd), |(_, original)| Ok(original))?;
        lock(&TO_RESTORE).get_or_insert((fd, original));
        terminal::set_attributes(fd, libc::TCSADRAIN, &attributes_for(mode, original))?;
        self.private.0.set((mode != UV_TTY_MODE_NORMAL).then_some((mode, original)));
        Ok(())
    }
}

fn attributes_for(mode: TtyMode, mut attributes: libc::termios) -> libc::termios {
    match mode {
        UV_TTY_MODE_NORMAL => {}
        UV_TTY_MODE_IO => terminal::make_transparent(&mut attributes),
        UV_TTY_MODE_RAW | UV_TTY_MODE_RAW_VT => {
            attributes.c_iflag &=
                !(libc::BRKINT | libc::ICRNL | libc::INPCK | libc::ISTRIP | libc::IXON);
            attributes.c_lflag &= !(libc::ECHO | libc::ICANON | libc::IEXTEN | libc::ISIG);
            attributes.c_oflag |= libc::ONLCR;
            attributes.c_cflag |= libc::CS8;
            attributes.c_cc[libc::VMIN] = 1;
            attributes.c_cc[libc::VTIME] = 0;
        }
    }
    attributes
}

fn restore() -> Result {
    // Only trying the lock keeps this safe in a signal handler.
    match *TO_RESTORE.try_lock().map_err(|_| Errno::EBUSY)? {
        Some((fd, original)) => terminal::set_attributes(fd, libc::TCSANOW, &original),
        None => Ok(()),
    }
}

/// Initialises a stream over a terminal, which is opened anew so that other processes are not
/// affected. `readable` is ignored. Returns `UV_EINVAL` for a file or a closed descriptor.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tty_init(
    r#loop: Ptr<Loop>,
    handle: Out<Tty>,
    fd: File,
    _readable: c_int,
) -> c_int {
    Tty::init(r#loop, handle, fd).status()
}

/// Sets the terminal's mode, once what has been written has gone out.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tty_set_mode(handle: Ptr<Tty>, mode: Unchecked<TtyMode>) -> c_int {
    let mode =
        mode.among(&[UV_TTY_MODE_NORMAL, UV_TTY_MODE_RAW, UV_TTY_MODE_IO, UV_TTY_MODE_RAW_VT]);
    mode.ok_or(Errno::EINVAL).and_then(|mode| handle.set_mode(mode)).status()
}

/// Puts the first terminal whose mode was set back as it was found: call it before exiting. It is
/// safe in a signal handler, but returns `UV_EBUSY` if that interrupted `uv_tty_set_mode`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tty_reset_mode() -> c_int {
    let mut status = 0;
    sys::keeping_errno(|| status = restore().status());
    status
}

/// Stores the terminal's size in columns and rows.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tty_get_winsize(
    handle: Ptr<Tty>,
    width: Out<c_int>,
    height: Out<c_int>,
) -> c_int {
    let size = terminal::size(handle.base.fd());
    size.map(|(columns, rows)| _ = (width.write(columns), height.write(rows))).status()
}

/// Matters only on Windows.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tty_set_vterm_state(_state: Unchecked<TtyVtermstate>) {}

/// Matters only on Windows. Returns `UV_ENOTSUP`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_tty_get_vterm_state(_state: *mut TtyVtermstate) -> c_int {
    Errno::ENOTSUP.0
}
