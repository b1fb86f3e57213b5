//! A loop's inotify descriptor, and the way from its events to the trees that they concern.

use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::ptr;

use super::UV_CHANGE;
use super::node::Node;
use super::path::PathBuffer;
use super::tree::Tree;
use super::watches::{Subscription, Watches};
use crate::abi::{Errno, Result};
use crate::event_loop::{Loop, Service};
use crate::handles::owner;
use crate::mem::{List, Ptr, contains};
use crate::reactor::{Events, Watcher};
use crate::sys::fd;
use crate::sys::inotify::{self, LONGEST_EVENT};

/// A flood of events leaves the rest of the loop a turn after this many reads.
const READS_PER_TURN: usize = 64;

pub struct Hub {
    event_loop: Ptr<Loop>,
    watcher: Watcher,
    watches: Watches,
    pub trees: List<Tree>,
    untold: List<Tree>,
    /// Counts the descriptors closed: the watch numbers in a batch mean nothing to the next one.
    generation: Cell<usize>,
}
contains!(Hub: Watcher = watcher);
owner!(of_watcher: Watcher => Hub);
owner!(of_subscription: Subscription => Node);

impl Service for Hub {
    fn new(event_loop: Ptr<Loop>) -> Result<Hub> {
        let watcher = Watcher::new(-1, |watcher, events| {
            let hub = of_watcher(watcher);
            events.and_then(|_| hub.read()).unwrap_or_else(|error| hub.fail(error));
        });
        let (watches, trees, untold, generation) = Default::default();
        Ok(Hub { event_loop, watcher, watches, trees, untold, generation })
    }

    /// The parent goes on using the old descriptor, so it is closed before any watch is removed.
    fn after_fork(hub: Ptr<Hub>, event_loop: Ptr<Loop>) -> Result {
        Hub::close(hub, event_loop);
        hub.uproot_all();
        let replant = |tree: Ptr<Tree>| tree.plant().inspect_err(|_| tree.handle.stop());
        hub.trees.iter().map(replant).fold(Ok(()), Result::and)
    }

    fn close(hub: Ptr<Hub>, _: Ptr<Loop>) {
        if let descriptor @ 0.. = hub.abandon_descriptor() {
            let _ = fd::close(descriptor);
        }
    }
}

impl Ptr<Hub> {
    /// See `Watches::subscribe`.
    pub fn subscribe(self, node: Ptr<Node>, path: &CStr, flags: u32) -> Result<bool> {
        if self.watcher.fd.get() < 0 {
            self.watcher.fd.set(inotify::open()?);
            self.event_loop.reactor().watch(self.part(), Events::READ);
        }
        self.watches.subscribe(self.watcher.fd.get(), node.part(), path, flags)
    }

    pub fn unsubscribe(self, node: Ptr<Node>) {
        self.watches.unsubscribe(self.watcher.fd.get(), node.part());
    }

    fn abandon_descriptor(self) -> c_int {
        self.event_loop.unwatch(self.part());
        self.generation.update(|generation| generation + 1);
        self.watcher.fd.replace(-1)
    }

    fn uproot_all(self) {
        self.trees.append(&self.untold);
        self.trees.iter().for_each(|tree| tree.uproot());
    }

    fn read(self) -> Result {
        let (mut batch, mut name) = ([0; 4096], PathBuffer::new());
        let generation = self.generation.get();
        for _ in 0..READS_PER_TURN {
            let len = match fd::read(self.watcher.fd.get(), &mut batch) {
                Err(Errno::EAGAIN) => break,
                read => read?,
            };
            for event in inotify::events(&batch[..len]) {
                self.deliver(event, &mut name);
                if self.generation.get() != generation {
                    return Ok(());
                }
            }
            if len + LONGEST_EVENT <= batch.len() {
                break;
            }
        }
        Ok(())
    }

    fn deliver(self, event: inotify::Event, name: &mut PathBuffer) {
        if event.has(libc::IN_Q_OVERFLOW) {
            return self.trees.visit(&self.untold, |tree| {
                tree.rescan();
                tree.handle.report(ptr::null(), Ok(UV_CHANGE));
            });
        }
        self.watches.tell(event.watch, |subscription| {
            let node = of_subscription(subscription);
            node.tree.hear(node, event, name);
        });
    }

    /// The descriptor is of no use, and is perhaps no longer ours. Handles can be started again.
    #[cold]
    fn fail(self, error: Errno) {
        let descriptor = self.abandon_descriptor();
        if error != Errno::EBADF {
            let _ = fd::close(descriptor);
        }
        self.uproot_all();
        self.trees.visit(&self.untold, |tree| {
            let handle = tree.handle;
            handle.stop();
            handle.report(ptr::null(), Err(error));
        });
    }
}
