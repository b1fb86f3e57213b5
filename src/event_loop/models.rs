//! Loom models of waking a loop: its inbox, its bell and its notifiers, under the real `uv_run`.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::Relaxed;

use loom::thread::{JoinHandle, spawn};

use super::RunMode::{UV_RUN_DEFAULT, UV_RUN_NOWAIT, UV_RUN_ONCE};
use super::run::uv_backend_fd;
use super::{Loop, Notifier};
use crate::mem::{Out, Parcel, Ptr, contains};
use crate::reactor::Letter;
use crate::sys::sync::{self, AtomicU32, SPINS, check};
use crate::sys::syscall;

/// Memory that outlasts what is dropped in it, so that a late use is caught rather than undefined.
pub struct Room<T>(Box<MaybeUninit<T>>);

impl<T> Room<T> {
    pub fn new() -> Room<T> {
        Room(Box::new_zeroed())
    }

    pub fn out(&mut self) -> Out<T> {
        // SAFETY: the box is room for a `T`.
        unsafe { Out::from_raw(self.0.as_mut_ptr()) }.unwrap()
    }
}

/// Fails the model if any other thread has not finished with the atomics in `value`.
pub fn free<T>(value: Ptr<T>) {
    // SAFETY: the models free a value once, and its `Room` stays.
    unsafe { value.as_ptr().drop_in_place() };
}

pub fn close_and_free(event_loop: Ptr<Loop>) {
    event_loop.close().unwrap();
    free(event_loop.inbox());
}

/// Keeps its loop alive until it is opened.
struct Message {
    letter: Letter,
    event_loop: Ptr<Loop>,
    /// Loom checks that each access to this is ordered after the one before.
    text: loom::cell::Cell<u32>,
}
contains!(Message: Letter = letter);

fn open_message(letter: Ptr<Letter>) {
    // SAFETY: only messages are opened by this function.
    let message = unsafe { letter.whole::<Message>() };
    assert_eq!(message.text.replace(0), 1);
    message.event_loop.active_handles.update(|count| count - 1);
    free(letter);
}

/// Runs `act` on a loop to which so many threads post a message each, and closes the loop while
/// those may still be at it.
fn check_senders(preemptions: usize, senders: u32, act: fn(Ptr<Loop>)) {
    check(preemptions, move || {
        let mut room = Room::new();
        let event_loop = Loop::init(room.out()).unwrap();
        event_loop.active_handles.set(senders);
        let send = |_| {
            let mut room = Room::new();
            let letter = Letter::new(open_message, 0);
            let message = room.out().write(Message { letter, event_loop, text: 0.into() });
            let sender = spawn(move || {
                message.text.set(1);
                event_loop.inbox().post(Parcel::bare(message.part()));
            });
            (sender, room)
        };
        let senders: Vec<_> = (0..senders).map(send).collect();
        act(event_loop);
        close_and_free(event_loop);
        senders.into_iter().for_each(|(sender, _room)| sender.join().unwrap());
    });
}

/// Runs the loop as an embedder does: only when its backend descriptor is readable.
fn run_embedded(event_loop: Ptr<Loop>, fd: i32) {
    while event_loop.is_alive() {
        let poll = |timeout| {
            syscall!(poll(&mut libc::pollfd { fd, events: libc::POLLIN, revents: 0 }, 1, timeout))
        };
        sync::listen(-1, poll).unwrap();
        event_loop.run(UV_RUN_NOWAIT);
    }
}

#[test]
fn letters_wake_a_loop_that_is_falling_asleep_or_waking() {
    check_senders(2, 2, |event_loop| assert!(!event_loop.run(UV_RUN_DEFAULT)));
}

#[test]
fn letters_wake_a_loop_that_goes_from_dozing_to_sleeping_on_its_descriptors() {
    check_senders(2, 2, |event_loop| {
        event_loop.run(UV_RUN_ONCE);
        event_loop.private.blocks_sigprof.set(true);
        assert!(!event_loop.run(UV_RUN_DEFAULT));
    });
}

#[test]
fn letters_wake_a_loop_that_sleeps_on_its_descriptors() {
    check_senders(2, 2, |event_loop| {
        event_loop.private.blocks_sigprof.set(true);
        assert!(!event_loop.run(UV_RUN_DEFAULT));
    });
}

#[test]
fn letters_reach_a_loop_that_spins_before_it_sleeps() {
    check_senders(2, 2, |event_loop| {
        SPINS.set(true);
        assert!(!event_loop.run(UV_RUN_DEFAULT));
    });
}

#[test]
fn letters_wake_the_embedder_of_a_loop_that_is_leaving() {
    check_senders(2, 2, |event_loop| {
        let fd = uv_backend_fd(event_loop);
        event_loop.run(UV_RUN_NOWAIT);
        run_embedded(event_loop, fd);
    });
}

