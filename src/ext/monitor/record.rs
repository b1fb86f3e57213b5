//! What has been measured of one loop.

use hdrhistogram::Histogram;

use crate::abi::{Errno, Result};
use crate::event_loop::{Callback, Phase};
use crate::mem::alloc;

/// The six phases in the order of a turn, then the time spent waiting in the poll phase.
pub const PHASES: [(Phase, &str); 7] = [
    (Phase::Timers, "timers"),
    (Phase::Pending, "pending"),
    (Phase::IdleAndPrepare, "idle_prepare"),
    (Phase::Poll, "poll"),
    (Phase::Check, "check"),
    (Phase::Close, "close"),
    (Phase::Waiting, "waiting"),
];

/// With more than this many, the callbacks that have never been slow make way.
const MOST_CALLBACKS: usize = 64;

/// The histogram keeps two significant digits, from a nanosecond to an hour, in this much memory.
const LONGEST_DELAY_NS: u64 = 3_600_000_000_000;
const HISTOGRAM_BYTES: usize = 40 << 10;

/// A count of durations.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub count: u64,
    pub total_ns: u64,
    pub max_ns: u64,
}

impl Tally {
    pub const ZERO: Tally = Tally { count: 0, total_ns: 0, max_ns: 0 };

    pub fn add(&mut self, ns: u64) {
        self.count += 1;
        self.total_ns += ns;
        self.max_ns = self.max_ns.max(ns);
    }

    pub fn mean_ns(&self) -> u64 {
        self.total_ns / self.count.max(1)
    }
}

pub struct Record {
    pub turns: u64,
    pub calls: u64,
    phase_ns: [u64; Phase::Outside as usize + 1],
    pub callbacks: Vec<(Callback, Tally)>,
    delays: Histogram<u64>,
    /// Exact, where the histogram rounds.
    longest_delay_ns: u64,
    /// The work done since the loop last looked for events.
    open_delay_ns: u64,
}

impl Record {
    pub fn new() -> Result<Record> {
        let delays = alloc::Reserve::<HISTOGRAM_BYTES>::default()
            .cover(|| Histogram::new_with_max(LONGEST_DELAY_NS, 2))?;
        Ok(Record {
            turns: 0,
            calls: 0,
            phase_ns: Default::default(),
            callbacks: alloc::try_vec(MOST_CALLBACKS)?,
            delays: delays.map_err(|_| Errno::EINVAL)?,
            longest_delay_ns: 0,
            open_delay_ns: 0,
        })
    }

    pub fn reset(&mut self) {
        (self.turns, self.calls, self.longest_delay_ns, self.open_delay_ns) = (0, 0, 0, 0);
        self.phase_ns.fill(0);
        self.callbacks.clear();
        self.delays.reset();
    }

    #[inline]
    pub fn add_time(&mut self, phase: Phase, ns: u64) {
        self.phase_ns[phase as usize] += ns;
        if !matches!(phase, Phase::Waiting | Phase::Outside) {
            self.open_delay_ns += ns;
        }
    }

    /// Counts the work since the loop last looked for events as one delay.
    #[inline]
    pub fn close_delay(&mut self) {
        if self.open_delay_ns > 0 {
            self.delays.saturating_record(self.open_delay_ns);
            self.longest_delay_ns =
                self.longest_delay_ns.max(std::mem::take(&mut self.open_delay_ns));
        }
    }

    #[inline]
    pub fn add_call(&mut self, callback: Callback, ns: u64) {
        self.calls += 1;
        let first = (callback, Tally { count: 1, total_ns: ns, max_ns: ns });
        if let Some((_, tally)) = self.callbacks.iter_mut().find(|(known, _)| *known == callback) {
            tally.add(ns);
        } else if self.callbacks.len() < MOST_CALLBACKS {
            self.callbacks.push(first);
        } else if let Some(quickest) =
            self.callbacks.iter_mut().min_by_key(|(_, tally)| tally.max_ns)
            && quickest.1.max_ns < ns
        {
            *quickest = first;
        }
    }

    pub fn time_in(&self, phase: Phase) -> u64 {
        self.phase_ns[phase as usize]
    }

    pub fn busy_ns(&self) -> u64 {
        PHASES[..6].iter().map(|&(phase, _)| self.time_in(phase)).sum()
    }

    /// The share of its time in `uv_run` that the loop was not waiting.
    pub fn utilisation(&self) -> f64 {
        self.busy_ns() as f64 / (self.busy_ns() + self.time_in(Phase::Waiting)).max(1) as f64
    }

    pub fn delay_ns(&self, percentile: f64) -> u64 {
        match percentile {
            100.0 => self.longest_delay_ns,
            _ => self.delays.value_at_percentile(percentile).min(self.longest_delay_ns),
        }
    }
}
