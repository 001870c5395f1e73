//! A transaction's bookkeeping and its limits.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use hexshard_protocol::api::{Hold, Kind, Operation, Petition, Records, Saved, Thing};
use hexshard_protocol::{Character, Code, EntityId, GameState, ItemId, Items, PlayerId, Refusal};
use hexshard_world::{Block, BlockPos, Position};
use serde_json::Value;

use crate::rules::{Halt, Hooked};
use crate::scheduler::Payer;
use crate::state::changes::{Changes, Effect, Record, Undo};
use crate::state::player::Player;
use crate::zone::{Zone, storage_away};

/// For one value, message or entity's data, as JSON.
const MAX_DATA_BYTES: usize = 16 << 10;
/// For one hook, all told.
const MAX_STEPS: usize = 4096;
const MAX_BYTES: usize = 1 << 20;
/// For the zone: the effects that wait for a tick to carry them out.
const MAX_WAITING_EFFECTS: usize = 65_536;

/// Why a hook runs.
pub(crate) struct Cause {
    pub(crate) hook: &'static str,
    pub(crate) payer: Payer,
    /// The player whose request it answers, who may be a neighbour's.
    pub(crate) actor: Option<Hold>,
    /// What the request itself does to a cell, and to the actor's bag.
    pub(crate) edit: Option<(BlockPos, Block)>,
    pub(crate) payment: Option<(ItemId, i64)>,
    /// A shipment's items, until they are unloaded.
    pub(crate) parcel: Items,
}

impl Cause {
    pub(crate) fn new(hook: &'static str, payer: Payer) -> Self {
        Self { hook, payer, actor: None, edit: None, payment: None, parcel: Items::new() }
    }

    /// For a hook that concerns a player, who has not asked for it.
    pub(crate) fn about(hook: &'static str, player_id: PlayerId) -> Self {
        Self::new(hook, Payer::Player(player_id))
    }

    pub(crate) fn request(hook: &'static str, actor: Hold) -> Self {
        Self { actor: Some(actor), ..Self::about(hook, actor.player_id) }
    }
}

pub(in crate::game) struct Transaction<'a> {
    pub(super) zone: &'a mut Zone,
    pub(super) changes: Changes,
    pub(super) actor: Option<Hold>,
    pub(super) parcel: Items,
    /// In a cell, since some of the scene's reads borrow it shared.
    read: RefCell<BTreeSet<Record>>,
    bytes: usize,
}

/// The data, if the game's version is the one that saved it.
pub(in crate::game) fn current(saved_by: u32, data: &GameState, version: u32) -> Hooked<&Value> {
    if saved_by == version || saved_by == 0 || data.0.is_null() {
        return Ok(&data.0);
    }
    if saved_by > version {
        // A neighbour has reloaded first.
        return Err(Halt::Refused(Refusal::new(Code::Undone, "the game is being updated: try again")));
    }
    Err(Halt::fail(format!("this data is of version {saved_by} of the game, and `migrate` has failed on it")))
}

pub(super) fn check_name(what: &str, name: &str) -> Hooked {
    if (1..=Records::NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control) {
        return Ok(());
    }
    Err(Halt::fail(format!("{what} has 1 to {} bytes and no control characters", Records::NAME_BYTES)))
}

pub(super) fn check_position(position: Position) -> Hooked {
    if position.is_in_range() { Ok(()) } else { Err(Halt::fail("that position is beyond the edge of space")) }
}

pub(super) fn check_room(what: &str, count: usize) -> Hooked {
    if count < Records::MAX_EACH {
        return Ok(());
    }
    Err(Halt::Refused(Refusal::new(
        Code::LimitReached,
        format!("a zone has at most {} {what}", Records::MAX_EACH),
    )))
}

impl<'a> Transaction<'a> {
    pub(in crate::game) fn begin(zone: &'a mut Zone, cause: Cause) -> Self {
        let Cause { hook, actor, edit, payment, parcel, .. } = cause;
        let mut changes = Changes { hook, cells: edit.into_iter().collect(), ..Changes::default() };
        if let Some((cell, block)) = edit {
            zone.claims.add(cell, block);
        }
        if let Some((actor, (item, change))) = actor.zip(payment) {
            zone.play.count_pending(actor, item, change);
            changes.items.push((actor, item, change));
        }
        Self { zone, changes, actor, parcel, read: RefCell::default(), bytes: 0 }
    }

    pub(in crate::game) fn end<T>(mut self, result: Hooked<T>) -> (Hooked<T>, Changes) {
        self.changes.read = self.read.take();
        let checked = result.and_then(|value| {
            if !self.parcel.is_empty() {
                return Err(Halt::fail("the shipment's items must be unloaded into something"));
            }
            let effects = self.changes.effects.len();
            if effects > 0 && self.zone.play.effects.len() + effects > MAX_WAITING_EFFECTS {
                return Err(Halt::fail(format!(
                    "{MAX_WAITING_EFFECTS} effects are waiting: look for a death that causes more deaths"
                )));
            }
            if !self.changes.is_final() && self.zone.commits.is_backed_up() {
                return Err(Halt::Refused(storage_away()));
            }
            Ok(value)
        });
        (checked, self.changes)
    }

    fn take_step(&self) -> Hooked {
        let Changes { undo, operations, effects, .. } = &self.changes;
        if undo.len() + operations.len() + effects.len() < MAX_STEPS {
            return Ok(());
        }
        Err(Halt::fail(format!("one hook makes at most {MAX_STEPS} changes: spread the work with a timer")))
    }

