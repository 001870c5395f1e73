//! A thing's coming, its going, and its saving in between.

use hexshard_physics::Shape;
use hexshard_protocol::api::{Kind, Operation, Outcome, Records, Thing};
use hexshard_protocol::wire::{Description, Property, Value};
use hexshard_protocol::{EntityId, Epoch};

use crate::entities::{Owner, character_properties};
use crate::state::changes::{Changes, Record, Undo};
use crate::state::commits::Purpose;
use crate::state::game::Kept;
use crate::zone::{Phase, Zone};

fn shape_of(kind: &Kind) -> Option<Shape> {
    (kind.mass_kg > 0).then_some(Shape {
        size_mm: kind.size_mm,
        mass_kg: kind.mass_kg,
        speed_mm_s: kind.speed_mm_s,
    })
}

fn describe(thing: &Thing, kind: Option<&Kind>) -> Description {
    let mut properties = character_properties(&thing.character);
    if kind.is_some_and(|kind| kind.health > 0) {
        properties.push((Property::HEALTH, Value::Number(thing.health.into())));
    }
    if !thing.cargo.is_empty() {
        properties.push((Property::CARGO, Value::Items(thing.cargo.clone().into_iter().collect())));
    }
    properties
        .extend(thing.owner.map(|owner| (Property::OWNER, Value::Number(EntityId::from(owner).0 as i64))));
    Description { entity: thing.id, kind: thing.kind, parent: None, properties }
}

impl Zone {
    /// Brings what viewers and the physics have of a player or a thing up to date.
    pub(crate) fn show_entity(&mut self, id: EntityId) {
        if let Some(player_id) = id.player() {
            return self.show_player(player_id);
        }
        let Some(kept) = self.play.things.get_mut(&id) else { return self.hide_thing(id) };
        let kind = self.play.manifest.kind(kept.thing.kind);
        let shape = kind.and_then(shape_of);
        let is_new = self.entities.get(&id).is_none_or(|entity| entity.owner != Owner::Here);
        if std::mem::replace(&mut kept.shape, shape) != shape || is_new {
            match shape {
                Some(shape) => self.physics.put(id.0, shape, kept.thing.body),
                None => self.physics.remove(id.0),
            }
            self.play.restless.insert(id);
        }
        let (epoch, body, description) =
            (Epoch(kept.thing.crossings), kept.thing.body, describe(&kept.thing, kind));
        self.show_here(epoch, body, description);
    }

    fn hide_thing(&mut self, id: EntityId) {
        self.physics.remove(id.0);
        if let Some(epoch) = self.entities.get(&id).filter(|it| it.owner == Owner::Here).map(|it| it.epoch) {
            self.remove_entity(id, epoch);
        }
    }

    pub(crate) fn new_thing_id(&mut self) -> Option<EntityId> {
        if self.play.numbers.end - self.play.numbers.start < Records::NUMBERS / 4 {
            // Each load brings more.
            self.reload();
        }
        self.play.numbers.next().map(|number| EntityId(number << 1 | 1))
    }

    /// Takes in a thing that has come by mail. The changes must commit with the taking of its letter.
    pub(crate) fn admit_thing(&mut self, mut thing: Thing) -> Changes {
        let (id, kind) = (thing.id, thing.kind);
        self.migrate_thing(&mut thing);
        self.play.things.insert(id, Kept::new(thing));
        self.show_entity(id);
        Changes {
            written: [Record::Entity(id)].into(),
            undo: vec![Undo::Thing(id, None)],
            kinds: vec![kind],
            ..Changes::default()
        }
    }

    pub(crate) fn checkpoint_things(&mut self) {
        for id in std::mem::take(&mut self.play.unsaved) {
            match self.play.things.get(&id).filter(|_| self.place.as_hex().is_some()) {
                Some(kept) if kept.leaving_by().is_some() => drop(self.play.unsaved.insert(id)),
                Some(kept) => {
                    let save = Operation::PutThing { thing: kept.to_save() };
                    self.commit(vec![save], Purpose::ThingCheckpoint(id));
                }
                None => {}
            }
        }
    }

    pub(crate) fn thing_checkpointed(&mut self, id: EntityId, outcome: &Outcome) {
        if matches!(outcome, Outcome::Refused(_)) && self.phase == Phase::Running {
            self.play.unsaved.insert(id);
        }
    }
}
