//! File system requests. Each export hands `request` a closure, which runs at once if there is no
//! callback and on the pool otherwise.

mod attributes;
mod contents;
mod copy;
mod directories;
mod links;
mod listing;
mod request;
mod results;
mod transfer;

pub use request::Fs;
