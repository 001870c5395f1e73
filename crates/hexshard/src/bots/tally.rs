//! What bots count as they play.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use hexshard_world::ChunkPos;

use super::histogram::Histogram;

/// The updates on each side of a crossing whose waits count towards its gap.
const AROUND_CROSSING: usize = 4;

/// Shared by all bots of a run.
#[derive(Debug, Default)]
pub(super) struct Tally {
    pub(super) joined: u64,
    pub(super) refused: u64,
    pub(super) playing: u64,
    pub(super) playing_at_end: u64,
    pub(super) disconnects: u64,
    pub(super) moves: u64,
    pub(super) handoffs: u64,
    pub(super) handoffs_by_rejoin: u64,
    pub(super) handoff_gaps: Histogram,
    pub(super) longest_gap: Duration,
    /// Within the measured time.
    pub(super) updates: u64,
    pub(super) bytes: u64,
    pub(super) datagrams: u64,
    pub(super) near_ages: Histogram,
    pub(super) far_updates: u64,
    pub(super) far_watched: Duration,
    pub(super) looks: u64,
    pub(super) entities_seen: u64,
    pub(super) decode_errors: u64,
    pub(super) entity_jumps: u64,
    pub(super) entity_flickers: u64,
    pub(super) swings: u64,
    pub(super) hits: u64,
    pub(super) shows: u64,
    pub(super) chunks_edited: BTreeSet<ChunkPos>,
    pub(super) edits_acked: u64,
    pub(super) edits_refused: u64,
    pub(super) edits_unanswered: u64,
    pub(super) edit_confirmations: Histogram,
    pub(super) cells_checked: u64,
    pub(super) cells_unchecked: u64,
    pub(super) edits_missing: u64,
    /// What went wrong, and how often.
    pub(super) problems: BTreeMap<String, u64>,
}

impl Tally {
    const MAX_PROBLEMS: usize = 32;

    /// Forgets what is reported as a rate. Faults count from the start.
    pub(super) fn end_warm_up(&mut self) {
        (self.handoffs, self.handoffs_by_rejoin, self.swings, self.hits, self.shows) = (0, 0, 0, 0, 0);
    }

    pub(super) fn note(&mut self, problem: String) {
        let has_room = self.problems.len() < Self::MAX_PROBLEMS || self.problems.contains_key(&problem);
        *self.problems.entry(if has_room { problem } else { "others".into() }).or_default() += 1;
    }
}

/// One bot's waits between updates.
#[derive(Debug, Default)]
pub(super) struct Gaps {
    last_update_at: Option<Duration>,
    recent: VecDeque<Duration>,
    longest: Duration,
    /// For each recent crossing, the longest wait so far and the updates still to be watched.
    crossings: Vec<(Duration, usize)>,
    around_crossings: Histogram,
}

impl Gaps {
    /// Call it after the update that completed the crossing.
    pub(super) fn crossed(&mut self) {
        self.crossings.push((self.recent.iter().copied().max().unwrap_or_default(), AROUND_CROSSING));
    }

    pub(super) fn update(&mut self, at: Duration) {
        let Some(gap) = self.last_update_at.replace(at).map(|last| at - last) else { return };
        self.longest = self.longest.max(gap);
        if self.recent.len() > AROUND_CROSSING {
            self.recent.pop_front();
        }
        self.recent.push_back(gap);
        self.crossings.retain_mut(|(longest, left)| {
            (*longest, *left) = (gap.max(*longest), *left - 1);
            if *left == 0 {
                self.around_crossings.record(*longest);
            }
            *left > 0
        });
    }

    /// A wait that is still going on counts too.
    pub(super) fn finish(mut self, now: Duration, tally: &mut Tally) {
        self.update(now);
        self.crossings.iter().for_each(|&(longest, _)| self.around_crossings.record(longest));
        tally.longest_gap = tally.longest_gap.max(self.longest);
        tally.handoff_gaps.merge(&self.around_crossings);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The handoff gap and the longest gap when one of 30 updates is late, and the 15th is a crossing.
    fn gaps_ms_with_late(late: u32) -> (u64, u128) {
        let (mut gaps, mut tally, mut now) = (Gaps::default(), Tally::default(), Duration::ZERO);
        for update in 0..30 {
            now += Duration::from_millis(if update == late { 300 } else { 50 });
            gaps.update(now);
            if update == 15 {
                gaps.crossed();
            }
        }
        gaps.finish(now, &mut tally);
        (tally.handoff_gaps.percentiles().max, tally.longest_gap.as_millis())
    }

    #[test]
    fn pause_counts_as_a_handoff_gap_within_four_updates_of_the_crossing() {
        assert_eq!([11, 15, 19].map(gaps_ms_with_late), [(300, 300); 3]);
        assert_eq!([10, 20].map(gaps_ms_with_late), [(50, 300); 2]);
    }
}
