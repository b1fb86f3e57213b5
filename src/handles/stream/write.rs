//! Writing to a stream.

use std::cell::Cell;
use std::ffi::{c_int, c_uint};

use super::{News, Stream};
use crate::abi::{Buf, Errno, HandleType, Private, ReqType, Result, Status, assert_layout};
use crate::event_loop::{Flags, Handle, Req, call};
use crate::handles::descriptor::TURN_BUDGET;
use crate::mem::{BufList, Link, List, Out, Ptr, Slice, contains};
use crate::reactor::Events;
use crate::sys::{fd, socket};

/// Called when the data has been written, or has failed to be.
pub type WriteCb = Option<extern "C-unwind" fn(req: Ptr<Write>, status: c_int)>;

/// A request to write to a stream.
#[repr(C)]
pub struct Write {
    base: Req,
    pub cb: WriteCb,
    /// The handle to pass along, until it has been.
    pub send_handle: Cell<Option<Ptr<Stream>>>,
    /// The stream being written to.
    pub handle: Ptr<Stream>,
    private: Private<WriteState, 13>,
}
assert_layout!(Write, 192, cb = 64, handle = 80);
contains!(Write: Req = base, Link<Write> = private as WriteState.link);

#[derive(Default)]
struct WriteState {
    link: Link<Write>,
    error: Cell<Option<Errno>>,
    bufs: BufList,
}

impl Write {
    fn remaining(&self) -> usize {
        self.private.bufs.with_rest(Buf::total_len)
    }
}

/// libuv's limit, which catches a negative count.
const MOST_BUFS: usize = 1 << 20;
/// How many buffers of a backlog go into one system call.
const MOST_GATHERED: usize = 256;

impl Ptr<Stream> {
    fn check_writable(self, bufs: &[Buf], send_handle: Option<Ptr<Stream>>) -> Result {
        if !(1..=MOST_BUFS).contains(&bufs.len()) {
            return Err(Errno::EINVAL);
        } else if self.fd() < 0 {
            return Err(Errno::EBADF);
        } else if !self.base.flags.has(Flags::WRITABLE) {
            return Err(Errno::EPIPE);
        }
        match send_handle {
            Some(_) if !self.is_ipc() => Err(Errno::EINVAL),
            Some(passed) => passed.part::<Handle>().fd().map(drop).map_err(|_| Errno::EBADF),
            None => Ok(()),
        }
    }

