//! A shell or an interpreter may or may not go on to use libuv. The witness is a detached process
//! that waits to hear that something did, and tells the user if the program ends first.

use std::ffi::{OsStr, OsString};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::time::Duration;

use uvite_inspect::witness::{SETTLED, VARIABLE};

use crate::say;

/// Starts the witness, and returns the environment variable that leads to it.
pub fn start(program: &OsStr) -> io::Result<(&'static str, OsString)> {
    let pid = std::process::id();
    let name = format!("{pid}-{:x}", RandomState::new().hash_one(pid));
    let listener = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name)?)?;
    listener.set_nonblocking(true)?;
    // SAFETY: pidfd_open takes two integers. Its descriptor closes on exec.
    let process = checked(unsafe { libc::syscall(libc::SYS_pidfd_open, pid, 0) } as RawFd)?;

    // Forking twice keeps the witness from being a child that the program does not expect.
    // SAFETY: the command has one thread, and neither new process returns.
    unsafe {
        let middle = checked(libc::fork())?;
        if middle == 0 {
            libc::setsid();
            let witness = libc::fork();
            if witness == 0 {
                close_all_but(&[libc::STDERR_FILENO, listener.as_raw_fd(), process]);
                watch(program, &listener, process);
            }
            libc::_exit((witness < 0).into());
        }
        let mut status = 0;
        libc::waitpid(middle, &mut status, 0);
        if status == 0 {
            Ok((VARIABLE, name.into()))
        } else {
            Err(io::ErrorKind::OutOfMemory.into())
        }
    }
}

/// Lets the witness go, because the program did not start.
pub fn dismiss() {
    if let Some(name) = std::env::var_os(VARIABLE) {
        let socket = SocketAddr::from_abstract_name(name.as_bytes())
            .and_then(|name| UnixStream::connect_addr(&name));
        let _ = socket.and_then(|mut socket| socket.write_all(&[SETTLED]));
    }
}

fn watch(program: &OsStr, listener: &UnixListener, process: RawFd) {
    let mut events = [listener.as_raw_fd(), process].map(|fd| libc::pollfd {
        fd,
        events: libc::POLLIN,
        revents: 0,
    });
    // SAFETY: `events` holds two entries. No signal has a handler, so none can interrupt the wait.
    unsafe { libc::poll(events.as_mut_ptr(), 2, -1) };
    let mut news = [0];
    // Kept open until we have spoken, since an ending program waits for it to close.
    let _caller = listener.accept().and_then(|(mut caller, _)| {
        caller.set_read_timeout(Some(Duration::from_secs(5)))?;
        caller.read_exact(&mut news).map(|()| caller)
    });
    if news != [SETTLED] {
        say(&format!("{program:?} ended without using libuv, so nothing ran on uvite"));
    }
}

/// Holding the program's pipes open would keep end of file from their readers.
fn close_all_but(kept: &[RawFd]) {
    let entries = std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let open: Vec<RawFd> =
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for fd in open.into_iter().filter(|fd| !kept.contains(fd)) {
        // SAFETY: nothing in the witness uses these descriptors.
        unsafe { libc::close(fd) };
    }
}

fn checked(result: i32) -> io::Result<i32> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
