//! What a child does before it becomes its program. It may be running in its parent's memory, so
//! nothing here allocates, locks, or changes what the parent will use.

use std::os::fd::RawFd;

use super::options::{ProcessFlags, ProcessOptions};
use super::program::Program;
use super::stdio::{STANDARD_COUNT, Slot};
use crate::abi::Result;
use crate::sys::{fd, process, signals};

/// Returns only after writing to `report` why it failed.
pub fn run(options: &ProcessOptions, program: &Program, slots: &[Slot], mut report: RawFd) {
    let mut attempt = || -> Result<!> {
        if options.has(ProcessFlags::UV_PROCESS_DETACHED) {
            let _ = process::start_session();
        }
        if report < slots.len() as RawFd {
            report = process::copy_above(report, slots.len() as RawFd)?;
        }
        arrange_descriptors(slots)?;
        options.cwd.get().map_or(Ok(()), process::enter_directory)?;
        change_identity(options)?;
        signals::reset_for_exec();
        Err(program.exec())
    };
    let Err(error) = attempt();
    process::report(report, error);
}

fn arrange_descriptors(slots: &[Slot]) -> Result {
    // Slots are filled upwards, so a source below its target would be gone by its turn.
    for (target, slot) in (0..).zip(slots) {
        if let Some(source) = slot.source.get().filter(|&source| source < target) {
            slot.source.set(Some(process::copy_above(source, slots.len() as RawFd)?));
        }
    }
    for (target, slot) in (0..).zip(slots) {
        let is_standard = target < STANDARD_COUNT;
        if let Some(source) = slot.source.get() {
            process::hand_down(source, target)?;
            if is_standard && slot.is_inherited {
                // Few programs cope with a standard stream that does not block.
                let _ = fd::set_nonblocking(target, false);
            }
        } else if is_standard {
            let _ = fd::close(target);
            process::open_null(if target == 0 { libc::O_RDONLY } else { libc::O_RDWR })?;
        }
    }
    Ok(())
}

fn change_identity(options: &ProcessOptions) -> Result {
    if options.changes_identity() {
        // Without the privilege for this, the ids can still be set to what they are.
        let _ = process::leave_groups();
    }
    if options.has(ProcessFlags::UV_PROCESS_SETGID) {
        process::set_group(options.gid)?;
    }
    if options.has(ProcessFlags::UV_PROCESS_SETUID) {
        process::set_user(options.uid)?;
    }
    Ok(())
}
