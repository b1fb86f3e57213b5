//! The life of a pool thread.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;
use std::time::Duration;

use super::crew::Crew;
use super::heap_anchor::HeapAnchor;
use super::lookout;
use super::member::{Arrival, Duty, Member};
use super::shift::Shift;
use crate::abi::Result;
use crate::mem::{Ptr, contains};
use crate::sys::sync::thread;

const STACK_SIZE: usize = 8 << 20;
const RETIRE_AFTER: Duration = Duration::from_secs(2);

struct Worker {
    member: Member,
    crew: &'static Crew,
    /// Left here for whoever joins the thread. If it went first, glibc would trim the thread's heap,
    /// and open a file for that, which a sandbox may kill for.
    anchor: Cell<HeapAnchor>,
}
contains!(Worker: Member = member);

pub fn start(crew: &'static Crew) -> Result<Ptr<Member>> {
    let worker = Ptr::allocate(Worker { member: Member::new(), crew, anchor: Cell::default() })?;
    let mut id = MaybeUninit::uninit();
    let started = thread::spawn(&mut id, STACK_SIZE, main, worker.as_ptr().cast());
    // SAFETY: on success the id is set; on failure no thread has the worker.
    unsafe {
        started.inspect_err(|_| worker.free())?;
        worker.member.thread.set(id.assume_init());
    }
    Ok(worker.part())
}

/// Waits for a member that is leaving, and frees it.
pub fn join(member: Ptr<Member>) {
    let _ = thread::join(member.thread.get());
    // SAFETY: `start` allocated the worker, and its thread has ended.
    unsafe { member.whole::<Worker>().free() };
}

extern "C-unwind" fn main(worker: *mut c_void) -> *mut c_void {
    let _ = thread::set_name(c"libuv-worker");
    // SAFETY: `start` passes a worker, which lives until this thread is joined.
    if let Some(worker) = unsafe { Ptr::<Worker>::from_raw(worker.cast()) } {
        worker.anchor.set(serve(worker.crew, worker.part()));
    }
    ptr::null_mut()
}

fn serve(crew: &'static Crew, member: Ptr<Member>) -> HeapAnchor {
    let mut shift = Shift::new(crew);
    loop {
        match member.duty() {
            Duty::Work => {
                let arrival = member.arrive().inspect(|&arrival| crew.note_arrival(arrival));
                let makes_way = shift.work(matches!(arrival, Some((Arrival::Tethered, _))));
                crew.stand_down(member, Duty::Work, makes_way);
            }
            Duty::LookOut => lookout::keep_watch(crew, member),
            Duty::Rest => {
                let timeout = crew.is_overstaffed().then_some(RETIRE_AFTER);
                if member.sleep_through(Duty::Rest, timeout) {
                    crew.retire(member);
                }
            }
            Duty::Leave => return shift.anchor,
        }
    }
}
