//! What `uvite run` preloads beside `libuv.so.1`, into the program and all that it starts.
//!
//! - `redirect` takes over the libuv that is built into an official Node.js.
//! - `children` keeps both libraries in the environment of new programs.
//! - `loops` notices whose libuv makes each loop, and says so if it is not ours.
//! - `endings` gets the report out when the process ends without calling `exit`.

mod children;
mod endings;
mod environment;
mod loader;
mod loops;
mod redirect;
mod tell;

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::sync::OnceLock;

use uvite_inspect::{Libraries, as_path};

/// What the process was started with, kept because the program may change its environment.
struct Start {
    libraries: Libraries,
    /// Each `UVITE_NAME=value`.
    settings: Vec<CString>,
}

static START: OnceLock<Start> = OnceLock::new();

#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = at_load;

extern "C" fn at_load() {
    children::prepare();
    endings::prepare();
    let own_file = loader::object_at(at_load as *const _);
    let Some(libraries) = own_file.and_then(|file| Libraries::near_takeover(as_path(file))) else {
        return tell::not_on_uvite(format_args!(
            "cannot find libuv.so.1 near libuvite_takeover.so"
        ));
    };
    let settings = std::env::vars_os()
        .filter(|(name, _)| name.as_bytes().starts_with(b"UVITE_"))
        .filter_map(|(name, value)| {
            CString::new([name.as_bytes(), b"=", value.as_bytes()].concat()).ok()
        })
        .collect();
    redirect::take_over(&START.get_or_init(|| Start { libraries, settings }).libraries.libuv);
}
