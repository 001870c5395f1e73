//! Scores on a world's leaderboards. Ranks depend on a whole board, so the rules leave them to the store as queries.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::{Leaderboard, ScoreMode};
use hexshard_protocol::{Code, MailId, PlayerId, ZoneId};

use crate::checks::EXACT;
use crate::refusals::{Checked, refuse, require};
use crate::staged::{Staged, StagedList};

/// Each is read under the store's write lock.
const MAX_PAGES: usize = 256;

/// What the store has of [`crate::Needs::scores`], in the committing hex's world.
#[derive(Default)]
pub struct StoredScores {
    /// By board and player.
    pub scores: BTreeMap<(String, PlayerId), i64>,
    /// The names of all the world's boards. Not needed if every score was found.
    pub boards: BTreeSet<String>,
}

pub struct ScoreWrite {
    pub board: String,
    pub player_id: PlayerId,
    pub was: Option<i64>,
    pub score: i64,
}

/// What the ruling in a letter lacks. The store fills it in once it has saved the commit's scores.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BoardQuery {
    /// For `own`, with this score. Its rank is one more than the number of other players who have a higher one.
    Rank { board: String, player_id: PlayerId, score: i64 },
    /// For `rows`, in order of score and then of player id, and for `own` if the player has a score. `world` is an
    /// id or a name: if it is neither, the ruling's refusal is `not_found`.
    Page { world: String, board: String, offset: u64, count: u64, player_id: Option<PlayerId> },
}

#[derive(Default)]
pub struct ScoreChanges {
    /// In order of board.
    pub writes: Vec<ScoreWrite>,
    /// Each is for a letter in [`crate::MailChanges::posted`].
    pub queries: Vec<(MailId, BoardQuery)>,
}

pub(crate) struct Scores {
    zone: ZoneId,
    stored: BTreeMap<(String, PlayerId), i64>,
    scores: Staged<(String, PlayerId), i64>,
    boards: Staged<String, ()>,
    queries: StagedList<(MailId, BoardQuery)>,
    pages: usize,
}

impl Scores {
    pub(crate) fn new(zone: ZoneId, StoredScores { scores, boards }: StoredScores) -> Self {
        let boards = boards.into_iter().chain(scores.keys().map(|(board, _)| board.clone()));
        Self {
            zone,
            boards: boards.map(|board| (board, ())).collect(),
            scores: scores.clone().into_iter().collect(),
            stored: scores,
            queries: StagedList::default(),
            pages: 0,
        }
    }

    /// Changes nothing if it is refused.
    pub(crate) fn score(&mut self, board: &str, player: PlayerId, amount: i64, mode: ScoreMode) -> Checked {
        Leaderboard::check_name(board)?;
        require(self.zone.world().is_some(), "only a hex scores on a world's leaderboards")?;
        let key = (board.to_owned(), player);
        let score = match (mode, self.scores.get(&key)) {
            (ScoreMode::Add, Some(before)) => before.saturating_add(amount),
            (ScoreMode::Best, Some(&before)) => before.max(amount),
            _ => amount,
        };
        require(score.unsigned_abs() < EXACT, format_args!("the score on {board} would pass 2^53"))?;
        if self.boards.get(&key.0).is_none() {
            let most = Leaderboard::MAX_PER_WORLD;
            if self.boards.len() as u64 >= most {
                return refuse(Code::LimitReached, format!("a world has at most {most} leaderboards"));
            }
            self.boards.set(key.0.clone(), ());
        }
        self.scores.set(key, score);
        Ok(())
    }

    /// Has the player's row put in the ruling, if they have a score.
    pub(crate) fn ask_rank(&mut self, letter: MailId, board: &str, player_id: PlayerId) {
        if let Some(&score) = self.scores.get(&(board.to_owned(), player_id)) {
            self.queries.push((letter, BoardQuery::Rank { board: board.into(), player_id, score }));
        }
    }

    pub(crate) fn ask_page(
        &mut self,
        letter: MailId,
        world: Option<&str>,
        board: &str,
        page: u32,
        count: u32,
        player_id: Option<PlayerId>,
    ) -> Checked {
        Leaderboard::check_name(board)?;
        let most = Leaderboard::MAX_COUNT;
        require((1..=most).contains(&count), format_args!("count must be from 1 to {most}, not {count}"))?;
        require(page >= 1, "page counts from 1")?;
        let Some(world) = world.map(String::from).or_else(|| Some(self.zone.world()?.to_string())) else {
            return refuse(
                Code::BadRequest,
                "an owned zone has no leaderboards: name the world whose board to read",
            );
        };
        if self.pages >= MAX_PAGES {
            return refuse(
                Code::RateLimited,
                format!("one commit reads at most {MAX_PAGES} pages of leaderboards"),
            );
        }
        self.pages += 1;
        let (offset, count) = (u64::from(page - 1) * u64::from(count), count.into());
        self.queries
            .push((letter, BoardQuery::Page { world, board: board.into(), offset, count, player_id }));
        Ok(())
    }

    pub(crate) fn settle(&mut self, keep: bool) {
        self.scores.settle(keep);
        self.boards.settle(keep);
        self.queries.settle(keep);
    }

    pub(crate) fn finish(self) -> ScoreChanges {
        let writes = self.scores.into_changed().filter_map(|(key, score)| {
            let was = self.stored.get(&key).copied();
            (was != Some(score)).then_some(ScoreWrite { board: key.0, player_id: key.1, was, score })
        });
        ScoreChanges { writes: writes.collect(), queries: self.queries.into_kept() }
    }
}
