//! Alarms: the loop's timer queue, which timer handles and the library's own delays share.

mod handful;
mod slot;
mod wheel;

use std::cell::Cell;

use super::state::Loop;
use crate::abi::{Private, Result};
use crate::mem::{Link, List, Ptr, contains, seldom};
use handful::Handful;
use wheel::Wheel;

/// Something to do at a time on the loop's clock.
#[repr(C)]
pub struct Alarm {
    alarm_private: Private<AlarmState, 3>,
    /// When it is due, in the milliseconds of `uv_now`.
    pub timeout: Cell<u64>,
}

struct AlarmState {
    link: Link<Alarm>,
    kind: &'static AlarmKind,
}
contains!(Alarm: Link<Alarm> = alarm_private as AlarmState.link);

pub struct AlarmKind {
    /// Runs for every alarm that is due, before any of them rings. It runs no callbacks.
    pub expire: fn(Ptr<Alarm>),
    pub ring: fn(Ptr<Alarm>),
}

impl Alarm {
    pub fn new(kind: &'static AlarmKind) -> Alarm {
        let state = AlarmState { link: Link::new(), kind };
        Alarm { alarm_private: Private::new(state), timeout: Cell::new(0) }
    }

    pub fn is_set(&self) -> bool {
        self.alarm_private.link.is_linked()
    }
}

pub struct Timers {
    handful: Handful,
    /// Whether the alarms have been too many for the handful. They lie in the wheel from then on.
    has_outgrown: Cell<bool>,
    wheel: Wheel,
    /// No alarm that has yet to expire is due before this.
    earliest: Cell<u64>,
    /// 1 if one is due exactly then. As a `bool`, it is compiled into branches, which few timers make
    /// hard to predict.
    is_exact: Cell<u16>,
    /// How many are set. Many loops have only one, which then needs no search.
    count: Cell<u32>,
    /// Expired, and yet to ring.
    due: List<Alarm>,
}

impl Timers {
    pub fn new(now: u64) -> Result<Timers> {
        Ok(Timers {
            handful: Handful::default(),
            has_outgrown: Cell::new(false),
            wheel: Wheel::new(now)?,
            earliest: Cell::new(u64::MAX),
            is_exact: Cell::new(0),
            count: Cell::new(0),
            due: List::new(),
        })
    }

    pub fn close(&self) {
        self.earliest.set(u64::MAX);
        self.is_exact.set(0);
        self.wheel.close();
    }

