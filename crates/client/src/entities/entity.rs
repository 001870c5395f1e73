//! An entity as a game reads it: where to draw it, and what has been said of it.

use hexshard_protocol::wire::{Description, Property, Rotation, Value};
use hexshard_protocol::{EntityId, FactionId, ItemId, Ride};
use hexshard_world::{Pitch, Position, Stance, Yaw};

use super::angles::{pitch_of, rotation_of};

/// A player or a thing, as it should be drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entity<'a> {
    pub id: EntityId,
    /// Interpolated, and so a little in the past. What the player drives is predicted, and so are its riders.
    pub position: Position,
    pub yaw: Yaw,
    /// How far up a player who holds an item aims.
    pub pitch: Pitch,
    /// A tumbling body's, about the middle of its box. It takes the place of `yaw`.
    pub rotation: Option<Rotation>,
    pub stance: Stance,
    /// The item in a player's hand.
    pub held: Option<ItemId>,
    /// The last position that a server sent.
    pub latest_position: Position,
    /// The server's tick at which it was there.
    pub latest_tick: u32,
    pub description: Option<&'a Description>,
}

impl<'a> Entity<'a> {
    /// At its latest pose, and as its description has it.
    pub(crate) fn described(
        id: EntityId,
        (position, yaw): (Position, Yaw),
        latest_tick: u32,
        description: Option<&'a Description>,
    ) -> Self {
        let (pitch, rotation, stance, held) = Default::default();
        let latest_position = position;
        let bare = Self {
            id,
            position,
            yaw,
            pitch,
            rotation,
            stance,
            held,
            latest_position,
            latest_tick,
            description,
        };
        let stance = bare.number(Property::STANCE).and_then(|it| Stance::ALL.get(usize::try_from(it).ok()?));
        Self {
            pitch: pitch_of(bare.property(Property::PITCH)),
            rotation: rotation_of(bare.property(Property::ROTATION)),
            stance: stance.copied().unwrap_or_default(),
            held: bare.number(Property::HELD).and_then(|item| item.try_into().ok()).map(ItemId),
            ..bare
        }
    }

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
