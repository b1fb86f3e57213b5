//! Keeps a worker's scratch memory in place between jobs.
//!
//! glibc gives each thread a heap of its own, and hands the top of that back to the kernel as soon as
//! 128 KiB of it are free. On a program's main thread something lasting soon lies above. On a worker
//! nothing does, so a job such as zlib's takes page faults for all its memory, every time.

use std::ffi::c_void;
use std::hint::black_box;

use super::pace::BRIEF_NS;

/// Small enough not to get a mapping of its own.
const BLOCK_SIZE: usize = 64 * 1024;
const KEPT_BLOCKS: usize = 8;
/// Anchoring costs a few page faults itself, so it waits for this many jobs that could have had some.
const JOBS_BEFORE: u32 = 64;

/// A few bytes that lie above the memory to be kept. They are libc's, as the jobs' memory is,
/// whichever allocator libuv was given.
#[derive(Default)]
pub struct HeapAnchor {
    block: *mut c_void,
    jobs: u32,
}

impl HeapAnchor {
    #[inline]
    pub fn note_job(&mut self, job_ns: u64) {
        if job_ns >= BRIEF_NS && self.jobs < JOBS_BEFORE {
            self.jobs += 1;
            if self.jobs == JOBS_BEFORE {
                self.block = allocate_above_room();
            }
        }
    }
}

/// Returns null if there is no memory.
#[cold]
fn allocate_above_room() -> *mut c_void {
    // SAFETY: each block is freed once, or returned. A failed one is null, which both calls accept.
    unsafe {
        let room = [(); KEPT_BLOCKS].map(|()| black_box(libc::malloc(BLOCK_SIZE)));
        // A small block would come from some hole further down, but one that shrinks stays.
        let above = black_box(libc::malloc(BLOCK_SIZE));
        let shrunk = libc::realloc(above, 1);
        room.into_iter().for_each(|block| libc::free(block));
        if shrunk.is_null() { above } else { shrunk }
    }
}

impl Drop for HeapAnchor {
    fn drop(&mut self) {
        // SAFETY: the block is null or from `allocate_above_room`.
        unsafe { libc::free(self.block) };
    }
}
