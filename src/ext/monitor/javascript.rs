//! In Node.js, the JavaScript behind a blocked callback.
//!
//! All timers share one native callback, so its name says little. Node exports V8's public API, with
//! which a running script can be interrupted to read its stack. The functions are found by their
//! mangled names, which spell out their parameters: a V8 in which those differ is left alone.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::fmt::Write;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;

use super::output::{Page, printable};
use super::symbols::function;
use crate::abi::Result;

const MOST_FRAMES: c_int = 8;
/// `kLineNumber | kColumnOffset | kScriptName | kFunctionName`.
const FRAME_DETAILS: c_int = 0b1111;

/// One thread's JavaScript engine.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Isolate(NonNull<c_void>);

/// V8's reference to a value, or null. It also serves as the `this` of that value's methods.
type Local = *mut c_void;

/// Runs on the isolate's thread, between two steps of a script.
pub type Interruption = extern "C" fn(Isolate, usize);

#[repr(C)]
struct Location {
    line: c_int,
    column: c_int,
}

/// `v8::String::Utf8Value`, with room to spare.
#[repr(C)]
struct Utf8(*const c_char, [usize; 3]);

struct Engine {
    current: unsafe extern "C" fn() -> Option<Isolate>,
    interrupt: unsafe extern "C" fn(Isolate, Interruption, usize),
    stack: unsafe extern "C" fn(Isolate, c_int, c_int) -> Local,
    frame_count: unsafe extern "C" fn(Local) -> c_int,
    frame: unsafe extern "C" fn(Local, Isolate, c_uint) -> Local,
    function_name: unsafe extern "C" fn(Local) -> Local,
    script_name: unsafe extern "C" fn(Local) -> Local,
    location: unsafe extern "C" fn(Local) -> Location,
    /// Only some versions read the last argument, where zero means no options.
    make_utf8: unsafe extern "C" fn(&mut Utf8, Isolate, Local, c_int),
    drop_utf8: unsafe extern "C" fn(&mut Utf8),
}

static ENGINE: OnceLock<Option<Engine>> = OnceLock::new();

/// Looks for V8, once. Until then, and in other programs, there is no current isolate.
pub fn prepare() {
    // SAFETY: each field has the type that its function's name spells out.
    ENGINE.get_or_init(|| unsafe {
        function::<extern "C" fn()>(c"node_module_register")?;
        Some(Engine {
            current: function(c"_ZN2v87Isolate13TryGetCurrentEv")?,
            interrupt: function(c"_ZN2v87Isolate16RequestInterruptEPFvPS0_PvES2_")?,
            stack: function(c"_ZN2v810StackTrace17CurrentStackTraceEPNS_7IsolateEiNS0_17StackTraceOptionsE")?,
            frame_count: function(c"_ZNK2v810StackTrace13GetFrameCountEv")?,
            frame: function(c"_ZNK2v810StackTrace8GetFrameEPNS_7IsolateEj")?,
            function_name: function(c"_ZNK2v810StackFrame15GetFunctionNameEv")?,
            script_name: function(c"_ZNK2v810StackFrame13GetScriptNameEv")?,
            location: function(c"_ZNK2v810StackFrame11GetLocationEv")?,
            make_utf8: function(c"_ZN2v86String9Utf8ValueC1EPNS_7IsolateENS_5LocalINS_5ValueEEE")
                .or_else(|| function(c"_ZN2v86String9Utf8ValueC1EPNS_7IsolateENS_5LocalINS_5ValueEEENS0_12WriteOptionsE"))?,
            drop_utf8: function(c"_ZN2v86String9Utf8ValueD1Ev")?,
        })
    });
}

fn engine() -> Option<&'static Engine> {
    ENGINE.get()?.as_ref()
}

impl Isolate {
    /// The calling thread's.
    #[inline]
    pub fn current() -> Option<Isolate> {
        // SAFETY: it only reads a thread-local variable.
        engine().and_then(|engine| unsafe { (engine.current)() })
    }

    /// Has `interruption` called with `data` as soon as a script is running. Any thread may ask.
    ///
    /// # Safety
    /// The isolate must not be disposed of meanwhile.
    pub unsafe fn interrupt(self, interruption: Interruption, data: usize) {
        if let Some(engine) = engine() {
            // SAFETY: the caller's promise.
            unsafe { (engine.interrupt)(self, interruption, data) };
        }
    }

    /// Adds a line for each of the innermost frames, each after a line break.
    ///
    /// # Safety
    /// Call it only in an `Interruption`, for which V8 opens the scope that holds these references.
    pub unsafe fn write_stack(self, page: &mut Page) -> Result {
        let Some(engine) = engine() else { return Ok(()) };
        // SAFETY: the caller's promise. Only names may be null, and none of this runs a script.
        unsafe {
            let write_name = |page: &mut Page, name: Local| {
                let mut text = Utf8(ptr::null(), [0; 3]);
                (engine.make_utf8)(&mut text, self, name, 0);
                let name = text
                    .0
                    .as_ref()
                    .map(|text| CStr::from_ptr(text))
                    .filter(|name| !name.is_empty());
                let written =
                    write!(page, "{}", printable(name.unwrap_or(c"<anonymous>").to_bytes()));
                (engine.drop_utf8)(&mut text);
                written
            };
            let stack = (engine.stack)(self, MOST_FRAMES, FRAME_DETAILS);
            for index in 0..(engine.frame_count)(stack) {
                let frame = (engine.frame)(stack, self, index as c_uint);
                let Location { line, column } = (engine.location)(frame);
                page.write_str("\n    at ")?;
                write_name(page, (engine.function_name)(frame))?;
                page.write_str(" (")?;
                write_name(page, (engine.script_name)(frame))?;
                write!(page, ":{}:{})", line + 1, column + 1)?;
            }
        }
        Ok(())
    }
}
