//! A queue in place of crossbeam's, whose every operation is one `SeqCst` step.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::atomic::Ordering::SeqCst;

use crossbeam_deque::Steal;

use super::AtomicU32;

pub struct Injector<T> {
    /// Loom changes threads only before an atomic operation, so what follows one is part of it.
    step: AtomicU32,
    items: RefCell<VecDeque<T>>,
}

impl<T> Injector<T> {
    pub fn new() -> Self {
        Injector { step: AtomicU32::default(), items: RefCell::default() }
    }

    pub fn push(&self, item: T) {
        self.step.fetch_add(1, SeqCst);
        self.items.borrow_mut().push_back(item);
    }

    pub fn steal(&self) -> Steal<T> {
        self.step.fetch_add(1, SeqCst);
        self.items.borrow_mut().pop_front().map_or(Steal::Empty, Steal::Success)
    }

    pub fn len(&self) -> usize {
        self.step.load(SeqCst);
        self.items.borrow().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}
