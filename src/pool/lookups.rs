//! In a pool of exact size, name look-ups, which can hang for seconds, get at most half the threads.

use std::collections::VecDeque;

use super::ticket::Ticket;
use crate::sys::sync::{Mutex, lock};

#[derive(Default)]
struct State {
    running: usize,
    postponed: VecDeque<Ticket>,
}

#[derive(Default)]
pub struct Lookups(Mutex<State>);

impl Lookups {
    /// Returns whether `ticket` may start. If not, `next` will hand it to a thread that finishes one.
    pub fn admit(&self, ticket: Ticket, pool_size: usize) -> bool {
        let mut state = lock(&self.0);
        // With no memory to keep it in, running it now is better than losing it.
        let may_start =
            state.running < pool_size.div_ceil(2) || state.postponed.try_reserve(1).is_err();
        if may_start {
            state.running += 1;
        } else {
            state.postponed.push_back(ticket);
        }
        may_start
    }

    /// Called after each look-up.
    pub fn next(&self) -> Option<Ticket> {
        let mut state = lock(&self.0);
        let next = state.postponed.pop_front();
        state.running -= usize::from(next.is_none());
        next
    }
}
