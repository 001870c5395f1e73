//! An entity as a game reads it: where to draw it, and what has been said of it.

use hexshard_protocol::wire::{Description, Property, Value};
use hexshard_protocol::{EntityId, FactionId, ItemId, Ride};
use hexshard_world::{Position, Yaw};

/// A player or a thing, as it should be drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entity<'a> {
    pub id: EntityId,
    /// Interpolated, and so a little in the past.
    pub position: Position,
    pub yaw: Yaw,
    /// The last position that a server sent.
    pub latest_position: Position,
    /// The server's tick at which it was there.
    pub latest_tick: u32,
    pub description: Option<&'a Description>,
}

impl<'a> Entity<'a> {
    /// The id of one of the game's kinds, or [`Description::PLAYER`].
    pub fn kind(&self) -> u16 {
        self.description.map_or(Description::PLAYER, |description| description.kind)
    }

    pub fn is_player(&self) -> bool {
        self.kind() == Description::PLAYER
    }

    /// What it rides on.
    pub fn parent(&self) -> Option<EntityId> {
        self.description?.parent
    }

    pub fn ride(&self) -> Option<Ride> {
        Some(Ride { vehicle: self.parent()?, seat: self.number(Property::SEAT)?.try_into().ok()? })
    }

    pub fn property(&self, property: Property) -> Option<&'a Value> {
        self.description?.properties.iter().find(|(key, _)| *key == property).map(|(_, value)| value)
    }

    /// `None` also if the property is of another type, as with [`Self::text`].
    pub fn number(&self, property: Property) -> Option<i64> {
        if let Value::Number(number) = self.property(property)? { Some(*number) } else { None }
    }

    pub fn text(&self, property: Property) -> Option<&'a str> {
        if let Value::Text(text) = self.property(property)? { Some(text) } else { None }
    }

    pub fn name(&self) -> Option<&'a str> {
        self.text(Property::NAME)
    }

    pub fn health(&self) -> Option<i64> {
        self.number(Property::HEALTH)
    }

    pub fn faction(&self) -> Option<FactionId> {
        self.number(Property::FACTION)?.try_into().ok().map(FactionId)
    }

    /// The player who owns a thing.
    pub fn owner(&self) -> Option<EntityId> {
        self.number(Property::OWNER)?.try_into().ok().map(EntityId)
    }

    /// What a thing holds, if this player may know.
    pub fn cargo(&self) -> &'a [(ItemId, u32)] {
        if let Some(Value::Items(items)) = self.property(Property::CARGO) { items } else { &[] }
    }
}
