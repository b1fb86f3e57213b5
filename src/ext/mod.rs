//! What uvite adds to libuv: everything in `uvite.h`.

pub mod monitor;
