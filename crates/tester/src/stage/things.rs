//! Finding things, and where an entity is.

use hexshard_client::Entity;
use hexshard_protocol::api::{Mail, Thing};
use hexshard_protocol::{EntityId, PlayerId};
use hexshard_world::Position;

use super::Stage;
use super::requests::Ticket;
use crate::failure::{Done, Stop};

impl Stage {
    /// As they are stored, and in order of id. Those that are crossing a border are among them.
    pub(crate) fn things(&self) -> Vec<&Thing> {
        let crossing = self.store().mail.values().filter_map(|letter| match &letter.mail {
            Mail::Thing(thing) => Some(&**thing),
            _ => None,
        });
        let mut things =
            Vec::from_iter(self.store().records.things().map(|(_, thing)| thing).chain(crossing));
        things.sort_by_key(|thing| thing.id);
        things
    }

    pub(crate) fn thing(&self, id: EntityId) -> Done<&Thing> {
        let thing = self.things().into_iter().find(|thing| thing.id == id);
        thing.ok_or_else(|| Stop::Hindered(format!("thing {} is gone", id.0)))
    }

    /// As any player who is online sees it. That is later than the store's word on its position and health.
    pub(crate) fn sighting(&self, id: EntityId) -> Option<Entity<'_>> {
        let playing = self.players().filter(|&(player, _)| self.is_playing(player));
        let mut clients = playing.filter_map(|(player, _)| self.client(player).ok());
        clients.find_map(|client| client.entities(self.cluster.now()).find(|entity| entity.id == id))
    }

    pub(crate) fn position_of(&self, id: EntityId) -> Done<Position> {
        let Some(player) = self.player_of(id) else {
            let (stored, seen) =
                (self.thing(id)?.body.position, self.sighting(id).map(|it| it.latest_position));
            // What clients are sent is rounded.
            return Ok(seen.filter(|seen| seen.distance_mm(stored) > 50).unwrap_or(stored));
        };
        self.position_of_player(player).ok_or_else(|| self.actor(player).absence())
    }

    /// Where to aim at it.
    pub(crate) fn middle_of(&self, id: EntityId) -> Done<Position> {
        Ok(self.position_of(id)?.raised(i64::from(self.size_mm_of(id)?[1]) / 2))
    }

    pub(crate) fn size_mm_of(&self, id: EntityId) -> Done<[u32; 3]> {
        const PLAYER_MM: [u32; 3] = [600, 1800, 600];
        if id.player().is_some() {
            return Ok(PLAYER_MM);
        }
        Ok(self.game.manifest().kind(self.thing(id)?.kind).map_or(PLAYER_MM, |kind| kind.size_mm))
    }

    /// Near enough to use it or strike it.
    pub(crate) fn walk_up_to(&mut self, player: PlayerId, id: EntityId) -> Done<Ticket> {
        let [length, _, width] = self.size_mm_of(id)?.map(f64::from);
        self.walk(player, self.position_of(id)?, (length.hypot(width) / 2.0) as i64 + 1200)
    }

    /// For the log.
    pub(crate) fn name_of(&self, id: EntityId) -> String {
        match (self.player_of(id), self.thing(id)) {
            (Some(player), _) => self.actor(player).name().into(),
            (None, Ok(thing)) => format!("{} {}", self.game.names().kind_name(thing.kind), id.0),
            (None, Err(_)) => format!("thing {}", id.0),
        }
    }
}
