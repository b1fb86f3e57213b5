//! The library's lower layers, built again with the fuzzer's instrumentation. The targets call
//! their exports, as a C program would.

#![allow(unexpected_cfgs, unused, reason = "the layers that use the rest are left out")]

#[path = "../../src/abi/mod.rs"]
mod abi;
#[path = "../../src/requests/names/idna.rs"]
pub mod idna;
#[path = "../../src/mem/mod.rs"]
mod mem;
#[path = "../../src/os/mod.rs"]
mod os;
#[path = "../../src/sys/mod.rs"]
mod sys;
