//! Requests that run on the pool.

mod work;
