//! Requests that run on the pool.

mod fs;
mod names;
mod random;
mod work;
