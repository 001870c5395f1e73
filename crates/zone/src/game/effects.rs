//! Carrying out what committed hooks have asked for. Whoever has left meanwhile is left alone.

use hexshard_protocol::EntityId;
use hexshard_world::{Body, Position};

use crate::replication::Audience;
use crate::state::changes::Effect;
use crate::zone::Zone;

/// A death can cause more of them. The rest wait for the next tick.
const MAX_PER_TICK: usize = 16_384;
/// Each runs a hook, which may take all of its time.
const MAX_DEATHS_PER_TICK: usize = 64;

impl Zone {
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
                Effect::Teleport(id, position) => self.teleport(id, position),
                Effect::Head(id, goal) => {
                    if let Some(kept) = self.play.things.get_mut(&id) {
                        kept.thing.goal = Some(goal);
                        self.play.restless.insert(id);
                    }
                }
                Effect::Push(id, velocity_mm_s) => self.physics.push(id.0, velocity_mm_s),
                Effect::Hurt { victim, amount, by } => {
                    let was_alive = self.has_health(victim);
                    self.change_health(victim, amount, by);
                    deaths += usize::from(was_alive && !self.has_health(victim));
                    if deaths == MAX_DEATHS_PER_TICK {
                        return;
                    }
                }
                Effect::Board(player_id, ride) => self.board(player_id, ride),
                Effect::Dismount(player_id) => self.dismount(player_id),
            }
        }
    }

    fn has_health(&self, id: EntityId) -> bool {
        match id.player() {
            Some(player_id) => self.players.get(&player_id).is_some_and(|player| player.state.health > 0),
            None => self.play.things.get(&id).is_some_and(|kept| kept.thing.health > 0),
        }
    }

    pub(super) fn teleport(&mut self, id: EntityId, position: Position) {
        let Some(player_id) = id.player() else { return self.teleport_thing(id, position) };
        if let Some(player) = self.players.get_mut(&player_id).filter(|player| player.is_held()) {
            player.warp(Body { position, yaw: player.state.body.yaw, ..Body::default() });
            self.show_entity(id);
        }
    }
}
