//! Scores on leaderboards, and the counts by which they are ranked.

use std::ops::Range;

use async_trait::async_trait;
use hexshard_commit::SCORE_KEY_PREFIX;
use hexshard_protocol::api::Leaderboard;
use hexshard_protocol::{PlayerId, WorldId, ZoneId};
use hexshard_world::Hex;

use super::columns::Columns;
use super::statement::{Query, int, query};
use super::tx::SqlTx;
use crate::store::durable::Span;
use crate::store::durable::scores::{BoardId, ScoreKey, ScoreRow, Scores, ScoresMut};
use crate::store::{StoreError, Stored};

/// With these, each of the two numbers in a sort key has 17 digits.
const SCORE_ORIGIN: i64 = 20_000_000_000_000_000;
const PLAYER_ORIGIN: u64 = 10_000_000_000_000_000;

/// No board's name has a slash, so a board's keys lie together.
fn sort_key(board: BoardId<'_>, key: ScoreKey) -> String {
    let (score, player) = (SCORE_ORIGIN.saturating_sub(key.score()), PLAYER_ORIGIN + key.player().0);
    format!("{}/{}/{score}/{player}", board.world.0, board.name)
}

/// So that a page is read from the index alone.
fn from_sort_key(row: Columns) -> Stored<ScoreKey> {
    let text: &str = row.get(0)?;
    let parse = || {
        let mut parts = text.rsplit('/');
        let player = parts.next()?.parse::<u64>().ok()?.checked_sub(PLAYER_ORIGIN)?;
        Some(ScoreKey::new(SCORE_ORIGIN.checked_sub(parts.next()?.parse().ok()?)?, PlayerId(player)))
    };
    parse().ok_or_else(|| StoreError::Damaged(format!("{text:?} is not a score's sort key")))
}

fn within(board: BoardId<'_>, keys: Range<ScoreKey>, sql: &'static str) -> Query {
    query(sql).bind(sort_key(board, keys.start)).bind(sort_key(board, keys.end))
}

fn key(row: &Columns) -> Stored<ScoreKey> {
    Ok(ScoreKey::new(row.get(0)?, PlayerId(row.get(1)?)))
}

fn score(row: Columns) -> Stored<ScoreRow> {
    let key = key(&row)?;
    Ok(ScoreRow { world: WorldId(row.get(2)?), board: row.get(3)?, player: key.player(), score: key.score() })
}

fn keyed(board: BoardId<'_>, key: ScoreKey) -> (u64, &str, i64, u64) {
    (board.world.0, board.name, key.score(), key.player().0)
}

#[async_trait]
impl Scores for SqlTx {
    async fn leaderboards(&mut self, world: WorldId) -> Stored<Vec<Leaderboard>> {
        let sql = "SELECT board, CAST(sum(players) AS BIGINT) FROM score_ranges
            WHERE world_id = ? GROUP BY board ORDER BY board";
        self.all(query(sql).bind(int(world.0)), |row| {
            Ok(Leaderboard { name: row.get(0)?, players: row.get(1)? })
        })
        .await
    }

    async fn scores(&mut self, world: WorldId, wanted: &[(String, PlayerId)]) -> Stored<Vec<ScoreRow>> {
        let sql = "SELECT score, player_id, world_id, board FROM each(?, INTEGER, INTEGER, TEXT) AS wanted
            CROSS JOIN scores WHERE (player_id, world_id, board) = (c0, c1, c2)";
        self.all_of(sql, wanted.iter().map(|(board, player)| (player.0, world.0, board)).collect(), score)
            .await
    }

    async fn scores_of(&mut self, player: PlayerId) -> Stored<Vec<ScoreRow>> {
        let sql = "SELECT score, player_id, world_id, board FROM scores WHERE player_id = ? ORDER BY world_id, board";
        self.all(query(sql).bind(int(player.0)), score).await
    }

