//! Pipes: Unix sockets, FIFOs and true pipes.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_uint};
use std::os::fd::{AsRawFd, RawFd};

use super::owner;
use super::poll::PollEvent::{UV_READABLE, UV_WRITABLE};
use super::stream::{self, Connect, ConnectCb, Stream};
use crate::abi::{Errno, File, HandleType, Result, Status, assert_layout};
use crate::event_loop::{Flags, Handle, HandleKind, Loop};
use crate::mem::{
    ConstOwnedText, ConstPtr, Out, OwnedText, Ptr, Slice, Text, TextBuffer, contains,
};
use crate::os::guess_handle;
use crate::sys::file::{self, Target};
use crate::sys::socket::{self, Address};
use crate::sys::{fd, stat};

/// Refuse a socket's name that is too long, rather than cutting it.
pub const UV_PIPE_NO_TRUNCATE: c_uint = 1;

/// A stream over a Unix socket, a FIFO or a pipe.
#[repr(C)]
pub struct Pipe {
    base: Stream,
    /// Whether handles can be passed over it.
    pub ipc: c_int,
    /// The path that it is bound to, which is removed when it closes.
    pipe_fname: Cell<ConstOwnedText>,
}
assert_layout!(Pipe, 264, ipc = 248, pipe_fname = 256);
contains!(Pipe: Stream = base, Handle = base.base);
owner!(of_handle: Handle => Pipe);

static KIND: HandleKind = stream::kind(HandleType::UV_NAMED_PIPE, |handle| {
    let pipe = of_handle(handle);
    // First, or the name might by then belong to someone else's new socket.
    if let Some(path) = pipe.pipe_fname.take().get() {
        let _ = file::unlink(path);
    }
    pipe.stream().close();
});

impl Ptr<Stream> {
    #[inline]
    pub fn is_ipc(self) -> bool {
        self.base.r#type == HandleType::UV_NAMED_PIPE && of_handle(self.part()).ipc != 0
    }
}

pub fn prepare_to_listen(stream: Ptr<Stream>) -> Result {
    if stream.fd() == -1 || stream.is_ipc() { Err(Errno::EINVAL) } else { Ok(()) }
}

fn address_of(name: Option<&[u8]>, flags: c_uint) -> Result<Address> {
    let name = name.filter(|_| flags & !UV_PIPE_NO_TRUNCATE == 0).ok_or(Errno::EINVAL)?;
    let address = Address::unix(name);
    let is_too_long = flags == UV_PIPE_NO_TRUNCATE && name.len() > Address::PATH_ROOM;
    if is_too_long || (!address.is_abstract() && name.contains(&0)) {
        Err(Errno::EINVAL)
    } else {
        Ok(address)
    }
}

/// # Safety
/// Unless null, `name` must have `len` bytes.
unsafe fn bytes_of(name: &Slice<c_char>, len: usize) -> Option<&[u8]> {
    // SAFETY: the caller's promise; and a `char` is a byte.
    (!name.is_null()).then(|| unsafe { &*(std::ptr::from_ref(name.get(len)) as *const [u8]) })
}

impl Ptr<Pipe> {
    fn stream(self) -> Ptr<Stream> {
        self.part()
    }

    fn open(self, fd: RawFd) -> Result {
        self.base.base.r#loop.reactor().ensure_unwatched(fd)?;
        let directions = stream::directions(fd::status_flags(fd)?);
        fd::set_nonblocking(fd, true)?;
        self.stream().open(fd, directions)
    }

    fn bind(self, name: Option<&[u8]>, flags: c_uint) -> Result {
        let address = address_of(name, flags)?;
        self.base.base.ensure_open()?;
        if self.base.fd() != -1 {
            return Err(Errno::EINVAL);
        }
        let path = if address.is_abstract() {
            OwnedText::default()
        } else {
            OwnedText::new(address.unix_name())?
        };
        let socket = socket::open(libc::AF_UNIX, libc::SOCK_STREAM)?;
        // libuv gives Windows's error for a folder that is missing.
        let bound = socket::bind(socket.as_raw_fd(), &address);
        bound.map_err(|error| if error == Errno::ENOENT { Errno::EACCES } else { error })?;
        self.pipe_fname.set(path);
        self.stream().adopt(socket, Flags::BOUND)
    }

    /// What is wrong with the arguments is returned; what the kernel says goes to the callback.
    fn connect(
        self,
        room: Out<Connect>,
        name: Option<&[u8]>,
        flags: c_uint,
        cb: ConnectCb,
    ) -> Result {
        let address = address_of(name.filter(|name| !name.is_empty()), flags)?;
        self.base.base.ensure_open()?;
        self.stream().ensure_not_connecting()?;
        self.stream().await_connection(room, cb, self.dial(&address));
        Ok(())
    }

    fn dial(self, address: &Address) -> Result {
        let is_new = self.base.fd() == -1;
        if is_new {
            self.stream().adopt(socket::open(libc::AF_UNIX, libc::SOCK_STREAM)?, 0)?;
        }
        socket::connect(self.base.fd(), address)?;
        self.base.base.flags.insert(Stream::DUPLEX);
        Ok(())
    }

