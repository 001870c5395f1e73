//! One leaderboard, ranked without counting all that lies above.
//!
//! The store's index keeps the scores in order. Beside it the board is cut into ranges, each with its count. A rank is
//! the sum of the ranges before its own, plus a count within that one. So among a million scores it reads one or two
//! thousand counts and at most [`MAX_RANGE`] scores, and a change of score writes two counts.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound::{Excluded, Unbounded};

use hexshard_protocol::PlayerId;
use hexshard_protocol::api::LeaderboardRow;

use crate::store::durable::scores::{BoardId, ScoreKey};
use crate::store::durable::{ReadTx, Span, Tx};
use crate::store::{StoreError, Stored};

/// A larger range is split.
const MAX_RANGE: u64 = 1024;
/// What a split cuts off. Two neighbours that together have no more than this are joined.
const HALF_RANGE: u64 = MAX_RANGE / 2;

/// As of the transaction that opened it, which must be a snapshot or a writer.
pub(crate) struct Board<'a> {
    id: BoardId<'a>,
    /// The count of each range by its first key. Unless the board is empty, the first is [`ScoreKey::FIRST`].
    ranges: BTreeMap<ScoreKey, u64>,
}

/// With no `was` the player is new to the board, and with no `score` they are taken off it.
pub(crate) struct ScoreChange {
    pub(crate) player: PlayerId,
    pub(crate) was: Option<i64>,
    pub(crate) score: Option<i64>,
}

/// Where the range that holds the key ends.
fn end_of(ranges: &BTreeMap<ScoreKey, u64>, key: ScoreKey) -> ScoreKey {
    ranges.range((Excluded(key), Unbounded)).next().map_or(ScoreKey::END, |(&next, _)| next)
}

impl<'a> Board<'a> {
    pub(crate) async fn open(tx: &mut dyn ReadTx, id: BoardId<'a>) -> Stored<Self> {
        Ok(Self { id, ranges: tx.score_ranges(id).await?.into_iter().collect() })
    }

    pub(crate) fn players(&self) -> u64 {
        self.ranges.values().sum()
    }

    /// One more than the number of higher scores.
    pub(crate) async fn rank(&self, tx: &mut dyn ReadTx, score: i64) -> Stored<u64> {
        let tie = ScoreKey::new(score, PlayerId(0));
        let mut higher = self.ranges.range(..tie);
        let Some((&first, _)) = higher.next_back() else { return Ok(1) };
        let before: u64 = higher.map(|(_, count)| count).sum();
        Ok(1 + before + tx.count_within(self.id, first..tie).await?)
    }

    pub(crate) async fn score_of(&self, tx: &mut dyn ReadTx, player: PlayerId) -> Stored<Option<i64>> {
        Ok(tx.scores(self.id.world, &[(self.id.name.into(), player)]).await?.pop().map(|row| row.score))
    }

    pub(crate) async fn row_of(
        &self,
        tx: &mut dyn ReadTx,
        player_id: PlayerId,
    ) -> Stored<Option<LeaderboardRow>> {
        let Some(score) = self.score_of(tx, player_id).await? else { return Ok(None) };
        let name = tx.player(player_id).await?.map(|it| it.name).unwrap_or_default();
        Ok(Some(LeaderboardRow { rank: self.rank(tx, score).await?, player_id, name, score }))
    }

    pub(crate) async fn page(&self, tx: &mut dyn ReadTx, span: Span) -> Stored<Vec<LeaderboardRow>> {
        let Some((first, offset)) = self.locate(span.offset) else { return Ok(Vec::new()) };
        let end = self
            .locate(span.offset + span.limit)
            .map_or(ScoreKey::END, |(last, _)| end_of(&self.ranges, last));
        let keys = tx.scores_within(self.id, first..end, Span { offset, ..span }).await?;
        let players = tx.players(&Vec::from_iter(keys.iter().map(|key| key.player()))).await?;
        let mut names = HashMap::<_, _>::from_iter(players.into_iter().map(|it| (it.id, it.name)));
        let mut rows = Vec::<LeaderboardRow>::with_capacity(keys.len());
        for (key, place) in keys.into_iter().zip(span.offset + 1..) {
            let (player_id, score) = (key.player(), key.score());
            let rank = match rows.last() {
                Some(above) if above.score == score => above.rank,
                None if place > 1 => self.rank(tx, score).await?,
                _ => place,
            };
            rows.push(LeaderboardRow {
                rank,
                player_id,
                name: names.remove(&player_id).unwrap_or_default(),
                score,
            });
        }
        Ok(rows)
    }

