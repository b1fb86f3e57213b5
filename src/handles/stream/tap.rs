//! How a higher layer joins in a stream's work. A stream without taps pays a null check.

use std::cell::Cell;

use super::Stream;
use crate::abi::{Errno, Result};
use crate::event_loop::Flags;
use crate::mem::Ptr;
use crate::reactor::Events;
use crate::sys::socket;

/// A stream has room for one tap in each role.
#[derive(Clone, Copy)]
pub enum Role {
    /// Follows the write queue.
    Meter,
    /// Reads in the program's place.
    Reader,
    /// Writes whenever the write queue is empty.
    Writer,
}

#[derive(Clone, Copy)]
pub enum News {
    /// Inside `uv_write`, so run no callbacks.
    Queued,
    /// Writes have been called back. This is the first error among them.
    Written(Result),
    /// The stream has dealt with these events, or with the refusal to watch it.
    Ready(Result<Events>),
    /// The last news, just before the close callback. The tap must leave.
    Closed,
}

/// Embedded in whatever it tells.
pub struct Tap(pub fn(Ptr<Tap>, News));

type Taps = [Cell<Option<Ptr<Tap>>>; 3];

impl Ptr<Stream> {
    #[inline]
    pub(super) fn taps(self) -> Option<Ptr<Taps>> {
        // SAFETY: only `add_tap` gives a stream an attachment.
        self.base.attachment().get().map(|taps| unsafe { taps.cast() })
    }

    #[inline]
    pub fn tap(self, role: Role) -> Option<Ptr<Tap>> {
        self.taps()?[role as usize].get()
    }

    /// The role must be vacant.
    pub fn add_tap(self, role: Role, tap: Ptr<Tap>) -> Result {
        let taps = self.taps().map_or_else(|| Ptr::allocate(Taps::default()), Ok)?;
        taps[role as usize].set(Some(tap));
        // SAFETY: `()` is found anywhere.
        self.base.attachment().set(Some(unsafe { taps.cast() }));
        Ok(())
    }

    pub fn remove_tap(self, role: Role) {
        if let Some(taps) = self.taps() {
            taps[role as usize].set(None);
        }
    }

    #[inline]
    pub(super) fn tell_taps(self, news: News) {
        if self.taps().is_some() {
            self.tell_each_tap(news);
        }
    }

    #[inline(never)]
    fn tell_each_tap(self, news: News) {
        for role in [Role::Meter, Role::Reader, Role::Writer] {
            if let Some(tap) = self.tap(role) {
                (tap.0)(tap, news);
            }
        }
    }

    pub(super) fn close_taps(self) {
        if let Some(taps) = self.taps() {
            self.tell_each_tap(News::Closed);
            self.base.attachment().set(None);
            // SAFETY: `add_tap` allocated them, and the stream has let go.
            unsafe { taps.free() };
        }
    }

    /// Whether the stream has a peer: it is open, and neither connecting nor listening.
    pub fn is_connected(self) -> bool {
        let is_listening = self.stream_private.listener.get().is_some();
        self.fd() >= 0 && self.connect_req.get().is_none() && !is_listening
    }

    /// Shuts down the writing side, which has nothing queued, if it is a socket's and still open.
    pub fn end_writing(self) -> Result {
        let flags = &self.base.flags;
        if flags.has(Flags::WRITABLE) {
            match socket::shut_down_writing(self.fd()) {
                Ok(()) => flags.insert(Flags::SHUT),
                Err(Errno::ENOTSOCK) => return Ok(()),
                Err(error) => return Err(error),
            }
            flags.remove(Flags::WRITABLE);
        }
        Ok(())
    }
}
