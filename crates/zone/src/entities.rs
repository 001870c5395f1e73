//! Everything that viewers can see and swings can hit: the zone's own players and things, and its
//! neighbours' ghosts.
//!
//! An entity keeps its record when it changes owner, which is why watchers see no flicker and no twin.

use std::time::Duration;

use hexshard_protocol::wire::{Description, Pose, Property, Value};
use hexshard_protocol::{Character, EntityId, Epoch, FactionId, PlayerId};
use hexshard_world::{Direction, Position};

use crate::table::Table;

/// Twice the 200 ms of lag compensation: a strike from across a border looks further back.
const TRAIL_TICKS: usize = 8;

pub(crate) type Entities = Table<EntityId, Entity>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    Here,
    /// `is_described` once the neighbour's whole description has been taken, which its changes build on.
    Neighbour {
        edge: Direction,
        heard_at: Duration,
        is_described: bool,
    },
}

pub(crate) struct Entity {
    pub(crate) owner: Owner,
    /// Of two claims to an entity, the later epoch wins.
    pub(crate) epoch: Epoch,
    pub(crate) pose: Pose,
    /// With every property, whoever may know it.
    description: Description,
    /// The properties that viewers and neighbours have yet to hear.
    changed: Vec<Property>,
    /// Where it was shown in the last ticks, newest first.
    trail: [Position; TRAIL_TICKS],
}

pub(crate) fn character_properties(character: &Character) -> Vec<(Property, Value)> {
    let faction = character.faction.map(|faction| (Property::FACTION, Value::Number(faction.0.into())));
    let seat = character.ride.map(|ride| (Property::SEAT, Value::Number(ride.seat.into())));
    let own =
        character.properties.range(Property::FIRST_OWN..).map(|(&property, value)| (property, value.clone()));
    faction.into_iter().chain(seat).chain(own).collect()
}

impl Entity {
    pub(crate) fn new(owner: Owner, epoch: Epoch, pose: Pose, description: Description) -> Self {
        // Pages change only at keys, so they may still list an earlier record of this entity.
        let changed = description.properties.iter().map(|&(property, _)| property).collect();
        Self { owner, epoch, pose, description, changed, trail: [pose.position(); TRAIL_TICKS] }
    }

    pub(crate) fn description(&self) -> &Description {
        &self.description
    }

    pub(crate) fn get(&self, property: Property) -> Option<&Value> {
        self.description.properties.iter().find(|(known, _)| *known == property).map(|(_, value)| value)
    }

    pub(crate) fn number<T: TryFrom<i64>>(&self, property: Property) -> Option<T> {
        let Value::Number(number) = *self.get(property)? else { return None };
        number.try_into().ok()
    }

    pub(crate) fn name(&self) -> Option<&str> {
        let Value::Text(name) = self.get(Property::NAME)? else { return None };
        Some(name)
    }

    pub(crate) fn faction(&self) -> Option<FactionId> {
        self.number(Property::FACTION).map(FactionId)
    }

    /// The player whom it belongs to. A player is their own.
    pub(crate) fn proprietor(&self) -> Option<PlayerId> {
        self.description.entity.player().or_else(|| EntityId(self.number(Property::OWNER)?).player())
    }

    /// Whether this tick has changed who may know its secrets.
    pub(crate) fn has_changed_sides(&self) -> bool {
        self.changed.iter().any(|&property| property == Property::FACTION || property == Property::OWNER)
    }

    fn set(&mut self, property: Property, value: Value) {
        let properties = &mut self.description.properties;
        match properties.iter_mut().find(|(known, _)| *known == property) {
            Some((_, old)) if *old == value => return,
            Some((_, old)) => *old = value,
            None if value == Value::Nothing => return,
            None => properties.push((property, value)),
        }
        self.changed.push(property);
    }

    /// Takes a description of some changes.
    pub(crate) fn amend(&mut self, Description { parent, properties, .. }: Description) {
        if std::mem::replace(&mut self.description.parent, parent) != parent {
            self.changed.push(Property::SEAT);
        }
        properties.into_iter().for_each(|(property, value)| self.set(property, value));
    }

    /// Takes a whole description: what it leaves out is gone.
    pub(crate) fn redescribe(&mut self, mut whole: Description) {
        let is_kept = |property| whole.properties.iter().any(|&(kept, _)| kept == property);
        let gone = self.description.properties.iter().filter(|&&(property, _)| !is_kept(property));
        let gone: Vec<_> = gone.map(|&(property, _)| (property, Value::Nothing)).collect();
        whole.properties.extend(gone);
        self.amend(whole);
    }

    /// A description of this tick's changes alone.
    pub(crate) fn changes(&self) -> Option<Description> {
        let changed =
            self.description.properties.iter().filter(|(property, _)| self.changed.contains(property));
        (!self.changed.is_empty())
            .then(|| Description { properties: changed.cloned().collect(), ..self.description })
    }

    /// A thing with no health to lose counts as dead.
    pub(crate) fn is_alive(&self) -> bool {
        self.number::<u16>(Property::HEALTH).is_some_and(|health| health > 0)
    }

    /// Whether it is a thing that has neither moved nor changed of late.
    pub(crate) fn is_still(&self) -> bool {
        let is_thing = self.description.kind != Description::PLAYER;
        is_thing && self.changed.is_empty() && self.trail[TRAIL_TICKS - 1] == self.pose.position()
    }

    /// Where it is now, then where it was at each earlier tick.
    pub(crate) fn trail(&self) -> impl Iterator<Item = Position> {
        std::iter::once(self.pose.position()).chain(self.trail)
    }

    pub(crate) fn end_tick(&mut self) {
        if !self.changed.is_empty() {
            self.changed.clear();
            self.description.properties.retain(|(_, value)| *value != Value::Nothing);
        }
        self.trail.rotate_right(1);
        self.trail[0] = self.pose.position();
    }
}
