//! Players and things as hooks see them.

use hexshard_protocol::api::{Goal, Hold, Kind, Mail, Operation, Recipient, Walk};
use hexshard_protocol::wire::{self, Property};
use hexshard_protocol::{EntityId, FactionId, PlayerId, Ride, ZoneId};
use hexshard_world::{Body, Position, Yaw};
use serde_json::Value;

use super::{HookScene, check_name, check_position, current_data};
use crate::attack::{Injury, ItemUse};
use crate::placement::{Footprint, Placing};
use crate::rules::{Entities, EntityView, HookError, HookResult, Land};
use crate::world::{BodyChange, Effect, EntityRecord};

const MAX_TEXT_BYTES: usize = 256;
const MAX_SPEED_MM_S: u32 = 50_000;
/// The most that the movement step allows.
const MAX_WALK_MM_S: u32 = 18_000;

impl HookScene<'_, '_> {
    pub(super) fn kind(&self, kind: u16) -> HookResult<&Kind> {
        self.tx.manifest().kind(kind).ok_or_else(|| HookError::fail(format!("the game has no kind {kind}")))
    }

    /// Of a player who can be changed.
    pub(super) fn player(&self, id: EntityId) -> HookResult<Hold> {
        let player_id =
            id.player().ok_or_else(|| HookError::fail("only a player can do that, and this is a thing"))?;
        self.tx.hold(player_id).ok_or_else(|| self.absent(id))
    }

    /// The kind and the facing of a thing that can be changed.
    pub(super) fn thing(&self, id: EntityId) -> HookResult<(&Kind, Yaw)> {
        if id.player().is_some() {
            return Err(HookError::fail("only a thing can do that, and this is a player"));
        }
        let (kind, yaw) = self.tx.thing(id).ok_or_else(|| self.absent(id))?;
        let known = self.tx.manifest().kind(kind);
        Ok((known.ok_or_else(|| HookError::fail(format!("the game no longer has kind {kind}")))?, yaw))
    }

    fn check_changeable(&self, id: EntityId) -> HookResult {
        if id.player().is_some() { self.player(id).map(drop) } else { self.thing(id).map(drop) }
    }

    pub(super) fn record(&self, id: EntityId) -> HookResult<&EntityRecord> {
        self.tx.record(id).ok_or_else(|| self.absent(id))
    }

    pub(super) fn record_mut(&mut self, id: EntityId) -> HookResult<&mut EntityRecord> {
        self.check_changeable(id)?;
        self.change()?.record_mut(id).ok_or_else(|| HookError::fail("it is gone"))
    }

    pub(super) fn put_property(
        &mut self,
        id: EntityId,
        property: Property,
        value: wire::Value,
    ) -> HookResult {
        if matches!(&value, wire::Value::Text(text) if text.len() > MAX_TEXT_BYTES)
            || matches!(value, wire::Value::Items(_))
        {
            return Err(HookError::fail(format!(
                "a property is a whole number, a flag or up to {MAX_TEXT_BYTES} bytes of text"
            )));
        }
        if self.property(id, property)? == value {
            return self.no_change();
        }
        let properties = &mut self.record_mut(id)?.character.properties;
        properties.insert(property, value);
        properties.retain(|_, value| *value != wire::Value::Nothing);
        Ok(())
    }

    fn check_inside(&self, position: Position) -> HookResult {
        if self.tx.area().has_room_at(position) {
            Ok(())
        } else {
            Err(HookError::refuse("that place is outside this zone"))
        }
    }

    fn check_massless(&self, id: EntityId) -> HookResult {
        if self.thing(id)?.0.mass_kg > 0 {
            return Err(HookError::fail("a thing with a mass is moved by `push` or `teleport`"));
        }
        Ok(())
    }

    /// Whether the thing can be sent to the position, by a line or by a path.
    fn check_route(&self, id: EntityId, to: Position, speed_mm_s: u32, max_mm_s: u32) -> HookResult {
        check_position(to)?;
        self.check_massless(id)?;
        if !(1..=max_mm_s).contains(&speed_mm_s) {
            return Err(HookError::fail(format!("a speed is above 0 and at most {} m/s", max_mm_s / 1000)));
        }
        match self.world() {
            Some((grid, _)) => self.check_hex(grid.hex_at(to)),
            None => self.check_inside(to),
        }
    }

    fn set_walk(&mut self, id: EntityId, walk: Option<Walk>) -> HookResult {
        self.change()?.set_walk(id, walk);
        Ok(())
    }

    pub(super) fn change_body(&mut self, id: EntityId, change: BodyChange) -> HookResult {
        self.change()?.change_body(id, change);
        Ok(())
    }

    pub(super) fn cause(&mut self, effect: Effect) -> HookResult {
        self.change()?.cause(effect);
        Ok(())
    }

