//! Monitoring that the environment asks for, on every loop of a program that knows nothing of it.

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::blocked::{TELLING, Watch};
use super::jobs::TIMINGS;
use super::loops::{MONITORS, Monitor};
use super::{ending, javascript, output, trace, watchdog};
use crate::abi::{Errno, Result};
use crate::event_loop::{self, Loop};
use crate::mem::{OwnedText, Ptr, alloc};
use crate::sys::{environment, procfs, settings, system};

const REPORT: &CStr = c"UVITE_REPORT";
const JSON: &CStr = c"UVITE_JSON";
const TRACE: &CStr = c"UVITE_TRACE";
const WARN_BLOCKED: &CStr = c"UVITE_WARN_BLOCKED";

pub struct Session {
    /// Where each goes, if it is wanted: a path, or null for standard error.
    pub report: Option<OwnedText>,
    pub json: Option<OwnedText>,
    pub trace: Option<trace::Paths>,
    warn_after_ms: Option<u64>,
    /// The start of the command line, before the program could change its title.
    pub command: String,
}

// SAFETY: the strings are never changed or freed.
unsafe impl Sync for Session {}
// SAFETY: likewise.
unsafe impl Send for Session {}

static SESSION: OnceLock<Option<Session>> = OnceLock::new();

#[inline]
pub fn current() -> Option<&'static Session> {
    SESSION.get()?.as_ref()
}

pub fn wants_report() -> bool {
    current().is_some_and(|session| session.report.is_some() || session.json.is_some())
}

#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = at_load;

/// In one section with `on_unload`, so that a process with no use for the library touches few pages.
#[unsafe(link_section = "uvite_load")]
extern "C" fn at_load() {
    if environment::entries().any(|entry| entry.starts_with(b"UVITE_")) {
        watch_if_asked();
    }
}

/// Allocates nothing, since the program may yet replace the allocator.
#[cold]
#[inline(never)]
fn watch_if_asked() {
    if [REPORT, JSON, TRACE, WARN_BLOCKED].into_iter().any(is_on) {
        event_loop::on_new_loop(|event_loop| {
            watch(event_loop).unwrap_or_else(|error| output::say_failed("monitor a loop", error))
        });
    }
}

fn is_on(name: &CStr) -> bool {
    settings::text(name)
        .get()
        .is_some_and(|value| !matches!(value.to_bytes().trim_ascii(), b"" | b"0"))
}

fn watch(event_loop: Ptr<Loop>) -> Result {
    let mut failure = Ok(());
    let Some(session) =
        SESSION.get_or_init(|| Session::begin().map_err(|error| failure = Err(error)).ok())
    else {
        return failure;
    };
    let watch = session.warn_after_ms.map(|ms| Watch::new(ms, None, std::ptr::null_mut()));
    Monitor::start(event_loop)?.state.lock().watches[0] = watch;
    watchdog::start()?;
    watchdog::wake();
    ending::catch_signals();
    Ok(())
}

impl Session {
    fn begin() -> Result<Session> {
        let warn_after_ms = settings::number(WARN_BLOCKED).filter(|&ms| ms > 0);
        if warn_after_ms.is_none() && is_on(WARN_BLOCKED) {
            output::say(format_args!(
                "UVITE_WARN_BLOCKED is not a whole number of milliseconds, so it is ignored"
            ));
        }
        if warn_after_ms.is_some() {
            javascript::prepare();
        }
        let mut trace = destination(TRACE)?;
        if trace.take_if(|path| path.get().is_none()).is_some() {
            output::say(format_args!("UVITE_TRACE is not the path of a file, so it is ignored"));
        }
        let mut room = [0; 200];
        let len = procfs::head(c"/proc/self/cmdline", &mut room).map_or(0, <[u8]>::len);
        room.iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b' ');
        let command =
            output::format(format_args!("{}", output::printable(room[..len].trim_ascii_end())))?;
        // Claimed at once, so that no child can come first.
        let trace = trace.as_ref().and_then(OwnedText::get).and_then(trace::begin);
        ending::finish_at_exit()?;
        Ok(Session {
            report: destination(REPORT)?,
            json: destination(JSON)?,
            trace,
            warn_after_ms,
            command,
        })
    }
}

/// A path is made absolute, since the program may change its folder.
fn destination(name: &CStr) -> Result<Option<OwnedText>> {
    let value = settings::text(name);
    let Some(value) = value.get().filter(|_| is_on(name)).map(CStr::to_bytes) else {
        return Ok(None);
    };
    if matches!(value.trim_ascii(), b"-" | b"1") {
        return Ok(Some(OwnedText::default()));
    }
    let mut path = alloc::try_vec(libc::PATH_MAX as usize + 1 + value.len())?;
    if !value.starts_with(b"/") {
        let mut room = [MaybeUninit::uninit(); libc::PATH_MAX as usize];
        path.extend_from_slice(system::working_directory(&mut room)?.to_bytes());
        path.push(b'/');
    }
    path.extend_from_slice(value);
    OwnedText::new(&path).map(Some)
}

/// A forked child starts with figures of zero, and gets a watchdog of its own if it runs a loop.
pub fn prepare_for_forks() -> Result {
    static IS_PREPARED: AtomicBool = AtomicBool::new(false);

    extern "C" fn before() {
        std::mem::forget(MONITORS.lock());
    }
    extern "C" fn in_parent() {
        // SAFETY: `before` forgot this guard.
        drop(unsafe { MONITORS.regain() });
    }
    extern "C" fn in_child() {
        // SAFETY: `before` forgot the list's guard, this is the only thread, and what the other locks
        // guard is only counts, in memory that is never moved.
        unsafe {
            let mut monitors = MONITORS.regain();
            monitors.forgotten = 0;
            monitors.list.iter().for_each(|monitor| monitor.state.seize().after_fork());
            TIMINGS.seize().fill(Default::default());
            TELLING.seize();
            ending::CATCHING.seize();
            trace::after_fork();
        }
        watchdog::after_fork();
    }

    if IS_PREPARED.swap(true, Relaxed) {
        return Ok(());
    }
    // SAFETY: the handlers allocate nothing, and take no lock that a missing thread could hold.
    Errno::check(unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) })
        .inspect_err(|_| IS_PREPARED.store(false, Relaxed))
}
