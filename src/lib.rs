//! libuv, rebuilt in Rust. The modules are layers: each uses only those declared above it.
//!
//! The contract with C lives in the parameter types of the exports (see [`mem`]), so an export is
//! `unsafe` only where its types cannot say what the caller owes.

// Under loom, stand-ins leave some of the real things unused.
#![cfg_attr(loom, allow(dead_code, unused_imports))]

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
compile_error!("uvite supports Linux on x86-64 and aarch64 only: not macOS, the BSDs or Windows");

mod abi;

mod mem;

mod sys;

mod os;

mod reactor;

mod event_loop;

mod pool;

mod handles;

mod requests;

mod ext;

mod shutdown;
