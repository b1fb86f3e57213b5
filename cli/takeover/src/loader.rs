//! Questions for the dynamic loader.

use std::ffi::{CStr, c_int, c_void};
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

pub const EXECUTABLE: &CStr = c"/proc/self/exe";

/// A function of type `F` in a library loaded after this one.
pub struct Next<F> {
    name: &'static CStr,
    address: AtomicPtr<c_void>,
    signature: PhantomData<F>,
}

impl<F: Copy> Next<F> {
    /// # Safety
    /// `F` is the type of a pointer to the function `name`.
    pub const unsafe fn new(name: &'static CStr) -> Self {
        Self { name, address: AtomicPtr::new(null_mut()), signature: PhantomData }
    }

    /// Looks the function up, once. Do that at load time if it is needed after a `fork` or in a signal handler.
    pub fn find(&self) -> Option<F> {
        if self.found().is_none() {
            self.address.store(symbol(libc::RTLD_NEXT, self.name), Relaxed);
        }
        self.found()
    }

    pub fn found(&self) -> Option<F> {
        let address = self.address.load(Relaxed);
        // SAFETY: `new`'s caller vouched for the type.
        (!address.is_null()).then(|| unsafe { std::mem::transmute_copy(&address) })
    }
}

/// The address of `name`, or null. `scope` comes from `loaded`, or is one of the `RTLD_*` handles.
pub fn symbol(scope: *mut c_void, name: &CStr) -> *mut c_void {
    // SAFETY: `scope` is a handle and `name` a C string.
    unsafe { libc::dlsym(scope, name.as_ptr()) }
}

/// The handle of a library that is already loaded.
pub fn loaded(path: &CStr) -> Option<*mut c_void> {
    // SAFETY: `path` is a C string, and RTLD_NOLOAD runs no code.
    let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOLOAD | libc::RTLD_LAZY) };
    (!handle.is_null()).then_some(handle)
}

/// The file that the code at `address` came from. The name lasts while that code stays loaded.
///
/// `dladdr` would also search the file's symbols, which in Node takes half a millisecond.
pub fn object_at<'a>(address: *const c_void) -> Option<&'a CStr> {
    struct Query<'a>(u64, Option<&'a CStr>);

    unsafe extern "C" fn visit(
        info: *mut libc::dl_phdr_info,
        _: usize,
        query: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader describes a loaded object, and hands our query back.
        let (info, Query(address, found)) = unsafe { (&*info, &mut *query.cast::<Query>()) };
        // SAFETY: these are its program headers and its name.
        let (segments, name) = unsafe {
            (
                std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()),
                CStr::from_ptr(info.dlpi_name),
            )
        };
        let holds = |segment: &libc::Elf64_Phdr| {
            segment.p_type == libc::PT_LOAD
                && address.wrapping_sub(info.dlpi_addr).wrapping_sub(segment.p_vaddr)
                    < segment.p_memsz
        };
        *found =
            segments.iter().any(holds).then_some(if name.is_empty() { EXECUTABLE } else { name });
        found.is_some().into()
    }

    let mut query = Query(address as u64, None);
    // SAFETY: `visit` gets the type that it expects.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut query).cast()) };
    query.1
}
