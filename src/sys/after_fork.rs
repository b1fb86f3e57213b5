//! Repairing the library's state in a forked child.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use crate::abi::{Errno, Result};

/// A function to run in each forked child. It must be async-signal-safe, and harmless to run twice.
pub struct AfterFork {
    repair: extern "C" fn(),
    is_arranged: AtomicBool,
}

impl AfterFork {
    pub const fn new(repair: extern "C" fn()) -> AfterFork {
        AfterFork { repair, is_arranged: AtomicBool::new(false) }
    }

    pub fn arrange(&self) -> Result {
        if !self.is_arranged.load(SeqCst) {
            // SAFETY: the function is a safe one, and lives as long as the library.
            Errno::check(unsafe { libc::pthread_atfork(None, None, Some(self.repair)) })?;
            self.is_arranged.store(true, SeqCst);
        }
        Ok(())
    }
}
