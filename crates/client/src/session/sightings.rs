//! What a server says is going on around the player: blows, shots, projectiles and digging.

use std::time::Duration;

use hexshard_protocol::EntityId;
use hexshard_protocol::wire::ServerMessage;

use super::Session;
use crate::event::Event;
use crate::projectiles::Projectile;

impl Session {
    /// `at` is the time of the message's tick. What lies beyond the edge of space is passed over.
    pub(super) fn take_sighting(&mut self, at: Duration, message: ServerMessage<'_>) {
        let follows_all = self.config.follow_entities;
        let follows = |entity: EntityId| follows_all || self.entities.is_own(entity);
        let event = match message {
            ServerMessage::Swing { attacker, target, damage } => Event::Swing { attacker, target, damage },
            ServerMessage::Used { entity, item, ends } if follows(entity) => Event::Used {
                entity,
                item,
                ends: ends.iter().copied().filter(|end| end.is_in_range()).collect(),
            },
            ServerMessage::Hurt { victim, by, damage } if follows(victim) || by.is_some_and(follows) => {
                Event::Hurt { victim, by, damage }
            }
            ServerMessage::Projectile { id, kind, position, velocity_mm_s, gravity_mm_s2 }
                if follows_all && position.is_in_range() =>
            {
                return self
                    .projectiles
                    .hear(at, Projectile { id, kind, position, velocity_mm_s, gravity_mm_s2 });
            }
            ServerMessage::Impact { id, kind, position } if follows_all && position.is_in_range() => {
                if !self.projectiles.end(at, id) {
                    return;
                }
                Event::Impact { id, kind, position }
            }
            ServerMessage::Digging { entity, cell, left_ms } if follows(entity) && cell.is_in_range() => {
                Event::Digging { entity, cell, left_ms }
            }
            ServerMessage::Cracked { cell, left_percent } if cell.is_in_range() => {
                Event::Cracked { cell, left_percent }
            }
            _ => return,
        };
        self.out.tell(event);
    }
}