    #[inline]
    pub fn write(
        self,
        room: Out<Write>,
        bufs: &[Buf],
        send_handle: Option<Ptr<Stream>>,
        cb: WriteCb,
    ) -> Result {
        self.check_writable(bufs, send_handle)?;
        let write = room.write_keeping_data(Write {
            base: Req::new(ReqType::UV_WRITE),
            cb,
            send_handle: Cell::new(send_handle),
            handle: self,
            private: Private::default(),
        });
        write.private.bufs.set(bufs)?;
        write.part::<Req>().begin(self.base.r#loop);
        self.stream_private.unwritten.push_back(write);
        let backlog = self.write_queue_size.get();
        self.write_queue_size.set(backlog.saturating_add(Buf::total_len(bufs)));
        if self.connect_req.get().is_none() {
            if backlog == 0 { self.flush() } else { self.watch(Events::WRITE) }
        }
        self.tell_taps(News::Queued);
        Ok(())
    }

    pub fn try_write(self, bufs: &[Buf], send_handle: Option<Ptr<Stream>>) -> Result<usize> {
        if self.connect_req.get().is_some() || self.write_queue_size.get() > 0 {
            return Err(Errno::EAGAIN);
        }
        self.check_writable(bufs, send_handle)?;
        self.transmit(bufs, send_handle)
    }

    #[inline(always)]
    fn transmit(self, bufs: &[Buf], send_handle: Option<Ptr<Stream>>) -> Result<usize> {
        self.base.r#loop.spinner().note_sent();
        let written = match (send_handle.map(Ptr::part::<Handle>), bufs) {
            (Some(passed), _) => socket::rights::send(self.fd(), bufs, passed.fd()?),
            (None, &[buf]) => self
                .try_as_socket(|| socket::send(self.fd(), buf))
                .unwrap_or_else(|| fd::write_bufs(self.fd(), bufs)),
            (None, _) => fd::write_bufs(self.fd(), bufs),
        };
        written.map_err(|error| if error == Errno::ENOBUFS { Errno::EAGAIN } else { error })
    }

    #[inline]
    pub(super) fn write_ready(self) {
        self.flush();
        self.call_back_writes();
        if self.stream_private.unwritten.is_empty() {
            if !self.base.is_closing() {
                self.pause(Events::WRITE);
            }
            self.finish_shutdown();
        }
    }

    /// Writes as much of the queue as the kernel takes and this stream's turn allows.
    #[inline(always)]
    fn flush(self) {
        let unwritten = &self.stream_private.unwritten;
        let mut budget = TURN_BUDGET;
        let mut may_gather = None;
        while let Some(first) = unwritten.front() {
            let has_backlog = unwritten.after(first).is_some();
            let gathers =
                has_backlog && *may_gather.get_or_insert_with(|| self.has_no_boundaries());
            match if gathers { self.write_several() } else { self.write_one(first) } {
                Ok(true) if budget > 0 => budget -= 1,
                Ok(true) => return self.defer(),
                Ok(false) | Err(Errno::EAGAIN) if self.base.flags.has(Flags::BLOCKING_WRITES) => {
                    let _ = fd::wait_writable(self.fd());
                }
                Ok(false) | Err(Errno::EAGAIN) => return self.watch(Events::WRITE),
                Err(error) => {
                    first.private.error.set(Some(error));
                    self.complete(first);
                    return self.pause(Events::WRITE);
                }
            }
        }
    }

    /// Whether a reader could not tell one write from two. Datagram sockets, IPC pipes and true pipes,
    /// whose short writes are atomic, all let it.
    pub fn has_no_boundaries(self) -> bool {
        !self.is_ipc()
            && (self.base.r#type == HandleType::UV_TCP && self.base.owns_descriptor().get()
                || socket::property(self.fd(), libc::SO_TYPE) == Ok(libc::SOCK_STREAM))
    }

    /// Returns whether it all went.
    #[inline(always)]
    fn write_one(self, write: Ptr<Write>) -> Result<bool> {
        let count = write.private.bufs.with_rest(
            #[inline(always)]
            |bufs| self.transmit(bufs, write.send_handle.get()),
        )?;
        write.send_handle.set(None);
        Ok(self.credit(write, count))
    }

    /// Writes from several requests at once, and returns whether it all went.
    #[inline(never)]
    fn write_several(self) -> Result<bool> {
        let unwritten = &self.stream_private.unwritten;
        let (mut gathered, mut len, mut requests) = ([Buf::default(); MOST_GATHERED], 0, 0);
        for write in unwritten.iter().take(MOST_GATHERED) {
            let fits = write.private.bufs.with_rest(|bufs| {
                let room = gathered[len..].get_mut(..bufs.len())?;
                room.copy_from_slice(bufs);
                len += bufs.len();
                Some(())
            });
            match fits {
                Some(()) => requests += 1,
                None if requests == 0 => return self.write_one(write),
                None => break,
            }
        }
        let mut count = self.transmit(&gathered[..len], None)?;
        Ok(unwritten.iter().take(requests).all(|write| {
            let share = write.remaining().min(count);
            count -= share;
            self.credit(write, share)
        }))
    }

    /// Records that `count` more bytes of `write` have gone, and returns whether that completes it.
    #[inline]
    fn credit(self, write: Ptr<Write>, count: usize) -> bool {
        self.write_queue_size.update(|size| size.saturating_sub(count));
        let is_complete = write.private.bufs.advance(count);
        if is_complete {
            self.complete(write);
        }
        is_complete
    }

    #[inline]
    fn complete(self, write: Ptr<Write>) {
        write.private.link.unlink();
        self.stream_private.written.push_back(write);
        self.defer();
    }

    pub(super) fn fail_writes(self, error: Errno) {
        let state = &self.stream_private;
        state.unwritten.iter().for_each(|write| write.private.error.set(Some(error)));
        state.written.append(&state.unwritten);
    }

    /// Those that the callbacks complete wait for the next pass.
    #[inline]
    pub(super) fn call_back_writes(self) {
        let written: &List<Write> = &self.stream_private.written;
        let (last, mut first_error) = (written.back(), None);
        while let Some(write) = written.pop_front() {
            let (ended, cb) = (write.part::<Req>().end(), write.cb);
            let error = write.private.error.get();
            if error.is_some() {
                first_error = first_error.or(error);
                self.write_queue_size.update(|size| size.saturating_sub(write.remaining()));
            }
            write.private.bufs.clear();
            call!(ended, cb(write, error.map_or(0, |error| error.0)));
            if Some(write) == last {
                break;
            }
        }
        self.tell_taps(News::Written(first_error.map_or(Ok(()), Err)));
    }

    pub fn has_unwritten(self) -> bool {
        !self.stream_private.unwritten.is_empty()
    }
}

/// Writes the buffers in order, after any earlier writes, and then calls `cb`, which may be NULL.
/// The array is copied, but the data must stay until then. Returns `UV_EINVAL` unless there are
/// 1 to 1,048,576 buffers, `UV_EBADF` if the stream has no descriptor, and
/// `UV_EPIPE` if it is not writable.
///
/// # Safety
/// `bufs` must have `nbufs` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_write(
    req: Out<Write>,
    handle: Ptr<Stream>,
    bufs: Slice<Buf>,
    nbufs: c_uint,
    cb: WriteCb,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { uv_write2(req, handle, bufs, nbufs, None, cb) }
}

/// As `uv_write`, passing a TCP, pipe or UDP handle along unless `send_handle` is NULL. Returns
/// `UV_EINVAL` if the stream is not an IPC pipe, and `UV_EBADF` if that handle has no descriptor.
///
/// # Safety
/// `bufs` must have `nbufs` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_write2(
    req: Out<Write>,
    handle: Ptr<Stream>,
    bufs: Slice<Buf>,
    nbufs: c_uint,
    send_handle: Option<Ptr<Stream>>,
    cb: WriteCb,
) -> c_int {
    // SAFETY: the caller's promise.
    handle.write(req, unsafe { bufs.get(nbufs as usize) }, send_handle, cb).status()
}

/// Writes what the kernel takes at once, and returns how many bytes that was. Returns `UV_EAGAIN` if
/// it takes none, or if earlier writes are waiting.
///
/// # Safety
/// `bufs` must have `nbufs` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_try_write(
    handle: Ptr<Stream>,
    bufs: Slice<Buf>,
    nbufs: c_uint,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { uv_try_write2(handle, bufs, nbufs, None) }
}

/// As `uv_try_write`, passing a handle along as `uv_write2` does.
///
/// # Safety
/// `bufs` must have `nbufs` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_try_write2(
    handle: Ptr<Stream>,
    bufs: Slice<Buf>,
    nbufs: c_uint,
    send_handle: Option<Ptr<Stream>>,
) -> c_int {
    // SAFETY: the caller's promise.
    let written = handle.try_write(unsafe { bufs.get(nbufs as usize) }, send_handle);
    // The kernel writes less than 2 GiB at a time.
    written.map(|count| count as c_int).status()
}
