//! This process: its environment, paths, title, descriptors, libraries and resources.

pub mod descriptors;
mod environment;
mod libraries;
mod paths;
mod resources;
pub mod title;
