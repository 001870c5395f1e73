//! An entity's properties, which the wire carries and the store keeps. The order of a value's variants is the
//! wire format.

use serde::{Deserialize, Serialize};

use crate::ItemId;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Property(#[serde(deserialize_with = "crate::ids::number_or_key")] pub u16);

impl Property {
    pub const NAME: Self = Self(0);
    pub const HEALTH: Self = Self(1);
    /// Sent to the owner alone.
    pub const GROUP: Self = Self(2);
    pub const FACTION: Self = Self(3);
    /// The entity of the player who owns a thing.
    pub const OWNER: Self = Self(4);
    /// What a thing holds.
    pub const CARGO: Self = Self(5);
    /// Which of its parent's seats a rider has.
    pub const SEAT: Self = Self(6);
    /// A game's own properties have the ids from here up.
    pub const FIRST_OWN: Self = Self(16);
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Value {
    Number(i64),
    Text(String),
    /// The property is gone, or no longer for this viewer.
    Nothing,
    Flag(bool),
    Items(Vec<(ItemId, u32)>),
}
