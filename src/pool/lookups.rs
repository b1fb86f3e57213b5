//! In a pool of exact size, name look-ups, which can hang for seconds, get at most half the threads.

use super::job::Ticket;
use crate::mem::{List, Ptr};
use crate::sys::sync::{Mutex, lock};

#[derive(Default)]
struct State {
    running: usize,
    postponed: List<Ticket>,
}

// SAFETY: the list is used only under the mutex, and its tickets are out of the queue.
unsafe impl Send for State {}

#[derive(Default)]
pub struct Lookups(Mutex<State>);

impl Lookups {
    /// Returns whether `ticket` may start. If not, `next` will hand it to a thread that finishes one.
    pub fn admit(&self, ticket: Ptr<Ticket>, pool_size: usize) -> bool {
        let mut state = lock(&self.0);
        let has_room = state.running < pool_size.div_ceil(2);
        if has_room {
            state.running += 1;
        } else {
            state.postponed.push_back(ticket);
        }
        has_room
    }

    /// Called after each look-up.
    pub fn next(&self) -> Option<Ptr<Ticket>> {
        let mut state = lock(&self.0);
        let next = state.postponed.pop_front();
        state.running -= usize::from(next.is_none());
        next
    }
}
