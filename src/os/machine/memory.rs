//! How much memory there is, and how much of it this process may have.

use crate::sys::{cgroup, procfs, system};

/// Containers may replace `/proc/meminfo` with their own figures, so it comes before `sysinfo`.
fn amount(name: &str, otherwise: fn(&libc::sysinfo) -> u64) -> u64 {
    // The lines that we need are the first three.
    let mut room = [0; 256];
    let text = procfs::head(c"/proc/meminfo", &mut room).unwrap_or_default();
    match procfs::field(text, name) {
        Some(kib @ 1..) => kib.saturating_mul(1024),
        _ => system::info().map_or(0, |info| otherwise(&info) * u64::from(info.mem_unit)),
    }
}

/// Returns the bytes of memory that programs could take without swapping, or 0 if unknown.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_get_free_memory() -> u64 {
    amount("MemAvailable", |info| info.freeram)
}

/// Returns the bytes of memory that the system has, or 0 if unknown.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_get_total_memory() -> u64 {
    amount("MemTotal", |info| info.totalram)
}

/// Returns the lowest of the limits on this process's memory, in bytes: its cgroup's, `RLIMIT_AS`
/// and `RLIMIT_DATA`. With none set, returns `UINT64_MAX` in a memory cgroup and 0 outside one.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_get_constrained_memory() -> u64 {
    let limits = [libc::RLIMIT_AS, libc::RLIMIT_DATA].map(system::limit);
    limits
        .into_iter()
        .chain([cgroup::memory_limit()])
        .flatten()
        .filter(|&n| n > 0)
        .min()
        .unwrap_or(0)
}

/// Returns the bytes left under the limit of this process's cgroup. If there is no limit, or it is
/// more than the system has, this is `uv_get_free_memory`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_get_available_memory() -> u64 {
    let binds = |limit| (1..=uv_get_total_memory()).contains(&limit);
    cgroup::memory_left(binds).unwrap_or_else(|| uv_get_free_memory())
}
