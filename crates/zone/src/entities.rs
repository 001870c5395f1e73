//! Everything that viewers can see and swings can hit: the zone's own players and its neighbours' ghosts.
//!
//! An entity keeps its record when it changes owner, which is why watchers see no flicker and no twin.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::wire::{Description, Pose, Property, Value};
use hexshard_protocol::{EntityId, Epoch};
use hexshard_world::{Direction, Position};

/// Twice the 200 ms of lag compensation: a strike from across a border looks further back.
const TRAIL_TICKS: usize = 8;

pub(crate) type Entities = BTreeMap<EntityId, Entity>;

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
    /// The properties that everyone may know.
    description: Description,
    /// The properties that viewers and neighbours have yet to hear.
    changed: Vec<Property>,
    /// Where it was shown in the last ticks, newest first.
    trail: [Position; TRAIL_TICKS],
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

    pub(crate) fn set(&mut self, property: Property, value: Value) {
        let properties = &mut self.description.properties;
        match properties.iter_mut().find(|(known, _)| *known == property) {
            Some((_, old)) if *old == value => return,
            Some((_, old)) => *old = value,
            None => properties.push((property, value)),
        }
        self.changed.push(property);
    }

    /// A description of this tick's changes alone.
    pub(crate) fn changes(&self) -> Option<Description> {
        let changed =
            self.description.properties.iter().filter(|(property, _)| self.changed.contains(property));
        (!self.changed.is_empty())
            .then(|| Description { properties: changed.cloned().collect(), ..self.description })
    }

    pub(crate) fn is_alive(&self) -> bool {
        !self.description.properties.contains(&(Property::HEALTH, Value::Number(0)))
    }

    /// Where it is now, then where it was at each earlier tick.
    pub(crate) fn trail(&self) -> impl Iterator<Item = Position> {
        std::iter::once(self.pose.position()).chain(self.trail)
    }

    pub(crate) fn end_tick(&mut self) {
        self.changed.clear();
        self.trail.rotate_right(1);
        self.trail[0] = self.pose.position();
    }
}
