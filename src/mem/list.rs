//! Intrusive doubly linked lists: they never allocate, and a member leaves in constant time
//! without knowing which list it is in.
//!
//! A list is a ring through its own head, whose `next` is null while it is empty: every turn of a loop
//! asks that of many lists. Neither a member nor a list that has had one may move.

use std::cell::Cell;
use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::ptr;

use super::{Contains, Parcel, Ptr};

/// A `T`'s place in a `List<T>`. Null pointers mean that it is in none.
#[repr(C)]
pub struct Link<T> {
    next: Cell<*const Link<T>>,
    prev: Cell<*const Link<T>>,
    member: PhantomData<fn(T)>,
}

/// A struct that can be in a list: declare its link with `contains!`.
pub trait Linked: Contains<Link<Self>> + Sized {}
impl<T: Contains<Link<T>>> Linked for T {}

impl<T> Link<T> {
    pub const fn new() -> Self {
        Link { next: Cell::new(ptr::null()), prev: Cell::new(ptr::null()), member: PhantomData }
    }

    pub fn is_linked(&self) -> bool {
        !self.next.get().is_null()
    }

    /// Leaves whichever list this is in, if any.
    #[inline]
    pub fn unlink(&self) {
        let next = self.next.replace(ptr::null());
        if !next.is_null() {
            let prev = self.prev.get();
            follow(next).prev.set(prev);
            // Only a head can be on both sides.
            follow(prev).next.set(select_unpredictable(prev == next, ptr::null(), next));
        }
    }
}

impl<T> Default for Link<T> {
    fn default() -> Self {
        Link::new()
    }
}

#[inline]
fn follow<'a, T>(link: *const Link<T>) -> &'a Link<T> {
    // SAFETY: only links of a ring are followed, and they stay alive and in place until unlinked.
    unsafe { &*link }
}

#[inline]
fn join<T>(first: *const Link<T>, second: *const Link<T>) {
    follow(first).next.set(second);
    follow(second).prev.set(first);
}

#[repr(transparent)]
pub struct List<T>(Link<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        List::new()
    }
}

impl<T> List<T> {
    pub const fn new() -> Self {
        List(Link::new())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.0.is_linked()
    }

    /// The last link of the ring, which a new list lacks so that it can still move.
    #[inline]
    fn last(&self) -> *const Link<T> {
        let last = self.0.prev.get();
        if last.is_null() { &self.0 } else { last }
    }

    /// Moves all of `other` to the back of this list.
    #[inline]
    pub fn append(&self, other: &List<T>) {
        if !other.is_empty() {
            join(self.last(), other.0.next.replace(ptr::null()));
            join(other.0.prev.replace(&other.0), &self.0);
        }
    }
}

impl<T: Linked> List<T> {
    #[inline]
    fn member(&self, link: *const Link<T>) -> Option<Ptr<T>> {
        if ptr::eq(link, &self.0) {
            return None;
        }
        // SAFETY: every link of the ring but the head came from a live `T`.
        unsafe { Some(Ptr::from_raw(link)?.whole()) }
    }

    #[inline]
    pub fn front(&self) -> Option<Ptr<T>> {
        // SAFETY: a head leads to a member, or nowhere.
        unsafe { Some(Ptr::from_raw(self.0.next.get())?.whole()) }
    }

    #[inline]
    pub fn back(&self) -> Option<Ptr<T>> {
        self.member(self.last())
    }

    /// The one that follows `member`, which must be in this list.
    #[inline]
    pub fn after(&self, member: Ptr<T>) -> Option<Ptr<T>> {
        self.member(member.part::<Link<T>>().next.get())
    }

    /// The one that precedes `member`, which must be in this list.
    #[inline]
    pub fn before(&self, member: Ptr<T>) -> Option<Ptr<T>> {
        self.member(member.part::<Link<T>>().prev.get())
    }

    /// Adds `member`, which must be in no list.
    #[inline]
    pub fn push_back(&self, member: Ptr<T>) {
        self.insert(self.last(), member, &self.0);
    }

    /// Adds `member`, which must be in no list.
    pub fn push_front(&self, member: Ptr<T>) {
        self.insert(&self.0, member, if self.is_empty() { &self.0 } else { self.0.next.get() });
    }

