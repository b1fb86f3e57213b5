//! Loom models of the pool, with its real workers and a real loop.

mod scene;

use std::cell::Cell;
use std::rc::Rc;

use scene::Size::{Elastic, Exact};
use scene::{FILE, Gate, LOOKUP, OneAtATime, Scene, WORK, check, prepare};

use super::pace::BRIEF_NS;
use super::{JobKind, cancel, global, resize, shut_down};
use crate::abi::Errno;
use crate::sys::sync::SPINS;

fn nothing() {}

/// Makes the crew keep one thread at work, with a lookout for any backlog.
fn expect_tiny_jobs() {
    global::crew().unwrap().expect_jobs_of(0);
}

/// Gets the pool's only worker past its first job, after which it would make way and not spin.
fn break_the_worker_in(scene: &Scene) {
    prepare(|| {
        scene.submit(&WORK, nothing);
        scene.run();
    });
}

fn submit_and_cancel(scene: &Scene) {
    let expected = Rc::new(Cell::new(Ok(())));
    let told = expected.clone();
    let req = scene.submit_then(&WORK, nothing, move |outcome| assert_eq!(outcome, told.get()));
    match cancel(req) {
        Ok(()) => expected.set(Err(Errno::ECANCELED)),
        Err(error) => assert_eq!(error, Errno::EBUSY),
    }
}

#[test]
fn a_job_is_either_cancelled_or_run() {
    check(4, Exact(1), submit_and_cancel);
}

#[test]
fn a_cancelled_jobs_ticket_does_not_harm_the_next_job() {
    check(3, Exact(1), |scene| {
        submit_and_cancel(scene);
        scene.run();
        submit_and_cancel(scene);
    });
}

#[test]
fn a_job_is_either_handed_over_or_queued() {
    check(3, Exact(1), |scene| {
        break_the_worker_in(scene);
        SPINS.set(true);
        scene.submit(&WORK, nothing);
        scene.run();
        scene.submit(&WORK, nothing);
    });
}

#[test]
fn a_job_behind_one_that_was_handed_over_waits_its_turn() {
    check(1, Elastic(1), |scene| {
        break_the_worker_in(scene);
        SPINS.set(true);
        scene.submit(&WORK, nothing);
        scene.run();
        let (gate, limit) = (Gate::default(), OneAtATime::default());
        scene.submit(&WORK, limit.job(gate.waiter()));
        scene.submit(&WORK, limit.job(nothing));
        scene.submit(&FILE, gate.opener());
    });
}

#[test]
fn a_job_is_not_stranded_as_the_last_worker_stops_searching() {
    check(3, Exact(1), |scene| {
        break_the_worker_in(scene);
        for _ in 0..2 {
            scene.submit(&WORK, nothing);
            scene.run();
        }
    });
}

#[test]
fn a_worker_that_takes_a_job_calls_another_for_the_next() {
    check(2, Exact(2), |scene| {
        let gate = Gate::default();
        scene.submit(&WORK, gate.waiter());
        scene.submit(&WORK, gate.opener());
    });
}

#[test]
fn a_job_is_not_stranded_as_the_lookout_stands_down() {
    check(2, Exact(2), |scene| {
        expect_tiny_jobs();
        let (started, gate) = (Gate::default(), Gate::default());
        let (start, wait) = (started.opener(), gate.waiter());
        scene.submit(&WORK, nothing);
        scene.submit(&WORK, move || {
            start();
            wait();
        });
        started.waiter()();
        scene.submit(&WORK, gate.opener());
    });
}

#[test]
fn a_spare_thread_serves_files_but_does_not_lift_the_limit() {
    check(1, Elastic(1), |scene| {
        let (gate, limit) = (Gate::default(), OneAtATime::default());
        prepare(|| scene.submit(&WORK, limit.job(gate.waiter())));
        scene.submit(&WORK, limit.job(nothing));
        scene.submit(&FILE, gate.opener());
    });
}

#[test]
fn look_ups_get_half_of_an_exact_pool() {
    check(2, Exact(2), |scene| {
        let limit = OneAtATime::default();
        scene.submit(&LOOKUP, limit.job(nothing));
        scene.submit(&LOOKUP, limit.job(nothing));
    });
}

#[test]
fn growing_the_pool_starts_a_job_that_was_waiting() {
    check(1, Exact(1), |scene| {
        let gate = Gate::default();
        prepare(|| scene.submit(&WORK, gate.waiter()));
        scene.submit(&WORK, gate.opener());
        resize(2).unwrap();
    });
}

#[test]
fn a_pool_that_shrinks_and_grows_again_loses_no_job() {
    check(1, Exact(2), |scene| {
        scene.submit(&WORK, nothing);
        resize(1).unwrap();
        scene.run();
        resize(2).unwrap();
        scene.submit(&WORK, nothing);
    });
}

#[test]
fn shutting_down_finishes_every_job() {
    check(2, Exact(2), |scene| {
        expect_tiny_jobs();
        scene.submit(&WORK, nothing);
        scene.submit(&WORK, nothing);
        shut_down(true);
    });
}

#[test]
fn a_worker_that_stops_searching_at_shutdown_finishes_the_last_job() {
    check(3, Exact(1), |scene| {
        scene.submit(&WORK, nothing);
        scene.run();
        scene.submit(&WORK, nothing);
        shut_down(true);
    });
}

/// The first job's reply is all that lets the others end.
fn submit_jobs_that_wait_for_a_reply(
    scene: &Scene,
    kind: &'static JobKind,
    first: fn(),
    others: usize,
) {
    expect_tiny_jobs();
    let gate = Gate::default();
    let open = gate.opener();
    scene.submit_then(kind, first, move |_| open());
    for _ in 0..others {
        scene.submit(kind, gate.waiter());
    }
}

#[test]
fn a_ring_that_was_put_off_is_sent_if_the_next_job_is_long() {
    check(2, Exact(2), |scene| submit_jobs_that_wait_for_a_reply(scene, &WORK, nothing, 1));
}

#[test]
fn a_ring_that_was_put_off_is_sent_if_the_lookout_is_called_to_work() {
    check(1, Exact(2), |scene| {
        let widen = || global::crew().unwrap().expect_jobs_of(BRIEF_NS / 2);
        submit_jobs_that_wait_for_a_reply(scene, &WORK, widen, 2);
    });
}

#[test]
fn a_ring_that_was_put_off_is_sent_if_a_long_job_fills_the_pool() {
    check(1, Elastic(1), |scene| submit_jobs_that_wait_for_a_reply(scene, &FILE, nothing, 1));
}
