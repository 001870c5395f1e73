//! Players and things as hooks see them.

use hexshard_protocol::api::{Goal, Mail, Operation, Recipient, Thing};
use hexshard_protocol::wire::{self, Description, Property};
use hexshard_protocol::{Character, EntityId, FactionId, GameState, Items, PlayerId, Ride, ZoneId};
use hexshard_world::{Body, Position, Yaw};
use serde_json::Value;

use super::state::{Transaction, check_name, check_position, check_room, current};
use crate::entities::Owner;
use crate::placement::{Footprint, Placing};
use crate::rules::{Beings, Halt, Hooked, Land, Sight};
use crate::state::body_changes::{BodyChange, BodyChanges};
use crate::state::changes::{Effect, Record, Undo};
use crate::state::game::Kept;
use crate::state::player::Player;

const MAX_TEXT_BYTES: usize = 256;
const MAX_SPEED_MM_S: u32 = 50_000;

impl Transaction<'_> {
    /// With their kinds and positions.
    fn present(&self, kind: Option<u16>) -> impl Iterator<Item = (EntityId, Position)> {
        self.read_all(Record::Kind(kind.unwrap_or(0))..=Record::Kind(kind.unwrap_or(u16::MAX)));
        let wants_players = kind.is_none_or(|kind| kind == Description::PLAYER);
        let players = self.zone.players.values().take_while(move |_| wants_players);
        let players = players.filter(|it| it.is_held() && !it.is_passing_through && !self.has_set_off(it));
        let things = self.zone.play.things.values().take_while(move |_| kind != Some(Description::PLAYER));
        let things = things
            .filter(move |it| it.leaving_by().is_none() && kind.is_none_or(|kind| kind == it.thing.kind));
        let players =
            players.map(|it| self.whereabouts(it.entity(), &it.body_changes, it.state.body.position));
        players
            .chain(things.map(|it| self.whereabouts(it.thing.id, &it.body_changes, it.thing.body.position)))
    }

    fn check_inside(&self, position: Position) -> Hooked {
        if self.zone.place.has_room_at(position) {
            Ok(())
        } else {
            Err(Halt::refuse("that place is outside this zone"))
        }
    }

    fn change_body(&mut self, entity: EntityId, change: BodyChange) -> Hooked {
        self.cause(Effect::Body { entity, change, by: None })
    }

    /// Where an entity of this zone ends up if it is sent to a position here.
    fn destination(&mut self, id: EntityId, wish: Position) -> Hooked<Position> {
        let found = if id.player().is_none() {
            let (thing, kind) = self.thing(id)?;
            let (footprint, is_rigid) =
                (Footprint { size_mm: kind.size_mm, yaw: thing.body.yaw }, kind.mass_kg > 0);
            if is_rigid { self.place(wish, Placing::Arrival(footprint)) } else { None }
        } else if wish == self.zone.spawn_point() {
            let taken = self.zone.cells_of_players_but(id);
            self.place(wish, Placing::Spawn { taken: &taken })
        } else {
            self.place(wish, Placing::Arrival(Footprint::PLAYER))
        };
        Ok(found.unwrap_or(wish))
    }

    /// How many of an entity's waiting changes are this hook's own. It sees the rest, which are earlier hooks', as
    /// done, so that nobody is paid twice for one kill or one arrival.
    fn own_changes(&self, id: EntityId, waiting: &BodyChanges) -> usize {
        if waiting.is_empty() {
            return 0;
        }
        let is_own = |effect: &&Effect| matches!(effect, Effect::Body { entity, .. } if *entity == id);
        self.changes.effects.iter().filter(is_own).count()
    }

    fn whereabouts(&self, id: EntityId, waiting: &BodyChanges, position: Position) -> (EntityId, Position) {
        if waiting.has_teleport() {
            self.read(Record::Entity(id));
        }
        (id, waiting.destination(self.own_changes(id, waiting)).unwrap_or(position))
    }

    /// Whether an earlier hook has sent the player to another hex.
    fn has_set_off(&self, player: &Player) -> bool {
        let (id, waiting) = (player.entity(), &player.body_changes);
        let is_uncommitted = waiting.has_journey(0) && waiting.has_journey(self.own_changes(id, waiting));
        if is_uncommitted {
            self.read(Record::Entity(id));
        }
        is_uncommitted || self.zone.now < player.journey_until
    }

    fn is_free(&self, ride: Ride) -> bool {
        let boarding = self.zone.play.effects.iter().chain(&self.changes.effects);
        self.zone.rider_in(ride).is_none()
            && !boarding.into_iter().any(|it| matches!(it, Effect::Board(_, taken) if *taken == ride))
    }
}

