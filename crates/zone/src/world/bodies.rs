//! Positions and health. They change outside transactions, and reach the store with the entity's next save.

use std::time::Duration;

use hexshard_protocol::api::{Goal, Walk};
use hexshard_protocol::wire::{Description, Property, Rotation, Value};
use hexshard_protocol::{EntityId, PlayerId, Ride};
use hexshard_world::{Body, Position};

use super::journal::{Author, BodyChange, Key, TransactionId, Write};
use super::{World, WorldEvent};

/// A bound only: the wait ends when the journey's letter is taken.
const JOURNEY_WAIT: Duration = Duration::from_secs(10);

/// What will be true of a body once the changes that wait for it have been made.
#[derive(Clone, Copy)]
pub(crate) struct Forecast {
    pub(crate) health: u16,
    pub(crate) destination: Option<Position>,
    /// Whether a player is on their way to another hex.
    pub(crate) has_journey: bool,
}

#[derive(Default)]
pub(crate) struct Damage {
    pub(crate) health_lost: u16,
    pub(crate) is_fatal: bool,
}

/// Never below `least`, unless it was already.
pub(super) fn harmed(health: u16, amount: i32, least: u16, most: u16) -> u16 {
    i32::from(health).saturating_sub(amount).min(most.into()).max(least.min(health).into()) as u16
}

impl World {
    pub(super) fn max_health(&self, kind: u16) -> u16 {
        match kind {
            Description::PLAYER => self.manifest.combat.max_health,
            _ => self.manifest.kind(kind).map_or(0, |kind| kind.health),
        }
    }

    pub(super) fn body_changes(&self, id: EntityId) -> impl Iterator<Item = (Author, BodyChange)> {
        self.journal.entries(&Key::Body(id)).filter_map(|entry| match entry.write {
            Write::Body(change) => Some((entry.author, change)),
            _ => None,
        })
    }

    pub(crate) fn forecast(&self, id: EntityId) -> Option<Forecast> {
        self.forecast_without(id, None)
    }

    pub(super) fn forecast_without(&self, id: EntityId, left_out: Option<Author>) -> Option<Forecast> {
        let local = self.entities.local(id)?;
        let player = id.player().and_then(|id| self.entities.player(id));
        let has_journey = player.is_some_and(|player| self.now < player.journey_until);
        let mut forecast = Forecast { health: local.health, destination: None, has_journey };
        for (_, change) in self.body_changes(id).take_while(|&(author, _)| Some(author) != left_out) {
            match change {
                BodyChange::Harm(amount) if forecast.health > 0 => {
                    forecast.health = harmed(forecast.health, amount, 0, self.max_health(local.kind));
                }
                BodyChange::Teleport(position) => forecast.destination = Some(position),
                BodyChange::Journey => forecast.has_journey = true,
                BodyChange::Revive { .. } => forecast.health = self.max_health(local.kind),
                BodyChange::Harm(_) | BodyChange::Goal(_) | BodyChange::Walk(_) => {}
            }
        }
        Some(forecast)
    }

    /// Makes a committed transaction's next change to a body. Harm is given back instead, for combat to deal.
    pub(crate) fn apply_body_change(&mut self, id: EntityId, transaction: TransactionId) -> Option<i32> {
        let Write::Body(change) = self.journal.take_oldest(Key::Body(id), transaction)? else { return None };
        match (change, id.player()) {
            (BodyChange::Harm(amount), _) => return Some(amount),
            (BodyChange::Teleport(position), _) => self.teleport(id, position),
            (BodyChange::Journey, player_id) => {
                self.entities.player_mut(player_id?)?.journey_until = self.now + JOURNEY_WAIT;
            }
            (BodyChange::Revive { asks_where }, player_id) => self.revive(player_id?, asks_where),
            (BodyChange::Goal(goal), _) => self.send_thing(id, Some(goal), None),
            (BodyChange::Walk(walk), _) => self.send_thing(id, None, walk),
        }
        None
    }

    /// With neither a goal nor a walk, it stops.
    pub(crate) fn send_thing(&mut self, id: EntityId, goal: Option<Goal>, walk: Option<Walk>) {
        self.take_over(id);
        let Some(thing) = self.entities.thing_mut(id) else { return };
        let (body, stops_gliding) = (thing.local.body, thing.goal.is_some() && goal.is_none());
        (thing.goal, thing.walk) = (goal, walk);
        if stops_gliding {
            self.set_body(id, Body { velocity: [0; 3], grounded: true, ..body });
        }
        self.unsaved.insert(id);
        self.events.extend([WorldEvent::ThingChanged(id), WorldEvent::ThingSent(id)]);
    }

