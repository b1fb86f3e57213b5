//! Reading a whole directory at once, in order.

use std::cell::Cell;
use std::ffi::{CStr, c_int};

use super::directories::Dirent;
use super::request::FsType::*;
use super::request::{Call, Fs, FsCb};
use crate::abi::{Errno, Result};
use crate::event_loop::Loop;
use crate::mem::{Out, Ptr, Text, alloc};
use crate::sys::directory::Entries;

/// Most directories have no more entries, and so their lists never have to grow.
const FIRST_ROOM: usize = 32;
const USUAL_NAME_SIZE: usize = 16;

/// The entries of a directory, in two allocations however many there are.
#[derive(Default)]
pub struct Listing {
    /// Every name, each with its NUL.
    names: Vec<u8>,
    items: Vec<Item>,
    taken: Cell<usize>,
}

struct Item {
    /// The first bytes of the name, which settle most comparisons.
    prefix: u64,
    start: usize,
    len: u32,
    file_type: u8,
}

impl Listing {
    fn read(path: &CStr) -> Result<Listing> {
        let (mut entries, mut listing) = (Entries::open(path)?, Listing::default());
        while let Some(entry) = entries.read()? {
            listing.add(entry.name.to_bytes_with_nul(), entry.file_type)?;
        }
        let name = |item: &Item| &listing.names[item.start..][..item.len as usize];
        listing.items.sort_unstable_by(|one, other| {
            one.prefix.cmp(&other.prefix).then_with(|| name(one).cmp(name(other)))
        });
        Ok(listing)
    }

    fn add(&mut self, name: &[u8], file_type: u8) -> Result {
        let mut prefix = [0; 8];
        prefix.iter_mut().zip(name).for_each(|(to, from)| *to = *from);
        let (prefix, start, len) =
            (u64::from_be_bytes(prefix), self.names.len(), name.len() as u32);
        if self.items.is_empty() {
            self.items.try_reserve(FIRST_ROOM)?;
            self.names.try_reserve(FIRST_ROOM * USUAL_NAME_SIZE)?;
        }
        self.names.try_reserve(name.len())?;
        self.names.extend_from_slice(name);
        alloc::try_push(&mut self.items, Item { prefix, start, len, file_type })
    }

    fn take_next(&self) -> Option<Dirent> {
        let item = self.items.get(self.taken.get())?;
        self.taken.update(|taken| taken + 1);
        Some(Dirent::new(self.names[item.start..].as_ptr().cast(), item.file_type))
    }
}

impl Fs {
    fn store_listing(&self) -> Result<usize> {
        let listing = Listing::read(self.path())?;
        let count = listing.items.len();
        if count > 0 {
            self.ptr.set(Ptr::allocate(listing)?.as_ptr().cast());
        }
        Ok(count)
    }

    fn listing(&self) -> Option<Ptr<Listing>> {
        // SAFETY: in a request of this type, `ptr` is null or from `store_listing`.
        unsafe { Ptr::from_raw(self.ptr.get().cast()).filter(|_| self.fs_type == UV_FS_SCANDIR) }
    }

    pub fn release_listing(&self) {
        if let Some(listing) = self.listing() {
            self.ptr.take();
            // SAFETY: `store_listing` allocated it, and the request has let go of it.
            unsafe { listing.free() };
        }
    }
}

/// Lists a directory, but for `.` and `..`, in the byte order of the names. The result is the number
/// of entries, which `uv_fs_scandir_next` yields. `flags` is unused.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_scandir(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    path: Text,
    _flags: c_int,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_SCANDIR, cb).path(path).run(|fs| fs.store_listing())
}

/// Stores the next entry that `uv_fs_scandir` has found, whose name is valid until the next call.
/// Returns `UV_EOF` after the last, or the request's error if it failed.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_scandir_next(req: Ptr<Fs>, ent: Out<Dirent>) -> c_int {
    if req.result.get() < 0 {
        return req.result.get() as c_int;
    }
    let Some(next) = req.listing().and_then(|listing| listing.take_next()) else {
        req.release_listing();
        return Errno::EOF.0;
    };
    ent.write(next);
    0
}
