//! Entering the kernel, and leaving the return predictor free of its addresses.

use std::arch::{asm, naked_asm};
use std::ffi::{c_int, c_long};

use crate::mem::seldom;
use crate::sys::{cancellation, errno};

/// How many addresses the predictor of a Zen processor holds.
const PREDICTOR_DEPTH: usize = 32;
const LAST_ERRNO: c_long = 4095;

/// Makes a system call, as libc's `syscall` does.
///
/// # Safety
/// The arguments must be right for the call, and `has_shadow_stack` must be false.
#[inline(always)]
pub unsafe fn plain(number: c_long, arguments: &[usize; 6]) -> c_long {
    // SAFETY: the caller's promise.
    with_errno(unsafe { enter(number, arguments) })
}

/// As `plain`, but a cancellation point.
///
/// # Safety
/// As for `plain`.
#[inline(always)]
pub unsafe fn cancellable(number: c_long, arguments: &[usize; 6]) -> c_long {
    // SAFETY: the caller's promise, and `enter` takes no lock and owns nothing.
    with_errno(unsafe { cancellation::during(|| enter(number, arguments)) })
}

/// As `cancellable`, for a call whose fourth argument is a timeout: a mere look needs only a check.
///
/// # Safety
/// As for `plain`.
#[inline(always)]
pub unsafe fn cancellable_wait(number: c_long, arguments: &[usize; 6]) -> c_long {
    if arguments[3] != 0 {
        // SAFETY: the caller's promise.
        return unsafe { cancellable(number, arguments) };
    }
    cancellation::point();
    // SAFETY: the caller's promise.
    unsafe { plain(number, arguments) }
}

#[inline(always)]
fn with_errno(result: c_long) -> c_long {
    if seldom((-LAST_ERRNO..0).contains(&result)) {
        errno().set(-result as c_int);
        return -1;
    }
    result
}

// SAFETY: it keeps the C calling convention. The frame pointer lets a signal handler unwind from any
// instruction, as cancellation and profilers do.
#[unsafe(naked)]
unsafe extern "C-unwind" fn enter(number: c_long, arguments: &[usize; 6]) -> c_long {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "mov rax, rdi",
        "mov rdi, [rsi]",
        "mov rdx, [rsi + 16]",
        "mov r10, [rsi + 24]",
        "mov r8, [rsi + 32]",
        "mov r9, [rsi + 40]",
        "mov rsi, [rsi + 8]",
        "syscall",
        // These calls never return. A `ret` that is predicted to end one runs no further than `int3`.
        ".rept {depth}",
        "call 2f",
        "int3",
        "2:",
        ".endr",
        "leave",
        ".cfi_def_cfa rsp, 8",
        ".cfi_restore rbp",
        "ret",
        ".cfi_endproc",
        depth = const PREDICTOR_DEPTH,
    )
}

/// Whether the processor checks that each call returns.
pub fn has_shadow_stack() -> bool {
    let mut top = 0usize;
    // SAFETY: this only reads a register, and does nothing where there is none.
    unsafe { asm!("rdsspq {}", inout(reg) top, options(nomem, nostack, preserves_flags)) };
    top != 0
}
