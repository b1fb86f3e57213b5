//! The Trace Event file.
//!
//! Threads add events to a buffer of fixed size, which the watchdog empties into the file. Each write
//! ends with the JSON's closing brackets, which the next overwrites, so even a killed process leaves a
//! whole file.

use std::cell::Cell;
use std::ffi::CStr;
use std::fmt::{self, Display, Write};
use std::os::fd::AsRawFd;

use super::lock::Lock;
use super::output::{self, Page, printable, quoted, source_text};
use super::record::PHASES;
use super::{session, symbols, watchdog};
use crate::abi::{Errno, ReqType, Result};
use crate::event_loop::{Callback, Phase, Source};
use crate::mem::{OwnedText, alloc};
use crate::sys::{scheduling, syscall, thread};

const BUFFERED_EVENTS: usize = 1 << 15;
const EVENTS_PER_WRITE: usize = 1 << 10;
const LARGEST_FILE: u64 = 256 << 20;
const MOST_NAMES: usize = 1 << 12;

#[derive(Clone, Copy)]
pub enum Slice {
    Phase(Phase),
    Callback(Callback),
    Job { kind: ReqType, wait_ns: u64 },
    ThreadName([u8; 16]),
}

struct Event {
    slice: Slice,
    thread: libc::pid_t,
    start: u64,
    end: u64,
}

#[derive(Default)]
struct Buffer {
    events: Vec<Event>,
    dropped: u64,
}

static BUFFER: Lock<Buffer> = Lock::new(Buffer { events: Vec::new(), dropped: 0 });

thread_local! {
    /// Zero until the thread's first event.
    static THREAD: Cell<libc::pid_t> = const { Cell::new(0) };
}

pub fn thread_id() -> libc::pid_t {
    syscall!(syscall(libc::SYS_gettid)).unwrap_or(0) as libc::pid_t
}

pub struct Paths {
    wanted: OwnedText,
    /// The file that the process `claimant` got. Its forked children claim their own.
    claimed: OwnedText,
    claimant: u32,
}

pub fn begin(wanted: &CStr) -> Option<Paths> {
    let paths = claim(wanted).and_then(|claimed| {
        Ok(Paths {
            wanted: OwnedText::new(wanted.to_bytes())?,
            claimed,
            claimant: std::process::id(),
        })
    });
    paths.inspect_err(|&error| complain(wanted, error)).ok()
}

fn complain(path: &CStr, error: Errno) {
    output::say_failed(format_args!("write the trace {}", printable(path.to_bytes())), error);
}

/// Adds a slice of the calling thread's time.
#[inline]
pub fn add(slice: Slice, start: u64, end: u64) {
    if session::current().is_some_and(|session| session.trace.is_some()) {
        if THREAD.get() == 0 {
            let name = scheduling::name(thread::current()).unwrap_or_default();
            THREAD.set(thread_id());
            add_for(THREAD.get(), Slice::ThreadName(name), 0, 0);
        }
        add_for(THREAD.get(), slice, start, end);
    }
}

/// Runs `action`, whose slices belong to another thread.
pub fn on_behalf_of(thread: libc::pid_t, action: impl FnOnce()) {
    let own = THREAD.replace(thread);
    action();
    THREAD.set(own);
}

fn add_for(thread: libc::pid_t, slice: Slice, start: u64, end: u64) {
    let Buffer { events, dropped } = &mut *BUFFER.lock();
    if events.len() == BUFFERED_EVENTS
        || events.try_reserve_exact(BUFFERED_EVENTS - events.len()).is_err()
    {
        *dropped += 1;
        return;
    }
    events.push(Event { slice, thread, start, end });
    if events.len() == BUFFERED_EVENTS / 4 {
        watchdog::wake();
    }
}

/// # Safety
/// There must be no other thread.
pub unsafe fn after_fork() {
    // SAFETY: the caller's promise. The old buffer may be half made, so it is not dropped.
    std::mem::forget(std::mem::take(&mut *unsafe { BUFFER.seize() }));
    THREAD.set(0);
}

/// The watchdog's side.
#[derive(Default)]
pub struct TraceFile {
    /// Set once the file has been made.
    path: OwnedText,
    /// Where the closing brackets begin.
    len: u64,
    has_failed: bool,
    dropped: u64,
    spare: Vec<Event>,
    /// Sorted by address.
    names: Vec<(usize, String)>,
}

impl TraceFile {
    pub fn flush(&mut self) {
        let Some(paths) = session::current().and_then(|session| session.trace.as_ref()) else {
            return;
        };
        let mut events = std::mem::take(&mut self.spare);
        {
            let mut buffer = BUFFER.lock();
            std::mem::swap(&mut buffer.events, &mut events);
            self.dropped += std::mem::take(&mut buffer.dropped);
        }
        for chunk in events.chunks(EVENTS_PER_WRITE) {
            if self.has_failed || self.len > LARGEST_FILE || self.attempt(paths, chunk).is_err() {
                self.dropped += chunk.len() as u64;
            }
        }
        if self.len > LARGEST_FILE || self.len == 0 {
            let _ = self.attempt(paths, &[]);
        }
        events.clear();
        self.spare = events;
    }

    pub fn close(&mut self) {
        self.flush();
        if let (Some(path), 1..) = (self.path.get(), self.dropped) {
            let (path, count) = (printable(path.to_bytes()), self.dropped);
            output::say(format_args!("{count} events did not fit in the trace {path}"));
        }
    }

