//! Counts of durations by the millisecond, which stay small however long a run is.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

#[derive(Debug, Default)]
pub(super) struct Histogram(BTreeMap<u64, u64>);

/// All are 0 if nothing was recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(super) struct Percentiles {
    pub(super) p50: u64,
    pub(super) p99: u64,
    pub(super) max: u64,
}

impl Histogram {
    pub(super) fn record(&mut self, duration: Duration) {
        *self.0.entry((duration.as_micros() as u64 + 500) / 1000).or_default() += 1;
    }

    pub(super) fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(&ms, count)| *self.0.entry(ms).or_default() += count);
    }

    pub(super) fn percentiles(&self) -> Percentiles {
        let total: u64 = self.0.values().sum();
        let at = |percent: u64| {
            let mut below = 0;
            let reached = self.0.iter().find(|(_, count)| {
                below += *count;
                below * 100 >= total * percent
            });
            reached.map_or(0, |(&ms, _)| ms)
        };
        Percentiles { p50: at(50), p99: at(99), max: at(100) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_nearest_ranks_over_all_merged_samples() {
        let (mut low, mut high) = (Histogram::default(), Histogram::default());
        (1..=100).for_each(|ms| low.record(Duration::from_millis(ms)));
        (101..=200).for_each(|ms| high.record(Duration::from_millis(ms)));
        low.merge(&high);
        assert_eq!(low.percentiles(), Percentiles { p50: 100, p99: 198, max: 200 });
    }
}