    /// Notes where the entity that a thing is following has been seen.
    pub(crate) fn move_walk_target(&mut self, id: EntityId, to: Position) {
        if let Some(walk) = self.entities.thing_mut(id).and_then(|thing| thing.walk.as_mut()) {
            walk.to = to;
        }
    }

    pub(crate) fn set_rotation(&mut self, id: EntityId, rotation: Option<Rotation>) {
        if let Some(thing) = self.entities.thing_mut(id).filter(|thing| thing.rotation != rotation) {
            thing.rotation = rotation;
            self.unsaved.insert(id);
            let value = rotation.map_or(Value::Nothing, |rotation| Value::Number(rotation.packed()));
            self.entities.change_appearance(id, |shown| shown.set(Property::ROTATION, value));
        }
    }

    pub(crate) fn set_body(&mut self, id: EntityId, body: Body) {
        if self.entities.set_body(id, body) {
            self.unsaved.insert(id);
        }
    }

    /// A thing that has reached its goal has none.
    pub(crate) fn move_thing(&mut self, id: EntityId, body: Body) {
        if let Some(thing) = self.entities.thing_mut(id) {
            thing.goal.take_if(|goal| goal.position == body.position);
            self.set_body(id, body);
        }
    }

    /// Moves a player in one jump.
    pub(super) fn warp(&mut self, player_id: PlayerId, body: Body, ride: Option<Ride>) {
        let Some(player) = self.entities.player_mut(player_id) else { return };
        (player.ride, player.warps) = (ride, player.warps.wrapping_add(1));
        self.unsaved.insert(player_id.into());
        self.set_body(player_id.into(), body);
        self.refresh_entity(player_id.into());
    }

    /// Does nothing to an entity that is leaving.
    pub(crate) fn teleport(&mut self, id: EntityId, position: Position) {
        let Some(local) = self.entities.local(id).filter(|local| local.is_staying()) else { return };
        let body = Body { position, yaw: local.body.yaw, ..Body::default() };
        if let Some(player_id) = id.player() {
            return self.warp(player_id, body, None);
        }
        let grounded = !self.is_rigid(local.kind);
        if let Some(thing) = self.entities.thing_mut(id) {
            (thing.goal, thing.walk, thing.is_remote) = (None, None, false);
        }
        self.set_rotation(id, None);
        self.set_body(id, Body { grounded, ..body });
        self.events.push_back(WorldEvent::ThingPlaced(id));
        let riders: Vec<_> =
            self.riders_of(id).iter().map(|it| (it.hold.player_id, it.body(), it.ride)).collect();
        for (player_id, body, ride) in riders {
            self.warp(player_id, Body { position, ..body }, ride);
        }
    }

    pub(super) fn is_rigid(&self, kind: u16) -> bool {
        self.manifest.kind(kind).is_some_and(|kind| kind.mass_kg > 0)
    }

    /// Hurts, or with a negative amount heals. A death must be followed by [`Self::end_death`].
    pub(crate) fn change_health(&mut self, id: EntityId, amount: i32) -> Option<Damage> {
        let most = self.max_health(self.entities.local(id).filter(|_| self.has(id))?.kind);
        let local = self.entities.local_mut(id).filter(|local| local.health > 0 || !local.is_player())?;
        // A death's hook needs a victim that it can change, so one who is just leaving keeps a last point.
        let (before, after) =
            (local.health, harmed(local.health, amount, (!local.is_staying()).into(), most));
        let is_fatal = before > 0 && after == 0;
        local.health = after;
        local.pending_deaths += u32::from(is_fatal);
        self.unsaved.insert(id);
        self.refresh_entity(id);
        if let Some(player_id) = id.player().filter(|_| is_fatal) {
            self.dismount(player_id);
        }
        Some(Damage { health_lost: before.saturating_sub(after), is_fatal })
    }

    /// The `death` hook has committed, or never will.
    pub(crate) fn end_death(&mut self, id: EntityId) {
        if let Some(local) = self.entities.local_mut(id) {
            local.pending_deaths = local.pending_deaths.saturating_sub(1);
        }
    }
}
