//! Tells the user, or the witness, whether a program ran on uvite.

use std::fmt::Arguments;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use uvite_inspect::witness;

use crate::START;

/// Says, once, why this process is not on uvite.
pub fn about_this_program(reason: Arguments) {
    static TOLD: AtomicBool = AtomicBool::new(false);
    if !TOLD.swap(true, Relaxed) {
        let program = std::env::current_exe().unwrap_or_default();
        not_on_uvite(format_args!("{program:?} runs without uvite: {reason}"));
    }
}

/// Prints one line, in one write and without allocating.
pub fn not_on_uvite(message: Arguments) {
    let mut line = [b'\n'; 2048];
    let room = line.len() - 1;
    let mut rest = &mut line[..room];
    let _ = write!(rest, "uvite: {message}");
    let len = room - rest.len() + 1;
    // SAFETY: `line` holds `len` bytes.
    unsafe { libc::write(libc::STDERR_FILENO, line.as_ptr().cast(), len) };
    settled();
}

/// Lets the witness go.
pub fn settled() {
    witness_name().and_then(|name| send(name, witness::SETTLED));
}

/// If this is the program itself, lets the witness speak before the shell's next prompt.
pub fn ending() {
    let is_ours = |name: &&str| {
        name.split('-').next().and_then(|pid| pid.parse().ok()) == Some(std::process::id())
    };
    if let Some(mut socket) =
        witness_name().filter(is_ours).and_then(|name| send(name, witness::ENDING))
    {
        let _ = socket.set_read_timeout(Some(Duration::from_secs(1)));
        let _ = std::io::Read::read(&mut socket, &mut [0]);
    }
}

fn witness_name() -> Option<&'static str> {
    START.get()?.settings.iter().find_map(|setting| {
        setting.to_str().ok()?.strip_prefix(witness::VARIABLE)?.strip_prefix('=')
    })
}

fn send(name: &str, news: u8) -> Option<UnixStream> {
    let socket = UnixStream::connect_addr(&SocketAddr::from_abstract_name(name).ok()?).ok()?;
    // SAFETY: `news` is one byte.
    unsafe { libc::send(socket.as_raw_fd(), (&raw const news).cast(), 1, libc::MSG_NOSIGNAL) };
    Some(socket)
}
