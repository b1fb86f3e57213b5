//! Which CPUs, and how many, the process may use.

use std::ffi::c_int;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{cgroup, syscall, system};
use crate::abi::{Errno, Result};

/// A set of CPUs. The kernel refuses one that is smaller than its own, so this is as large as any.
#[derive(PartialEq)]
pub struct CpuSet([u64; 8192 / 64]);

impl CpuSet {
    const EMPTY: CpuSet = CpuSet([0; _]);
    pub const FULL: CpuSet = CpuSet([u64::MAX; _]);

    pub fn only(cpu: c_int) -> Result<CpuSet> {
        let mut set = CpuSet::EMPTY;
        *set.0.get_mut(cpu as usize / 64).ok_or(Errno::EINVAL)? = 1 << (cpu % 64);
        Ok(set)
    }

    /// A set from one flag for each CPU.
    pub fn from_flags(flags: &[u8]) -> CpuSet {
        let mut set = CpuSet::EMPTY;
        for (word, flags) in set.0.iter_mut().zip(flags.chunks(64)) {
            *word = flags.iter().rfold(0, |word, &flag| word << 1 | u64::from(flag != 0));
        }
        set
    }

    /// Writes 1 or 0 for each CPU.
    pub fn to_flags(&self, flags: &mut [u8]) {
        flags.fill(0);
        for (word, flags) in self.0.iter().zip(flags.chunks_mut(64)).filter(|(w, _)| **w != 0) {
            flags.iter_mut().enumerate().for_each(|(bit, flag)| *flag = (word >> bit & 1) as u8);
        }
    }

    pub fn len(&self) -> u64 {
        self.0.iter().filter(|&&word| word != 0).map(|word| u64::from(word.count_ones())).sum()
    }
}

pub fn affinity(thread: libc::pthread_t) -> Result<CpuSet> {
    let mut set = CpuSet::EMPTY;
    let words = set.0.as_mut_ptr().cast();
    // SAFETY: callers pass a live thread, and the size is the set's.
    Errno::check(unsafe { libc::pthread_getaffinity_np(thread, size_of::<CpuSet>(), words) })?;
    Ok(set)
}

pub fn set_affinity(thread: libc::pthread_t, set: &CpuSet) -> Result {
    let words = set.0.as_ptr().cast();
    // SAFETY: callers pass a live thread, and the size is the set's.
    Errno::check(unsafe { libc::pthread_setaffinity_np(thread, size_of::<CpuSet>(), words) })
}

/// The CPU that this thread is running on.
pub fn current() -> Result<c_int> {
    syscall!(sched_getcpu())
}

/// In whole CPUs, as last read. Zero until then.
static QUOTA: AtomicU64 = AtomicU64::new(0);

fn read_quota() -> u64 {
    let quota = cgroup::cpu_quota().unwrap_or(u64::MAX);
    QUOTA.store(quota, Relaxed);
    quota
}

/// Reads the quota for `usable`, the first time. That takes opening files, which a sandbox may kill
/// for. So it is for a process's first loop, where libuv opens one too.
pub fn learn_quota() {
    if QUOTA.load(Relaxed) == 0 {
        read_quota();
    }
}

/// The CPUs in this thread's affinity mask, capped by the cgroups' quotas. At least 1.
pub fn usable_now() -> usize {
    capped_by(|| Some(read_quota()))
}

/// As `usable_now`, but by the quota as last read.
pub fn usable() -> usize {
    capped_by(|| Some(QUOTA.load(Relaxed)).filter(|&quota| quota > 0))
}

/// The CPUs in this thread's affinity mask, whatever the quota.
pub fn allowed() -> usize {
    capped_by(|| None)
}

fn capped_by(quota: impl FnOnce() -> Option<u64>) -> usize {
    let allowed = match affinity(super::thread::current()) {
        Ok(set) => set.len(),
        Err(_) => system::setting(libc::_SC_NPROCESSORS_ONLN).unwrap_or(1) as u64,
    };
    if allowed <= 1 { 1 } else { allowed.min(quota().unwrap_or(allowed)) as usize }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sets_agree_with_libc() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let flags: [u8; 1024] = std::array::from_fn(|_| random.u8(..3) * random.u8(..2));
            let set = CpuSet::from_flags(&flags);
            let mut back = [9; 1024];
            set.to_flags(&mut back);
            assert_eq!(back, flags.map(|flag| flag.min(1)));
            assert_eq!(set.len(), back.iter().map(|&flag| u64::from(flag)).sum());
            // SAFETY: a `cpu_set_t` is plain words, and fewer than ours.
            let holds = |cpu| unsafe { libc::CPU_ISSET(cpu, &*set.0.as_ptr().cast()) };
            assert!((0..1024).all(|cpu| holds(cpu) == (flags[cpu] != 0)));
        }
    }

    #[test]
    fn a_quota_caps_the_count() {
        assert_eq!(capped_by(|| Some(1)), 1);
        assert_eq!(capped_by(|| Some(1 << 20)), allowed());
        assert_eq!(usable_now(), usable());
    }
}
