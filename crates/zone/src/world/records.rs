//! Values, timers and entities' records at their latest, and the game's data in them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use hexshard_protocol::api::{Saved, Timer, WorldValue};
use hexshard_protocol::wire::{Description, Pose, Property, Value};
use hexshard_protocol::{EntityId, GameState};

use super::entity::{Entity, EntityRecord, Role};
use super::journal::{Key, Write};
use super::{World, WorldEvent};
use crate::rules::Subject;

/// Names a piece of the game's data, which a new version of the game may have to migrate.
pub(crate) enum DataKey {
    Value(String),
    Timer(String),
    Entity(EntityId),
    WorldValue(String),
}

pub(super) fn value_keys() -> Range<Key> {
    Key::Value(String::new())..Key::Timer(String::new())
}

pub(super) fn timer_keys() -> Range<Key> {
    Key::Timer(String::new())..Key::Entity(EntityId(0))
}

impl World {
    pub(super) fn value(&self, name: &str) -> Option<&Saved> {
        match self.journal.latest(&Key::Value(name.into())) {
            Some(Write::Value(saved)) => saved.as_ref(),
            _ => self.values.get(name),
        }
    }

    pub(crate) fn timer(&self, name: &str) -> Option<&Timer> {
        match self.journal.latest(&Key::Timer(name.into())) {
            Some(Write::Timer(timer)) => timer.as_ref(),
            _ => self.timers.get(name),
        }
    }

    pub(crate) fn timers(&self) -> impl Iterator<Item = (&String, &Timer)> {
        let written: BTreeMap<_, _> = self.written(timer_keys()).collect();
        let latest = written.clone().into_iter().filter_map(|(name, write)| match write {
            Write::Timer(timer) => Some((name, timer.as_ref()?)),
            _ => None,
        });
        self.timers.iter().filter(move |(name, _)| !written.contains_key(name)).chain(latest)
    }

    /// The names of the values or timers that the journal has, each with its latest write.
    pub(super) fn written(&self, keys: Range<Key>) -> impl Iterator<Item = (&String, &Write)> {
        self.journal.latest_in(keys).filter_map(|(key, write)| match key {
            Key::Value(name) | Key::Timer(name) => Some((name, write)),
            _ => None,
        })
    }

    /// `None` for a ghost, and for a thing that has been despawned.
    pub(super) fn record(&self, id: EntityId) -> Option<&EntityRecord> {
        match self.journal.latest(&Key::Entity(id)) {
            Some(Write::Entity(record)) => record.as_deref(),
            _ => self.entities.local(id)?.record.as_deref(),
        }
    }

    /// Whether this zone holds the entity, even one that is leaving.
    pub(crate) fn has(&self, id: EntityId) -> bool {
        self.record(id).is_some()
    }

    /// Brings what is derived from a record up to date, after a write to it has been made or undone.
    pub(super) fn refresh(&mut self, key: &Key) {
        match key {
            Key::Entity(id) => self.refresh_entity(*id),
            Key::Timer(name) => {
                self.events.extend(self.timer(name).map(|it| WorldEvent::TimerSet(it.due_ms)))
            }
            _ => {}
        }
    }

    pub(super) fn refresh_entity(&mut self, id: EntityId) {
        let Some(entity @ Entity { epoch, .. }) = self.entities.get(id) else { return };
        let Some(local) = entity.local() else { return };
        let (epoch, pose) = (*epoch, Pose::new(local.body.position, local.body.yaw));
        let is_gone = local.record.is_none() && self.journal.latest(&Key::Entity(id)).is_none();
        let record = self.record(id);
        let departure = record.and_then(|record| record.departure.clone()).map(Box::new);
        let faction = record.and_then(|record| record.character.faction);
        let movement = record.map(|record| record.character.movement).unwrap_or_default();
        match record.and_then(|record| self.describe(id, entity, record)) {
            Some(description) => self.entities.show(pose, description),
            None if self.entities.hide(id) => self.events.push_back(WorldEvent::Vanished(id, epoch)),
            None => {}
        }
        if is_gone {
            self.forget_entity(id);
            self.entities.remove(id);
        } else if let Some(local) = self.entities.local_mut(id) {
            (local.departure, local.faction) = (departure, faction);
        }
        match id.player().map(|player_id| self.entities.player_mut(player_id)) {
            Some(Some(player)) => player.movement = movement,
            Some(None) => {}
            None => self.events.push_back(WorldEvent::ThingChanged(id)),
        }
    }

    /// For an entity that this zone holds no longer. What was pending must not apply to it if it comes back.
    pub(super) fn forget_entity(&mut self, id: EntityId) {
        self.journal.void(Key::Entity(id), |_| true);
        self.journal.void(Key::Body(id), |_| true);
        self.unsaved.swap_remove(&id);
    }

