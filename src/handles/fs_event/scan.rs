//! Watching and listing the queued folders of a tree, in steps so small that the loop goes on.
//!
//! A folder is watched before it is listed, so each entry is either found or has an event.

use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::ptr;

use super::node::{Node, Unreported};
use super::path::PathBuffer;
use super::tree::Tree;
use super::{FsEvent, UV_CHANGE, UV_RENAME};
use crate::abi::{Errno, Result, Stat, Timespec};
use crate::event_loop::{Alarm, AlarmKind};
use crate::handles::owner;
use crate::mem::{List, Ptr};
use crate::sys::clock::{self, NS_PER_MS};
use crate::sys::directory::{Entries, Entry};
use crate::sys::file::Target;
use crate::sys::stat::stat;

/// Inside `uv_fs_event_start`: enough for most projects, whose events are then all the kernel's own.
const FIRST_SLICE_NS: u64 = 10 * NS_PER_MS;
const SLICE_NS: u64 = NS_PER_MS;
const STEPS_PER_CLOCK_READ: usize = 32;

pub struct Scan {
    pub alarm: Alarm,
    queue: List<Node>,
    listing: Cell<Option<Listing>>,
    /// When the handle was started, on the clock that stamps files. None until that call returns,
    /// as there is nothing to report before then.
    since: Cell<Option<Timespec>>,
}
owner!(of_alarm: Alarm => Tree);

struct Listing {
    folder: Ptr<Node>,
    entries: Entries,
    unreported: Unreported,
}

/// Events or an error to report. Its name is in the path buffer, if it fitted.
struct Finding {
    folder: Ptr<Node>,
    is_named: bool,
    events: Result<c_int>,
}

impl Finding {
    fn of(
        folder: Ptr<Node>,
        entry: &[u8],
        events: Result<c_int>,
        name: &mut PathBuffer,
    ) -> Option<Finding> {
        if events == Ok(0) {
            return None;
        }
        let is_named = folder.relative_path(entry, name).is_ok() && !name.get().is_empty();
        Some(Finding { folder, is_named, events })
    }
}

static ALARM: AlarmKind =
    AlarmKind { expire: |_| {}, ring: |alarm| of_alarm(alarm).handle.scan_slice() };

/// Yields until `length_ns` have passed.
fn slice(length_ns: u64) -> impl Iterator<Item = usize> {
    let end = clock::now_ns() + length_ns;
    (1..).take_while(move |step| step % STEPS_PER_CLOCK_READ != 0 || clock::now_ns() < end)
}

impl Scan {
    pub fn new() -> Scan {
        let (queue, listing, since) = Default::default();
        Scan { alarm: Alarm::new(&ALARM), queue, listing, since }
    }

    /// Lets go of a node that is about to be freed.
    pub fn forget(&self, node: Ptr<Node>) {
        self.listing.set(self.listing.take().filter(|listing| listing.folder != node));
    }

    fn has_work(&self) -> bool {
        let listing = self.listing.take();
        let is_listing = listing.is_some();
        self.listing.set(listing);
        is_listing || !self.queue.is_empty()
    }

    /// What a file's times say has happened to it since the start.
    fn events_since_start(&self, file: &Stat) -> c_int {
        let is_recent = |time: Timespec| {
            // Some file systems round times down to an even second.
            let slack = if time.tv_nsec == 0 { 2 } else { 0 };
            let time = (time.tv_sec.saturating_add(slack), time.tv_nsec);
            self.since.get().is_some_and(|since| time >= (since.tv_sec, since.tv_nsec))
        };
        let was_written = is_recent(file.st_mtim) && !is_recent(file.st_birthtim);
        match is_recent(file.st_ctim) {
            false => 0,
            true if was_written && !file.is(libc::S_IFDIR) => UV_CHANGE,
            true => UV_RENAME,
        }
    }
}

impl Ptr<FsEvent> {
    fn scan_slice(self) {
        let mut name = PathBuffer::new();
        for _ in slice(SLICE_NS) {
            // The last callback may have stopped or restarted the handle.
            let Some(tree) = self.private.get() else { return };
            tree.give_up_moving();
            if !tree.scan.has_work() {
                return self.base.r#loop.cancel_alarm(tree.part());
            }
            tree.schedule_scan();
            if let Some(Finding { is_named, events, .. }) = tree.step(&mut name) {
                self.report(if is_named { name.get().as_ptr() } else { ptr::null() }, events);
            }
        }
    }
}

impl Ptr<Tree> {
    pub fn schedule_scan(self) {
        if !self.scan.alarm.is_set() {
            self.handle.base.r#loop.set_alarm(self.part(), 0);
        }
    }

    pub fn enqueue(self, node: Ptr<Node>) {
        if !node.link.is_linked() {
            self.scan.queue.push_back(node);
        }
        self.schedule_scan();
    }