    /// Counts data towards the limits.
    pub(super) fn weigh(&mut self, bytes: usize) -> Hooked {
        self.bytes += bytes;
        if bytes > MAX_DATA_BYTES {
            return Err(Halt::fail(format!(
                "that is {bytes} bytes of data, and the most is {MAX_DATA_BYTES}"
            )));
        }
        if self.bytes > MAX_BYTES {
            return Err(Halt::fail(format!("one hook writes at most {MAX_BYTES} bytes")));
        }
        Ok(())
    }

    pub(super) fn stamp(&mut self, data: Value) -> Hooked<Saved> {
        self.weigh(data.to_string().len())?;
        Ok(Saved { version: self.version(), data: GameState(data) })
    }

    pub(super) fn version(&self) -> u32 {
        self.zone.play.manifest.version
    }

    pub(super) fn operate(&mut self, operation: Operation) -> Hooked {
        self.take_step()?;
        self.changes.operations.push(operation);
        Ok(())
    }

    pub(super) fn cause(&mut self, effect: Effect) -> Hooked {
        self.take_step()?;
        self.zone.add_effect(&mut self.changes, effect);
        Ok(())
    }

    pub(super) fn petition(&mut self, key: &str, petition: Petition, note: Value) -> Hooked {
        check_name("a key", key)?;
        let note = self.stamp(note)?;
        self.operate(Operation::Petition { key: key.into(), petition, note })
    }

    /// Notes that the hook's outcome rests on a record, so that it falls with that record's uncommitted writers.
    pub(super) fn read(&self, record: Record) {
        if self.zone.commits.is_uncommitted(&record) {
            self.read.borrow_mut().insert(record);
        }
    }

    pub(super) fn read_all(&self, records: RangeInclusive<Record>) {
        self.read.borrow_mut().extend(self.zone.commits.uncommitted(records).cloned());
    }

    /// Call before changing a record.
    pub(super) fn write(&mut self, record: Record, before: impl FnOnce(&Zone) -> Undo) -> Hooked {
        if !self.changes.written.contains(&record) {
            self.take_step()?;
            self.changes.undo.push(before(self.zone));
            self.changes.written.insert(record);
        }
        Ok(())
    }

    /// Why an entity cannot be changed.
    pub(super) fn absent(&self, id: EntityId) -> Halt {
        let is_leaving = self.zone.play.things.contains_key(&id) || self.zone.entities.contains_key(&id);
        if is_leaving && !self.changes.written.contains(&Record::Entity(id)) {
            Halt::Refused(Refusal::new(
                Code::NotHeld,
                "that is across the border, or just leaving: try again",
            ))
        } else {
            Halt::fail(format!("entity {} is not in this zone", id.0))
        }
    }

    pub(super) fn player(&self, id: EntityId) -> Hooked<&Player> {
        let player_id =
            id.player().ok_or_else(|| Halt::fail("only a player can do that, and this is a thing"))?;
        self.zone.players.get(&player_id).filter(|player| player.is_held()).ok_or_else(|| self.absent(id))
    }

    pub(super) fn thing(&self, id: EntityId) -> Hooked<(&Thing, &Kind)> {
        if id.player().is_some() {
            return Err(Halt::fail("only a thing can do that, and this is a player"));
        }
        self.read(Record::Entity(id));
        let kept = self.zone.play.things.get(&id).filter(|kept| kept.leaving_by().is_none());
        let thing = &kept.ok_or_else(|| self.absent(id))?.thing;
        let kind = self.zone.play.manifest.kind(thing.kind);
        Ok((thing, kind.ok_or_else(|| Halt::fail(format!("the game no longer has kind {}", thing.kind)))?))
    }

    pub(super) fn thing_mut(&mut self, id: EntityId) -> Hooked<&mut Thing> {
        self.thing(id)?;
        self.write(Record::Entity(id), |zone| {
            Undo::Thing(id, Some(Box::new(zone.play.things[&id].thing.clone())))
        })?;
        self.zone.play.things.get_mut(&id).map(|kept| &mut kept.thing).ok_or_else(|| Halt::fail("it is gone"))
    }

    /// Of a player or a thing that this zone holds, even one that is leaving.
    pub(super) fn character(&self, id: EntityId) -> Option<(&Character, &GameState)> {
        self.read(Record::Entity(id));
        match id.player() {
            Some(player_id) => {
                self.zone.players.get(&player_id).map(|it| (&it.state.character, &it.state.game))
            }
            None => self.zone.play.things.get(&id).map(|kept| (&kept.thing.character, &kept.thing.game)),
        }
    }

    pub(super) fn character_mut(&mut self, id: EntityId) -> Hooked<(&mut Character, &mut GameState)> {
        if id.player().is_none() {
            return self.thing_mut(id).map(|thing| (&mut thing.character, &mut thing.game));
        }
        let hold = self.player(id)?.hold;
        self.write(Record::Entity(id), |zone| {
            let state = &zone.players[&hold.player_id].state;
            Undo::Player(hold, state.character.clone(), state.game.clone())
        })?;
        let state = &mut self.zone.holder_of(hold).ok_or_else(|| Halt::fail("they are gone"))?.state;
        Ok((&mut state.character, &mut state.game))
    }
}
