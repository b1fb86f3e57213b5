//! libuv, rebuilt in Rust.
