//! What a player carries from server to server.

use std::collections::BTreeMap;

use hexshard_world::{Body, MovementOverrides};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::growth::{is_default, json_only};
use crate::ids::{EntityId, FactionId, ItemId, ZoneId};
use crate::property::{Property, Value};
use crate::uniques::Uniques;

/// What a player may do in one zone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Rights {
    pub is_owner: bool,
    pub can_build: bool,
    pub can_moderate: bool,
}

/// The part of a player that their server saves as a whole, at checkpoints and crossings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PlayerState {
    /// The zone that the body stands in, where the next login returns.
    pub zone_id: ZoneId,
    #[schema(value_type = BodySchema)]
    pub body: Body,
    pub health: u16,
    /// Players who have chosen the same number cross borders together. 0 is no group.
    #[serde(default)]
    pub group: u32,
    #[serde(default)]
    pub game: GameState,
    /// While the player is in an owned zone: where they last stood in a world.
    #[serde(default)]
    pub home: Option<Home>,
    #[serde(default)]
    pub character: Character,
}

/// What a game's rules have made of a player or a thing, beside their `game` data.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Character {
    /// The game's version when it last wrote the data, or 0 if it never has.
    pub version: u32,
    pub faction: Option<FactionId>,
    #[schema(value_type = Object)]
    pub properties: BTreeMap<Property, Value>,
    pub ride: Option<Ride>,
    /// A player's own speeds, jump and gravity, in millimetres and ticks.
    #[serde(skip_serializing_if = "is_default", with = "json_only")]
    #[schema(value_type = Object)]
    pub movement: MovementOverrides,
    /// The last line of the chat channels that a player was sent, if they left their server to play on at another.
    #[serde(skip_serializing_if = "is_default", with = "json_only")]
    pub chat_cursor: Option<u64>,
}

/// A player's seat in a vehicle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Ride {
    #[schema(value_type = u64)]
    pub vehicle: EntityId,
    /// Seat 0 drives.
    pub seat: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Home {
    pub zone_id: ZoneId,
    #[schema(value_type = BodySchema)]
    pub body: Body,
}

#[derive(ToSchema)]
#[schema(as = Body)]
#[expect(dead_code, reason = "describes a type of the world crate, which knows nothing of OpenAPI")]
pub(crate) struct BodySchema {
    /// The feet, in world millimetres.
    position: [i64; 3],
    /// Millimetres a tick.
    velocity: [i16; 3],
    /// 65,536ths of a turn, from +x towards +z.
    yaw: u16,
    grounded: bool,
}

/// Any JSON that a game keeps, nested up to 64 levels deep. Hexshard stores it and never looks inside.
#[derive(Debug, Clone, Default, PartialEq, Eq, ToSchema)]
pub struct GameState(pub serde_json::Value);

// Binary formats cannot carry a value of unknown shape, so there it travels as JSON text.
impl Serialize for GameState {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.0.serialize(serializer)
        } else {
            serializer.collect_str(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for GameState {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = if deserializer.is_human_readable() {
            serde_json::Value::deserialize(deserializer)?
        } else {
            String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)?
        };
        if !nests_within(&value, MAX_LEVELS) {
            let rule = format_args!("a game's JSON may be nested at most {MAX_LEVELS} levels deep");
            return Err(serde::de::Error::custom(rule));
        }
        Ok(Self(value))
    }
}

/// A parser stops at 128 levels, and that includes those of whatever record or reply holds the state.
const MAX_LEVELS: usize = 64;

fn nests_within(value: &serde_json::Value, levels: usize) -> bool {
    let fits = |inner| nests_within(inner, levels - 1);
    match value {
        serde_json::Value::Array(items) => levels > 0 && items.iter().all(fits),
        serde_json::Value::Object(fields) => levels > 0 && fields.values().all(fits),
        _ => true,
    }
}

/// Item id to count. No count is 0.
pub type Items = BTreeMap<ItemId, u32>;

/// A player's counted items. Only commits change it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Inventory {
    /// Grows with every change, so that the later of two copies is known.
    pub version: u64,
    /// Item id to count. No count is 0.
    #[schema(value_type = BTreeMap<String, u32>)]
    pub items: Items,
    /// Those of `items` that have data of their own.
    #[serde(default, skip_serializing_if = "Uniques::is_empty", with = "json_only")]
    pub uniques: Uniques,
}
