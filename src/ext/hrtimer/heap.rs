//! A binary heap whose members know their place in it, and so can leave from anywhere.

use std::cell::Cell;

use crate::abi::Result;
use crate::mem::{Ptr, alloc};

/// A deadline, and a serial number that breaks ties.
pub type Key = (u64, u64);

/// Where a member is in its heap, if it is in one.
pub type Place = Cell<Option<usize>>;

#[derive(Default)]
pub struct Heap(Vec<(Key, Ptr<Place>)>);

impl Heap {
    pub fn first(&self) -> Option<(Key, Ptr<Place>)> {
        self.0.first().copied()
    }

    /// Adds `member` or moves it. Only adding can fail.
    pub fn set(&mut self, member: Ptr<Place>, key: Key) -> Result {
        let index = member.get().unwrap_or(self.0.len());
        match self.0.get_mut(index) {
            Some(entry) => entry.0 = key,
            None => alloc::try_push(&mut self.0, (key, member))?,
        }
        self.settle(index);
        Ok(())
    }

    pub fn remove(&mut self, member: Ptr<Place>) {
        if let Some(index) = member.take() {
            self.0.swap_remove(index);
            if index < self.0.len() {
                self.settle(index);
            }
        }
    }

    /// Moves the entry at `index` up or down to where it belongs.
    fn settle(&mut self, mut index: usize) {
        let entry = self.0[index];
        while let Some(next) = self.step(index, entry.0) {
            self.put(index, self.0[next]);
            index = next;
        }
        self.put(index, entry);
    }

    /// The parent or child that has to change places with `key` at `index`.
    fn step(&self, index: usize, key: Key) -> Option<usize> {
        let key_at = |index: &usize| self.0[*index].0;
        let parent = index.checked_sub(1).map(|before| before / 2);
        parent.filter(|parent| key_at(parent) > key).or_else(|| {
            let children = 2 * index + 1..self.0.len().min(2 * index + 3);
            children.min_by_key(key_at).filter(|child| key_at(child) < key)
        })
    }

    fn put(&mut self, index: usize, entry: (Key, Ptr<Place>)) {
        self.0[index] = entry;
        entry.1.set(Some(index));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn agrees_with_a_sorted_set() {
        let members: Vec<_> = (0..100).map(|_| Ptr::allocate(Place::default()).unwrap()).collect();
        let (mut heap, mut model) = (Heap::default(), BTreeSet::<(Key, Ptr<Place>)>::new());
        let mut random = fastrand::Rng::with_seed(1);
        for serial in 0..20_000 {
            let first = heap.first().filter(|_| random.u8(..4) == 0);
            let member = first.map_or(members[random.usize(..members.len())], |first| first.1);
            model.retain(|entry| entry.1 != member);
            if random.u8(..3) == 0 {
                heap.remove(member);
            } else {
                let key = (random.u64(..50), serial);
                heap.set(member, key).unwrap();
                model.insert((key, member));
            }
            assert!(heap.first() == model.first().copied());
        }
        // SAFETY: the members came from `allocate`, and the heap is not used again.
        members.into_iter().for_each(|member| unsafe { member.free() });
    }
}