    fn describe(&self, id: EntityId, entity: &Entity, record: &EntityRecord) -> Option<Description> {
        let (local, character) = (entity.local()?, &record.character);
        let number = |property, number: i64| (property, Value::Number(number));
        let (mut properties, mut parent) = (Vec::new(), None);
        match &entity.role {
            Role::Player(player) if player.is_offline => return None,
            Role::Player(player) => {
                properties.push((Property::NAME, Value::Text(player.name.clone())));
                properties.extend(player.ride.map(|ride| number(Property::SEAT, ride.seat.into())));
                let posture = player.posture.properties().into_iter();
                properties.extend(posture.filter_map(|(property, value)| Some(number(property, value?))));
                parent = player.ride.map(|ride| ride.vehicle);
            }
            _ if record.cargo.is_empty() => {}
            _ => properties.push((Property::CARGO, Value::Items(record.cargo.clone().into_iter().collect()))),
        }
        if let Role::Thing(thing) = &entity.role {
            properties.extend(thing.rotation.map(|rotation| number(Property::ROTATION, rotation.packed())));
        }
        if local.is_player() || self.max_health(local.kind) > 0 {
            properties.push(number(Property::HEALTH, local.health.into()));
        }
        properties.extend(character.faction.map(|faction| number(Property::FACTION, faction.0.into())));
        properties.extend(record.owner.map(|owner| number(Property::OWNER, EntityId::from(owner).0 as i64)));
        let own = character.properties.range(Property::MODEL..);
        properties.extend(own.map(|(&property, value)| (property, value.clone())));
        Some(Description { entity: id, kind: local.kind, parent, properties })
    }

    /// The world's values come by syncs and by rulings, in any order. Says whether this one is news.
    pub(crate) fn receive_world_value(&mut self, value: WorldValue) -> bool {
        let is_news = self.world_values.get(&value.name).is_none_or(|known| known.revision < value.revision);
        if is_news {
            self.world_values.insert(value.name.clone(), value);
        }
        is_news
    }

    pub(crate) fn data_keys(&self) -> impl Iterator<Item = DataKey> {
        let written = |keys| self.written(keys).map(|(name, _)| name);
        let values = BTreeSet::from_iter(self.values.keys().chain(written(value_keys())))
            .into_iter()
            .cloned()
            .map(DataKey::Value);
        let timers = BTreeSet::from_iter(self.timers.keys().chain(written(timer_keys())))
            .into_iter()
            .cloned()
            .map(DataKey::Timer);
        let entities = self.entities.locals(None).map(DataKey::Entity);
        values.chain(timers).chain(entities).chain(self.world_values.keys().cloned().map(DataKey::WorldValue))
    }

    /// Hands `migrate` the committed data and each uncommitted version of it, with the game's version that wrote it.
    pub(crate) fn migrate(
        &mut self,
        key: &DataKey,
        mut migrate: impl FnMut(Subject<'_>, &mut u32, &mut GameState),
    ) {
        let (subject, committed, key) = match key {
            DataKey::Value(name) => {
                let saved = self.values.get_mut(name);
                (Subject::Value(name), saved.map(parts), Some(Key::Value(name.clone())))
            }
            DataKey::Timer(name) => {
                let saved = self.timers.get_mut(name).map(|timer| &mut timer.saved);
                (Subject::Timer(name), saved.map(parts), Some(Key::Timer(name.clone())))
            }
            DataKey::WorldValue(name) => {
                let saved = self.world_values.get_mut(name).map(|value| &mut value.saved);
                (Subject::WorldValue(name), saved.map(parts), None)
            }
            &DataKey::Entity(id) => {
                let Some(local) = self.entities.local_mut(id) else { return };
                let subject = match self.manifest.kind(local.kind) {
                    _ if local.is_player() => Subject::Player,
                    Some(kind) => Subject::Thing(&kind.name),
                    None => return,
                };
                if local.is_player() {
                    self.unsaved.insert(id);
                }
                (subject, local.record.as_deref_mut().map(record_parts), Some(Key::Entity(id)))
            }
        };
        let entries = key.map(|key| self.journal.entries_mut(&key)).into_iter().flatten();
        let uncommitted = entries.filter_map(|entry| match &mut entry.write {
            Write::Value(saved) => saved.as_mut().map(parts),
            Write::Timer(timer) => timer.as_mut().map(|timer| parts(&mut timer.saved)),
            Write::Entity(record) => record.as_deref_mut().map(record_parts),
            _ => None,
        });
        for (version, data) in committed.into_iter().chain(uncommitted) {
            migrate(subject, version, data);
        }
    }
}

fn parts(saved: &mut Saved) -> (&mut u32, &mut GameState) {
    (&mut saved.version, &mut saved.data)
}

fn record_parts(record: &mut EntityRecord) -> (&mut u32, &mut GameState) {
    (&mut record.character.version, &mut record.game)
}
