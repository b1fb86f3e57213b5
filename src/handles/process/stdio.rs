//! A child's descriptors, as its parent prepares them.

use std::cell::Cell;
use std::ffi::{c_int, c_uint};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};

use crate::abi::{Errno, HandleType, Result, StdioFlags, Unchecked, assert_layout};
use crate::event_loop::{Flags, Handle};
use crate::handles::stream::Stream;
use crate::mem::{Ptr, alloc};
use crate::sys::{fd, socket};

/// Standard input, output and error.
pub const STANDARD_COUNT: RawFd = 3;
/// As in libuv, whatever the system's default.
const PIPE_BUFFER_SIZE: c_int = 64 * 1024;

#[repr(C)]
pub union StdioData {
    pub stream: Option<Ptr<Stream>>,
    pub fd: c_int,
}

/// Describes one of a child's descriptors.
#[repr(C)]
pub struct StdioContainer {
    pub flags: Unchecked<StdioFlags>,
    pub data: StdioData,
}
assert_layout!(StdioContainer, 16, data = 8);

enum Wish {
    Nothing,
    Copy(RawFd),
    Pipe(Ptr<Stream>),
}

impl StdioContainer {
    fn has(&self, flag: StdioFlags) -> bool {
        flag.is_in(self.flags.0)
    }

    fn wish(&self) -> Result<Wish> {
        use StdioFlags::*;
        // SAFETY: each is called only where the flags say that the program has set that member.
        let (stream, fd) = unsafe { (|| self.data.stream.ok_or(Errno::EINVAL), || self.data.fd) };
        match [UV_CREATE_PIPE, UV_INHERIT_FD, UV_INHERIT_STREAM].map(|flag| self.has(flag)) {
            [false, false, false] => Ok(Wish::Nothing),
            [true, false, false] => Ok(Wish::Pipe(stream()?)),
            [false, true, false] if fd() < -1 => Ok(Wish::Nothing),
            [false, true, false] if fd() >= 0 => Ok(Wish::Copy(fd())),
            [false, false, true] => {
                stream()?.part::<Handle>().fd().map(Wish::Copy).or(Err(Errno::EINVAL))
            }
            _ => Err(Errno::EINVAL),
        }
    }

    /// What the parent may do with its end of a pipe.
    fn stream_flags(&self) -> c_uint {
        let when = |flag, bit| if self.has(flag) { bit } else { 0 };
        when(StdioFlags::UV_WRITABLE_PIPE, Flags::READABLE)
            | when(StdioFlags::UV_READABLE_PIPE, Flags::WRITABLE)
    }
}

struct Pipe {
    stream: Ptr<Stream>,
    flags: c_uint,
    ours: OwnedFd,
    theirs: OwnedFd,
}

/// One of the child's descriptors.
#[derive(Default)]
pub struct Slot {
    /// The descriptor to copy, which the child may have to move out of the way first.
    pub source: Cell<Option<RawFd>>,
    pub is_inherited: bool,
}

pub struct Stdio {
    pub slots: Vec<Slot>,
    pipes: Vec<Pipe>,
}

impl Stdio {
    pub fn new(containers: &[StdioContainer]) -> Result<Stdio> {
        let count = containers.len().max(STANDARD_COUNT as usize);
        let mut stdio = Stdio { slots: alloc::try_vec(count)?, pipes: Vec::new() };
        for container in containers {
            let (source, is_inherited) = match container.wish()? {
                Wish::Nothing => (None, false),
                Wish::Copy(fd) => (Some(fd), true),
                Wish::Pipe(stream) => (Some(stdio.add_pipe(stream, container)?), false),
            };
            stdio.slots.push(Slot { source: Cell::new(source), is_inherited });
        }
        stdio.slots.resize_with(count, Slot::default);
        Ok(stdio)
    }

    /// Returns the child's end.
    fn add_pipe(&mut self, stream: Ptr<Stream>, container: &StdioContainer) -> Result<RawFd> {
        let handle = stream.part::<Handle>();
        handle.ensure_open()?;
        if handle.r#type != HandleType::UV_NAMED_PIPE {
            return Err(Errno::EINVAL);
        }
        if handle.fd().is_ok() || self.pipes.iter().any(|pipe| pipe.stream == stream) {
            return Err(Errno::EBUSY);
        }
        let [ours, theirs] = fd::socket_pair(libc::SOCK_STREAM, 0)?;
        for end in [ours.as_raw_fd(), theirs.as_raw_fd()] {
            for buffer in [libc::SO_RCVBUF, libc::SO_SNDBUF] {
                let _ = socket::set_option(end, libc::SOL_SOCKET, buffer, PIPE_BUFFER_SIZE);
            }
        }
        fd::set_nonblocking(ours.as_raw_fd(), true)?;
        let source = theirs.as_raw_fd();
        let pipe = Pipe { stream, flags: container.stream_flags(), ours, theirs };
        alloc::try_push(&mut self.pipes, pipe).map(|()| source)
    }

    /// A descriptor to inherit was not open if one of ours has got its number. For a standard stream
    /// that is no error, and the child gets none.
    pub fn disown(&self, report_pipe: &[OwnedFd]) -> Result {
        let ends = self.pipes.iter().flat_map(|pipe| [&pipe.ours, &pipe.theirs]).chain(report_pipe);
        let was_closed = |source| {
            ends.clone().any(|end| end.as_raw_fd() == source)
                || (source < STANDARD_COUNT && fd::status_flags(source) == Err(Errno::EBADF))
        };
        for slot in self.slots.iter().filter(|slot| slot.is_inherited) {
            if slot.source.get().is_some_and(was_closed)
                && slot.source.take() >= Some(STANDARD_COUNT)
            {
                return Err(Errno::EBADF);
            }
        }
        Ok(())
    }

    /// Gives our ends to their streams, and closes the child's.
    pub fn open_pipes(self) -> Result {
        self.pipes.into_iter().try_for_each(|pipe| pipe.stream.adopt(pipe.ours, pipe.flags))
    }
}
