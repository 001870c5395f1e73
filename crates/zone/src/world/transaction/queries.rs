//! Looking at players and things.
//!
//! Earlier steps' changes to bodies count as done, so that nobody is paid twice for one kill or one arrival.

use hexshard_protocol::wire::Description;
use hexshard_protocol::{EntityId, PlayerId, Ride};
use hexshard_world::{Position, Yaw};

use super::Transaction;
use crate::rules::EntityView;
use crate::world::appearance::eye_height_mm;
use crate::world::journal::Key;
use crate::world::{Appearance, Effect, Player};

impl Transaction<'_> {
    /// Where the entity is, if it is in the zone's lists. The caller reads the list.
    fn listed_position(&self, id: EntityId, kind: Option<u16>) -> Option<Position> {
        let entities = &self.world.entities;
        let local =
            entities.local(id).filter(|it| it.is_staying() && kind.is_none_or(|kind| kind == it.kind))?;
        let is_offline = id.player().and_then(|id| entities.player(id)).is_some_and(Player::is_offline);
        let forecast = self
            .world
            .forecast_without(id, Some(self.author))
            .filter(|_| !is_offline && self.world.has(id))?;
        if forecast.has_journey || forecast.destination.is_some() {
            self.read(Key::Entity(id));
        }
        (!forecast.has_journey).then_some(forecast.destination.unwrap_or(local.body.position))
    }

    /// Players first, each in order of id.
    pub(crate) fn list(&self, kind: Option<u16>) -> Vec<EntityId> {
        self.read(Key::List(kind));
        let locals = self.world.entities.locals(kind);
        let mut ids: Vec<_> = locals.filter(|&id| self.listed_position(id, kind).is_some()).collect();
        ids.sort_by_key(|&id| (id.player().is_none(), id));
        ids
    }

    /// Nearest first. `with_others` adds the ghosts, and those who are crossing.
    pub(crate) fn near(
        &self,
        position: Position,
        distance_mm: i64,
        kind: Option<u16>,
        with_others: bool,
    ) -> Vec<EntityId> {
        self.read(Key::List(kind));
        if !position.is_in_range() {
            return Vec::new();
        }
        let indexed = self.world.entities.around(position, distance_mm).map(|(id, _)| id);
        // The index has a body where it is, and not where it is about to be teleported.
        let changing = self.world.journal.latest_in(Key::Body(EntityId(0))..=Key::Body(EntityId(u64::MAX)));
        let changing = changing.filter_map(|(key, _)| if let Key::Body(id) = *key { Some(id) } else { None });
        let of_other = |id| {
            let shown = self.world.entities.appearance(id).filter(|_| with_others && self.is_abroad(id))?;
            kind.is_none_or(|kind| kind == shown.description().kind).then(|| shown.pose().position())
        };
        let measured =
            |id| Some((self.listed_position(id, kind).or_else(|| of_other(id))?.distance_mm(position), id));
        let mut found: Vec<_> =
            indexed.chain(changing).filter_map(measured).filter(|&(mm, _)| mm <= distance_mm).collect();
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|(_, id)| id).collect()
    }

    /// Whether it is a neighbour's, or is about to be.
    pub(crate) fn is_abroad(&self, id: EntityId) -> bool {
        let entity = self.world.entities.get(id);
        entity.is_some_and(|it| it.local().is_none_or(|local| local.crossing_edge().is_some()))
    }

    /// Whether it is dead now, and will be once all that waits for its body has happened.
    pub(crate) fn is_dead(&self, id: EntityId) -> bool {
        self.read(Key::Entity(id));
        self.world.entities.local(id).is_some_and(|local| local.health == 0)
            && self.world.forecast(id).is_some_and(|forecast| forecast.health == 0)
    }

    /// The entity as its own hex last showed it, if it is a ghost.
    pub(crate) fn ghost(&self, id: EntityId) -> Option<&Appearance> {
        self.world.entities.get(id).filter(|entity| entity.owner_edge().is_some())?.appearance()
    }

    pub(crate) fn view(&self, id: EntityId) -> Option<EntityView> {
        let Some(record) = self.record(id) else {
            return self.ghost(id).map(|ghost| ghost.view(self.manifest())).or_else(|| {
                // One that this transaction has despawned is gone.
                self.world.view_of_attacker(id).filter(|_| self.world.entities.get(id).is_none())
            });
        };
        let (local, forecast) =
            (self.world.entities.local(id)?, self.world.forecast_without(id, Some(self.author))?);
        let player = id.player().and_then(|id| self.world.entities.player(id));
        let posture = player.map(Player::posture).unwrap_or_default();
        let position = forecast.destination.unwrap_or(local.body.position);
        Some(EntityView {
            kind: local.kind,
            name: player.map(|player| player.name.clone()),
            position,
            eye: position.raised(eye_height_mm(self.manifest(), local.kind, posture.stance)),
            yaw: local.body.yaw,
            pitch: posture.pitch,
            health: forecast.health,
            faction: record.character.faction,
            owner: id.player().or(record.owner),
            ride: player.and_then(Player::ride),
            held: posture.held,
            stance: posture.stance,
            is_here: local.is_staying(),
            is_in_combat: player.is_some_and(|player| !player.combat_left(self.now()).is_zero()),
        })
    }

    pub(crate) fn is_muted(&self, player_id: PlayerId) -> bool {
        self.world.entities.player(player_id).is_some_and(Player::is_muted)
    }

    /// The kind and the facing of a thing that can be changed.
    pub(crate) fn thing(&self, id: EntityId) -> Option<(u16, Yaw)> {
        let local = self.record(id).and(self.world.entities.local(id))?;
        (local.is_staying() && local.kind != Description::PLAYER).then_some((local.kind, local.body.yaw))
    }

    /// In the order of their seats.
    pub(crate) fn riders(&self, vehicle: EntityId) -> Vec<EntityId> {
        self.world.riders_of(vehicle).into_iter().map(Player::id).collect()
    }

    pub(crate) fn is_seat_free(&self, ride: Ride) -> bool {
        let mut effects = self.world.effects.iter().chain(&self.effects);
        !self.world.is_seat_taken(ride)
            && !effects.any(|it| matches!(it, Effect::Board(_, taken) if *taken == ride))
    }
}
