//! Threads, futexes and bells that block in loom rather than in the kernel, and a fixed machine.

use std::cell::RefCell;
use std::ffi::c_int;
use std::sync::atomic::Ordering::Relaxed;

use loom::thread::{JoinHandle, Thread};

use super::{AtomicU32, yield_now};
use crate::abi::{Errno, Result};

thread_local! {
    static THREADS: RefCell<Vec<Option<JoinHandle<()>>>> = RefCell::default();
    static SLEEPERS: RefCell<Vec<(*const AtomicU32, Thread)>> = RefCell::default();
}

loom::lazy_static! {
    /// How often any bell has rung.
    static ref RINGS: AtomicU32 = AtomicU32::default();
}

/// Begins an execution.
pub fn boot() {
    THREADS.take();
    SLEEPERS.take();
    let _ = &*RINGS;
}

/// Returns once every thread from `thread::spawn` sleeps with no timeout.
pub fn let_others_fall_asleep() {
    while SLEEPERS.with_borrow(Vec::len) < THREADS.with_borrow(Vec::len) {
        yield_now();
    }
}

/// The descriptors are real, so the kernel still decides what a wait finds.
pub fn ring<T>(write: impl FnOnce() -> Result<T>) -> Result<T> {
    RINGS.fetch_add(1, Relaxed);
    let written = write();
    assert!(written.is_ok(), "the bell is closed");
    futex::wake(&*RINGS);
    written
}

pub fn listen(timeout: c_int, wait: impl Fn(c_int) -> Result<c_int>) -> Result<c_int> {
    loop {
        let rings = RINGS.newest(Relaxed);
        match wait(0)? {
            0 if timeout != 0 => futex::wait(&RINGS, rings, None),
            events => return Ok(events),
        };
    }
}

pub mod futex {
    use std::time::Duration;

    use super::*;

    /// Any timeout may run out as soon as another thread has taken a step.
    pub fn wait(word: &AtomicU32, expected: u32, timeout: Option<Duration>) -> bool {
        if timeout.is_some() {
            yield_now();
        }
        let is_unchanged = word.newest(Relaxed) == expected;
        if is_unchanged && timeout.is_none() {
            SLEEPERS.with_borrow_mut(|sleepers| sleepers.push((word, loom::thread::current())));
            loom::thread::park();
        }
        is_unchanged && timeout.is_some()
    }

    pub use wait as wait_cancellably;

    pub fn wake(word: *const AtomicU32) {
        SLEEPERS.with_borrow_mut(|sleepers| {
            if let Some((_, thread)) = sleepers.extract_if(.., |(at, _)| *at == word).next() {
                thread.unpark();
            }
        });
    }
}

pub mod thread {
    use std::cell::Cell;
    use std::ffi::{CStr, c_void};
    use std::mem::MaybeUninit;

    use libc::pthread_t;

    use super::*;
    use crate::sys::thread::Entry;

    loom::thread_local! {
        static ID: Cell<pthread_t> = Cell::new(pthread_t::MAX);
    }

    pub fn spawn(
        id: &mut MaybeUninit<pthread_t>,
        _: usize,
        entry: Entry,
        with: *mut c_void,
    ) -> Result {
        let index = THREADS.with_borrow(Vec::len);
        if index + 1 == loom::MAX_THREADS {
            return Err(Errno::EAGAIN);
        }
        let new = *id.write(index as pthread_t);
        let handle = loom::thread::spawn(move || {
            ID.with(|id| id.set(new));
            entry(with);
        });
        THREADS.with_borrow_mut(|threads| threads.push(Some(handle)));
        Ok(())
    }

    pub fn join(id: pthread_t) -> Result {
        let handle = THREADS.with_borrow_mut(|threads| threads[id as usize].take());
        handle.expect("a thread is joined once").join().map_err(|_| Errno::EINVAL)
    }

    pub fn current() -> pthread_t {
        ID.with(Cell::get)
    }

    pub fn set_name(_: &CStr) -> Result {
        Ok(())
    }
}

pub mod clock {
    /// Time stands still, so no deadline ever comes to the rescue.
    pub fn now_ns() -> u64 {
        0
    }

    pub use now_ns as thread_ns;
}

pub mod cpus {
    pub fn usable() -> usize {
        2
    }

    pub fn allowed() -> usize {
        usable()
    }

    pub fn current() -> crate::abi::Result<std::ffi::c_int> {
        Ok(0)
    }
}
