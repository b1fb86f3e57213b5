//! Moving bytes from one descriptor to another, by the cheapest way that the two allow.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use super::request::FsType::*;
use super::request::{Call, Fs, FsCb};
use crate::abi::{Buf, Errno, File, Result};
use crate::event_loop::Loop;
use crate::mem::{Out, Ptr};
use crate::sys::{fd, file, retry};

/// The most that the kernel moves in one call. An `int` can count it.
const MOST_PER_CALL: usize = 0x7fff_f000;

/// How the kernel, a file system or a container's filter says that a shortcut is closed.
const REFUSALS: [Errno; 10] = [
    Errno::EACCES,
    Errno::EBADF,
    Errno::EINVAL,
    Errno::EIO,
    Errno::ENOSYS,
    Errno::ENOTSUP,
    Errno::EPERM,
    Errno::ESPIPE,
    Errno::ETXTBSY,
    Errno::EXDEV,
];

pub struct Transfer {
    pub output: File,
    pub input: File,
    /// How far the input has been written out.
    pub offset: i64,
}

impl Transfer {
    /// Moves `len` bytes, or all up to the input's end.
    pub fn send(&mut self, len: usize) -> Result {
        let left = self.inside_kernel(file::copy_range, len)?;
        let left = self.inside_kernel(file::send, left)?;
        self.through_memory(left)
    }

    /// Returns how much is left for another way. A shortcut that finds an end is not believed: it
    /// may be going by a stated size that is wrong.
    fn inside_kernel(
        &mut self,
        shortcut: fn(File, File, i64, usize) -> Result<usize>,
        mut left: usize,
    ) -> Result<usize> {
        while left > 0 {
            match retry(|| shortcut(self.output, self.input, self.offset, left.min(MOST_PER_CALL)))
            {
                Ok(0) => break,
                Ok(moved) => (self.offset, left) = (self.offset + moved as i64, left - moved),
                Err(Errno::EAGAIN) => file::wait_until_writable(self.output)?,
                Err(error) if REFUSALS.contains(&error) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(left)
    }

    /// As `send`, with no shortcut.
    pub fn through_memory(&mut self, mut left: usize) -> Result {
        let mut room = [MaybeUninit::<u8>::uninit(); 8192];
        while left > 0 {
            let buf = Buf { base: room.as_mut_ptr().cast(), len: room.len().min(left) };
            let len = match retry(|| file::read(self.input, &[buf], self.offset)) {
                Err(Errno::ESPIPE) => fd::read_buf(self.input, buf),
                read => read,
            }?;
            if len == 0 {
                break;
            }
            self.write_all(Buf { len, ..buf })?;
            left -= len;
        }
        Ok(())
    }

    /// What was read from a pipe cannot be put back, so this waits even for a non-blocking output.
    fn write_all(&mut self, mut rest: Buf) -> Result {
        while rest.len > 0 {
            match fd::write_bufs(self.output, &[rest]) {
                Ok(0) => return Err(Errno::EIO),
                Ok(count) => {
                    rest = Buf { base: rest.base.wrapping_add(count), len: rest.len - count };
                    self.offset = self.offset.saturating_add(count as i64);
                }
                Err(Errno::EAGAIN) => file::wait_until_writable(self.output)?,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// Copies up to `length` bytes from `in_offset` in `in_fd`, whose position stays, to `out_fd`. The
/// result is their number, which is short at the input's end, before an error, and at about 2 GiB.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn uv_fs_sendfile(
    r#loop: Option<Ptr<Loop>>,
    req: Option<Out<Fs>>,
    out_fd: File,
    in_fd: File,
    in_offset: i64,
    length: usize,
    cb: FsCb,
) -> c_int {
    Call::new(r#loop, req, UV_FS_SENDFILE, cb).file(out_fd).run(move |_| {
        if in_offset < 0 {
            return Err(Errno::EINVAL);
        }
        let mut transfer = Transfer { output: out_fd, input: in_fd, offset: in_offset };
        let outcome = transfer.send(length.min(MOST_PER_CALL));
        match transfer.offset - in_offset {
            0 => outcome.map(|()| 0),
            sent => Ok(sent as usize),
        }
    })
}
