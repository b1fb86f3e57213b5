//! Handles whose callback runs once in every turn: the base of idle, prepare and check handles.

use std::cell::Cell;

use super::callback::call;
use super::handle::{Handle, HandleKind};
use super::state::Loop;
use crate::abi::{Errno, Private, Result, assert_layout};
use crate::mem::{Link, List, Ptr, contains};

#[derive(Clone, Copy)]
pub enum HookPhase {
    /// As `Prepare`, but before it, and the loop does not wait while there is one.
    Idle,
    Prepare,
    Check,
}

pub type HookFn = Option<extern "C-unwind" fn(Ptr<Hook>)>;

#[repr(C)]
pub struct Hook {
    base: Handle,
    private: Private<HookState, 3>,
}
assert_layout!(Hook, 120);

#[derive(Default)]
struct HookState {
    callback: Cell<HookFn>,
    link: Link<Hook>,
}
contains!(Hook: Handle = base, Link<Hook> = private as HookState.link);

impl Hook {
    pub fn callback(&self) -> HookFn {
        self.private.callback.get()
    }

    pub fn new(event_loop: Ptr<Loop>, kind: &'static HandleKind) -> Hook {
        Hook { base: Handle::new(event_loop, kind), private: Private::default() }
    }
}

impl Ptr<Hook> {
    /// The hook started last runs first. Starting an active one changes nothing.
    pub fn start(self, phase: HookPhase, callback: HookFn) -> Result {
        if !self.base.is_active() {
            self.base.ensure_open()?;
            self.private.callback.set(Some(callback.ok_or(Errno::EINVAL)?));
            self.base.r#loop.private.hooks.0[phase as usize].hooks.push_front(self);
            self.base.set_active(true);
        }
        Ok(())
    }

    pub fn stop(self) {
        self.private.link.unlink();
        self.base.set_active(false);
    }
}

#[derive(Default)]
struct Phase {
    hooks: List<Hook>,
    unvisited: List<Hook>,
}

impl Phase {
    #[inline(always)]
    fn run(&self) {
        self.hooks.visit(&self.unvisited, |hook| {
            let callback = hook.private.callback.get();
            call!(hook.base, callback(hook));
        });
    }
}

#[derive(Default)]
pub struct Hooks([Phase; 3]);

impl Hooks {
    #[inline]
    pub fn any(&self, phase: HookPhase) -> bool {
        let phase = &self.0[phase as usize];
        !phase.hooks.is_empty() | !phase.unvisited.is_empty()
    }

    /// Returns whether there were any.
    #[inline(always)]
    pub fn run(&self, phase: HookPhase) -> bool {
        let any = self.any(phase);
        if any {
            self.0[phase as usize].run();
        }
        any
    }
}
