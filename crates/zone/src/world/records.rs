//! Values, timers and entities' records at their latest, and the game's data in them.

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
        let names = self.timers.keys().chain(self.new_names(timer_keys()));
        names.filter_map(|name| Some((name, self.timer(name)?)))
    }

    /// Of the values or timers that are in the journal alone.
    pub(super) fn new_names(&self, keys: Range<Key>) -> impl Iterator<Item = &String> {
        self.journal.keys_in(keys).filter_map(|key| match key {
            Key::Value(name) if !self.values.contains_key(name) => Some(name),
            Key::Timer(name) if !self.timers.contains_key(name) => Some(name),
            _ => None,
        })
    }

    /// `None` for a ghost, and for a thing that has been despawned.
    pub(super) fn record(&self, id: EntityId) -> Option<&EntityRecord> {
        match self.journal.latest(&Key::Entity(id)) {
            Some(Write::Entity(record)) => record.as_deref(),
            _ => self.entities.actor(id)?.record.as_ref(),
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
        let Some(actor) = entity.actor() else { return };
        let (epoch, pose) = (*epoch, Pose::new(actor.body.position, actor.body.yaw));
        let is_gone = actor.record.is_none() && self.journal.latest(&Key::Entity(id)).is_none();
        let record = self.record(id);
        let departure = record.and_then(|record| record.departure.clone());
        match record.and_then(|record| self.describe(id, entity, record)) {
            Some(description) => self.entities.show(pose, description),
            None if self.entities.hide(id) => self.events.push_back(WorldEvent::Vanished(id, epoch)),
            None => {}
        }
        if is_gone {
            self.forget_entity(id);
            self.entities.remove(id);
        } else if let Some(actor) = self.entities.actor_mut(id) {
            actor.departure = departure;
        }
        if id.player().is_none() {
            self.events.push_back(WorldEvent::ThingChanged(id));
        }
    }

    /// For an entity that this zone holds no longer. What was pending must not apply to it if it comes back.
    pub(super) fn forget_entity(&mut self, id: EntityId) {
        self.journal.void(Key::Entity(id), |_| true);
        self.journal.void(Key::Body(id), |_| true);
        self.unsaved.remove(&id);
    }

    fn describe(&self, id: EntityId, entity: &Entity, record: &EntityRecord) -> Option<Description> {
        let (actor, character) = (entity.actor()?, &record.character);
        let number = |property, number: i64| (property, Value::Number(number));
        let (mut properties, mut parent) = (Vec::new(), None);
        match &entity.role {
            Role::Player(player) if player.is_offline => return None,
            Role::Player(player) => {
                properties.push((Property::NAME, Value::Text(player.name.clone())));
                properties.extend(player.ride.map(|ride| number(Property::SEAT, ride.seat.into())));
                parent = player.ride.map(|ride| ride.vehicle);
            }
            _ if record.cargo.is_empty() => {}
            _ => properties.push((Property::CARGO, Value::Items(record.cargo.clone().into_iter().collect()))),
        }
        if actor.is_player() || self.max_health(actor.kind) > 0 {
            properties.push(number(Property::HEALTH, actor.health.into()));
        }
        properties.extend(character.faction.map(|faction| number(Property::FACTION, faction.0.into())));
        properties.extend(record.owner.map(|owner| number(Property::OWNER, EntityId::from(owner).0 as i64)));
        let own = character.properties.range(Property::FIRST_OWN..);
        properties.extend(own.map(|(&property, value)| (property, value.clone())));
        Some(Description { entity: id, kind: actor.kind, parent, properties })
    }

    /// The world's values come by syncs and by rulings, in any order. Says whether this one is news.
    pub(crate) fn hear_world_value(&mut self, value: WorldValue) -> bool {
        let is_news = self.world_values.get(&value.name).is_none_or(|known| known.revision < value.revision);
        if is_news {
            self.world_values.insert(value.name.clone(), value);
        }
        is_news
    }

    pub(crate) fn data_keys(&self) -> impl Iterator<Item = DataKey> {
        let values = self.values.keys().chain(self.new_names(value_keys())).cloned().map(DataKey::Value);
        let timers = self.timers.keys().chain(self.new_names(timer_keys())).cloned().map(DataKey::Timer);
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
                let Some(actor) = self.entities.actor_mut(id) else { return };
                let subject = match self.manifest.kind(actor.kind) {
                    _ if actor.is_player() => Subject::Player,
                    Some(kind) => Subject::Thing(&kind.name),
                    None => return,
                };
                if actor.is_player() {
                    self.unsaved.insert(id);
                }
                (subject, actor.record.as_mut().map(record_parts), Some(Key::Entity(id)))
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
