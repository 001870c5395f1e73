//! Turning records into the operations that save them.

use hexshard_protocol::api::{self, Mail, Operation, Recipient, Walk};
use hexshard_protocol::{Character, EntityId, PlayerId, PlayerState};
use hexshard_world::Body;

use super::World;
use super::bodies::harmed;
use super::entity::{BodyState, Departure};
use super::journal::{BodyChange, Key, TransactionId};

impl World {
    /// The entities whose position or health the store has yet to be sent, and that can be saved now.
    pub(crate) fn unsaved(&self) -> impl Iterator<Item = EntityId> {
        let can_be_saved = |id: &EntityId| self.record(*id).is_some_and(|record| record.departure.is_none());
        self.unsaved.iter().copied().filter(can_be_saved)
    }

    /// For an entity whose save the store will never take.
    pub(crate) fn give_up_saving(&mut self, id: EntityId) {
        self.unsaved.swap_remove(&id);
    }

    /// With the changes that wait for the body. A death is saved by its own hook, so harm here leaves a last point.
    /// A shared thing's record counts its pending deaths instead, as another instance could strike that point off.
    fn with_body_changes(&self, id: EntityId, kind: u16, mut saved: BodyState) -> BodyState {
        let least = u16::from(!self.is_shared(id));
        for (_, change) in self.body_changes(id) {
            match change {
                // A dead player is not healed.
                BodyChange::Harm(_) if saved.health == 0 && id.player().is_some() => {}
                BodyChange::Harm(amount) => {
                    saved.health = harmed(saved.health, amount, least, self.max_health(kind))
                }
                BodyChange::Teleport(position) => {
                    let grounded = id.player().is_none() && !self.is_rigid(kind);
                    saved.body = Body { position, yaw: saved.body.yaw, grounded, velocity: [0; 3] };
                    (saved.goal, saved.walk, saved.rotation) = (None, None, None);
                }
                BodyChange::Goal(goal) => (saved.goal, saved.walk) = (Some(goal), None),
                BodyChange::Walk(walk) => {
                    if saved.goal.take().is_some() {
                        saved.body = Body { velocity: [0; 3], grounded: true, ..saved.body };
                    }
                    saved.walk = walk;
                }
                BodyChange::Revive { .. } => saved.health = self.max_health(kind),
                BodyChange::Journey => {}
            }
        }
        saved
    }

    /// A thing's health once all the harm that waits for it has been dealt.
    pub(super) fn health_to_save(&self, id: EntityId) -> Option<u16> {
        let local = self.entities.local(id)?;
        Some(self.with_body_changes(id, local.kind, BodyState::of(local)).health)
    }

    /// A thing's walk once all the changes that wait for it have been made.
    pub(super) fn walk_to_save(&self, id: EntityId) -> Option<Walk> {
        let thing = self.entities.thing(id)?;
        self.with_body_changes(id, thing.local.kind, thing.body_state()).walk
    }

    pub(super) fn player_to_save(&self, player_id: PlayerId) -> Option<PlayerState> {
        let (player, id) = (self.entities.player(player_id)?, player_id.into());
        let record = self.record(id)?;
        let now = BodyState::of(&player.local);
        let BodyState { body, health, .. } = self.with_body_changes(id, player.local.kind, now);
        let ride =
            player.ride.filter(|_| self.forecast(id).is_some_and(|forecast| forecast.destination.is_none()));
        let chat_cursor = self.chat_cursor_to_save(player, record.departure.as_ref());
        Some(PlayerState {
            zone_id: self.zone_id,
            body,
            health,
            group: player.group,
            game: record.game.clone(),
            home: player.home,
            character: Character { ride, chat_cursor, ..record.character.clone() },
        })
    }

    /// One that is crossing counts that border as crossed.
    pub(crate) fn thing_to_save(&self, id: EntityId) -> Option<Box<api::Thing>> {
        let (thing, record) = (self.entities.thing(id)?, self.record(id)?.clone());
        let now = thing.body_state();
        // An estimate of where another instance has moved it must not replace what that instance stored.
        let now =
            thing.stored.filter(|_| thing.is_remote).map_or(now, |it| BodyState { health: now.health, ..it });
        let BodyState { body, goal, walk, rotation, health } =
            self.with_body_changes(id, thing.local.kind, now);
        Some(Box::new(api::Thing {
            id,
            kind: thing.local.kind,
            crossings: self.entities.get(id)?.epoch.0 + u64::from(record.departure.is_some()),
            body,
            health,
            pending_deaths: record.pending_deaths,
            goal,
            walk,
            rotation,
            owner: record.owner,
            cargo: record.cargo,
            uniques: record.uniques,
            character: record.character,
            game: record.game,
        }))
    }

    /// Adds the operations that store the record as the transaction leaves it.
    pub(super) fn save(&mut self, key: &Key, transaction: TransactionId, operations: &mut Vec<Operation>) {
        match *key {
            Key::Value(ref name) => {
                operations.push(Operation::PutValue { name: name.clone(), saved: self.value(name).cloned() });
            }
            Key::Timer(ref name) => {
                operations.push(Operation::PutTimer { name: name.clone(), timer: self.timer(name).cloned() });
            }
            Key::Entity(id) => {
                self.unsaved.swap_remove(&id);
                match id.player() {
                    Some(player_id) => self.save_player(player_id, operations),
                    None => self.save_thing(id, transaction, operations),
                }
            }
            _ => {}
        }
    }

    fn save_player(&self, player_id: PlayerId, operations: &mut Vec<Operation>) {
        let Some((held, mut state)) = self.entities.player(player_id).zip(self.player_to_save(player_id))
        else {
            return;
        };
        let player = held.hold;
        let leaving = match self.record(held.id()).and_then(|record| record.departure.as_ref()) {
            Some(&Departure::Release { to, .. }) => {
                if let Some((zone_id, position)) = to {
                    (state.zone_id, state.body) =
                        (zone_id, Body { position, yaw: state.body.yaw, ..Body::default() });
                }
                Some(Operation::ReleasePlayer { player })
            }
            Some(&Departure::Crossing { zone_id, server_id, .. }) => {
                state.zone_id = zone_id;
                Some(Operation::HandOff { player, to: server_id })
            }
            Some(Departure::Lost) | None => None,
        };
        operations.push(Operation::SavePlayer { player, state });
        operations.extend(leaving);
    }

    fn save_thing(&self, id: EntityId, transaction: TransactionId, operations: &mut Vec<Operation>) {
        let Some(thing) = self.thing_to_save(id) else {
            let is_known_to_store = self.entities.local(id).is_some_and(|local| local.record.is_some())
                || self.journal.writers(&Key::Entity(id), transaction).next().is_some();
            return operations.extend(is_known_to_store.then_some(Operation::RemoveThing { id }));
        };
        match self.record(id).and_then(|record| record.departure.as_ref()) {
            Some(&Departure::Crossing { zone_id, .. }) => {
                let letter = Operation::Post { to: Recipient::Zone(zone_id), mail: Mail::Thing(thing) };
                operations.extend([Operation::RemoveThing { id }, letter]);
            }
            _ => operations.push(Operation::PutThing { thing }),
        }
    }
}