    /// The range of the score that has `offset` others before it, and how many of those are in that range.
    fn locate(&self, mut offset: u64) -> Option<(ScoreKey, u64)> {
        for (&first, &count) in &self.ranges {
            if offset < count {
                return Some((first, offset));
            }
            offset -= count;
        }
        None
    }

    /// No two of the changes may be for one player.
    pub(crate) async fn change(&mut self, tx: &mut dyn Tx, changes: &[ScoreChange]) -> Stored<()> {
        let mut counts = self.ranges.clone();
        counts.entry(ScoreKey::FIRST).or_default();
        let (mut put, mut removed) = (Vec::new(), Vec::new());
        for &ScoreChange { player, was, score } in changes {
            for (score, step) in [(was, -1), (score, 1)] {
                let range = score.and_then(|it| counts.range_mut(..=ScoreKey::new(it, player)).next_back());
                if let Some((_, count)) = range {
                    *count = count.checked_add_signed(step).ok_or_else(|| self.miscounted())?;
                }
            }
            match score {
                Some(score) => put.push(ScoreKey::new(score, player)),
                None => removed.push(player),
            }
        }
        tx.put_scores(self.id, &put).await?;
        tx.remove_scores(self.id, &removed).await?;

        let ranges = self.rebalanced(tx, counts).await?;
        let gone = Vec::from_iter(self.ranges.keys().copied().filter(|first| !ranges.contains_key(first)));
        let mut changed = Vec::from_iter(ranges.clone());
        changed.retain(|(first, count)| self.ranges.get(first) != Some(count));
        tx.remove_score_ranges(self.id, &gone).await?;
        tx.put_score_ranges(self.id, &changed).await?;
        self.ranges = ranges;
        Ok(())
    }

    async fn rebalanced(
        &self,
        tx: &mut dyn ReadTx,
        counts: BTreeMap<ScoreKey, u64>,
    ) -> Stored<BTreeMap<ScoreKey, u64>> {
        let mut ranges = BTreeMap::new();
        for (mut first, mut count) in counts.clone() {
            if let Some(mut before) = ranges.last_entry()
                && (count == 0 || before.get() + count <= HALF_RANGE)
            {
                *before.get_mut() += count;
                continue;
            }
            while count > MAX_RANGE {
                ranges.insert(first, HALF_RANGE);
                let keys = first..end_of(&counts, first);
                let next =
                    tx.scores_within(self.id, keys, Span { offset: HALF_RANGE, limit: 1 }).await?.pop();
                (first, count) = (next.ok_or_else(|| self.miscounted())?, count - HALF_RANGE);
            }
            ranges.insert(first, count);
        }
        if ranges.values().all(|&count| count == 0) {
            ranges.clear();
        }
        Ok(ranges)
    }

    /// Takes the lowest range off the board.
    pub(crate) async fn remove_some(&mut self, tx: &mut dyn Tx) -> Stored<()> {
        let Some((&first, _)) = self.ranges.last_key_value() else { return Ok(()) };
        let keys = tx.scores_within(self.id, first..ScoreKey::END, Span::ALL).await?;
        if keys.is_empty() {
            return Err(self.miscounted());
        }
        let removal =
            |key: ScoreKey| ScoreChange { player: key.player(), was: Some(key.score()), score: None };
        self.change(tx, &Vec::from_iter(keys.into_iter().map(removal))).await
    }

    /// Whether each range has as many scores as it says. It reads them all.
    pub(crate) async fn is_sound(&self, tx: &mut dyn ReadTx) -> Stored<bool> {
        for (&first, &count) in &self.ranges {
            if tx.count_within(self.id, first..end_of(&self.ranges, first)).await? != count {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn miscounted(&self) -> StoreError {
        let BoardId { world, name } = self.id;
        StoreError::Damaged(format!(
            "the counts of leaderboard {name} in world {world} do not match its scores"
        ))
    }
}
