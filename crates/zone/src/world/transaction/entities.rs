//! Changing players and things.

use hexshard_protocol::api::{self, Hold, Walk};
use hexshard_protocol::{Code, EntityId, Epoch, GameState, Items, PlayerId, Refusal};
use hexshard_world::Body;

use super::Transaction;
use super::records::check_limit;
use crate::world::SAME_GOAL_MM;
use crate::world::entity::Role;
use crate::world::journal::{Key, Write};
use crate::world::{BodyChange, Departure, Effect, EntityRecord, Local, Thing, World};

impl Transaction<'_> {
    /// Of an entity that this zone holds, even one that is leaving.
    pub(crate) fn record(&self, id: EntityId) -> Option<&EntityRecord> {
        self.read(Key::Entity(id));
        self.world.record(id)
    }

    /// `None` for an entity that is leaving, too. The transaction will save the entity whether it is changed or not.
    pub(crate) fn record_mut(&mut self, id: EntityId) -> Option<&mut EntityRecord> {
        let key = Key::Entity(id);
        let record = self.record(id).filter(|record| record.departure.is_none())?;
        if self.world.journal.entries(&key).next_back().is_none_or(|entry| entry.author != self.author) {
            self.write(key.clone(), Write::Entity(Some(Box::new(record.clone()))));
        }
        let Write::Entity(record) = &mut self.world.journal.entries_mut(&key).next_back()?.write else {
            return None;
        };
        record.as_deref_mut()
    }

    /// `None` unless this zone holds the player and they are not leaving.
    pub(crate) fn hold(&self, player_id: PlayerId) -> Option<Hold> {
        self.world.entities.player(player_id).filter(|player| player.is_staying()).map(|player| player.hold)
    }

    pub(crate) fn is_offline(&self, player_id: PlayerId) -> bool {
        self.world.entities.player(player_id).is_some_and(|player| player.is_offline)
    }

    /// For a player who is leaving. Like all movement, it is not undone.
    pub(crate) fn dismount_now(&mut self, player_id: PlayerId) {
        self.world.dismount(player_id);
    }

    pub(crate) fn spawn(&mut self, kind: u16, body: Body) -> Result<EntityId, Refusal> {
        let world = &*self.world;
        let count =
            || world.entities.locals(None).filter(|&id| id.player().is_none() && world.has(id)).count();
        check_limit("things", world.entities.thing_count(), count)?;
        let too_many = || Refusal::new(Code::Refused, "too much has been spawned at once: try again");
        let id = EntityId(self.world.thing_numbers.next().ok_or_else(too_many)? << 1 | 1);
        self.add_thing(api::Thing {
            id,
            kind,
            crossings: 0,
            body,
            health: self.world.max_health(kind),
            pending_deaths: 0,
            goal: None,
            walk: None,
            rotation: None,
            owner: None,
            cargo: Items::new(),
            uniques: Default::default(),
            character: Default::default(),
            game: GameState::default(),
        });
        Ok(id)
    }

    /// The zone must not hold it already.
    pub(crate) fn add_thing(&mut self, stored: api::Thing) {
        let (id, kind, epoch, position) =
            (stored.id, stored.kind, Epoch(stored.crossings), stored.body.position);
        let (thing, record) = Thing::from_stored(stored);
        self.world.entities.put(id, epoch, Role::Thing(Box::new(thing)), position);
        self.write(Key::Entity(id), Write::Entity(Some(record)));
        self.change_lists(kind);
    }

    pub(crate) fn despawn(&mut self, id: EntityId) {
        if let Some(kind) = self.world.entities.thing(id).map(|thing| thing.local.kind) {
            self.write(Key::Entity(id), Write::Entity(None));
            self.change_lists(kind);
        }
    }

    /// The entity leaves if the transaction commits, and stays if it does not. No hook may run in it after this.
    pub(crate) fn depart(&mut self, id: EntityId, departure: Departure) {
        let Some(&Local { kind, health, .. }) = self.world.entities.local(id) else { return };
        // Otherwise the dead could respawn in another zone, and come back to life where they fell.
        if let Some(player_id) = id.player().filter(|_| health == 0) {
            self.world.warp_to_spawn(player_id);
        }
        if let Some(record) = self.record_mut(id) {
            record.departure = Some(departure);
            self.change_lists(kind);
        }
    }

    fn change_lists(&mut self, kind: u16) {
        self.write(Key::List(Some(kind)), Write::List);
        self.write(Key::List(None), Write::List);
    }

    pub(crate) fn change_body(&mut self, entity: EntityId, change: BodyChange) {
        self.write(Key::Body(entity), Write::Body(change));
        self.cause(Effect::Body { entity, transaction: self.author.transaction });
    }

    /// A negative amount heals. Unless it `is_shown`, the caller sees to it that viewers hear of it.
    pub(crate) fn harm(&mut self, entity: EntityId, amount: i32, by: Option<EntityId>, is_shown: bool) {
        // Another instance may be hurting it too, so this cannot wait for a checkpoint.
        let is_shared_harm = self.is_shared(entity);
        let is_alive = |world: &World| world.health_to_save(entity).is_some_and(|health| health > 0);
        let was_alive = is_shared_harm && is_alive(self.world);
        self.write(Key::Body(entity), Write::Body(BodyChange::Harm(amount)));
        self.cause(Effect::Harm { entity, transaction: self.author.transaction, by, is_shown });
        if is_shared_harm {
            let is_fatal = was_alive && !is_alive(self.world);
            if let Some(record) = self.record_mut(entity) {
                record.pending_deaths = record.pending_deaths.saturating_add(is_fatal.into());
            }
        }
    }

    /// Stores it with the transaction. A script may nudge a walk in every tick, so that waits for a checkpoint.
    pub(crate) fn set_walk(&mut self, id: EntityId, walk: Option<Walk>) {
        let is_nudge = match (self.world.walk_to_save(id), walk) {
            (Some(old), Some(new)) => old.after == new.after && old.to.distance_mm(new.to) <= SAME_GOAL_MM,
            (old, new) => old == new,
        };
        if !is_nudge {
            self.record_mut(id);
        }
        self.change_body(id, BodyChange::Walk(walk));
    }

    pub(crate) fn is_walking(&self, id: EntityId) -> bool {
        self.world.walk_to_save(id).is_some()
    }

    /// Whether the thing is still on that walk. The place of one that follows an entity does not count.
    pub(crate) fn is_on_walk(&self, id: EntityId, walk: Walk) -> bool {
        let is_same =
            |now: Walk| now == if walk.after.is_some() { Walk { to: now.to, ..walk } } else { walk };
        self.thing(id).is_some() && self.world.walk_to_save(id).is_some_and(is_same)
    }

    /// Takes on one of the entity's pending deaths. False if there is none, as when another instance has run the hook.
    pub(crate) fn claim_death(&mut self, id: EntityId) -> bool {
        if !self.is_shared(id) {
            return self.world.entities.local(id).is_some_and(Local::is_dying);
        }
        let is_pending = self.record(id).is_some_and(|record| record.pending_deaths > 0);
        is_pending && self.record_mut(id).map(|record| record.pending_deaths -= 1).is_some()
    }

    pub(crate) fn is_shared(&self, id: EntityId) -> bool {
        self.world.is_shared(id)
    }
}
