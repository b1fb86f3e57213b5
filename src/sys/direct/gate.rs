//! Decides whether calls may skip libc.

use std::ffi::CStr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::entry;
use crate::mem::seldom;
use crate::sys::{objects, procfs, settings};

/// Asking the kernel takes about as long as this many uses would gain, so a brief process never does.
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

/// Counts a piece of work. Call it only on a thread of the program's, since it may open a file.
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
        USES_BEFORE_ASKING => users_choice().unwrap_or_else(kernel_uses_safe_ret),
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
    settings::number::<u32>(c"UVITE_DIRECT").map(|value| value != 0)
}

fn kernel_uses_safe_ret() -> bool {
    const STATE: &CStr = c"/sys/devices/system/cpu/vulnerabilities/spec_rstack_overflow";
    procfs::head(STATE, &mut [0; 128]).is_ok_and(names_safe_ret)
}

fn names_safe_ret(state: &[u8]) -> bool {
    const NAME: &[u8] = b": Safe RET";
    state.windows(NAME.len()).any(|words| words.eq_ignore_ascii_case(NAME))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_guard_that_is_in_use_counts() {
        let in_use = ["Mitigation: safe RET, no microcode", "Vulnerable: Safe RET, no microcode"];
        let others = ["Not affected", "Mitigation: IBPB", "Vulnerable: Microcode, no safe RET"];
        assert!(in_use.iter().all(|state| names_safe_ret(state.as_bytes())));
        assert!(!others.iter().any(|state| names_safe_ret(state.as_bytes())));
    }
}