    /// Scans what can be scanned at once. It runs no callbacks.
    pub fn begin_scan(self, root: Ptr<Node>) -> Result {
        self.scan.since.take();
        self.enqueue(root);
        let (mut path, to_report) = (PathBuffer::new(), List::new());
        let scanned =
            slice(FIRST_SLICE_NS).take_while(|_| self.scan.has_work()).try_for_each(|_| {
                match self.step(&mut path) {
                    Some(Finding {
                        folder,
                        events: Err(Errno::EACCES | Errno::ENAMETOOLONG),
                        ..
                    }) => {
                        // One such folder is no reason to watch none: it fails again, with a callback.
                        folder.link.unlink();
                        to_report.push_back(folder);
                        Ok(())
                    }
                    finding => finding.map_or(Ok(()), |finding| finding.events.map(drop)),
                }
            });
        self.scan.queue.append(&to_report);
        let libc::timespec { tv_sec, tv_nsec } = clock::read(libc::CLOCK_REALTIME_COARSE)?;
        self.scan.since.set(Some(Timespec { tv_sec, tv_nsec }));
        scanned
    }

    /// Looks at one entry, or opens one folder.
    fn step(self, path: &mut PathBuffer) -> Option<Finding> {
        let Some(mut listing) = self.scan.listing.take() else {
            let folder = self.scan.queue.pop_front()?;
            return match self.open(folder, path) {
                Err(Errno::ENOENT | Errno::ENOTDIR | Errno::ELOOP) if !self.is_adrift() => {
                    // It has gone or moved, which its parent hears of.
                    if Some(folder) != self.root.get() {
                        folder.destroy();
                    }
                    None
                }
                events => Finding::of(folder, b"", events, path),
            };
        };
        let Listing { folder, unreported, .. } = listing;
        let finding = match listing.entries.read().transpose()? {
            Ok(entry) => {
                let events = self.examine(folder, &entry, unreported, path);
                Finding::of(folder, entry.name.to_bytes(), events, path)
            }
            Err(error) => return Finding::of(folder, b"", Err(error), path),
        };
        self.scan.listing.set(Some(listing));
        finding
    }

    fn locate<'a>(
        self,
        folder: Ptr<Node>,
        entry: &[u8],
        path: &'a mut PathBuffer,
    ) -> Result<&'a CStr> {
        folder.relative_path(entry, path)?;
        path.prepend(self.root_path().to_bytes())?;
        Ok(path.get())
    }

    /// Watches `folder` and begins to list it. Returns what has happened to the folder itself unseen,
    /// which is the only trace of an entry removed from it.
    fn open(self, folder: Ptr<Node>, path: &mut PathBuffer) -> Result<c_int> {
        let was_watched = folder.subscription.is_active();
        if self.is_adrift() {
            return if was_watched { Ok(0) } else { Err(Errno::ENOENT) };
        }
        let path = self.locate(folder, b"", path)?;
        if Some(folder) != self.root.get() {
            let is_other =
                self.hub.subscribe(folder, path, libc::IN_ONLYDIR | libc::IN_DONT_FOLLOW)?;
            if is_other && was_watched {
                folder.unreported.set(Unreported::Everything);
            }
        }
        let entries = Entries::open(path)?;
        folder.for_each_child(|child| self.enqueue(child));
        let unreported = folder.unreported.replace(Unreported::Nothing);
        self.scan.listing.set(Some(Listing { folder, entries, unreported }));
        if unreported == Unreported::ChangesSinceStart && self.scan.since.get().is_some() {
            return Ok(self.scan.events_since_start(&stat(Target::Link(path))?));
        }
        Ok(0)
    }

    /// Queues an entry that is a folder. Returns what has happened to the entry unseen.
    fn examine(
        self,
        folder: Ptr<Node>,
        entry: &Entry,
        unreported: Unreported,
        path: &mut PathBuffer,
    ) -> Result<c_int> {
        let name = entry.name.to_bytes();
        let is_initial = unreported == Unreported::ChangesSinceStart;
        let needs_times = is_initial && self.scan.since.get().is_some();
        let file = match entry.file_type {
            libc::DT_DIR => None,
            known if known != libc::DT_UNKNOWN && !needs_times => None,
            _ => self.locate(folder, name, path).and_then(|path| stat(Target::Link(path))).ok(),
        };
        let is_folder = file.map_or(entry.file_type == libc::DT_DIR, |file| file.is(libc::S_IFDIR));
        if is_folder {
            self.discover(
                folder,
                name,
                if is_initial { unreported } else { Unreported::Everything },
            )?;
        }
        Ok(match (unreported, file) {
            (Unreported::Everything, _) => UV_RENAME,
            (Unreported::ChangesSinceStart, Some(file)) => self.scan.events_since_start(&file),
            _ => 0,
        })
    }
}
