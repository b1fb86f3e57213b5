//! All that one started handle watches, and what each event does to it.

use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::ptr;

use super::hub::Hub;
use super::node::{Node, Unreported};
use super::path::PathBuffer;
use super::scan::Scan;
use super::{FsEvent, UV_CHANGE, UV_RENAME};
use crate::abi::{Result, Stat};
use crate::event_loop::Alarm;
use crate::mem::alloc::try_box;
use crate::mem::{Link, OwnedText, Ptr, contains};
use crate::sys::file::{self, Target};
use crate::sys::inotify::Event;
use crate::sys::stat::stat;

pub struct Tree {
    pub handle: Ptr<FsEvent>,
    pub hub: Ptr<Hub>,
    link: Link<Tree>,
    /// As the program gave it.
    path: OwnedText,
    /// Only a recursive watch of a folder has one.
    top: Option<Box<Top>>,
    pub root: Cell<Option<Ptr<Node>>>,
    root_has_moved: Cell<bool>,
    /// The folder that has just been moved away, perhaps to elsewhere in the tree, and its cookie.
    moving: Cell<Option<(u32, Ptr<Node>)>>,
    pub scan: Scan,
}
contains!(Tree: Link<Tree> = link, Alarm = scan.alarm);

struct Top {
    /// Absolute, so that the process may change its working directory.
    path: OwnedText,
    stat: Stat,
}

impl Top {
    fn find(path: &CStr) -> Result<Option<Box<Top>>> {
        let stat = stat(Target::Path(path))?;
        stat.is(libc::S_IFDIR)
            .then(|| try_box(Top { path: file::real_path(path)?, stat }))
            .transpose()
    }
}

fn events_of(event: Event) -> c_int {
    const CHANGES: u32 = libc::IN_ATTRIB | libc::IN_MODIFY;
    let flag = |bits, flag| if event.has(bits) { flag } else { 0 };
    flag(CHANGES, UV_CHANGE) | flag(!CHANGES, UV_RENAME)
}

impl Tree {
    /// A tree that watches nothing until it is planted.
    pub fn new(handle: Ptr<FsEvent>, path: &CStr, is_recursive: bool) -> Result<Ptr<Tree>> {
        let tree = Ptr::allocate(Tree {
            handle,
            hub: handle.base.r#loop.service()?,
            link: Link::new(),
            path: OwnedText::new(path.to_bytes())?,
            top: if is_recursive { Top::find(path)? } else { None },
            root: Cell::new(None),
            root_has_moved: Cell::new(false),
            moving: Cell::new(None),
            scan: Scan::new(),
        })?;
        tree.hub.trees.push_back(tree);
        Ok(tree)
    }

    pub fn path(&self) -> &CStr {
        self.path.get().unwrap_or_default()
    }

    /// The path by which the root is found.
    pub fn root_path(&self) -> &CStr {
        self.top.as_ref().and_then(|top| top.path.get()).unwrap_or(self.path())
    }

    /// Whether the root is no longer at its path, so that nothing below it can be looked up.
    pub fn is_adrift(&self) -> bool {
        let is_in_place = |top: &Top| {
            stat(Target::Path(self.root_path())).is_ok_and(|found| found.is_same_file(&top.stat))
        };
        self.root_has_moved.get() && !self.top.as_deref().is_some_and(is_in_place)
    }

    /// Takes the folder that has been moved away to have left the tree.
    pub fn give_up_moving(&self) {
        if let Some((_, node)) = self.moving.take() {
            node.destroy();
        }
    }

    pub fn uproot(&self) {
        self.give_up_moving();
        if let Some(root) = self.root.take() {
            root.destroy();
        }
    }
}

impl Ptr<Tree> {
    pub fn plant(self) -> Result {
        let root = Node::new(self, Unreported::ChangesSinceStart)?;
        self.root.set(Some(root));
        self.hub.subscribe(root, self.root_path(), 0)?;
        if self.top.is_some() { self.begin_scan(root) } else { Ok(()) }
    }

    pub fn destroy(self) {
        self.uproot();
        self.handle.base.r#loop.cancel_alarm(self.part());
        self.link.unlink();
        // SAFETY: `new` allocated the tree; its handle has let go of it, and it has no nodes.
        unsafe { self.free() };
    }

    /// Has every folder compared with the disk again, after events were lost.
    pub fn rescan(self) {
        if let Some(root) = self.root.get().filter(|_| self.top.is_some()) {
            self.enqueue(root);
        }
    }

    /// Acts on an event of one of the tree's nodes, and then reports it.
    pub fn hear(self, node: Ptr<Node>, event: Event, name: &mut PathBuffer) {
        if self.moving.get().is_some_and(|(_, moving)| node.is_below(moving)) {
            // Should it arrive in the tree after all, it is then new, and is reported in full.
            return self.give_up_moving();
        }
        let named = if !event.name.is_empty() {
            node.relative_path(event.name, name)
        } else if Some(node) == self.root.get() {
            self.root_has_moved.update(|has_moved| has_moved || event.has(libc::IN_MOVE_SELF));
            name.clear();
            name.prepend(self.path().to_bytes().rsplit(|byte| *byte == b'/').next().unwrap_or(b""))
        } else if event.has(libc::IN_UNMOUNT) {
            self.enqueue(node);
            node.relative_path(b"", name)
        } else {
            // The folder above hears of the same change, with a name.
            return;
        };
        let is_folder = self.top.is_some() && event.has(libc::IN_ISDIR) && !event.name.is_empty();
        let followed = if is_folder { self.follow(node, event) } else { Ok(()) };
        let name = named.map_or(ptr::null(), |()| name.get().as_ptr());
        self.handle.report(name, followed.map(|()| events_of(event)));
    }

    /// Does to the children of `parent` what `event` says has happened to a folder there.
    fn follow(self, parent: Ptr<Node>, event: Event) -> Result {
        let child = parent.child(event.name);
        if event.has(libc::IN_MOVED_FROM) {
            self.give_up_moving();
            self.moving
                .set(child.inspect(|child| child.detach()).map(|child| (event.cookie, child)));
            self.schedule_scan();
            // An exchange of two folders looks like two moves, yet leaves both names in use.
            if self.root_has_moved.get() {
                return Ok(());
            }
        } else if event.has(libc::IN_DELETE) {
            child.into_iter().for_each(Ptr::<Node>::destroy);
            return Ok(());
        } else if event.has(libc::IN_ATTRIB) && child.is_none_or(|it| it.subscription.is_active()) {
            // New permissions matter only to a folder that could not be watched.
            return Ok(());
        } else if let Some((cookie, moved)) = self.moving.get()
            && cookie == event.cookie
        {
            self.moving.take();
            child.into_iter().for_each(Ptr::<Node>::destroy);
            parent.attach(event.name, moved)?;
        }
        self.discover(parent, event.name, Unreported::Everything).map(|child| self.enqueue(child))
    }

    /// The child of that name, which is made and queued if there is none.
    pub fn discover(
        self,
        parent: Ptr<Node>,
        name: &[u8],
        unreported: Unreported,
    ) -> Result<Ptr<Node>> {
        parent.child(name).map(Ok).unwrap_or_else(|| {
            let child = Node::new(self, unreported)?;
            parent.attach(name, child)?;
            self.enqueue(child);
            Ok(child)
        })
    }
}
