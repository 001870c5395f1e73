//! Ids and epochs. Outside programs see ids as opaque strings.

use std::fmt;
use std::str::FromStr;

use hexshard_world::{Block, Hex};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("that is not the id of a {0}")]
pub struct BadId(&'static str);

macro_rules! as_text {
    ($name:ident) => {
        impl Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl utoipa::PartialSchema for $name {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                String::schema()
            }
        }

        impl ToSchema for $name {}
    };
}

macro_rules! numbered_ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal $noun:literal,)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }

        impl FromStr for $name {
            type Err = BadId;

            fn from_str(text: &str) -> Result<Self, BadId> {
                let number = text.strip_prefix($prefix).and_then(|digits| digits.parse().ok());
                // Stores and JavaScript both hold numbers of this size exactly.
                number.filter(|&number| number < 1 << 53).map(Self).ok_or(BadId($noun))
            }
        }

        as_text!($name);
    )*};
}

numbered_ids! {
    PlayerId "p" "player",
    WorldId "w" "world",
    GameId "g" "game",
    /// One run of one zone. A zone that starts again gets a new one.
    ServerId "s" "server",
    /// One run of a node's process.
    NodeId "n" "node",
    MailId "m" "piece of mail",
    OwnedZoneId "z" "zone",
    SubZoneId "u" "sub-zone",
    LeaseId "l" "lease",
    /// What stood in a sub-zone when a lease ended.
    ArchiveId "r" "kept build",
    ChatGroupId "c" "chat group",
    WebhookId "h" "webhook",
    TransactionId "t" "transaction",
    KeyId "k" "key",
}

impl GameId {
    /// The game that a cluster starts with.
    pub const FIRST: Self = Self(1);
}

/// Whatever is stored without a game belongs to the first.
impl Default for GameId {
    fn default() -> Self {
        Self::FIRST
    }
}

/// A hex's id follows from its world and place, so a hex that nobody has visited needs no storage.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ZoneId {
    Hex(WorldId, Hex),
    Owned(OwnedZoneId),
}

impl ZoneId {
    pub fn world(self) -> Option<WorldId> {
        match self {
            Self::Hex(world, _) => Some(world),
            Self::Owned(_) => None,
        }
    }

    /// What names the zone's part of a chunk. An owned zone's chunks have one part, named for the origin.
    pub fn part(self) -> Hex {
        match self {
            Self::Hex(_, hex) => hex,
            Self::Owned(_) => Hex::default(),
        }
    }
}

impl fmt::Display for ZoneId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hex(world, Hex { q, r }) => write!(f, "{world}_{q}_{r}"),
            Self::Owned(id) => id.fmt(f),
        }
    }
}

impl FromStr for ZoneId {
    type Err = BadId;

    fn from_str(text: &str) -> Result<Self, BadId> {
        let parse = || {
            let (world, place) = text.split_once('_')?;
            let (q, r) = place.split_once('_')?;
            Some(Self::Hex(world.parse().ok()?, Hex::new(q.parse().ok()?, r.parse().ok()?)))
        };
        parse().map_or_else(|| text.parse().map(Self::Owned), Ok)
    }
}

as_text!(ZoneId);

/// A number that is never reused and only grows. A server gets one when it starts, and a player with
/// every change of server.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
pub struct Epoch(pub u64);

/// Names an entity across a whole world. Players have the even numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(pub u64);

impl From<PlayerId> for EntityId {
    fn from(player: PlayerId) -> Self {
        Self(player.0 << 1)
    }
}

impl EntityId {
    pub fn player(self) -> Option<PlayerId> {
        (self.0 & 1 == 0).then_some(PlayerId(self.0 >> 1))
    }
}

/// A kind of item. A block in a bag is the item with the block's number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
pub struct ItemId(#[serde(deserialize_with = "number_or_key")] pub u16);

/// For an id that keys a map. JSON writes it as text, which serde does not turn back within a tagged enum.
pub(crate) fn number_or_key<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u16, D::Error> {
    use serde::de::{Error, Unexpected};

    struct Number;

    impl serde::de::Visitor<'_> for Number {
        type Value = u16;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an id from 0 to 65535")
        }

        fn visit_u64<E: Error>(self, number: u64) -> Result<u16, E> {
            number.try_into().map_err(|_| E::invalid_value(Unexpected::Unsigned(number), &self))
        }

        fn visit_str<E: Error>(self, text: &str) -> Result<u16, E> {
            text.parse().map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
        }
    }

    if deserializer.is_human_readable() {
        deserializer.deserialize_any(Number)
    } else {
        u16::deserialize(deserializer)
    }
}

/// Names one item that has data of its own, for as long as it exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
pub struct UniqueId(pub u64);

impl From<Block> for ItemId {
    fn from(block: Block) -> Self {
        Self(block.0)
    }
}

/// One of a game's factions, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
pub struct FactionId(pub u8);
