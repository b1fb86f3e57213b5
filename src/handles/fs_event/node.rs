//! One watched file or folder, and its place among the others of its tree.

use std::cell::{Cell, RefCell};

use super::path::PathBuffer;
use super::tree::Tree;
use super::watches::Subscription;
use crate::abi::Result;
use crate::mem::alloc::try_vec;
use crate::mem::{Link, List, NameMap, Ptr, contains};

/// Which of a folder's entries the program has yet to hear of, because it had no watch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unreported {
    /// It was there at the start.
    ChangesSinceStart,
    /// It has appeared since.
    Everything,
    Nothing,
}

pub struct Node {
    pub tree: Ptr<Tree>,
    /// None for the root, and for a folder between the two halves of a move.
    parent: Cell<Option<Ptr<Node>>>,
    name: RefCell<Vec<u8>>,
    children: RefCell<NameMap<Ptr<Node>>>,
    pub subscription: Subscription,
    pub unreported: Cell<Unreported>,
    /// Its place in the queue of the scan.
    pub link: Link<Node>,
}
contains!(Node: Link<Node> = link, Subscription = subscription);

fn copy(name: &[u8]) -> Result<Vec<u8>> {
    let mut copy = try_vec(name.len())?;
    copy.extend_from_slice(name);
    Ok(copy)
}

impl Node {
    /// A node with no parent and no watch.
    pub fn new(tree: Ptr<Tree>, unreported: Unreported) -> Result<Ptr<Node>> {
        let (parent, name, children, subscription, link) = Default::default();
        let unreported = Cell::new(unreported);
        Ptr::allocate(Node { tree, parent, name, children, subscription, unreported, link })
    }

    pub fn child(&self, name: &[u8]) -> Option<Ptr<Node>> {
        self.children.borrow().get(name).copied()
    }

    pub fn for_each_child(&self, visitor: impl FnMut(Ptr<Node>)) {
        self.children.borrow().values().copied().for_each(visitor);
    }

    pub fn detach(&self) {
        if let Some(parent) = self.parent.take() {
            parent.children.borrow_mut().remove(&*self.name.borrow());
        }
    }
}

impl Ptr<Node> {
    /// Gives the detached `child` a name that is free here, or else destroys it.
    pub fn attach(self, name: &[u8], child: Ptr<Node>) -> Result {
        let insert = || {
            let mut children = self.children.borrow_mut();
            children.try_reserve(1)?;
            child.name.replace(copy(name)?);
            children.insert(copy(name)?, child);
            child.parent.set(Some(self));
            Ok(())
        };
        insert().inspect_err(|_| child.destroy())
    }

    fn lineage(self) -> impl Iterator<Item = Ptr<Node>> {
        std::iter::successors(Some(self), |node| node.parent.get())
    }

    pub fn is_below(self, top: Ptr<Node>) -> bool {
        self.lineage().any(|node| node == top)
    }

    /// Makes `path` that of this folder's `entry`, or of the folder if that is empty, from the root.
    pub fn relative_path(self, entry: &[u8], path: &mut PathBuffer) -> Result {
        path.clear();
        path.prepend(entry)?;
        self.lineage().try_for_each(|node| path.prepend(&node.name.borrow()))
    }

    /// Frees this node and all below it, with no recursion: a tree can be thousands deep.
    pub fn destroy(self) {
        self.detach();
        let doomed = List::new();
        let condemn = |node: Ptr<Node>| {
            node.link.unlink();
            doomed.push_back(node);
        };
        condemn(self);
        while let Some(node) = doomed.pop_front() {
            node.for_each_child(condemn);
            node.tree.hub.unsubscribe(node);
            node.tree.scan.forget(node);
            // SAFETY: `new` allocated the node, and its children no longer follow their `parent`.
            unsafe { node.free() };
        }
    }
}
