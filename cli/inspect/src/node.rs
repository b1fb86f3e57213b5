//! Decides whether the libuv built into a program can be redirected whole.
//!
//! That is safe only if every way into the built-in copy is an exported function. The official
//! Node.js builds are known to be so: they export all of libuv and inline none of it.

use std::collections::HashSet;

use memchr::memmem;

use crate::{Binary, Function, Obstacle};

/// The bytes that redirecting a function overwrites.
pub const JUMP_SIZE: usize = 14;

/// Each release's `NODE_MODULE_VERSION` and its major version. Electron has other numbers.
const RELEASES: [(u32, u32); 7] =
    [(115, 20), (120, 21), (127, 22), (131, 23), (137, 24), (141, 25), (147, 26)];

/// Added to libuv after 1.46, so an older Node.js does not have them at all.
const RECENT: [&str; 13] = [
    "uv_getrusage_thread",
    "uv_tcp_keepalive_ex",
    "uv_thread_detach",
    "uv_thread_getname",
    "uv_thread_getpriority",
    "uv_thread_setname",
    "uv_thread_setpriority",
    "uv_udp_open_ex",
    "uv_udp_try_send2",
    "uv_utf16_length_as_wtf8",
    "uv_utf16_to_wtf8",
    "uv_wtf8_length_as_utf16",
    "uv_wtf8_to_utf16",
];

/// Node.js 20's own addition. It reads an environment variable and touches no loop, so it can stay.
const NODE_PATCH: &str = "uv__node_patch_is_using_io_uring";

/// What compilers put between functions: `int3`, and the bytes of the long forms of `nop`.
const PADDING: &[u8] = b"\xcc\x90\x66\x2e\x0f\x1f\x00\x40\x44\x80\x84";

/// A Node.js that can be taken over.
pub struct Node<'a> {
    pub major_version: u32,
    pub functions: Vec<Function<'a>>,
}

impl<'a> Node<'a> {
    pub fn resembles(program: &Binary) -> bool {
        program.exports("node_module_register").next().is_some()
    }

    /// Examines a program that has libuv built in.
    pub fn examine(program: &'a Binary, ours: &'a Binary) -> Result<Self, Obstacle<'a>> {
        Self::resembles(program).ok_or(Obstacle::BuiltIn)?;
        let configuration = configuration(program).ok_or(Obstacle::UnknownNode)?;
        let has = |setting: &str| memmem::find(configuration, setting.as_bytes()).is_some();
        let (_, major_version) = RELEASES
            .into_iter()
            .find(|(modules, _)| has(&format!("\"node_module_version\": {modules},")))
            .filter(|_| cfg!(target_arch = "x86_64"))
            .ok_or(Obstacle::UnknownNode)?;
        if !has("\"enable_lto\": false") || has("\"enable_thin_lto\": true") {
            return Err(Obstacle::Inlined);
        }

        let functions: Vec<_> =
            program.libuv_exports().filter(|function| function.name != NODE_PATCH).collect();
        let their_names: HashSet<_> =
            functions.iter().map(|function| function.name).chain(RECENT).collect();
        let our_names: HashSet<_> = ours.libuv_exports().map(|function| function.name).collect();
        if let Some(function) = functions.iter().find(|function| !our_names.contains(function.name))
        {
            return Err(Obstacle::Lacking(function.name));
        }
        if let Some(name) = our_names.difference(&their_names).min() {
            return Err(Obstacle::PartlyExported(name));
        }
        let mut addresses = HashSet::new();
        // A linker that folds identical functions leaves one entry for two names.
        match functions
            .iter()
            .find(|function| !addresses.insert(function.address) || !has_room(program, function))
        {
            Some(function) => Err(Obstacle::NoRoom(function.name)),
            None => Ok(Self { major_version, functions }),
        }
    }
}

/// The text of `process.config`, which every Node.js carries as a constant.
fn configuration(program: &Binary) -> Option<&[u8]> {
    const REACH: usize = 64 << 10;
    let constants = program.constants();
    let at = memmem::find(constants, b"\"enable_lto\": ")?;
    Some(&constants[at.saturating_sub(REACH)..constants.len().min(at + REACH)])
}

fn has_room(program: &Binary, function: &Function) -> bool {
    function.size >= JUMP_SIZE as u64
        || function.address.is_multiple_of(16)
            && program.code(function.address, JUMP_SIZE as u64).is_some_and(|code| {
                code[function.size as usize..].iter().all(|byte| PADDING.contains(byte))
            })
}