    fn attempt(&mut self, paths: &Paths, events: &[Event]) -> Result {
        let outcome = self.write(paths, events);
        if let Err(error) = outcome
            && !std::mem::replace(&mut self.has_failed, true)
        {
            complain(paths.wanted.get().unwrap_or_default(), error);
            // A full disk may have cut the last write short.
            let _ = self.write(paths, &[]);
        }
        outcome
    }

    fn write(&mut self, paths: &Paths, events: &[Event]) -> Result {
        let (mut page, pid) = (Page::default(), std::process::id());
        if self.path.get().is_none() {
            self.path = match paths.claimant == pid {
                true => OwnedText::new(paths.claimed.get().unwrap_or_default().to_bytes()),
                false => claim(paths.wanted.get().unwrap_or_default()),
            }?;
        }
        if self.len == 0 {
            let command = quoted(session::current().map_or("", |session| &session.command));
            write!(
                page,
                r#"{{"traceEvents":[{{"ph":"M","pid":{pid},"name":"process_name","args":{{"name":{command}}}}}"#
            )?;
        }
        for event in events {
            write!(page, ",\n{{\"pid\":{pid},\"tid\":{},", event.thread)?;
            self.describe(event, &mut page)?;
        }
        let len = self.len + page.0.len() as u64;
        writeln!(page, "\n],\"otherData\":{{\"dropped_events\":{}}}}}", self.dropped)?;

        let file = output::open(self.path.get().ok_or(Errno::ENOENT)?, 0)?;
        syscall!(lseek(file.as_raw_fd(), self.len as i64, libc::SEEK_SET))?;
        output::write_all(file.as_raw_fd(), &page.0)?;
        syscall!(ftruncate(file.as_raw_fd(), self.len as i64 + page.0.len() as i64))?;
        self.len = len;
        Ok(())
    }

    fn describe(&mut self, event: &Event, page: &mut Page) -> Result {
        match event.slice {
            Slice::ThreadName(name) => {
                let name = quoted(CStr::from_bytes_until_nul(&name).unwrap_or_default().to_bytes());
                return Ok(write!(
                    page,
                    r#""ph":"M","name":"thread_name","args":{{"name":{name}}}}}"#
                )?);
            }
            Slice::Phase(phase) => {
                let name =
                    PHASES.iter().find(|(known, _)| *known == phase).map_or("", |(_, name)| name);
                write!(page, r#""cat":"phase","name":"{name}""#)?;
            }
            Slice::Callback(Callback { source, address }) => {
                let (name, source) = (self.name(address)?, source_text(source));
                write!(page, r#""cat":"callback","name":{name},"args":{{"type":"{source}"}}"#)?;
            }
            Slice::Job { kind, wait_ns } => {
                let (name, wait) = (source_text(Source::Request(kind)), microseconds(wait_ns));
                write!(page, r#""cat":"job","name":"{name}","args":{{"queued_us":{wait}}}"#)?;
            }
        }
        let (start, length) = (microseconds(event.start), microseconds(event.end - event.start));
        Ok(write!(page, r#","ph":"X","ts":{start},"dur":{length}}}"#)?)
    }

    /// A function's name, as a JSON string.
    fn name(&mut self, address: usize) -> Result<&str> {
        if self.names.len() == MOST_NAMES {
            self.names.clear();
        }
        let index = match self.names.binary_search_by_key(&address, |(known, _)| *known) {
            Ok(index) => index,
            Err(index) => {
                let name = output::format(format_args!("{}", quoted(&symbols::name(address)?)))?;
                self.names.try_reserve(1)?;
                self.names.insert(index, (address, name));
                index
            }
        };
        Ok(&self.names[index].1)
    }
}

fn microseconds(ns: u64) -> impl Display {
    fmt::from_fn(move |out| write!(out, "{}.{:03}", ns / 1000, ns % 1000))
}

/// The first process to find the wanted file empty gets it. Each other makes `NAME.PID.EXTENSION`.
fn claim(wanted: &CStr) -> Result<OwnedText> {
    let file = output::open(wanted, libc::O_CREAT)?;
    // A record lock, unlike `flock`'s, is not inherited by a child that is forked meanwhile.
    syscall!(lockf(file.as_raw_fd(), libc::F_LOCK, 0))?;
    if syscall!(lseek(file.as_raw_fd(), 0, libc::SEEK_END))? == 0 {
        output::write_all(file.as_raw_fd(), "{")?;
        return OwnedText::new(wanted.to_bytes());
    }
    let wanted = wanted.to_bytes();
    let dot = wanted.iter().rposition(|byte| b"./".contains(byte)).filter(|&at| wanted[at] == b'.');
    let (stem, extension) = wanted.split_at(dot.unwrap_or(wanted.len()));
    let mut suffix = Page::default();
    loop {
        // If that name is taken, by this process before an `exec` or in an earlier run, the id is repeated.
        write!(suffix, ".{}", std::process::id())?;
        let mut path = alloc::try_vec(wanted.len() + suffix.0.len())?;
        path.extend([stem, suffix.0.as_bytes(), extension].into_iter().flatten());
        let path = OwnedText::new(&path)?;
        match output::open(path.get().unwrap_or_default(), libc::O_CREAT | libc::O_EXCL) {
            Err(Errno::EEXIST) => {}
            made => return made.map(|_| path),
        }
    }
}
