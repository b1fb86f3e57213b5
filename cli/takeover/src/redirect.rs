//! Takes over a built-in libuv by overwriting the entry of each function with a jump to ours.
//!
//! This runs before the program's own constructors, so the built-in copy has no state yet.

use std::ffi::{CStr, CString};
use std::io;

use uvite_inspect::{Binary, JUMP_SIZE, Node};

use crate::loader::{self, EXECUTABLE};
use crate::tell;

/// `jmp [rip + 0]`, which takes its target from the eight bytes that follow.
const JUMP: [u8; 6] = [0xff, 0x25, 0, 0, 0, 0];

struct Jump {
    from: usize,
    to: usize,
}

pub fn take_over(libuv: &CStr) {
    let Some(ours) = loader::loaded(libuv) else { return };
    let in_use = loader::symbol(libc::RTLD_DEFAULT, c"uv_run");
    if in_use == loader::symbol(ours, c"uv_run") || loader::object_at(in_use) != Some(EXECUTABLE) {
        return;
    }
    // If a file cannot be read, `loops` still speaks when the built-in copy is used.
    let (Ok(program), Ok(library)) = (Binary::open(EXECUTABLE), Binary::open(libuv)) else {
        return;
    };
    if !program.contains_libuv() {
        return;
    }
    let node = match Node::examine(&program, &library) {
        Ok(node) => node,
        Err(obstacle) => return tell::about_this_program(format_args!("it {obstacle}")),
    };
    let jumps = node.functions.iter().map(|function| {
        let name = CString::new(function.name)?;
        let [from, to] =
            [libc::RTLD_DEFAULT, ours].map(|scope| loader::symbol(scope, &name) as usize);
        if to == 0 || from == to {
            Err(io::Error::other("the library changed while loading"))
        } else {
            Ok(Jump { from, to })
        }
    });
    if let Err(error) = jumps.collect::<io::Result<Vec<_>>>().and_then(|jumps| write(&jumps)) {
        tell::about_this_program(format_args!("its built-in libuv cannot be redirected: {error}"));
    }
}

/// Writes all of the jumps or none.
fn write(jumps: &[Jump]) -> io::Result<()> {
    // SAFETY: sysconf has no preconditions.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let entries = || jumps.iter().map(|jump| jump.from);
    let start = entries().min().unwrap_or(0) / page * page;
    let end = entries().max().unwrap_or(0) + JUMP_SIZE;
    let protect = |extra| {
        // SAFETY: the range is the program's code, which stays readable and executable.
        unsafe {
            libc::mprotect(start as *mut _, end - start, libc::PROT_READ | libc::PROT_EXEC | extra)
        }
    };
    if protect(libc::PROT_WRITE) != 0 {
        return Err(io::Error::last_os_error());
    }
    for jump in jumps {
        let mut code = [0; JUMP_SIZE];
        code[..JUMP.len()].copy_from_slice(&JUMP);
        code[JUMP.len()..].copy_from_slice(&jump.to.to_le_bytes());
        // SAFETY: the entry is writable, `Node::examine` found room there, and none of it has run yet.
        unsafe { (jump.from as *mut [u8; JUMP_SIZE]).write(code) };
    }
    protect(0);
    Ok(())
}
