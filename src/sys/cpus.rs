//! How many CPUs the process may use.

/// The CPUs in this thread's affinity mask, capped by the cgroup's quota. At least 1.
pub fn usable() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