#[test]
fn a_letter_wakes_an_embedder_who_has_only_just_come() {
    check_senders(5, 1, |event_loop| {
        event_loop.run(UV_RUN_NOWAIT);
        run_embedded(event_loop, uv_backend_fd(event_loop));
    });
}

#[test]
fn a_letter_wakes_an_embedder_who_comes_from_another_thread() {
    check_senders(3, 1, |event_loop| {
        let embedder = spawn(move || uv_backend_fd(event_loop));
        event_loop.run(UV_RUN_NOWAIT);
        run_embedded(event_loop, embedder.join().unwrap());
    });
}

/// Keeps its loop alive until its function has seen the count reach its goal.
struct Counter {
    notifier: Notifier,
    event_loop: Ptr<Loop>,
    /// Only ever `Relaxed`: any order must come from the notifier.
    count: AtomicU32,
    goal: Cell<Option<u32>>,
    is_closed: Cell<bool>,
}
contains!(Counter: Notifier = notifier);

impl Counter {
    fn start(room: &mut Room<Counter>, event_loop: Ptr<Loop>, goal: Option<u32>) -> Ptr<Counter> {
        event_loop.active_handles.update(|count| count + u32::from(goal.is_some()));
        room.out().write(Counter {
            notifier: Notifier::new(event_loop, Counter::look).unwrap(),
            event_loop,
            count: AtomicU32::new(0),
            goal: Cell::new(goal),
            is_closed: Cell::new(false),
        })
    }

    fn look(letter: Ptr<Letter>) {
        // SAFETY: only counters' notifiers have this function.
        let counter = unsafe { Notifier::of(letter).whole::<Counter>() };
        assert!(!counter.is_closed.get());
        if counter.goal.get() == Some(counter.count.load(Relaxed)) {
            counter.goal.set(None);
            counter.event_loop.active_handles.update(|count| count - 1);
        }
    }
}

impl Ptr<Counter> {
    fn count_elsewhere(self, times: u32) -> JoinHandle<()> {
        spawn(move || {
            for _ in 0..times {
                self.count.fetch_add(1, Relaxed);
                self.part::<Notifier>().notify(self.event_loop);
            }
        })
    }

    fn close(self) {
        self.part::<Notifier>().close(self.event_loop);
        self.is_closed.set(true);
    }

    fn finish(self) {
        self.part::<Notifier>().finish(self.event_loop);
    }
}

/// Each of `sends` is a thread that counts and notifies so many times. Once `act` is done, the
/// notifier and the loop are closed under them.
fn check_notifier(preemptions: usize, sends: &'static [u32], act: fn(Ptr<Loop>)) {
    check(preemptions, move || {
        let (mut loop_room, mut room) = (Room::new(), Room::new());
        let event_loop = Loop::init(loop_room.out()).unwrap();
        let counter = Counter::start(&mut room, event_loop, Some(sends.iter().sum()));
        let senders: Vec<_> = sends.iter().map(|&times| counter.count_elsewhere(times)).collect();
        act(event_loop);
        counter.close();
        event_loop.run(UV_RUN_NOWAIT);
        counter.finish();
        assert!(!event_loop.private.mail.has_unopened());
        close_and_free(event_loop);
        senders.into_iter().for_each(|sender| sender.join().unwrap());
    });
}

#[test]
fn a_notifier_sees_what_came_before_a_merged_send() {
    check_notifier(4, &[2], |event_loop| assert!(!event_loop.run(UV_RUN_DEFAULT)));
}

#[test]
fn a_notifier_sees_what_each_of_two_senders_did() {
    check_notifier(2, &[1, 1], |event_loop| assert!(!event_loop.run(UV_RUN_DEFAULT)));
}

#[test]
fn a_notifier_can_be_closed_during_a_send() {
    check_notifier(4, &[2], |_| ());
    check_notifier(4, &[2], |event_loop| _ = event_loop.run(UV_RUN_NOWAIT));
}

/// Closing takes all the mail, which the embedder must still hear of.
#[test]
fn closing_one_notifier_outside_the_loop_does_not_silence_another() {
    check(3, || {
        let (mut loop_room, mut rooms) = (Room::new(), [Room::new(), Room::new()]);
        let event_loop = Loop::init(loop_room.out()).unwrap();
        let closed = Counter::start(&mut rooms[0], event_loop, None);
        let open = Counter::start(&mut rooms[1], event_loop, Some(1));
        let senders = [closed, open].map(|counter| counter.count_elsewhere(1));
        closed.close();
        run_embedded(event_loop, uv_backend_fd(event_loop));
        open.close();
        [closed, open].into_iter().for_each(Ptr::<Counter>::finish);
        close_and_free(event_loop);
        senders.into_iter().for_each(|sender| sender.join().unwrap());
    });
}