    /// # Safety
    /// Unless null, `buffer` must have room for `*size` bytes.
    unsafe fn put_name(
        self,
        which: fn(RawFd) -> Result<Address>,
        buffer: *mut c_char,
        size: Option<Ptr<Cell<usize>>>,
    ) -> Result {
        // SAFETY: the caller's promise.
        let out = unsafe { TextBuffer::new(buffer, size) }?;
        let address = self.part::<Handle>().fd().and_then(which);
        let address = address.inspect_err(|_| size.into_iter().for_each(|size| size.set(0)))?;
        let name = address.unix_name();
        if address.is_abstract() && !name.is_empty() {
            out.put_unterminated(name)
        } else {
            out.put(name)
        }
    }

    fn open_to_all(self, access: c_int) -> Result {
        let fd = self.part::<Handle>().fd()?;
        let (read, write) = (UV_READABLE as c_int, UV_WRITABLE as c_int);
        if ![read, write, read | write].contains(&access) {
            return Err(Errno::EINVAL);
        }
        let bits = |wanted, bits| if access & wanted != 0 { bits } else { 0 };
        let path = OwnedText::new(socket::local_address(fd)?.unix_name())?;
        let target = Target::Path(path.get().unwrap_or_default());
        let mode = stat::stat(target)?.st_mode as libc::mode_t;
        let opened = mode | bits(read, 0o444) | bits(write, 0o222);
        if opened == mode { Ok(()) } else { file::set_mode(target, opened) }
    }
}

/// Initialises a pipe. With `ipc`, handles can be passed over it once it is connected.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_pipe_init(r#loop: Ptr<Loop>, handle: Out<Pipe>, ipc: c_int) -> c_int {
    handle.init_handle(Pipe { base: Stream::new(r#loop, &KIND), ipc, pipe_fname: Cell::default() });
    0
}

/// Gives the pipe an existing descriptor, and makes that non-blocking. Returns `UV_EEXIST` if the
/// loop already watches it, and `UV_EBUSY` if the pipe has another.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_pipe_open(handle: Ptr<Pipe>, file: File) -> c_int {
    handle.open(file).status()
}

/// Binds to a path, which is cut to 108 bytes, and removed when the pipe closes.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_pipe_bind(handle: Ptr<Pipe>, name: Text) -> c_int {
    handle.bind(name.get().map(CStr::to_bytes), 0).status()
}

/// As `uv_pipe_bind`. A name that starts with NUL is abstract, and an empty one asks the kernel to
/// choose. With `UV_PIPE_NO_TRUNCATE`, one that is too long gives `UV_EINVAL`.
///
/// # Safety
/// `name` must have `namelen` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_pipe_bind2(
    handle: Ptr<Pipe>,
    name: Slice<c_char>,
    namelen: usize,
    flags: c_uint,
) -> c_int {
    // SAFETY: the caller's promise.
    handle.bind(unsafe { bytes_of(&name, namelen) }, flags).status()
}

/// Connects to the socket at a path, and then calls `cb`, which gets every error.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_pipe_connect(
    req: Out<Connect>,
    handle: Ptr<Pipe>,
    name: Text,
    cb: ConnectCb,
) {
    let started = handle.connect(req, name.get().map(CStr::to_bytes), 0, cb);
    if started.is_err() {
        handle.stream().await_connection(req, cb, started);
    }
}

/// As `uv_pipe_connect`, with names and flags as for `uv_pipe_bind2`. Bad arguments give `UV_EINVAL`
/// and no callback.
///
/// # Safety
/// `name` must have `namelen` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_pipe_connect2(
    req: Out<Connect>,
    handle: Ptr<Pipe>,
    name: Slice<c_char>,
    namelen: usize,
    flags: c_uint,
    cb: ConnectCb,
) -> c_int {
    // SAFETY: the caller's promise.
    handle.connect(req, unsafe { bytes_of(&name, namelen) }, flags, cb).status()
}

/// Stores the socket's name and its length; a NUL follows unless it is abstract. Returns `UV_ENOBUFS`,
/// and stores the size needed, if it does not fit.
///
/// # Safety
/// `buffer` must have room for `*size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_pipe_getsockname(
    handle: ConstPtr<Pipe>,
    buffer: *mut c_char,
    size: Option<Ptr<Cell<usize>>>,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { handle.put_name(socket::local_address, buffer, size) }.status()
}

/// As `uv_pipe_getsockname`, for the peer.
///
/// # Safety
/// `buffer` must have room for `*size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn uv_pipe_getpeername(
    handle: ConstPtr<Pipe>,
    buffer: *mut c_char,
    size: Option<Ptr<Cell<usize>>>,
) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { handle.put_name(socket::peer_address, buffer, size) }.status()
}

/// Matters only on Windows.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_pipe_pending_instances(_handle: Ptr<Pipe>, _count: c_int) {}

/// Returns how many handles have come over an IPC pipe and wait for `uv_accept`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_pipe_pending_count(handle: Ptr<Pipe>) -> c_int {
    handle.stream().with_received(|received| received.len() as c_int).unwrap_or(0)
}

/// Returns the type of the first of those, or `UV_UNKNOWN_HANDLE`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_pipe_pending_type(handle: Ptr<Pipe>) -> HandleType {
    let first = handle.stream().with_received(|received| received.front().map(AsRawFd::as_raw_fd));
    first.flatten().map_or(HandleType::UV_UNKNOWN_HANDLE, guess_handle)
}

/// Lets all users read the bound socket's file (`UV_READABLE`), write it (`UV_WRITABLE`), or both.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_pipe_chmod(handle: Option<Ptr<Pipe>>, flags: c_int) -> c_int {
    handle.ok_or(Errno::EBADF).and_then(|pipe| pipe.open_to_all(flags)).status()
}
