//! Where a player stands when they come into the zone, or back to life.

use std::collections::BTreeSet;

use hexshard_protocol::api::Hold;
use hexshard_protocol::{EntityId, Home, PlayerState};
use hexshard_world::{BlockPos, Body, Position};

use crate::placement::{Footprint, Placing, find_place};
use crate::rules::Entrance;
use crate::zone::Zone;

impl Zone {
    /// Whoever is sent to exactly this position is put on open ground near it.
    pub(crate) fn spawn_point(&self) -> Position {
        Body::standing_in(self.place.spawn()).position
    }

    pub(crate) fn cells_of_players_but(&self, id: EntityId) -> BTreeSet<BlockPos> {
        let others = self.players.values().filter(|player| player.entity() != id);
        others.map(|player| player.state.body.position.block()).collect()
    }

    pub(crate) fn can_stand(&self, body: &Body) -> bool {
        self.place.has_room_at(body.position)
    }

    /// Where a player ends up who is sent to `wish`.
    pub(super) fn destination(&mut self, id: EntityId, wish: Position) -> Position {
        let wish = if self.place.has_room_at(wish) { wish } else { self.spawn_point() };
        let taken = (wish == self.spawn_point()).then(|| self.cells_of_players_but(id));
        let placing =
            taken.as_ref().map_or(Placing::Arrival(Footprint::PLAYER), |taken| Placing::Spawn { taken });
        find_place(&mut self.blocks, self.place.bounds(), wish, placing).unwrap_or(wish)
    }

    fn spawn_body(&mut self, id: EntityId) -> Body {
        Body { position: self.destination(id, self.spawn_point()), ..Body::default() }
    }

    pub(crate) fn warp_to_spawn(&mut self, hold: Hold) {
        let body = self.spawn_body(hold.player_id.into());
        if let Some(player) = self.holder_of(hold) {
            player.warp(body);
            self.show_player(hold.player_id);
        }
    }

    /// A body that logs in may find blocks where it was left, or may have been teleported here.
    fn body_at_login(&mut self, id: EntityId, left: Body) -> Body {
        let position = if left.grounded {
            let arrival = Placing::Arrival(Footprint::PLAYER);
            find_place(&mut self.blocks, self.place.bounds(), left.position, arrival).unwrap_or(left.position)
        } else {
            self.destination(id, left.position)
        };
        if position == left.position { left } else { Body { position, yaw: left.yaw, ..Body::default() } }
    }

    /// Where the player left off, if that is in this zone, and else the spawn point. Says whether they are
    /// new to this world or zone, so that the rules may place them.
    pub(super) fn starting_state(
        &mut self,
        id: EntityId,
        saved: Option<PlayerState>,
        how: Entrance,
    ) -> (PlayerState, bool) {
        let (zone_id, max_health) = (self.identity.zone_id, self.play.manifest.combat.max_health);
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
        let body = before.map(|before| before.body).filter(|body| self.can_stand(body));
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
