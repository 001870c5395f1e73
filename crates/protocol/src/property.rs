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
    /// The item in a player's hand.
    pub const HELD: Self = Self(7);
    /// How far up a player who holds an item aims, in 256ths of a turn.
    pub const PITCH: Self = Self(8);
    /// A place in `Stance::ALL`. None while standing.
    pub const STANCE: Self = Self(9);
    /// A tumbling body's whole rotation about the middle of its box, which replaces its yaw: a [`Rotation`], packed.
    pub const ROTATION: Self = Self(10);
    /// The key of a model, in place of that of its kind, its faction or all players.
    pub const MODEL: Self = Self(11);
    /// Text that is drawn over it.
    pub const LABEL: Self = Self(12);
    /// A clip that it plays over and over, in place of idling.
    pub const ANIMATION: Self = Self(13);
    /// The key of the sound that a player hears in place of the game's music, or empty for none. Sent to them alone.
    pub const MUSIC: Self = Self(14);
    /// A game's own properties have the ids from here up.
    pub const FIRST_OWN: Self = Self(16);
}

/// A unit quaternion as `[x, y, z, w]`, each in 4,095ths. Unrotated, a body has its length along +x.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rotation(pub [i16; 4]);

impl Rotation {
    const ONE: f32 = 4095.0;

    pub fn new(quaternion: [f32; 4]) -> Self {
        Self(quaternion.map(|part| (part.clamp(-1.0, 1.0) * Self::ONE).round() as i16))
    }

    /// Of unit length, whatever it holds.
    pub fn quaternion(self) -> [f32; 4] {
        let length = self.0.iter().map(|&part| f32::from(part).powi(2)).sum::<f32>().sqrt();
        if length == 0.0 { [0.0, 0.0, 0.0, 1.0] } else { self.0.map(|part| f32::from(part) / length) }
    }

    /// Thirteen bits to a part, with x lowest, each raised by 4,096.
    pub fn packed(self) -> i64 {
        self.0.iter().rev().fold(0, |bits, &part| bits << 13 | (i64::from(part) + 4096) & 0x1fff)
    }

    pub fn unpacked(bits: i64) -> Self {
        Self(std::array::from_fn(|part| (bits >> (13 * part) & 0x1fff) as i16 - 4096))
    }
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