    #[inline(always)]
    fn set(&self, alarm: Ptr<Alarm>, deadline: u64) {
        if !self.take_out(alarm) {
            self.count.update(|count| count + 1);
        }
        if self.count.get() == 1 {
            self.earliest.set(u64::MAX);
        }
        self.is_exact.update(|is_exact| is_exact | u16::from(deadline <= self.earliest.get()));
        self.earliest.update(|earliest| earliest.min(deadline));
        alarm.timeout.set(deadline);
        if self.has_outgrown.get() {
            self.wheel.insert(alarm);
        } else {
            self.handful.insert(alarm);
            if self.count.get() > handful::MOST {
                self.outgrow_handful();
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn outgrow_handful(&self) {
        self.has_outgrown.set(true);
        while let Some(alarm) = self.handful.pop() {
            self.wheel.insert(alarm);
        }
    }

    #[inline]
    fn cancel(&self, alarm: Ptr<Alarm>) {
        if self.take_out(alarm) {
            self.count.update(|count| count - 1);
        }
    }

    /// Returns whether it was set.
    #[inline(always)]
    fn take_out(&self, alarm: Ptr<Alarm>) -> bool {
        let was_set = alarm.is_set();
        if was_set {
            alarm.alarm_private.link.unlink();
            let was_first = alarm.timeout.get() == self.earliest.get();
            self.is_exact.update(|is_exact| is_exact & u16::from(!was_first));
        }
        was_set
    }

    /// When the first alarm is due. Unless `must_be_exact`, the answer may be early where finding it
    /// would mean sorting many alarms, but it is after `now` if none is due yet.
    #[inline]
    pub fn next_deadline(&self, now: u64, must_be_exact: bool) -> Option<u64> {
        match (self.is_exact.get(), self.count.get()) {
            (0, 0) => None,
            (0, _) => self.find_deadline(now, must_be_exact),
            _ => Some(self.earliest.get()),
        }
    }

    #[inline(never)]
    fn find_deadline(&self, now: u64, must_be_exact: bool) -> Option<u64> {
        let first = match self.has_outgrown.get() {
            true => self.wheel.first_deadline(now, must_be_exact),
            false => self.handful.first_deadline().map(|deadline| (deadline, true)),
        };
        let (earliest, is_exact) = first.unwrap_or((u64::MAX, false));
        self.earliest.set(earliest);
        self.is_exact.set(is_exact.into());
        first.map(|_| earliest)
    }

    /// Rings the alarms that are due at `now`, by deadline and then in the order they were set.
    /// Those set meanwhile wait for the next call.
    #[inline(always)]
    pub fn run(&self, now: u64) {
        if seldom(now >= self.earliest.get()) || seldom(!self.due.is_empty()) {
            self.ring_due(now);
        }
    }

    #[inline(never)]
    fn ring_due(&self, now: u64) {
        if now >= self.earliest.get() {
            let expired = List::new();
            self.earliest.set(match self.has_outgrown.get() {
                true => self.wheel.advance(now, &expired),
                false => self.handful.advance(now, &expired),
            });
            expired.iter_cold().for_each(|alarm| (alarm.alarm_private.kind.expire)(alarm));
            self.due.append(&expired);
            self.is_exact.set(0);
        }
        while let Some(alarm) = self.due.pop_front() {
            self.count.update(|count| count - 1);
            (alarm.alarm_private.kind.ring)(alarm);
        }
    }
}

impl Ptr<Loop> {
    /// Sets `alarm`, or moves it, to ring `delay` milliseconds after the loop's time. An alarm does
    /// not keep the loop alive.
    #[inline(always)]
    pub fn set_alarm(self, alarm: Ptr<Alarm>, delay: u64) {
        self.private.timers.set(alarm, self.now().saturating_add(delay));
    }

    #[inline]
    pub fn cancel_alarm(self, alarm: Ptr<Alarm>) {
        self.private.timers.cancel(alarm);
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::collections::BTreeSet;

    use super::*;

    thread_local!(static RUNG: RefCell<Vec<Ptr<Alarm>>> = RefCell::default());
    static RECORD: AlarmKind =
        AlarmKind { expire: |_| {}, ring: |alarm| RUNG.with_borrow_mut(|rung| rung.push(alarm)) };

    fn any_delay(random: &mut fastrand::Rng, most_bits: u32) -> u64 {
        random.u64(..) >> random.u32(64 - most_bits..64)
    }

    #[test]
    fn agrees_with_a_sorted_set() {
        for seed in 0..400 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (bits, mut now) = (random.u32(2..=64), any_delay(&mut random, 50));
            let timers = Timers::new(now).unwrap();
            let alarms: Vec<_> = (0..random.usize(1..[15, 300][seed as usize % 2]))
                .map(|_| Ptr::allocate(Alarm::new(&RECORD)).unwrap())
                .collect();
            let mut model: BTreeSet<(u64, u32, Ptr<Alarm>)> = BTreeSet::new();
            for step in 0..2000 {
                let alarm = alarms[random.usize(..alarms.len())];
                let first = model.first().map(|entry| entry.0);
                match random.u8(..10) {
                    0..6 => {
                        let deadline = now.saturating_add(any_delay(&mut random, bits));
                        timers.set(alarm, deadline);
                        model.retain(|entry| entry.2 != alarm);
                        model.insert((deadline, step, alarm));
                    }
                    6 => model.pop_first().into_iter().for_each(|entry| timers.cancel(entry.2)),
                    7 => assert_eq!(timers.next_deadline(now, true), first),
                    8 => {
                        now += any_delay(&mut random, bits.min(40) - 1);
                        let bound = timers.next_deadline(now, false);
                        assert!(bound <= first && bound.is_some() == first.is_some());
                        assert_eq!(bound > Some(now), first > Some(now));
                    }
                    _ => {
                        now += any_delay(&mut random, bits.min(40) - 1);
                        timers.run(now);
                        let due = model.extract_if(.., |entry| entry.0 <= now).map(|entry| entry.2);
                        assert!(due.eq(RUNG.take()), "seed {seed}, step {step}");
                    }
                }
            }
            timers.close();
            // SAFETY: the alarms came from `allocate`, and their wheel is gone.
            alarms.into_iter().for_each(|alarm| unsafe { alarm.free() });
        }
    }
}