    /// Adds `member`, which must be in no list, behind `prev`, or with none at the front.
    #[inline]
    pub fn insert_after(&self, prev: Option<Ptr<T>>, member: Ptr<T>) {
        match prev.map(Ptr::part::<Link<T>>) {
            Some(prev) => self.insert(prev.as_ptr(), member, prev.next.get()),
            None => self.push_front(member),
        }
    }

    #[inline]
    fn insert(&self, prev: *const Link<T>, member: Ptr<T>, next: *const Link<T>) {
        let link = member.part::<Link<T>>();
        debug_assert!(!link.is_linked());
        join(prev, link.as_ptr());
        join(link.as_ptr(), next);
    }

    #[inline]
    pub fn pop_front(&self) -> Option<Ptr<T>> {
        let member = self.front()?;
        member.part::<Link<T>>().unlink();
        Some(member)
    }

    /// The members, in order. Only the one last yielded may leave meanwhile, so run no callbacks.
    pub fn iter(&self) -> impl Iterator<Item = Ptr<T>> {
        let mut upcoming = self.front();
        std::iter::from_fn(move || {
            let member = upcoming?;
            upcoming = self.after(member);
            Some(member)
        })
    }

    /// The members, from the last. None may leave meanwhile.
    #[inline]
    pub fn iter_back(&self) -> impl Iterator<Item = Ptr<T>> {
        std::iter::successors(self.back(), |&member| self.before(member))
    }

    /// As `iter`, for members that may be in no cache. Each miss hides the next member's address, so
    /// this also walks from the back until the two meet, and waits for two misses at a time.
    #[inline(always)]
    pub fn iter_cold(&self) -> impl Iterator<Item = Ptr<T>> {
        let mut scout = self.back();
        self.iter().inspect(move |&member| {
            let ahead = scout.filter(|&scout| scout != member).and_then(|scout| self.before(scout));
            scout = ahead
                .filter(|&ahead| ahead != member)
                .inspect(|&ahead| Parcel::new(ahead, 1).prefetch());
        })
    }

    /// Visits the members that are here now, while callbacks add and remove any of them. Those yet
    /// to be visited wait in `unvisited`, where they survive a callback that never returns.
    #[inline(always)]
    pub fn visit(&self, unvisited: &List<T>, mut visitor: impl FnMut(Ptr<T>)) {
        if let Some(only) =
            self.front().filter(|&first| self.after(first).is_none() && unvisited.is_empty())
        {
            return visitor(only);
        }
        unvisited.append(self);
        while let Some(member) = unvisited.pop_front() {
            self.push_back(member);
            visitor(member);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;
    use crate::mem::contains;

    struct Item {
        id: usize,
        link: Link<Item>,
    }
    contains!(Item: Link<Item> = link);

    #[test]
    fn behaves_as_a_deque() {
        let items: Vec<_> =
            (0..16).map(|id| Ptr::allocate(Item { id, link: Link::new() }).unwrap()).collect();
        let lists = [List::new(), List::new()];
        let mut models = [VecDeque::new(), VecDeque::new()];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let (item, side) = (items[random.usize(..items.len())], random.usize(..2));
            item.link.unlink();
            models.iter_mut().for_each(|model| model.retain(|&id| id != item.id));
            match random.u8(..9) {
                0..3 => (lists[side].push_back(item), models[side].push_back(item.id)).0,
                3..5 => (lists[side].push_front(item), models[side].push_front(item.id)).0,
                5 => assert_eq!(lists[side].pop_front().map(|i| i.id), models[side].pop_front()),
                6 => {
                    lists[side].append(&lists[1 - side]);
                    let moved = std::mem::take(&mut models[1 - side]);
                    models[side].extend(moved);
                }
                7 => {
                    let place = random.usize(..=models[side].len());
                    lists[side].insert_after(lists[side].iter().take(place).last(), item);
                    models[side].insert(place, item.id);
                }
                _ => assert!(!item.link.is_linked()),
            }
            for (list, model) in lists.iter().zip(&models) {
                assert!(list.iter().map(|item| item.id).eq(model.iter().copied()));
                assert!(list.iter_back().map(|item| item.id).eq(model.iter().rev().copied()));
                assert_eq!(list.is_empty(), model.is_empty());
            }
        }
        // SAFETY: the items came from `allocate`, and the lists are not used again.
        items.into_iter().for_each(|item| unsafe { item.free() });
    }
}
