//! Following the records that an owned zone's other instances change.
//!
//! A thing is moved by the instance that last set it in motion. The others show an estimate of where it is.

use std::collections::BTreeSet;
use std::time::Duration;

use hexshard_protocol::api::{self, Read, RecordChanges};
use hexshard_protocol::{EntityId, Epoch, ServerId};
use hexshard_world::Body;

use super::entity::{BodyState, Local, Role, Thing};
use super::journal::{BodyChange, Key, Write};
use super::settling::put;
use super::{DataKey, World, WorldEvent};

/// How long a death is left to the instance that dealt the blow, which alone can reward the killer.
const DEATH_TAKEOVER: Duration = Duration::from_secs(5);

/// A server's part among the instances of its zone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum InstanceRole {
    /// As a hex's server always is.
    Only,
    Leader,
    /// Also until the first sync has said otherwise.
    Follower,
}

impl World {
    /// How long this instance leaves the zone's timers and mail to the leader, which may have died.
    pub(crate) fn follower_delay(&self) -> Duration {
        if self.role == InstanceRole::Follower { Duration::from_secs(2) } else { Duration::ZERO }
    }

    pub(crate) fn has_other_instances(&self) -> bool {
        self.role != InstanceRole::Only
    }

    /// `instances` are oldest first.
    pub(crate) fn set_instances(&mut self, instances: &[ServerId], own: ServerId) {
        self.role = match instances.iter().position(|&other| other != own) {
            None => InstanceRole::Only,
            Some(0) => InstanceRole::Follower,
            Some(_) => InstanceRole::Leader,
        };
    }

    /// In an owned zone, the revision of the records that this instance has.
    pub(crate) fn revision(&self) -> Option<u64> {
        self.revision
    }

    /// Whether other instances of the zone have the entity too.
    pub(crate) fn is_shared(&self, id: EntityId) -> bool {
        self.revision.is_some() && id.player().is_none()
    }

    fn watch_for_death(&mut self, stored: &api::Thing) {
        if stored.pending_deaths > 0 && self.is_shared(stored.id) {
            self.watched_deaths.insert(stored.id, (self.now + DEATH_TAKEOVER, stored.pending_deaths));
        } else {
            self.watched_deaths.remove(&stored.id);
        }
    }

    /// The victim of each death whose hook has not been run by the instance that dealt it, which may have crashed.
    pub(crate) fn take_overdue_deaths(&mut self) -> Vec<EntityId> {
        let is_in_hand = |id| self.entities.local(id).is_some_and(Local::is_dying);
        let overdue =
            self.watched_deaths.extract_if(.., |&id, (due_at, _)| *due_at <= self.now && !is_in_hand(id));
        overdue.flat_map(|(id, (_, count))| std::iter::repeat_n(id, count.into())).collect()
    }

    fn is_in_motion(&self, thing: &api::Thing) -> bool {
        // Before the game has come, no kind is known.
        let has_momentum =
            self.manifest.kind(thing.kind).is_none_or(|kind| kind.mass_kg > 0 || kind.drive().is_some());
        let is_still = thing.body.grounded && thing.body.velocity == [0; 3];
        thing.goal.is_some() || thing.walk.is_some() || has_momentum && !is_still
    }

    pub(super) fn add_stored_thing(&mut self, stored: api::Thing) {
        let (id, epoch, checkpoint) = (stored.id, Epoch(stored.crossings), BodyState::from(&stored));
        let (is_shared, is_in_motion) = (self.area.is_owned(), self.is_in_motion(&stored));
        self.watch_for_death(&stored);
        let (mut thing, record) = Thing::from_stored(stored);
        thing.local.record = Some(record);
        (thing.stored, thing.is_remote) = (is_shared.then_some(checkpoint), is_shared && is_in_motion);
        self.entities.put(id, epoch, Role::Thing(Box::new(thing)), checkpoint.body.position);
        self.refresh_entity(id);
    }

    pub(super) fn note_stored(&mut self, stored: &api::Thing) {
        if let Some(thing) = self.entities.thing_mut(stored.id).filter(|_| self.revision.is_some()) {
            thing.stored = Some(stored.into());
        }
        // This instance's own saves do not put off a takeover.
        if stored.pending_deaths == 0 || !self.watched_deaths.contains_key(&stored.id) {
            self.watch_for_death(stored);
        }
    }

