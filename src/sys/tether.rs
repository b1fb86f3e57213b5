//! Waking a thread on the waker's own CPU. Linux has no call for that, so the thread's affinity is
//! narrowed for the moment of its wake-up.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use libc::pthread_t;

use super::cpus::{self, CpuSet};
use super::{syscall, thread};
use crate::abi::{Errno, Result};

/// A service's filter often kills for setting an affinity, and none can be asked whether it would.
pub fn is_filtered() -> bool {
    syscall!(prctl(libc::PR_GET_SECCOMP)) != Ok(0)
}

/// Runs `wake` while `sleeper` may use only this CPU. On an error it has not run. It is one if the two
/// threads' affinities differ, since someone has then placed them on purpose.
pub fn with_tether(sleeper: pthread_t, wake: impl FnOnce()) -> Result {
    let shared = cpus::affinity(thread::current());
    let shared = shared.as_ref().map_err(|&error| error)?;
    has_affinity(sleeper, shared).ok_or(Errno::EINVAL)?;
    let to_restore = if is_unlimited(sleeper, shared)? { &CpuSet::FULL } else { shared };
    confine_here(sleeper)?;
    wake();
    let _ = cpus::set_affinity(sleeper, to_restore);
    follow_change(sleeper, shared);
    Ok(())
}

// A set takes 1 KiB of the stack, so these keep theirs to themselves.

#[inline(never)]
fn has_affinity(thread: pthread_t, set: &CpuSet) -> bool {
    cpus::affinity(thread).as_ref() == Ok(set)
}

#[inline(never)]
fn confine_here(sleeper: pthread_t) -> Result {
    cpus::set_affinity(sleeper, &CpuSet::only(cpus::current()?)?)
}

/// A tool such as `taskset -a` may have gone through the threads meanwhile.
#[inline(never)]
fn follow_change(sleeper: pthread_t, earlier: &CpuSet) {
    if let Ok(own) = &cpus::affinity(thread::current())
        && own != earlier
    {
        let _ = cpus::set_affinity(sleeper, own);
    }
}

/// Whether `set`, the sleeper's, is all that the kernel would grant. Such a thread has to be given
/// every CPU again, or it would miss those that the machine or its cpuset gains later.
fn is_unlimited(sleeper: pthread_t, set: &CpuSet) -> Result<bool> {
    /// The size of the last set asked about, above the answer.
    static LAST: AtomicU64 = AtomicU64::new(0);
    let last = LAST.load(Relaxed);
    if last >> 1 == set.len() {
        return Ok(last & 1 == 1);
    }
    cpus::set_affinity(sleeper, &CpuSet::FULL)?;
    let answer = has_affinity(sleeper, set);
    if !answer {
        cpus::set_affinity(sleeper, set)?;
    }
    LAST.store(set.len() << 1 | u64::from(answer), Relaxed);
    Ok(answer)
}

#[cfg(test)]
mod tests {
    use std::os::unix::thread::JoinHandleExt;
    use std::sync::mpsc;

    use super::*;

    /// Runs `test` on a thread of its own, with another that sleeps, and the affinity of both.
    fn with_sleeper(test: fn(pthread_t, &CpuSet)) {
        let caller = std::thread::spawn(move || {
            let (_alive, end) = mpsc::channel::<()>();
            let sleeper = std::thread::spawn(move || end.recv());
            test(sleeper.as_pthread_t(), &cpus::affinity(thread::current()).unwrap());
        });
        caller.join().unwrap();
    }

    fn this_cpu() -> CpuSet {
        CpuSet::only(cpus::current().unwrap()).unwrap()
    }

    #[test]
    fn the_sleeper_has_one_cpu_for_just_its_wake_up() {
        with_sleeper(|sleeper, shared| {
            let mut count = 0;
            with_tether(sleeper, || count = cpus::affinity(sleeper).unwrap().len()).unwrap();
            assert_eq!(count, 1);
            assert!(has_affinity(sleeper, shared) && has_affinity(thread::current(), shared));
        });
    }

    #[test]
    fn a_limit_on_both_threads_stays() {
        with_sleeper(|sleeper, _| {
            let limit = this_cpu();
            for each in [sleeper, thread::current()] {
                cpus::set_affinity(each, &limit).unwrap();
            }
            (0..2).for_each(|_| with_tether(sleeper, || ()).unwrap());
            assert!(has_affinity(sleeper, &limit));
        });
    }

    #[test]
    fn a_limit_that_both_get_meanwhile_stays() {
        with_sleeper(|sleeper, _| {
            let limit = this_cpu();
            let set = |each| cpus::set_affinity(each, &limit).unwrap();
            with_tether(sleeper, || [thread::current(), sleeper].into_iter().for_each(set))
                .unwrap();
            assert!(has_affinity(sleeper, &limit));
        });
    }

    #[test]
    fn threads_that_were_placed_apart_are_left_alone() {
        with_sleeper(|sleeper, shared| {
            cpus::set_affinity(thread::current(), &this_cpu()).unwrap();
            assert_eq!(with_tether(sleeper, || ()).is_ok(), shared.len() == 1);
            assert!(has_affinity(sleeper, shared));
        });
    }
}
