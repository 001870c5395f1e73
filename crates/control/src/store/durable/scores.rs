//! Scores on leaderboards, and the counts by which they are ranked.

use std::cmp::Reverse;
use std::ops::Range;

use async_trait::async_trait;
use hexshard_protocol::api::Leaderboard;
use hexshard_protocol::{PlayerId, WorldId};

use super::Span;
use crate::store::Stored;

#[derive(Debug, Clone, Copy)]
pub(crate) struct BoardId<'a> {
    pub(crate) world: WorldId,
    pub(crate) name: &'a str,
}

/// Sorts as a board does: the highest score first, and equal scores by player.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ScoreKey {
    score: Reverse<i64>,
    player: PlayerId,
}

impl ScoreKey {
    /// Comes before any score's.
    pub(crate) const FIRST: Self = Self::new(1 << 53, PlayerId(0));
    /// Comes after any.
    pub(crate) const END: Self = Self::new(-(1 << 53), PlayerId(0));

    pub(crate) const fn new(score: i64, player: PlayerId) -> Self {
        Self { score: Reverse(score), player }
    }

    pub(crate) fn score(self) -> i64 {
        self.score.0
    }

    pub(crate) fn player(self) -> PlayerId {
        self.player
    }
}

#[derive(Debug, Clone)]
pub(crate) struct ScoreRow {
    pub(crate) world: WorldId,
    pub(crate) board: String,
    pub(crate) player: PlayerId,
    pub(crate) score: i64,
}

#[async_trait]
pub(crate) trait Scores: Send {
    /// In order of name.
    async fn leaderboards(&mut self, world: WorldId) -> Stored<Vec<Leaderboard>>;
    async fn scores(&mut self, world: WorldId, wanted: &[(String, PlayerId)]) -> Stored<Vec<ScoreRow>>;
    /// On every board of every world.
    async fn scores_of(&mut self, player: PlayerId) -> Stored<Vec<ScoreRow>>;
    /// In order. It may cost as much as reading all that are within `keys`.
    async fn scores_within(
        &mut self,
        board: BoardId<'_>,
        keys: Range<ScoreKey>,
        span: Span,
    ) -> Stored<Vec<ScoreKey>>;
    /// The cost grows with the answer.
    async fn count_within(&mut self, board: BoardId<'_>, keys: Range<ScoreKey>) -> Stored<u64>;
    /// The first key of each range, and the number of scores in it.
    async fn score_ranges(&mut self, board: BoardId<'_>) -> Stored<Vec<(ScoreKey, u64)>>;
    /// Of all boards. It reads them all.
    async fn score_count(&mut self) -> Stored<u64>;
}

/// Go through `leaderboards::Board`, which keeps the ranges true to the scores.
#[async_trait]
pub(crate) trait ScoresMut: Send {
    async fn put_scores(&mut self, board: BoardId<'_>, scores: &[ScoreKey]) -> Stored<()>;
    async fn remove_scores(&mut self, board: BoardId<'_>, players: &[PlayerId]) -> Stored<()>;
    /// Forgets up to `limit` of the keys that the world's scores have used up, and gives how many.
    async fn remove_score_keys(&mut self, world: WorldId, limit: u64) -> Stored<u64>;
    async fn put_score_ranges(&mut self, board: BoardId<'_>, ranges: &[(ScoreKey, u64)]) -> Stored<()>;
    async fn remove_score_ranges(&mut self, board: BoardId<'_>, firsts: &[ScoreKey]) -> Stored<()>;
}
