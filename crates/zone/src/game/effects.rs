//! Carrying out what committed hooks have asked for. Whoever has left meanwhile is left alone.

use std::time::Duration;

use hexshard_protocol::EntityId;
use hexshard_protocol::wire::ServerMessage;
use hexshard_world::{Body, Position};

use crate::replication::Audience;
use crate::state::body_changes::{BodyChange, BodyChanges};
use crate::state::changes::{Changes, Effect};
use crate::zone::Zone;

/// A death can cause more of them. The rest wait for the next tick.
const MAX_PER_TICK: usize = 16_384;
/// Each runs a hook.
const MAX_DEATHS_PER_TICK: usize = 64;
/// A bound only: the wait ends when the journey's letter is taken.
const JOURNEY_WAIT: Duration = Duration::from_secs(10);

impl Zone {
    pub(crate) fn add_effect(&mut self, changes: &mut Changes, effect: Effect) {
        if let Effect::Body { entity, change, .. } = effect
            && let Some(waiting) = self.body_changes_of(entity)
        {
            waiting.add(change);
        }
        changes.effects.push(effect);
    }

    pub(crate) fn body_changes_of(&mut self, id: EntityId) -> Option<&mut BodyChanges> {
        match id.player() {
            Some(player_id) => self.players.get_mut(&player_id).map(|player| &mut player.body_changes),
            None => self.play.things.get_mut(&id).map(|kept| &mut kept.body_changes),
        }
    }

    pub(crate) fn apply_effects(&mut self) {
        let mut deaths = 0;
        for _ in 0..MAX_PER_TICK {
            let Some(effect) = self.play.effects.pop_front() else { return };
            match effect {
                Effect::Show(None, frame) => self.replication.relay(Audience::Everyone, &frame),
                Effect::Show(Some(player_id), frame) => {
                    if let Some(client) = self.players.get_mut(&player_id).and_then(|player| player.client())
                    {
                        client.outbox.extend(frame);
                    }
                }
                Effect::Body { entity, change, by } => {
                    let was_alive = self.has_health(entity);
                    self.change_body(entity, change, by);
                    deaths += usize::from(was_alive && !self.has_health(entity));
                    if deaths == MAX_DEATHS_PER_TICK {
                        return;
                    }
                }
                Effect::Swing { attacker, from, victim, damage } => {
                    self.show_nearby(from, &ServerMessage::Swing { attacker, target: Some(victim), damage });
                }
                Effect::Say { player_id, text } => self.speak(player_id, &text),
                Effect::Push(id, velocity_mm_s) => self.physics.push(id.0, velocity_mm_s),
                Effect::Board(player_id, ride) => self.board(player_id, ride),
                Effect::Dismount(player_id) => self.dismount(player_id),
            }
        }
    }

    pub(super) fn change_body(&mut self, id: EntityId, change: BodyChange, by: Option<EntityId>) {
        if let Some(waiting) = self.body_changes_of(id) {
            waiting.remove_applied(change);
        }
        match change {
            BodyChange::Harm { amount, .. } => {
                self.change_health(id, amount, by);
            }
            BodyChange::Teleport(position) => self.teleport(id, position),
            BodyChange::Journey => {
                if let Some(player) = id.player().and_then(|player_id| self.players.get_mut(&player_id)) {
                    player.journey_until = self.now + JOURNEY_WAIT;
                }
            }
            BodyChange::Goal(goal) => {
                if let Some(kept) = self.play.things.get_mut(&id) {
                    kept.thing.goal = Some(goal);
                    self.play.restless.insert(id);
                }
            }
        }
    }

    fn has_health(&self, id: EntityId) -> bool {
        match id.player() {
            Some(player_id) => self.players.get(&player_id).is_some_and(|player| player.state.health > 0),
            None => self.play.things.get(&id).is_some_and(|kept| kept.thing.health > 0),
        }
    }

    fn teleport(&mut self, id: EntityId, position: Position) {
        let Some(player_id) = id.player() else { return self.teleport_thing(id, position) };
        if let Some(player) = self.players.get_mut(&player_id).filter(|player| player.is_held()) {
            player.warp(Body { position, yaw: player.state.body.yaw, ..Body::default() });
            self.show_entity(id);
        }
    }
}