    /// A rigid body that has no room at `wish` goes to the nearest place that has.
    fn place_thing(&mut self, kind: u16, wish: Position, yaw: Yaw) -> HookResult<Position> {
        self.check_inside(wish)?;
        let &Kind { size_mm, mass_kg, .. } = self.kind(kind)?;
        let found =
            (mass_kg > 0).then(|| self.tx.find_place(wish, Placing::Arrival(Footprint { size_mm, yaw })));
        Ok(found.flatten().unwrap_or(wish))
    }

    /// Gives where a player ends up in this zone, or else sends them to another hex by the letter that `mail` makes.
    pub(super) fn send_player(
        &mut self,
        id: EntityId,
        to: Position,
        mail: fn(ZoneId, Position) -> Mail,
    ) -> HookResult<Option<Position>> {
        check_position(to)?;
        let player = self.player(id)?;
        let Some(own) = self.tx.area().as_hex().filter(|_| !self.tx.area().bounds().holds(to)) else {
            self.check_inside(to)?;
            return Ok(Some(self.tx.destination(player.player_id, to)));
        };
        let hex = own.grid.hex_at(to);
        self.check_hex(hex)?;
        let zone_id = ZoneId::Hex(own.world, hex);
        self.operate(Operation::Post { to: Recipient::Player(player.player_id), mail: mail(zone_id, to) })?;
        self.journeys.extend((self.cause.actor == Some(player)).then_some(zone_id));
        self.change_body(id, BodyChange::Journey).map(|()| None)
    }

    /// Sends a player to where `spawn_point` has chosen, without asking `travel`. If nothing can undo the choice, gives
    /// the position instead, so that they can be put there before anyone has seen them at the usual point.
    pub(crate) fn spawn_player(&mut self, id: EntityId, to: Position) -> HookResult<Option<Position>> {
        match self.send_player(id, to, |zone_id, position| Mail::Teleport { zone_id, position })? {
            Some(position) if !self.tx.is_final() => {
                self.change_body(id, BodyChange::Teleport(position)).map(|()| None)
            }
            position => Ok(position),
        }
    }
}

impl Entities for HookScene<'_, '_> {
    fn entities(&self, kind: Option<u16>) -> Vec<EntityId> {
        self.tx.list(kind)
    }

    fn near(&self, position: Position, distance_mm: i64, kind: Option<u16>) -> Vec<EntityId> {
        self.tx.near(position, distance_mm, kind, false)
    }

    fn near_across_borders(&self, position: Position, distance_mm: i64, kind: Option<u16>) -> Vec<EntityId> {
        self.tx.near(position, distance_mm, kind, true)
    }

    fn look(&mut self, id: EntityId) -> Option<EntityView> {
        let view = self.tx.view(id)?;
        Some(match self.item_use.filter(|it| id == it.player_id.into()) {
            Some(ItemUse { held, eye, yaw, pitch, .. }) => {
                EntityView { held: Some(held), eye, yaw, pitch, ..view }
            }
            None => view,
        })
    }

    fn spawn(&mut self, kind: u16, position: Position, yaw: Yaw) -> HookResult<EntityId> {
        let grounded = self.kind(kind)?.mass_kg == 0;
        let position = self.place_thing(kind, position, yaw)?;
        self.change()?
            .spawn(kind, Body { position, yaw, grounded, velocity: [0; 3] })
            .map_err(HookError::Refused)
    }

    fn despawn(&mut self, id: EntityId) -> HookResult {
        self.thing(id)?;
        for (item, count) in self.record(id)?.cargo.clone() {
            self.operate(Operation::Issue { item, change: -i64::from(count) })?;
        }
        self.change()?.despawn(id);
        Ok(())
    }

    fn set_faction(&mut self, id: EntityId, faction: Option<FactionId>) -> HookResult {
        if let Some(unknown) = faction.filter(|&id| self.tx.manifest().factions.iter().all(|it| it.id != id))
        {
            return Err(HookError::fail(format!("the game has no faction {}", unknown.0)));
        }
        if self.record(id)?.character.faction == faction {
            return self.no_change();
        }
        self.record_mut(id).map(|record| record.character.faction = faction)
    }

    fn set_owner(&mut self, id: EntityId, owner: Option<PlayerId>) -> HookResult {
        self.thing(id)?;
        self.record_mut(id).map(|record| record.owner = owner)
    }

    fn property(&mut self, id: EntityId, property: Property) -> HookResult<wire::Value> {
        let value = match self.tx.ghost(id) {
            Some(ghost) => ghost.get(property),
            None => self.record(id)?.character.properties.get(&property),
        };
        Ok(value.cloned().unwrap_or(wire::Value::Nothing))
    }

    fn set_property(&mut self, id: EntityId, property: Property, value: wire::Value) -> HookResult {
        if self.tx.manifest().properties.iter().all(|known| known.id != property) {
            return Err(HookError::fail(format!("the game has no property {}", property.0)));
        }
        self.put_property(id, property, value)
    }

