//! State that a higher layer keeps for each loop, made on first use and released with the loop.

use std::any::{Any, TypeId};
use std::cell::Cell;

use super::state::Loop;
use crate::abi::Result;
use crate::mem::Ptr;

pub trait Service: Any + Sized {
    fn new(event_loop: Ptr<Loop>) -> Result<Self>;

    /// Called by `uv_loop_fork`.
    fn after_fork(_service: Ptr<Self>, _event_loop: Ptr<Loop>) -> Result {
        Ok(())
    }

    /// Called by `uv_loop_close`, just before the service is dropped.
    fn close(_service: Ptr<Self>, _event_loop: Ptr<Loop>) {}
}

struct Header {
    id: TypeId,
    next: Option<Ptr<Header>>,
    after_fork: fn(Ptr<Header>, Ptr<Loop>) -> Result,
    destroy: fn(Ptr<Header>, Ptr<Loop>),
}

#[repr(C)]
struct Entry<S> {
    header: Header,
    service: S,
}

fn entry<S: Service>(header: Ptr<Header>) -> Ptr<Entry<S>> {
    assert!(header.id == TypeId::of::<S>());
    // SAFETY: the header with this id is the start of an `Entry<S>`.
    unsafe { header.cast() }
}

fn service<S: Service>(header: Ptr<Header>) -> Ptr<S> {
    entry::<S>(header).field(|entry| &entry.service)
}

#[derive(Default)]
pub struct Services(Cell<Option<Ptr<Header>>>);

impl Services {
    #[inline]
    fn headers(&self) -> impl Iterator<Item = Ptr<Header>> {
        std::iter::successors(self.0.get(), |header| header.next)
    }

    pub fn after_fork(&self, event_loop: Ptr<Loop>) -> Result {
        self.headers().try_for_each(|header| (header.after_fork)(header, event_loop))
    }

    pub fn close(&self, event_loop: Ptr<Loop>) {
        while let Some(header) = self.0.get() {
            self.0.set(header.next);
            (header.destroy)(header, event_loop);
        }
    }
}

impl Ptr<Loop> {
    /// This loop's `S`, if it has one yet.
    #[inline]
    pub fn existing_service<S: Service>(self) -> Option<Ptr<S>> {
        self.private.services.headers().find(|header| header.id == TypeId::of::<S>()).map(service)
    }

    /// This loop's `S`, which stays in place until the loop closes.
    #[inline]
    pub fn service<S: Service>(self) -> Result<Ptr<S>> {
        self.existing_service().map_or_else(|| self.add_service(), Ok)
    }

    #[cold]
    fn add_service<S: Service>(self) -> Result<Ptr<S>> {
        let new = S::new(self)?;
        let header = Header {
            id: TypeId::of::<S>(),
            next: self.private.services.0.get(),
            after_fork: |header, event_loop| S::after_fork(service(header), event_loop),
            destroy: |header, event_loop| {
                S::close(service(header), event_loop);
                // SAFETY: the entry was allocated below, and the loop has let go of it.
                unsafe { entry::<S>(header).free() };
            },
        };
        let header = Ptr::allocate(Entry { header, service: new })?.field(|entry| &entry.header);
        self.private.services.0.set(Some(header));
        Ok(service(header))
    }
}
