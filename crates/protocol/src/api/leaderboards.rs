//! A world's leaderboards.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Code, PlayerId, Refusal};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Leaderboard {
    pub name: String,
    /// How many have a score on it.
    pub players: u64,
}

impl Leaderboard {
    pub const NAME_BYTES: usize = 64;
    /// The most rows that one petition reads.
    pub const MAX_COUNT: u32 = 100;
    pub const MAX_PER_WORLD: u64 = 1024;

    /// A name needs no escaping in a URL.
    pub fn check_name(name: &str) -> Result<(), Refusal> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "_-.:".contains(it);
        if (1..=Self::NAME_BYTES).contains(&name.len())
            && name.chars().all(is_plain)
            && !name.starts_with('.')
        {
            return Ok(());
        }
        let (most, shown) = (Self::NAME_BYTES, String::from_iter(name.chars().take(80)));
        let rule = format!(
            "a leaderboard's name is 1 to {most} of A-Z, a-z, 0-9, _, -, . and :, with no dot first, not {shown:?}"
        );
        Err(Refusal::new(Code::BadRequest, rule))
    }
}

/// One player's place on a leaderboard.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LeaderboardRow {
    /// One more than the number of players with a higher score, so equal scores share a rank.
    pub rank: u64,
    pub player_id: PlayerId,
    pub name: String,
    pub score: i64,
}

/// What an amount does to a player's score.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ScoreMode {
    /// Adds to it, from 0.
    #[default]
    Add,
    /// Replaces it if the amount is higher, or if there is none.
    Best,
    Set,
}