    fn data(&mut self, id: EntityId, name: &str) -> HookResult<Value> {
        let EntityRecord { character, game, .. } = self.record(id)?;
        Ok(current_data(character.version, game, self.version())?.get(name).cloned().unwrap_or_default())
    }

    fn set_data(&mut self, id: EntityId, name: &str, value: Value) -> HookResult {
        check_name("a value's name", name)?;
        if self.data(id, name)? == value {
            return self.no_change();
        }
        let version = self.version();
        let EntityRecord { character, game, .. } = self.record_mut(id)?;
        let mut fields = game.0.as_object().cloned().unwrap_or_default();
        fields.insert(name.into(), value);
        fields.retain(|_, value| !value.is_null());
        (character.version, game.0) = (version, fields.into());
        let bytes = game.0.to_string().len();
        self.count_bytes(bytes)
    }

    fn teleport(&mut self, id: EntityId, position: Position) -> HookResult {
        let destination = if id.player().is_some() {
            self.send_player(id, position, |zone_id, position| Mail::Travel { zone_id, position })?
        } else {
            check_position(position)?;
            let (kind, yaw) = self.thing(id)?;
            Some(self.place_thing(kind.id, position, yaw)?)
        };
        destination.map_or(Ok(()), |position| self.change_body(id, BodyChange::Teleport(position)))
    }

    fn move_to(&mut self, id: EntityId, position: Position, speed_mm_s: u32) -> HookResult {
        self.check_route(id, position, speed_mm_s, MAX_SPEED_MM_S)?;
        self.change_body(id, BodyChange::Goal(Goal { position, speed_mm_s }))
    }

    fn walk_to(&mut self, id: EntityId, to: Position, speed_mm_s: u32) -> HookResult {
        self.check_route(id, to, speed_mm_s, MAX_WALK_MM_S)?;
        self.set_walk(id, Some(Walk { to, after: None, speed_mm_s }))
    }

    fn follow(&mut self, id: EntityId, leader: EntityId, speed_mm_s: u32) -> HookResult {
        if leader == id {
            return Err(HookError::fail("a thing cannot walk after itself"));
        }
        let to = self.tx.view(leader).ok_or_else(|| self.absent(leader))?.position;
        self.check_route(id, to, speed_mm_s, MAX_WALK_MM_S)?;
        let walk = Walk { to, after: Some(leader), speed_mm_s };
        // A script may say so in every tick.
        if self.tx.is_on_walk(id, walk) {
            return self.no_change();
        }
        self.set_walk(id, Some(walk))
    }

    fn stop(&mut self, id: EntityId) -> HookResult {
        self.check_massless(id)?;
        self.set_walk(id, None)
    }

    fn push(&mut self, id: EntityId, velocity_mm_s: [i32; 3]) -> HookResult {
        if id.player().is_some() {
            self.player(id)?;
        } else if matches!(self.thing(id)?.0, Kind { mass_kg: 0, speed_mm_s: 0, .. })
            && !self.tx.is_walking(id)
        {
            return Err(HookError::fail(
                "only a thing with a mass can be pushed, or one that walks: use `move_to`",
            ));
        }
        let most = MAX_SPEED_MM_S as i32;
        self.cause(Effect::Push(id, velocity_mm_s.map(|speed| speed.clamp(-most, most))))
    }

    fn hurt(&mut self, victim: EntityId, amount: i32, by: Option<EntityId>) -> HookResult {
        if self.tx.is_abroad(victim) {
            let attacker = self.attacker(by);
            return self.cause(Effect::Injure(Box::new((Injury::Hurt { victim, amount }, attacker))));
        }
        self.check_changeable(victim)?;
        self.change()?.harm(victim, amount, by, true);
        Ok(())
    }

    fn board(&mut self, player: EntityId, vehicle: EntityId, seat: Option<u8>) -> HookResult {
        let player_id = self.player(player)?.player_id;
        let seats = (0..=u8::MAX).take(self.thing(vehicle)?.0.seats_mm.len());
        let mut rides =
            seats.filter(|&it| seat.is_none_or(|seat| seat == it)).map(|seat| Ride { vehicle, seat });
        let ride = rides.find(|&ride| self.tx.is_seat_free(ride));
        self.cause(Effect::Board(player_id, ride.ok_or_else(|| HookError::refuse("there is no free seat"))?))
    }

    fn dismount(&mut self, player: EntityId) -> HookResult {
        let player_id = self.player(player)?.player_id;
        if !self.tx.can_dismount(player_id) {
            return Err(HookError::refuse("there is no room to get out here"));
        }
        self.cause(Effect::Dismount(player_id))
    }

    fn riders(&self, vehicle: EntityId) -> Vec<EntityId> {
        self.tx.riders(vehicle)
    }
}
