//! What share of a sleep a spin has saved.
//!
//! Under steady traffic, data piles up while a loop wakes, so one sleep serves for what would take
//! several spins. A spin therefore counts by how much is read after it, against a usual sleep.

use std::cell::Cell;

/// Each sleep's weight in the running mean is one in this many.
const SMOOTHING: u32 = 4;
/// Each wait takes one part in this many off the peak.
const PEAK_MEMORY: u32 = 256;

/// How a wait ended.
#[derive(Clone, Copy, Default)]
pub enum Ending {
    Spin,
    /// One that a spin could have replaced.
    ShortSleep,
    #[default]
    LongSleep,
}

#[derive(Default)]
pub struct Intake {
    last_wait: Cell<Ending>,
    /// What has been read since.
    bytes: Cell<u32>,
    /// The usual number after a short sleep, or zero.
    after_sleep: Cell<u32>,
    /// The most after any wait of late. On a busy machine, only the rare long ones show a pile.
    peak: Cell<u32>,
}

impl Intake {
    #[inline]
    pub fn add(&self, bytes: u32) {
        self.bytes.update(|sum| sum.saturating_add(bytes));
    }

    /// Whether any wait of late has brought clearly more than a read of this size.
    #[inline]
    pub fn has_piled_up(&self, bytes: u32) -> bool {
        bytes < self.peak.get() / 4 * 3
    }

    /// Records a wait. If the one before it was a spin, returns how much of `saving` that did not earn.
    #[inline]
    pub fn end_wait(&self, ending: Ending, saving: i64) -> i64 {
        let (bytes, usual) = (self.bytes.take(), self.after_sleep.get());
        self.peak.update(|peak| bytes.max(peak - peak.div_ceil(PEAK_MEMORY)));
        match self.last_wait.replace(ending) {
            _ if bytes == 0 => {}
            Ending::Spin if bytes < usual => {
                return saving * i64::from(usual - bytes) / i64::from(usual);
            }
            Ending::ShortSleep if usual == 0 => self.after_sleep.set(bytes),
            Ending::ShortSleep => {
                // A rare large message must not make the rest look small.
                let sample = bytes.min(usual.saturating_mul(3));
                self.after_sleep.set(usual - usual / SMOOTHING + sample / SMOOTHING);
            }
            _ => {}
        }
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a spin for 64 bytes forfeits of 1000, after sleeps that read these.
    fn forfeit(ending: Ending, sizes: &[u32]) -> i64 {
        let intake = Intake::default();
        for &size in sizes.iter().cycle().take(40) {
            intake.end_wait(ending, 1000);
            intake.add(size);
        }
        intake.end_wait(Ending::Spin, 1000);
        intake.add(64);
        intake.end_wait(Ending::Spin, 1000)
    }

    #[test]
    fn one_pile_is_remembered_for_a_while() {
        let intake = Intake::default();
        let piles_up_after = |size| {
            intake.add(size);
            intake.end_wait(Ending::LongSleep, 1000);
            intake.has_piled_up(64)
        };
        assert!(!piles_up_after(64) && piles_up_after(6400));
        let waits = (0..10_000).take_while(|_| piles_up_after(64)).count();
        assert!((500..1500).contains(&waits), "{waits}");
    }

    #[test]
    fn a_spin_earns_its_share_of_what_a_short_sleep_brings() {
        assert_eq!(forfeit(Ending::ShortSleep, &[64]), 0);
        assert_eq!(forfeit(Ending::ShortSleep, &[256, 0]), 750);
        assert_eq!(forfeit(Ending::LongSleep, &[256]), 0);
        assert!(forfeit(Ending::ShortSleep, &[64, 64, 30_000, 64, 64, 64, 64, 64]) < 200);
    }
}
