//! The world's leaderboards.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hexshard_commit::{BoardQuery, MailChanges, ScoreChanges, StoredScores};
use hexshard_protocol::api::LeaderboardRow;
use hexshard_protocol::{Code, PlayerId, Refusal};

use super::store::Store;

/// Scores by board and player.
#[derive(Default)]
pub(super) struct Leaderboards(BTreeMap<String, BTreeMap<PlayerId, i64>>);

impl Leaderboards {
    pub(super) fn load(&self, needs: BTreeSet<(String, PlayerId)>) -> StoredScores {
        let boards = self.0.keys().filter(|_| !needs.is_empty()).cloned().collect();
        let stored =
            |(board, player)| self.0.get(&board)?.get(&player).map(|&score| ((board, player), score));
        StoredScores { scores: needs.into_iter().filter_map(stored).collect(), boards }
    }
}

impl Store {
    /// All of it, in order of score and then of player.
    pub fn leaderboard(&self, board: &str) -> Vec<LeaderboardRow> {
        let mut scores = Vec::from_iter(self.leaderboards.0.get(board).into_iter().flatten());
        scores.sort_by_key(|&(_, score)| Reverse(score));
        let row = |&(&player_id, &score): &(&PlayerId, &i64)| {
            let rank = scores.partition_point(|&(_, &other)| other > score) as u64 + 1;
            LeaderboardRow { rank, player_id, name: self.players[&player_id].name.clone(), score }
        };
        scores.iter().map(row).collect()
    }

    /// Then completes the rulings that depend on a whole board.
    pub(super) fn save_scores(&mut self, changes: ScoreChanges, mail: &mut MailChanges) {
        for write in changes.writes {
            self.leaderboards.0.entry(write.board).or_default().insert(write.player_id, write.score);
        }
        for (letter, query) in changes.queries {
            let Some(ruling) = mail.ruling(letter) else { continue };
            match query {
                BoardQuery::Rank { board, player_id, score } => {
                    let rows = self.leaderboard(&board);
                    let ahead = rows.iter().filter(|row| row.player_id != player_id && row.score > score);
                    let (rank, name) = (ahead.count() as u64 + 1, self.players[&player_id].name.clone());
                    ruling.own = Some(LeaderboardRow { rank, player_id, name, score });
                }
                BoardQuery::Page { world, .. }
                    if world != self.world.id.to_string()
                        && !world.eq_ignore_ascii_case(&self.world.name) =>
                {
                    ruling.refusal =
                        Some(Refusal::new(Code::NotFound, format!("there is no world {world:.64}")));
                }
                BoardQuery::Page { board, offset, count, player_id, .. } => {
                    let rows = self.leaderboard(&board);
                    ruling.own = rows.iter().find(|row| Some(row.player_id) == player_id).cloned();
                    ruling.rows = Some(rows.into_iter().skip(offset as usize).take(count as usize).collect());
                }
            }
        }
    }
}