impl Beings for Transaction<'_> {
    fn entities(&self, kind: Option<u16>) -> Vec<EntityId> {
        self.present(kind).map(|(id, _)| id).collect()
    }

    fn near(&self, position: Position, distance_mm: i64, kind: Option<u16>) -> Vec<EntityId> {
        let is_close = |a: i64, b: i64| a.abs_diff(b) <= distance_mm.max(0) as u64;
        let close =
            self.present(kind).filter(|(_, at)| is_close(at.x, position.x) && is_close(at.z, position.z));
        let close = close.filter(|_| position.is_in_range()).map(|(id, at)| (at.distance_mm(position), id));
        let mut found: Vec<_> = close.filter(|&(distance, _)| distance <= distance_mm).collect();
        found.sort();
        found.into_iter().map(|(_, id)| id).collect()
    }

    fn look(&mut self, id: EntityId) -> Option<Sight> {
        self.read(Record::Entity(id));
        if let Some(kind) = self.zone.kind_if_leaving(id) {
            self.read(Record::Kind(kind));
        }
        let view = |kind, body: Body, health, character: &Character, waiting: &BodyChanges, is_here| {
            let own = self.own_changes(id, waiting);
            Sight {
                kind,
                name: None,
                position: waiting.destination(own).unwrap_or(body.position),
                yaw: body.yaw,
                health: waiting.health_after(health, own),
                faction: character.faction,
                owner: None,
                ride: character.ride,
                is_here,
                is_in_combat: false,
            }
        };
        if let Some(player @ Player { state, body_changes, .. }) =
            id.player().and_then(|player_id| self.zone.players.get(&player_id))
        {
            let seen = view(
                Description::PLAYER,
                state.body,
                state.health,
                &state.character,
                body_changes,
                player.is_held(),
            );
            let is_in_combat = !player.combat_left(self.zone.now).is_zero();
            return Some(Sight { name: Some(player.name.clone()), owner: id.player(), is_in_combat, ..seen });
        }
        if let Some(kept @ Kept { thing, body_changes, .. }) = self.zone.play.things.get(&id) {
            let is_here = kept.leaving_by().is_none();
            let seen = view(thing.kind, thing.body, thing.health, &thing.character, body_changes, is_here);
            return Some(Sight { owner: thing.owner, ..seen });
        }
        let ghost = self.zone.entities.get(&id).filter(|entity| entity.owner != Owner::Here)?;
        Some(Sight {
            kind: ghost.description().kind,
            name: ghost.name().map(Into::into),
            position: ghost.pose.position(),
            yaw: ghost.pose.facing(),
            health: ghost.number(Property::HEALTH).unwrap_or(0),
            faction: ghost.faction(),
            owner: ghost.proprietor(),
            ride: ghost
                .description()
                .parent
                .zip(ghost.number(Property::SEAT))
                .map(|(vehicle, seat)| Ride { vehicle, seat }),
            is_here: false,
            is_in_combat: false,
        })
    }

    fn spawn(&mut self, kind: u16, position: Position, yaw: Yaw) -> Hooked<EntityId> {
        let known = self
            .zone
            .play
            .manifest
            .kind(kind)
            .ok_or_else(|| Halt::fail(format!("the game has no kind {kind}")))?;
        let (health, grounded) = (known.health, known.mass_kg == 0);
        let footprint = Footprint { size_mm: known.size_mm, yaw };
        self.check_inside(position)?;
        let position = if grounded {
            position
        } else {
            self.place(position, Placing::Arrival(footprint)).unwrap_or(position)
        };
        check_room("things", self.zone.play.things.len())?;
        let id = self
            .zone
            .new_thing_id()
            .ok_or_else(|| Halt::refuse("too much has been spawned at once: try again"))?;
        self.write(Record::Entity(id), |_| Undo::Thing(id, None))?;
        let thing = Thing {
            id,
            kind,
            crossings: 0,
            body: Body { position, yaw, grounded, velocity: [0; 3] },
            health,
            goal: None,
            owner: None,
            cargo: Items::new(),
            character: Character::default(),
            game: GameState::default(),
        };
        self.zone.play.things.insert(id, Kept::new(thing));
        self.changes.kinds.push(kind);
        Ok(id)
    }

    fn despawn(&mut self, id: EntityId) -> Hooked {
        for (item, count) in std::mem::take(&mut self.thing_mut(id)?.cargo) {
            self.operate(Operation::Issue { item, change: -i64::from(count) })?;
        }
        self.changes.kinds.extend(self.zone.play.things.remove(&id).map(|kept| kept.thing.kind));
        Ok(())
    }

    fn set_faction(&mut self, id: EntityId, faction: Option<FactionId>) -> Hooked {
        if let Some(unknown) =
            faction.filter(|&id| self.zone.play.manifest.factions.iter().all(|it| it.id != id))
        {
            return Err(Halt::fail(format!("the game has no faction {}", unknown.0)));
        }
        if self.character(id).is_none_or(|(character, _)| character.faction != faction) {
            self.character_mut(id)?.0.faction = faction;
        }
        Ok(())
    }

    fn set_owner(&mut self, id: EntityId, owner: Option<PlayerId>) -> Hooked {
        self.thing_mut(id).map(|thing| thing.owner = owner)
    }

    fn property(&mut self, id: EntityId, property: Property) -> Hooked<wire::Value> {
        if let Some((character, _)) = self.character(id) {
            return Ok(character.properties.get(&property).cloned().unwrap_or(wire::Value::Nothing));
        }
        let ghost = self
            .zone
            .entities
            .get(&id)
            .filter(|it| it.owner != Owner::Here)
            .ok_or_else(|| self.absent(id))?;
        Ok(ghost.get(property).cloned().unwrap_or(wire::Value::Nothing))
    }

    fn set_property(&mut self, id: EntityId, property: Property, value: wire::Value) -> Hooked {
        if self.zone.play.manifest.properties.iter().all(|known| known.id != property) {
            return Err(Halt::fail(format!("the game has no property {}", property.0)));
        }
        if matches!(&value, wire::Value::Text(text) if text.len() > MAX_TEXT_BYTES)
            || matches!(value, wire::Value::Items(_))
        {
            return Err(Halt::fail(format!(
                "a property is a whole number, a flag or up to {MAX_TEXT_BYTES} bytes of text"
            )));
        }
        if self.property(id, property)? != value {
            let properties = &mut self.character_mut(id)?.0.properties;
            properties.insert(property, value);
            properties.retain(|_, value| *value != wire::Value::Nothing);
        }
        Ok(())
    }

    fn data(&mut self, id: EntityId, name: &str) -> Hooked<Value> {
        let (version, absent) = (self.version(), self.absent(id));
        let (character, game) = self.character(id).ok_or(absent)?;
        Ok(current(character.version, game, version)?.get(name).cloned().unwrap_or_default())
    }

    fn set_data(&mut self, id: EntityId, name: &str, value: Value) -> Hooked {
        check_name("a value's name", name)?;
        if self.data(id, name)? == value {
            return Ok(());
        }
        let version = self.version();
        let (character, game) = self.character_mut(id)?;
        let mut fields = game.0.as_object().cloned().unwrap_or_default();
        fields.insert(name.into(), value);
        fields.retain(|_, value| !value.is_null());
        (character.version, game.0) = (version, fields.into());
        let bytes = game.0.to_string().len();
        self.weigh(bytes)
    }

    fn teleport(&mut self, id: EntityId, position: Position) -> Hooked {
        check_position(position)?;
        if id.player().is_some() {
            self.player(id)?;
        }
        let abroad = self.zone.place.as_hex().filter(|_| !self.zone.place.bounds().holds(position));
        if let Some((player_id, place)) = id.player().zip(abroad) {
            let hex = place.grid.hex_at(position);
            self.check_hex(hex)?;
            let mail = Mail::Travel { zone_id: ZoneId::Hex(place.world, hex), position };
            self.operate(Operation::Post { to: Recipient::Player(player_id), mail })?;
            return self.change_body(id, BodyChange::Journey);
        }
        self.check_inside(position)?;
        let position = self.destination(id, position)?;
        self.change_body(id, BodyChange::Teleport(position))
    }

    fn move_to(&mut self, id: EntityId, position: Position, speed_mm_s: u32) -> Hooked {
        check_position(position)?;
        if self.thing(id)?.1.mass_kg > 0 {
            return Err(Halt::fail("a thing with a mass is moved by `push` or `teleport`"));
        }
        if !(1..=MAX_SPEED_MM_S).contains(&speed_mm_s) {
            return Err(Halt::fail(format!("a speed is above 0 and at most {} m/s", MAX_SPEED_MM_S / 1000)));
        }
        match self.world() {
            Some((grid, _)) => self.check_hex(grid.hex_at(position))?,
            None => self.check_inside(position)?,
        }
        self.change_body(id, BodyChange::Goal(Goal { position, speed_mm_s }))
    }

    fn push(&mut self, id: EntityId, velocity_mm_s: [i32; 3]) -> Hooked {
        if self.thing(id)?.1.mass_kg == 0 {
            return Err(Halt::fail("only a thing with a mass can be pushed: use `move_to`"));
        }
        let most = MAX_SPEED_MM_S as i32;
        self.cause(Effect::Push(id, velocity_mm_s.map(|speed| speed.clamp(-most, most))))
    }

    fn hurt(&mut self, victim: EntityId, amount: i32, by: Option<EntityId>) -> Hooked {
        let max_health = match victim.player() {
            Some(_) => self.player(victim).map(|_| self.zone.play.manifest.combat.max_health)?,
            None => self.thing(victim)?.1.health,
        };
        self.cause(Effect::Body { entity: victim, change: BodyChange::Harm { amount, max_health }, by })
    }

    fn board(&mut self, player: EntityId, vehicle: EntityId, seat: Option<u8>) -> Hooked {
        let player_id = self.player(player)?.hold.player_id;
        let seats = (0..=u8::MAX).take(self.thing(vehicle)?.1.seats_mm.len());
        let mut rides =
            seats.filter(|&it| seat.is_none_or(|seat| seat == it)).map(|seat| Ride { vehicle, seat });
        let ride =
            rides.find(|&ride| self.is_free(ride)).ok_or_else(|| Halt::refuse("there is no free seat"))?;
        self.cause(Effect::Board(player_id, ride))
    }

    fn dismount(&mut self, player: EntityId) -> Hooked {
        let player_id = self.player(player)?.hold.player_id;
        if let Some((wish, placing)) = self.zone.way_down(player_id)
            && self.place(wish, placing).is_none()
        {
            return Err(Halt::refuse("there is no room to get out here"));
        }
        self.cause(Effect::Dismount(player_id))
    }

    fn riders(&self, vehicle: EntityId) -> Vec<EntityId> {
        self.zone.riders_of(vehicle).into_iter().map(|player| player.entity()).collect()
    }
}