    async fn scores_within(
        &mut self,
        board: BoardId<'_>,
        keys: Range<ScoreKey>,
        span: Span,
    ) -> Stored<Vec<ScoreKey>> {
        let sql = "SELECT sort_key FROM scores WHERE sort_key >= ? AND sort_key < ? ORDER BY sort_key LIMIT ? OFFSET ?";
        self.all(within(board, keys, sql).bind(int(span.limit)).bind(int(span.offset)), from_sort_key).await
    }

    async fn count_within(&mut self, board: BoardId<'_>, keys: Range<ScoreKey>) -> Stored<u64> {
        self.number(within(board, keys, "SELECT count(*) FROM scores WHERE sort_key >= ? AND sort_key < ?"))
            .await
    }

    async fn score_ranges(&mut self, board: BoardId<'_>) -> Stored<Vec<(ScoreKey, u64)>> {
        let sql = "SELECT score, player_id, players FROM score_ranges WHERE world_id = ? AND board = ?";
        self.all(query(sql).bind(int(board.world.0)).bind(board.name), |row| Ok((key(&row)?, row.get(2)?)))
            .await
    }

    async fn score_count(&mut self) -> Stored<u64> {
        self.number(query("SELECT count(*) FROM scores")).await
    }
}

#[async_trait]
impl ScoresMut for SqlTx {
    async fn put_scores(&mut self, board: BoardId<'_>, scores: &[ScoreKey]) -> Stored<()> {
        let sql = "INSERT INTO scores SELECT * FROM each(?, INTEGER, INTEGER, TEXT, INTEGER, TEXT) AS given WHERE true
            ON CONFLICT (player_id, world_id, board) DO UPDATE SET score = excluded.score, sort_key = excluded.sort_key";
        let row =
            |&key: &ScoreKey| (key.player().0, board.world.0, board.name, key.score(), sort_key(board, key));
        self.run_each(sql, scores.iter().map(row).collect()).await
    }

    async fn remove_scores(&mut self, board: BoardId<'_>, players: &[PlayerId]) -> Stored<()> {
        let sql = "DELETE FROM scores WHERE (player_id, world_id, board) IN each(?, INTEGER, INTEGER, TEXT)";
        self.run_each(sql, players.iter().map(|player| (player.0, board.world.0, board.name)).collect()).await
    }

    async fn remove_score_keys(&mut self, world: WorldId, limit: u64) -> Stored<u64> {
        let sql = "DELETE FROM action_keys WHERE scope = ?1 AND key IN
            (SELECT key FROM action_keys WHERE scope = ?1 AND key > ?2 AND instr(key, ?2) = 1 LIMIT ?3)";
        // A world's keys are kept under its middle hex.
        let scope = ZoneId::Hex(world, Hex::default()).to_string();
        self.run(query(sql).bind(scope).bind(SCORE_KEY_PREFIX).bind(int(limit))).await
    }

    async fn put_score_ranges(&mut self, board: BoardId<'_>, ranges: &[(ScoreKey, u64)]) -> Stored<()> {
        let sql = "INSERT INTO score_ranges SELECT * FROM each(?, INTEGER, TEXT, INTEGER, INTEGER, INTEGER) AS given
            WHERE true ON CONFLICT (world_id, board, score, player_id) DO UPDATE SET players = excluded.players";
        let row = |&(first, count): &(ScoreKey, u64)| {
            let (world, name, score, player) = keyed(board, first);
            (world, name, score, player, count)
        };
        self.run_each(sql, ranges.iter().map(row).collect()).await
    }

    async fn remove_score_ranges(&mut self, board: BoardId<'_>, firsts: &[ScoreKey]) -> Stored<()> {
        let sql = "DELETE FROM score_ranges
            WHERE (world_id, board, score, player_id) IN each(?, INTEGER, TEXT, INTEGER, INTEGER)";
        self.run_each(sql, firsts.iter().map(|&first| keyed(board, first)).collect()).await
    }
}
