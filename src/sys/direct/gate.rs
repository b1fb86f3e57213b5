//! Decides whether calls may skip libc.

use std::arch::x86_64::__cpuid;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::entry;
use crate::mem::seldom;
use crate::sys::{objects, settings};

/// A virtual machine is slow to say what its processor is, so a brief process never asks.
const USES_BEFORE_ASKING: usize = 100;

static USES: AtomicUsize = AtomicUsize::new(0);
/// Where libc lies, if it may be skipped. The range is empty until both ends are set.
static START: AtomicUsize = AtomicUsize::new(usize::MAX);
static END: AtomicUsize = AtomicUsize::new(0);

/// Never for a function that a tool has wrapped, as sanitizers and proxies do: they have to see it.
#[inline(always)]
pub fn may_skip(function: *const ()) -> bool {
    (START.load(Relaxed)..END.load(Relaxed)).contains(&function.addr())
}

/// Counts a piece of work. Not for a signal handler, since it may take the loader's lock.
#[inline(always)]
pub fn note_use() {
    if seldom(USES.load(Relaxed) <= USES_BEFORE_ASKING) {
        count_use();
    }
}

#[cold]
#[inline(never)]
fn count_use() {
    let is_wanted = match USES.fetch_add(1, Relaxed) {
        0 => users_choice() == Some(true),
        USES_BEFORE_ASKING => users_choice().unwrap_or_else(gets_safe_ret_by_default),
        _ => false,
    };
    if is_wanted
        && !entry::has_shadow_stack()
        && let Some(libc) = objects::extent_of_libc()
    {
        START.store(libc.start, Relaxed);
        END.store(libc.end, Relaxed);
    }
}

fn users_choice() -> Option<bool> {
    settings::switch(c"UVITE_DIRECT")
}

/// The kernel's own word on it is in a file, and a sandbox may kill a program that opens one.
fn gets_safe_ret_by_default() -> bool {
    const AMD_NAMES_START: u32 = u32::from_le_bytes(*b"Auth");
    __cpuid(0).ebx == AMD_NAMES_START && is_zen_1_to_4(__cpuid(1).eax)
}

fn is_zen_1_to_4(signature: u32) -> bool {
    let (base_family, extended_family) = (signature >> 8 & 0xf, signature >> 20 & 0xff);
    matches!(base_family + extended_family, 0x17 | 0x19)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_families_that_need_the_guard_count() {
        let [piledriver, zen_2, zen_4, zen_5] = [0x60_0f20, 0x83_0f10, 0xa1_0f11, 0xb0_0f21];
        assert!(is_zen_1_to_4(zen_2) && is_zen_1_to_4(zen_4));
        assert!(!is_zen_1_to_4(piledriver) && !is_zen_1_to_4(zen_5));
    }
}
