//! Noticing a blocked loop while it is still blocked.

use std::ffi::{c_char, c_int, c_void};

use super::javascript::Isolate;
use super::lock::Lock;
use super::loops::{Call, MONITORS, Monitor, State};
use super::output::{self, Page, Time, source_name, source_text};
use super::{symbols, watchdog};
use crate::abi::{Errno, Result, Status};
use crate::event_loop::{Loop, Source};
use crate::mem::{ConstPtr, OwnedText, Ptr};
use crate::sys::clock::{self, NS_PER_MS};

/// What is blocking a loop. It lasts until the callback returns.
#[repr(C)]
pub struct Blocked {
    /// The loop, only to tell it from others: its own thread is using it.
    pub r#loop: Ptr<Loop>,
    /// How long it has been blocked so far.
    pub blocked_ns: u64,
    /// The type of the handle or request, such as "timer"; or "tick" or "microtask".
    pub source: *const c_char,
    /// The address of the function that is running.
    pub address: *const c_void,
    /// That function's name, or failing that its file and offset.
    pub symbol: *const c_char,
    /// Non-zero if no single call is to blame, but ticks or microtasks that keep queueing more.
    pub is_starved: c_int,
}

/// Called on uvite's own thread, once for each time that a loop is blocked.
pub type BlockedCb = Option<extern "C-unwind" fn(blocked: ConstPtr<Blocked>, arg: *mut c_void)>;

#[derive(Clone, Copy)]
pub struct Watch {
    limit_ns: u64,
    /// Without one, the warning is printed.
    cb: BlockedCb,
    arg: *mut c_void,
    /// When the stall that was last told of began.
    told_of: u64,
}

impl Watch {
    pub fn new(limit_ms: u64, cb: BlockedCb, arg: *mut c_void) -> Watch {
        Watch { limit_ns: limit_ms.saturating_mul(NS_PER_MS), cb, arg, told_of: 0 }
    }
}

/// Held while a program's callback may run.
pub static TELLING: Lock<()> = Lock::new(());

struct Stall {
    watch: Watch,
    event_loop: Ptr<Loop>,
    number: u64,
    call: Call,
    is_starved: bool,
}

pub fn is_task(source: Source) -> bool {
    matches!(source, Source::Tick | Source::Microtask)
}

/// Tells of each loop that is newly blocked, and returns when to look again.
pub fn look() -> u64 {
    let _telling = TELLING.lock();
    loop {
        let mut next = u64::MAX;
        let stall = MONITORS
            .lock()
            .list
            .iter()
            .find_map(|monitor| find(monitor, &mut monitor.state.lock(), &mut next));
        match stall {
            Some(stall) => _ = tell(&stall),
            None => return next,
        }
    }
}

fn find(monitor: &Monitor, state: &mut State, next: &mut u64) -> Option<Stall> {
    let now = clock::now_ns();
    let since = state.tasks.or(state.call).map(|call| call.since);
    for watch in state.watches.iter_mut().flatten().filter(|_| !state.is_closed) {
        let untold = since.filter(|&since| since != watch.told_of);
        // Looking this often is enough to see any stall before its limit is up.
        let due = untold.unwrap_or(now).saturating_add(watch.limit_ns);
        *next = due.min(*next);
        if due <= now {
            watch.told_of = untold?;
            let one_call = state.call.filter(|call| now - call.since >= watch.limit_ns / 2);
            let (event_loop, number) = (monitor.event_loop, monitor.number);
            let call = one_call.or(state.tasks)?;
            return Some(Stall {
                watch: *watch,
                event_loop,
                number,
                call,
                is_starved: one_call.is_none(),
            });
        }
    }
    None
}

fn tell(stall: &Stall) -> Result {
    let Call { callback, since } = stall.call;
    let blocked_ns = clock::now_ns() - since;
    let symbol = symbols::name(callback.address)?;
    let Some(cb) = stall.watch.cb else {
        let (pid, source) = (std::process::id(), source_text(callback.source));
        let cause = match stall.is_starved {
            true => {
                format_args!("a {source} that keeps queueing more, so that nothing else can run")
            }
            false => format_args!("a {source} callback"),
        };
        let (number, time) = (stall.number, Time(blocked_ns));
        output::say(format_args!(
            "process {pid}, loop {number}: blocked for {time} so far by {cause}: {symbol}"
        ));
        // SAFETY: the callback cannot end while its state is locked, and the isolate outlasts it.
        while_blocked(since, |_, isolate| unsafe {
            isolate.interrupt(show_javascript, since as usize)
        });
        return Ok(());
    };
    let symbol = OwnedText::new(symbol.as_bytes())?;
    let blocked = Blocked {
        r#loop: stall.event_loop,
        blocked_ns,
        source: source_name(callback.source).as_ptr(),
        address: callback.address as *const c_void,
        symbol: symbol.get().unwrap_or_default().as_ptr(),
        is_starved: stall.is_starved.into(),
    };
    // SAFETY: `blocked` outlives the call.
    unsafe { Ptr::from_raw(&blocked) }.into_iter().for_each(|blocked| cb(blocked, stall.watch.arg));
    Ok(())
}

/// Runs `action` if a loop is still in the callback that began at `since`, and that is in Node.js.
fn while_blocked<T>(since: u64, action: impl Fn(&Monitor, Isolate) -> T) -> Option<T> {
    MONITORS.lock().list.iter().find_map(|monitor| {
        let state = monitor.state.lock();
        state
            .call
            .filter(|call| call.since == since)
            .and(state.isolate)
            .map(|isolate| action(monitor, isolate))
    })
}

extern "C" fn show_javascript(isolate: Isolate, since: usize) {
    let Some(number) = while_blocked(since as u64, |monitor, _| monitor.number) else { return };
    let mut stack = Page::default();
    // SAFETY: this is an interruption.
    if unsafe { isolate.write_stack(&mut stack) }.is_ok() && !stack.0.is_empty() {
        output::say(format_args!(
            "process {}, loop {number}: its JavaScript is now{}",
            std::process::id(),
            stack.0
        ));
    }
}

/// Removes the program's own watch. Its callback is not running when this returns.
pub fn unwatch(monitor: Ptr<Monitor>) {
    let watch = monitor.state.lock().watches[1].take();
    if watch.is_some() {
        drop(TELLING.lock());
    }
}

/// Has `cb` called when one callback, or one unbroken run of ticks and microtasks, has held the loop
/// for `limit_ms`. It is called while that goes on, from a thread that this starts, so it must not use
/// the loop or any `uvite_monitor_*` function. A NULL `cb` ends the watch, as do `uvite_monitor_stop`
/// and `uv_loop_close`; they wait for a call that is under way. This also does `uvite_monitor_start`.
/// Returns `UV_EINVAL` for a `cb` with a limit of 0.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uvite_monitor_blocked(
    r#loop: Ptr<Loop>,
    limit_ms: u64,
    cb: BlockedCb,
    arg: *mut c_void,
) -> c_int {
    if cb.is_some() && limit_ms == 0 {
        return Errno::EINVAL.0;
    }
    Monitor::of(r#loop).into_iter().for_each(unwatch);
    let watch = || {
        watchdog::start()?;
        Monitor::start(r#loop)?.state.lock().watches[1] = Some(Watch::new(limit_ms, cb, arg));
        watchdog::wake();
        Ok(())
    };
    cb.map_or(Ok(()), |_| watch()).status()
}
