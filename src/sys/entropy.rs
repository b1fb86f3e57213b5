//! Random bytes from the kernel.

use std::os::fd::AsRawFd;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::{fd, retry, syscall};
use crate::abi::{Buf, Errno, Result};

/// Fills all of `buf`, from the device where an old kernel or a filter refuses the call.
pub fn fill(buf: Buf) -> Result {
    let by_call = |rest: Buf| retry(|| syscall!(getrandom(rest.base.cast(), rest.len, 0)));
    match fill_with(buf, |rest| by_call(rest).map(|count| count as usize)) {
        Err(Errno::ENOSYS | Errno::EPERM) => {
            wait_until_seeded()?;
            let device = fd::open(c"/dev/urandom", libc::O_RDONLY, 0)?;
            fill_with(buf, |rest| fd::read_buf(device.as_raw_fd(), rest))
        }
        result => result,
    }
}

/// Early after boot, `/dev/urandom` gives bytes that can be guessed, while `/dev/random` waits.
fn wait_until_seeded() -> Result {
    static IS_SEEDED: AtomicBool = AtomicBool::new(false);
    if !IS_SEEDED.load(Relaxed) {
        fd::read(fd::open(c"/dev/random", libc::O_RDONLY, 0)?.as_raw_fd(), &mut [0])?;
        IS_SEEDED.store(true, Relaxed);
    }
    Ok(())
}

fn fill_with(mut rest: Buf, read: impl Fn(Buf) -> Result<usize>) -> Result {
    while rest.len > 0 {
        match read(rest)? {
            0 => return Err(Errno::EIO),
            count => rest = Buf { base: rest.base.wrapping_add(count), len: rest.len - count },
        }
    }
    Ok(())
}