    /// Spells out the removals that a complete list implies, and lists the reads that the changes make stale.
    pub(super) fn differences(&self, mut changes: RecordChanges) -> (RecordChanges, BTreeSet<Read>) {
        let is_stored = |id: &EntityId| self.entities.thing(*id).is_some_and(|it| it.local.record.is_some());
        if changes.is_complete {
            for name in self.values.keys() {
                changes.values.entry(name.clone()).or_default();
            }
            for name in self.timers.keys() {
                changes.timers.entry(name.clone()).or_default();
            }
            let listed: BTreeSet<_> = changes.things.iter().map(|thing| thing.id).collect();
            changes.removed_things =
                self.entities.locals(None).filter(|id| is_stored(id) && !listed.contains(id)).collect();
        }
        changes.things.retain(|thing| thing.id.player().is_none());
        changes.removed_things.retain(is_stored);
        let things =
            changes.things.iter().map(|thing| thing.id).chain(changes.removed_things.iter().copied());
        let mut changed: BTreeSet<_> = things.map(Read::Thing).collect();
        changed.extend(changes.values.keys().cloned().map(Read::Value));
        changed.extend(changes.timers.keys().cloned().map(Read::Timer));
        if !changes.removed_things.is_empty() || changes.things.iter().any(|thing| !is_stored(&thing.id)) {
            changed.insert(Read::ThingList);
        }
        (changes, changed)
    }

    /// No uncommitted transaction may have read or written any of them.
    pub(super) fn apply_shared(&mut self, changes: RecordChanges) {
        self.revision = Some(changes.revision);
        for (name, saved) in changes.values {
            put(&mut self.values, name.clone(), saved);
            self.events.push_back(WorldEvent::Received(DataKey::Value(name)));
        }
        for (name, timer) in changes.timers {
            put(&mut self.timers, name.clone(), timer);
            self.refresh(&Key::Timer(name.clone()));
            self.events.push_back(WorldEvent::Received(DataKey::Timer(name)));
        }
        for id in changes.removed_things {
            if let Some(local) = self.entities.local_mut(id) {
                local.record = None;
            }
            self.refresh_entity(id);
        }
        for thing in changes.things {
            self.events.push_back(WorldEvent::Received(DataKey::Entity(thing.id)));
            self.merge_thing(thing);
        }
    }

    /// Keeps this instance's motion and health unless the other has changed them.
    fn merge_thing(&mut self, stored: api::Thing) {
        let (id, theirs, is_in_motion) = (stored.id, BodyState::from(&stored), self.is_in_motion(&stored));
        self.watch_for_death(&stored);
        let Some(thing) = self.entities.thing_mut(id) else { return self.add_stored_thing(stored) };
        let before = thing.stored.replace(theirs);
        thing.local.record = Some(Thing::from_stored(stored).1);
        if before.is_none_or(|before| before.health != theirs.health) {
            // Theirs includes all the harm that this instance has committed.
            thing.local.health = theirs.health;
            self.journal.void(Key::Body(id), |write| matches!(write, Write::Body(BodyChange::Harm(_))));
        }
        if before.is_none_or(|before| !before.moves_as(theirs)) {
            (thing.goal, thing.walk, thing.rotation) = (theirs.goal, theirs.walk, theirs.rotation);
            thing.is_remote = is_in_motion;
            if thing.local.health == theirs.health {
                self.unsaved.swap_remove(&id);
            }
            self.journal.void(Key::Body(id), |write| !matches!(write, Write::Body(BodyChange::Harm(_))));
            self.estimate_body(id, theirs.body);
            self.events.push_back(WorldEvent::ThingPlaced(id));
        }
        self.refresh_entity(id);
    }

    /// Moves a thing in a way that is not to be saved.
    pub(crate) fn estimate_body(&mut self, id: EntityId, body: Body) {
        self.entities.set_body(id, body);
    }

    /// Makes this the instance that moves the thing, from where it was last stored.
    pub(crate) fn take_over(&mut self, id: EntityId) {
        if let Some(thing @ &mut Thing { is_remote: true, stored: Some(stored), .. }) =
            self.entities.thing_mut(id)
        {
            thing.is_remote = false;
            self.estimate_body(id, stored.body);
            self.events.push_back(WorldEvent::ThingPlaced(id));
        }
    }
}
