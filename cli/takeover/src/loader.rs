//! Questions for the dynamic loader.

use std::ffi::{CStr, c_void};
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
pub fn object_at<'a>(address: *const c_void) -> Option<&'a CStr> {
    let object = describe(address)?;
    // SAFETY: getauxval has no preconditions.
    let executable = describe(unsafe { libc::getauxval(libc::AT_PHDR) } as *const c_void)?;
    Some(if object.dli_fbase == executable.dli_fbase {
        EXECUTABLE
    } else {
        // SAFETY: dladdr gives a C string that the loader owns.
        unsafe { CStr::from_ptr(object.dli_fname) }
    })
}

fn describe(address: *const c_void) -> Option<libc::Dl_info> {
    let mut info = std::mem::MaybeUninit::uninit();
    // SAFETY: dladdr accepts any address, and fills `info` when it succeeds.
    unsafe { (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| info.assume_init()) }
}
