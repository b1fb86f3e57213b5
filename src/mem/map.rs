//! Hash maps with fixed hashers: seeding the usual one ends the process if the kernel refuses randomness.

use std::collections::HashMap;
use std::ffi::c_int;
use std::hash::{BuildHasherDefault, DefaultHasher};

pub type NameMap<V> = HashMap<Vec<u8>, V, BuildHasherDefault<DefaultHasher>>;

/// For numbers that the kernel hands out, which a quick hash spreads well enough.
pub type NumberMap<V> = HashMap<c_int, V, rustc_hash::FxBuildHasher>;
