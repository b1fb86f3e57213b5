//! Letting go of what the library holds for the whole process.

use crate::{ext, os, pool};

/// Waits for the pool's jobs, ends its threads and frees what the library holds outside any loop.
/// Call nothing else afterwards. The waiting also happens when the library is unloaded.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_library_shutdown() {
    ext::monitor::shut_down();
    pool::shut_down(true);
    os::release_args();
}

#[unsafe(link_section = "uvite_load")]
extern "C" fn on_unload() {
    ext::monitor::shut_down();
    pool::shut_down(false);
}

#[used]
#[unsafe(link_section = ".fini_array")]
static ON_UNLOAD: extern "C" fn() = on_unload;
