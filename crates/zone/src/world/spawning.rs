//! Where a player stands when they come into the zone, or back to life.

use std::collections::BTreeSet;

use hexshard_protocol::{Home, PlayerId, PlayerState};
use hexshard_world::{BlockPos, Body, Position, Stance};

use super::{World, WorldEvent};
use crate::placement::{Footprint, Placing};
use crate::rules::Entrance;

impl World {
    /// The cells to avoid if the player is being sent to the spawn point, and else `None`.
    pub(super) fn crowd_at_spawn(&self, player_id: PlayerId, wish: Position) -> Option<BTreeSet<BlockPos>> {
        let others = self.entities.players().filter(|player| player.hold.player_id != player_id);
        (wish == self.area.spawn_point())
            .then(|| others.map(|player| player.body().position.block()).collect())
    }

    /// Where a player ends up who is sent to `wish`.
    pub(crate) fn destination(&mut self, player_id: PlayerId, wish: Position) -> Position {
        let wish = if self.area.has_room_at(wish) { wish } else { self.area.spawn_point() };
        let taken = self.crowd_at_spawn(player_id, wish);
        self.find_place(wish, Placing::for_player(taken.as_ref())).unwrap_or(wish)
    }

    fn spawn_body(&mut self, player_id: PlayerId) -> Body {
        Body { position: self.destination(player_id, self.area.spawn_point()), ..Body::default() }
    }

    pub(crate) fn warp_to_spawn(&mut self, player_id: PlayerId) {
        let body = self.spawn_body(player_id);
        self.warp(player_id, body, None);
    }

    /// With `asks_where`, the rules may then send them elsewhere.
    pub(crate) fn revive(&mut self, player_id: PlayerId, asks_where: bool) {
        let Some(player) = self.entities.player_mut(player_id) else { return };
        (player.local.health, player.in_combat_until) = (self.manifest.combat.max_health, self.now);
        player.stays_until = self.now;
        self.events.extend(asks_where.then_some(WorldEvent::Revived(player.hold)));
        self.unsaved.insert(player_id.into());
        self.refresh_entity(player_id.into());
    }

    /// A body that logs in may find blocks where it was left, or may have been teleported here.
    fn body_at_login(&mut self, player_id: PlayerId, left: Body) -> Body {
        // Otherwise logging in again would take whoever has crawled into a gap out of it, perhaps on its far side.
        let crouched = Placing::Arrival(Footprint::of_player(Stance::Crouching));
        if self.manifest.modes.crouch_speed > 0
            && self.find_place(left.position, crouched) == Some(left.position)
            && left.grounded
        {
            return left;
        }
        let position = if left.grounded {
            self.find_place(left.position, Placing::Arrival(Footprint::PLAYER)).unwrap_or(left.position)
        } else {
            self.destination(player_id, left.position)
        };
        if position == left.position { left } else { Body { position, yaw: left.yaw, ..Body::default() } }
    }

    /// Where the player left off, if that is in this zone, and else the spawn point. Says whether they are
    /// new to this world or zone, so that the rules may place them.
    pub(super) fn starting_state(
        &mut self,
        id: PlayerId,
        saved: Option<PlayerState>,
        how: Entrance,
    ) -> (PlayerState, bool) {
        let (zone_id, max_health) = (self.zone_id, self.manifest.combat.max_health);
        let Some(mut saved) = saved else {
            let (body, (game, character, group, home)) = (self.spawn_body(id), Default::default());
            return (PlayerState { zone_id, body, health: max_health, group, game, home, character }, true);
        };
        let last = Home { zone_id: saved.zone_id, body: saved.body };
        let home = Some(last).filter(|last| last.zone_id.world().is_some()).or(saved.home);
        // The hexes of one world share their coordinates.
        let before = match zone_id.world() {
            Some(world) => home.filter(|home| home.zone_id.world() == Some(world)),
            None => Some(last).filter(|last| last.zone_id == zone_id),
        };
        let body = before.map(|before| before.body).filter(|body| self.area.has_room_at(body.position));
        saved.character.ride.take_if(|_| body != Some(saved.body));
        let body = match body {
            Some(body) if how == Entrance::Login && saved.character.ride.is_none() => {
                self.body_at_login(id, body)
            }
            Some(body) => body,
            None => self.spawn_body(id),
        };
        let home = home.filter(|_| zone_id.world().is_none());
        let health = saved.health.min(max_health);
        (PlayerState { zone_id, body, health, home, ..saved }, before.is_none())
    }
}
