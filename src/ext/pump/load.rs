//! Bytes on their way through a pump: in a kernel pipe where they can be spliced, or in a buffer.
//!
//! Both are lent by the loop, so a pump holds nothing unless its sink is making it wait.

use std::cell::Cell;
use std::os::fd::{AsRawFd, RawFd};

use crate::abi::{Buf, Errno, Result};
use crate::event_loop::{Loop, Service};
use crate::handles::stream::Stream;
use crate::mem::{Ptr, alloc};
use crate::sys::{fd, splice};

const BUFFER_SIZE: usize = 64 << 10;
const PIPE_SIZE: usize = 256 << 10;
/// Pipes count against an allowance that all of the user's processes share.
const MOST_PIPES: usize = 16;

struct KernelPipe {
    outlet: fd::Internal,
    inlet: fd::Internal,
    /// `Depot::forks` when it was made.
    forks: u32,
}

enum Vessel {
    Pipe(KernelPipe),
    Buffer(Vec<u8>),
}

pub struct Load {
    vessel: Vessel,
    len: usize,
    sent: usize,
}

impl Load {
    /// Whether the source may well have more.
    pub fn is_brimming(&self) -> bool {
        self.len == if matches!(self.vessel, Vessel::Pipe(_)) { PIPE_SIZE } else { BUFFER_SIZE }
    }

    pub fn is_sent(&self) -> bool {
        self.sent == self.len
    }

    /// Writes what `sink` takes at once, and returns how many bytes that was.
    pub fn send(&mut self, sink: Ptr<Stream>) -> Result<usize> {
        let len = self.len - self.sent;
        let count = match &mut self.vessel {
            Vessel::Pipe(pipe) => splice::splice(pipe.outlet.as_raw_fd(), sink.fd(), len),
            Vessel::Buffer(buffer) => {
                let base = buffer.as_mut_ptr().wrapping_add(self.sent).cast();
                sink.try_write(&[Buf { base, len }], None)
            }
        }?;
        self.sent += count;
        Ok(count)
    }
}

/// A loop's empty vessels.
#[derive(Default)]
pub struct Depot {
    pipe: Cell<Option<KernelPipe>>,
    buffer: Cell<Option<Vec<u8>>>,
    pipes_lent: Cell<usize>,
    /// A pipe from before a fork is shared with another process, and must not be used again.
    forks: Cell<u32>,
}

impl Service for Depot {
    fn new(_: Ptr<Loop>) -> Result<Depot> {
        Ok(Depot::default())
    }

    fn after_fork(depot: Ptr<Depot>, _: Ptr<Loop>) -> Result {
        depot.pipe.take();
        depot.forks.update(|forks| forks + 1);
        Ok(())
    }
}

impl Depot {
    /// Takes what `source` has now. Its end is the error `EOF`.
    pub fn fetch(&self, source: Ptr<Stream>, may_splice: bool) -> Result<Load> {
        if may_splice && let Some(load) = self.splice_from(source.fd())? {
            return Ok(load);
        }
        let mut buffer = self.buffer.take().map_or_else(|| alloc::try_vec(BUFFER_SIZE), Ok)?;
        let result = source.read_into(Buf { base: buffer.as_mut_ptr().cast(), len: BUFFER_SIZE });
        self.load(Vessel::Buffer(buffer), result)?.ok_or(Errno::EOF)
    }

    /// `None` leaves the answer to `read`. Even the end does: at TCP's urgent mark, which `read`
    /// steps over, `splice` claims that there is nothing, or nothing more.
    fn splice_from(&self, source: RawFd) -> Result<Option<Load>> {
        let Some(pipe) = self.lend_pipe() else { return Ok(None) };
        let result = splice::splice(source, pipe.inlet.as_raw_fd(), PIPE_SIZE);
        match self.load(Vessel::Pipe(pipe), result) {
            Err(Errno::EAGAIN | Errno::EINVAL | Errno::ENOMEM | Errno::ENOSYS | Errno::EPERM) => {
                Ok(None)
            }
            result => result,
        }
    }

    fn lend_pipe(&self) -> Option<KernelPipe> {
        if self.pipes_lent.get() == MOST_PIPES {
            return None;
        }
        let pipe = self.pipe.take().or_else(|| {
            let [outlet, inlet] = fd::pipe(libc::O_NONBLOCK).ok()?.map(fd::Internal::new);
            let (outlet, inlet) = (outlet.ok()?, inlet.ok()?);
            // One that cannot grow is only slower.
            let _ = splice::set_pipe_size(inlet.as_raw_fd(), PIPE_SIZE);
            Some(KernelPipe { outlet, inlet, forks: self.forks.get() })
        })?;
        self.pipes_lent.update(|count| count + 1);
        Some(pipe)
    }

    /// The load that a read has put into `vessel`. If there is none, the vessel is taken back.
    fn load(&self, vessel: Vessel, read: Result<usize>) -> Result<Option<Load>> {
        let load = Load { vessel, len: read.unwrap_or(0), sent: 0 };
        if load.is_sent() {
            self.take_back(load);
            return read.map(|_| None);
        }
        Ok(Some(load))
    }

    /// Any bytes that are left are dropped.
    pub fn take_back(&self, load: Load) {
        let is_empty = load.is_sent();
        match load.vessel {
            Vessel::Buffer(buffer) => self.buffer.set(Some(buffer)),
            Vessel::Pipe(pipe) => {
                self.pipes_lent.update(|count| count - 1);
                if is_empty && pipe.forks == self.forks.get() {
                    self.pipe.set(Some(pipe));
                }
            }
        }
    }
}
