//! The notifications that wait to be opened, in order.
//!
//! They arrive in a heap. Taking from a large one misses the cache at each level, so a round that
//! begins with many sorts them instead.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::abi::Result;
use crate::mem::{Parcel, Ptr, alloc};
use crate::reactor::Letter;

const MANY: usize = 256;
/// How many places ahead a letter is fetched, with the lines of its handle before it.
const LOOK_AHEAD: usize = 8;
const HANDLE_LINES: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub round: u64,
    pub rank: u64,
    pub letter: Ptr<Letter>,
}

/// Both parts always have room for every notifier.
#[derive(Default)]
pub struct Agenda {
    arrivals: BinaryHeap<Reverse<Item>>,
    /// Only a loop with many notifiers has this. The first is at the end.
    #[allow(clippy::box_collection, reason = "the loop has room for one word")]
    sorted: Option<Box<Vec<Reverse<Item>>>>,
}

impl Agenda {
    pub fn make_room(&mut self, notifiers: usize) -> Result {
        if notifiers > MANY && self.sorted.is_none() {
            self.sorted = Some(alloc::try_box(Vec::new())?);
        }
        if let Some(sorted) = &mut self.sorted {
            sorted.try_reserve(notifiers - sorted.len())?;
        }
        Ok(self.arrivals.try_reserve(notifiers - self.arrivals.len())?)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.arrivals.is_empty() && !self.is_crowded()
    }

    /// Whether a round that began with many is under way.
    #[inline]
    pub fn is_crowded(&self) -> bool {
        self.sorted.as_ref().is_some_and(|sorted| !sorted.is_empty())
    }

    #[inline]
    pub fn push(&mut self, item: Item) {
        self.arrivals.push(Reverse(item));
    }

    #[inline]
    pub fn begin_round(&mut self) {
        if self.arrivals.len() > MANY {
            self.sort();
        }
    }

    #[cold]
    fn sort(&mut self) {
        if let Some(sorted) = &mut self.sorted {
            sorted.extend(self.arrivals.drain());
            sorted.sort_unstable();
        }
    }

    /// Takes the first item, unless it comes after this rank of this round.
    #[inline]
    pub fn pop(&mut self, round: u64, rank: u64) -> Option<Item> {
        let (arrival, sorted) =
            (self.arrivals.peek(), self.sorted.as_ref().and_then(|all| all.last()));
        let Reverse(first) = *arrival.max(sorted)?;
        if (first.round, first.rank) > (round, rank) {
            return None;
        } else if arrival > sorted {
            self.arrivals.pop();
        } else if let Some(sorted) = &mut self.sorted {
            sorted.pop();
            if let Some(Reverse(upcoming)) = sorted.iter().nth_back(LOOK_AHEAD) {
                Parcel::new(upcoming.letter, HANDLE_LINES).prefetch();
            }
        }
        Some(first)
    }

    pub fn retain(&mut self, keeps: impl Fn(Ptr<Letter>) -> bool) {
        self.arrivals.retain(|Reverse(item)| keeps(item.letter));
        self.sorted.iter_mut().for_each(|sorted| sorted.retain(|Reverse(item)| keeps(item.letter)));
    }
}
