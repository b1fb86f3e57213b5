//! A loop's side of signals: who wants each, and turning the counts into callbacks.

use std::cell::Cell;

use super::Signal;
use super::catcher::{self, Interest};
use super::tally::{Number, SIGNALS, Tally};
use crate::abi::{Pid, Result};
use crate::event_loop::{Loop, Notifier, Service};
use crate::handles::owner;
use crate::mem::{List, Ptr, contains};
use crate::reactor::Letter;

/// Hears of each `SIGCHLD`: its sender or 0, and whether it is the last for now.
pub type ChildHook = fn(event_loop: Ptr<Loop>, sender: Pid, is_last: bool);

/// One signal on one loop.
#[derive(Default)]
struct Channel {
    handles: List<Signal>,
    unvisited: List<Signal>,
    subscribers: Cell<usize>,
    delivered: Cell<u64>,
    /// How many had been caught when this poll phase looked. Later ones wait for the next, so that
    /// a stream of signals cannot hold the loop up.
    due: Cell<u64>,
}

pub struct Listener {
    tally: Tally,
    is_known_to_catcher: Cell<bool>,
    log_position: Cell<u64>,
    channels: [Channel; SIGNALS],
    child_hook: Cell<Option<ChildHook>>,
}
contains!(Listener: Tally = tally, Notifier = tally.notifier);
owner!(of_notifier: Notifier => Listener);

impl Service for Listener {
    fn new(event_loop: Ptr<Loop>) -> Result<Listener> {
        let open = |letter: Ptr<Letter>| of_notifier(Notifier::of(letter)).deliver_all();
        Ok(Listener {
            tally: Tally::new(event_loop, Notifier::late(event_loop, open)?),
            is_known_to_catcher: Cell::new(false),
            log_position: Cell::new(0),
            channels: std::array::from_fn(|_| Channel::default()),
            child_hook: Cell::new(None),
        })
    }

    /// What has been caught so far was meant for the parent.
    fn after_fork(listener: Ptr<Listener>, _: Ptr<Loop>) -> Result {
        listener.part::<Notifier>().after_fork();
        listener.log_position.set(listener.tally.logged());
        for number in (1..).map_while(|signum| Number::new(signum).ok()) {
            listener.channel(number).delivered.set(listener.tally.caught(number));
        }
        Ok(())
    }

    fn close(listener: Ptr<Listener>, event_loop: Ptr<Loop>) {
        if listener.is_known_to_catcher.get() {
            catcher::remove(listener.part());
        }
        listener.part::<Notifier>().close(event_loop);
        listener.part::<Notifier>().finish(event_loop);
    }
}

impl Listener {
    fn channel(&self, number: Number) -> &Channel {
        &self.channels[number.index()]
    }

    pub(super) fn handles(&self, number: Number) -> &List<Signal> {
        &self.channel(number).handles
    }

    /// How many of a signal have been delivered, and how many caught.
    pub(super) fn counts(&self, number: Number) -> (u64, u64) {
        (self.channel(number).delivered.get(), self.tally.caught(number))
    }

    fn count_subscriber(&self, number: Number, change: isize) {
        let subscribers = &self.channel(number).subscribers;
        subscribers.update(|count| count.wrapping_add_signed(change));
        self.tally.set_wanted(number, subscribers.get() > 0);
    }
}

impl Ptr<Listener> {
    pub(super) fn subscribe(self, number: Number, interest: Interest) -> Result {
        if !self.is_known_to_catcher.get() {
            catcher::add(self.part())?;
            self.is_known_to_catcher.set(true);
        }
        // In this order, no signal finds the handler installed and nobody listening.
        self.count_subscriber(number, 1);
        catcher::subscribe(number, interest).inspect_err(|_| self.count_subscriber(number, -1))
    }

    pub(super) fn unsubscribe(self, number: Number, interest: Interest) {
        catcher::unsubscribe(number, interest);
        self.count_subscriber(number, -1);
    }

    pub fn watch_children(self, interest: Interest, hook: ChildHook) -> Result {
        self.child_hook.set(Some(hook));
        self.subscribe(Number::CHILD, interest)
    }

    pub fn unwatch_children(self, interest: Interest) {
        self.unsubscribe(Number::CHILD, interest);
    }

    fn deliver_all(self) {
        let logged = self.tally.logged();
        let unsettled = self.tally.take_unsettled();
        unsettled.for_each(|number| self.channel(number).due.set(self.tally.caught(number)));
        for (number, sender) in self.tally.arrivals(self.log_position.replace(logged), logged) {
            self.deliver_next(number, sender);
        }
        unsettled.for_each(|number| while self.deliver_next(number, 0) {});
    }

    /// Returns whether one was due.
    fn deliver_next(self, number: Number, sender: Pid) -> bool {
        let channel = self.field(|listener| listener.channel(number));
        let ordinal = channel.delivered.get() + 1;
        if ordinal > channel.due.get() {
            return false;
        }
        channel.delivered.set(ordinal);
        if let Some(hook) = self.child_hook.get().filter(|_| number == Number::CHILD) {
            hook(self.tally.event_loop, sender, ordinal == channel.due.get());
        }
        if !channel.handles.iter().is_sorted_by_key(|handle| handle.rank()) {
            sort(&channel.handles, channel.handles.iter().count());
        }
        channel.handles.visit(&channel.unvisited, |handle| handle.deliver(ordinal));
        true
    }
}

/// A merge sort. Left until a signal comes, it lets handles start in constant time.
fn sort(handles: &List<Signal>, count: usize) {
    if count < 2 {
        return;
    }
    let (left, right) = (List::new(), List::new());
    (0..count / 2).map_while(|_| handles.pop_front()).for_each(|handle| left.push_back(handle));
    right.append(handles);
    sort(&left, count / 2);
    sort(&right, count - count / 2);
    while let (Some(first), Some(second)) = (left.front(), right.front()) {
        let lesser = if first.rank() < second.rank() { first } else { second };
        lesser.private.link.unlink();
        handles.push_back(lesser);
    }
    handles.append(&left);
    handles.append(&right);
}
