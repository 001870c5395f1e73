//! What a game's rules keep in the durable store: values, timers, entities, and the world's own state.

use std::collections::BTreeMap;

use hexshard_world::{Body, Position};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Credits, LeaderboardRow, ScoreMode};
use crate::growth::{is_default, json_only};
use crate::player::BodySchema;
use crate::property::Rotation;
use crate::{Character, EntityId, FactionId, GameState, Items, PlayerId, Refusal, Uniques};

/// A game's data, with the game's `version` at the time that it was written.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Saved {
    pub version: u32,
    pub data: GameState,
}

/// Control wakes an idle zone when one of its timers is due.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Timer {
    /// Milliseconds since 1970, by control's clock.
    pub due_ms: u64,
    pub saved: Saved,
    /// For a timer whose hook has failed: an idle zone is woken at this time instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wake_ms: Option<u64>,
}

/// An entity that is not a player. It is stored with one zone, or is in the mail to a hex.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Thing {
    #[schema(value_type = u64)]
    pub id: EntityId,
    pub kind: u16,
    /// Of two sightings of a thing, the one after more crossings is the later.
    pub crossings: u64,
    /// `grounded` while it rests.
    #[schema(value_type = BodySchema)]
    pub body: Body,
    pub health: u16,
    /// In an owned zone: the fatal blows whose `death` hook has yet to commit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pending_deaths: u8,
    pub goal: Option<Goal>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub walk: Option<Walk>,
    /// Of a body that tumbles: a quaternion as `[x, y, z, w]`, in 4,095ths.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schema(value_type = Option<[i16; 4]>)]
    pub rotation: Option<Rotation>,
    pub owner: Option<PlayerId>,
    #[schema(value_type = BTreeMap<String, u32>)]
    pub cargo: Items,
    /// Those of `cargo` that have data of their own.
    #[serde(default, skip_serializing_if = "Uniques::is_empty")]
    pub uniques: Uniques,
    pub character: Character,
    pub game: GameState,
}

/// Where a thing is walking, by a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Walk {
    /// With `after`, where that entity was last seen.
    #[schema(value_type = [i64; 3])]
    pub to: Position,
    #[schema(value_type = Option<u64>)]
    pub after: Option<EntityId>,
    pub speed_mm_s: u32,
}

/// Where a thing is heading along a straight line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Goal {
    #[schema(value_type = [i64; 3])]
    pub position: Position,
    pub speed_mm_s: u32,
}

/// How a hex looks on the map.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Mark {
    pub owner: Option<FactionId>,
    pub contester: Option<FactionId>,
    /// How near the contester is to owning it, from 0 to 100.
    pub progress: u8,
    /// Up to 64 characters.
    pub label: Option<String>,
}

/// A zone's records, as of its load.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Records {
    /// Control's clock, in milliseconds since 1970.
    pub time_ms: u64,
    /// The first of [`Records::NUMBERS`] numbers that no other load is given. A thing's id is twice its
    /// number, plus one, and a unique item's is the number itself.
    pub first_number: u64,
    pub values: BTreeMap<String, Saved>,
    pub timers: BTreeMap<String, Timer>,
    pub things: Vec<Thing>,
    /// All of the world's values.
    pub world: Vec<WorldValue>,
    /// Of an owned zone's values, timers and things.
    #[serde(default)]
    pub revision: u64,
}

impl Records {
    pub const NUMBERS: u64 = 1 << 20;
    /// The most that a zone keeps of each sort of record, and a world of values.
    pub const MAX_EACH: usize = 8192;
    /// The longest name of a value or a timer, and the longest key of a request.
    pub const NAME_BYTES: usize = 96;
}

/// A value that all hexes of a world read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct WorldValue {
    pub name: String,
    /// The world's count of changes when it was last set. Changes commit in the order of their revisions.
    pub revision: u64,
    /// Its data is null once it has been removed.
    pub saved: Saved,
}

/// A change to something that the zone does not own, or a look at it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Petition {
    /// From the action's actor, whom the committing server must hold, to the game's account.
    Charge { amount: Credits },
    /// From the game's account to any player.
    Pay { player_id: PlayerId, amount: Credits },
    /// With `if_revision`, refused with `changed` unless the value is at that revision. One never set is at 0.
    Set { name: String, saved: Saved, if_revision: Option<u64> },
    /// Adds to a whole number, which starts at 0 and is stored under the game's `version`.
    Add { name: String, amount: i64, version: u32 },
    /// Changes any player's score on one of the world's leaderboards. The first score makes the board.
    Score {
        board: String,
        player_id: PlayerId,
        amount: i64,
        #[serde(default)]
        mode: ScoreMode,
    },
    /// Reads a page of a leaderboard, as it stands after the commit. It does not use up its key.
    Top {
        board: String,
        /// An id or a name. By default the hex's own.
        #[serde(default)]
        world: Option<String>,
        /// Counted from 1.
        page: u32,
        /// The rows to a page, from 1 to 100.
        count: u32,
        /// Whose own row to give as well. If that is the action's actor, the ruling goes to them.
        #[serde(default)]
        player_id: Option<PlayerId>,
    },
}

/// What came of a petition.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Ruling {
    pub key: String,
    /// Null if it was granted. `key_reused` if one with its key had been, and this one did nothing.
    pub refusal: Option<Refusal>,
    /// For `set` and `add`: the value as it then stood, granted or not.
    pub value: Option<WorldValue>,
    /// As the petition gave it.
    pub note: Saved,
    /// For a granted `top`: the page.
    #[serde(default, skip_serializing_if = "is_default", with = "json_only")]
    pub rows: Option<Vec<LeaderboardRow>>,
    /// For `score`, granted or not, and for a granted `top`: the row of `player_id`, if they have a score.
    #[serde(default, skip_serializing_if = "is_default", with = "json_only")]
    pub own: Option<LeaderboardRow>,
}
