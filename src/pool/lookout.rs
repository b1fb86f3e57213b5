//! The thread that watches a backlog from a light sleep, and steps in when it stalls.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use super::crew::{Crew, MOST_SPARES};
use super::member::{Duty, Member};
use super::owed_ring::Due;
use super::pace::BRIEF_NS;

use crate::mem::Ptr;
use crate::sys::sync::clock;

/// While the pool has room, a job waits for at most two of these because those before it seemed brief.
const GLANCE: Duration = Duration::from_micros(500);
/// How long a job waits, while the pool is full, before it gets a spare thread.
const PATIENCE: Duration = Duration::from_millis(10);
/// A full pool that starts this many jobs per thread in that time is busy, not stuck: more threads
/// would only compete with it.
const HEALTHY_PACE: u64 = 4;
/// A busy queue is often empty for a moment, and calling a lookout again costs a wake-up.
const MOST_EMPTY_GLANCES: u32 = 4;
/// Workers that start no job for so long are not just waiting out another process's time slice.
const MOST_STUCK_GLANCES: u32 = 8;

pub fn keep_watch(crew: &'static Crew, member: Ptr<Member>) {
    let is_over = || crew.working() == 0 && crew.queue.is_empty();
    let (mut glances, mut empty_glances) = (0, 0);
    // What is over within one glance was a burst, and each further one would cost as much as it did.
    while empty_glances < MOST_EMPTY_GLANCES && (glances > 1 || !is_over()) {
        glances += 1u64;
        let had_room = crew.has_room(&crew.roster());
        let (started, waiting) = (crew.activity.started.load(Relaxed), crew.queue.startable());
        if !doze(crew, member, if had_room { GLANCE } else { PATIENCE }) {
            return;
        }
        let progress = crew.activity.started.load(Relaxed) - started;
        if !crew.queue.has_work() {
            if progress == 0 {
                if !crew.queue.is_empty() {
                    // Left to think these jobs short, the crew would call a lookout again.
                    crew.expect_jobs_of(BRIEF_NS);
                }
                break;
            }
            empty_glances = if crew.is_worth_watching() { 0 } else { empty_glances + 1 };
            continue;
        }
        empty_glances = 0;

        let mut roster = crew.roster();
        if !had_room && crew.queue.is_elastic && progress < HEALTHY_PACE * roster.working as u64 {
            let overdue = waiting.saturating_sub(progress as usize);
            roster.spares = (roster.spares + overdue).min(MOST_SPARES);
        }
        let is_slow = progress <= waiting as u64 && progress * BRIEF_NS < GLANCE.as_nanos() as u64;
        if member.duty() == Duty::LookOut && crew.has_room(&roster) && (is_slow || !had_room) {
            if !crew.has_short_jobs() {
                crew.expect_jobs_of(BRIEF_NS);
            }
            let _ = crew.assign(&mut roster, member, Duty::Work);
            return;
        }
        if !crew.has_room(&roster) && !crew.can_grow(&roster) {
            break;
        }
    }
    crew.stand_down(member, Duty::LookOut, false);
}

/// Sleeps for `left`, in glances while workers may be putting off rings. Returns whether the member
/// is still the lookout.
fn doze(crew: &Crew, member: Ptr<Member>, mut left: Duration) -> bool {
    let mut stuck_glances = 0;
    while !left.is_zero() {
        let started = crew.activity.started.load(Relaxed);
        // Short jobs may take every core again at any moment.
        let saves_rings = crew.gains_by_fewer_rings() || crew.has_short_jobs();
        let nap = if saves_rings && stuck_glances < MOST_STUCK_GLANCES { GLANCE } else { left };
        if crew.is_glancing.swap(nap == GLANCE, SeqCst) && nap != GLANCE {
            crew.owed_ring.settle();
        }
        if !member.sleep_through(Duty::LookOut, Some(nap)) {
            return false;
        }
        // Workers of brief jobs soon ring at a better moment. Others are spared doing so.
        let is_early = |due: Due| crew.has_brief_jobs() && clock::now_ns() < due.time;
        if !crew.owed_ring.due().is_some_and(is_early) {
            crew.owed_ring.settle();
        }
        let is_stuck = crew.activity.started.load(Relaxed) == started;
        stuck_glances = if is_stuck { stuck_glances + 1 } else { 0 };
        left = left.saturating_sub(nap);
    }
    true
}
