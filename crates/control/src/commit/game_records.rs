//! A game's records within one commit: the hex's values, timers and things, and its world's values and marks.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::{HexMark, Mail, Mark, Operation, Petition, Records, Saved, Thing, WorldValue};
use hexshard_protocol::{Code, EntityId, Refusal, WorldId, ZoneId};
use hexshard_world::Hex;
use serde::Serialize;

use super::staged::Staged;
use crate::game::state::world_value;
use crate::refusals::{ServiceResult, refuse, require};
use crate::store::Stored;
use crate::store::durable::game::{RecordRow, RecordTable, ThingRow};
use crate::store::durable::{MailRow, Tx};

const LABEL_CHARS: usize = 64;
/// Stores, scripts and JavaScript all hold numbers below this exactly.
pub(super) const EXACT: u64 = 1 << 53;

/// What is bounded by [`Records::MAX_EACH`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tally {
    RecordTable(RecordTable),
    Things,
}

#[derive(Clone)]
enum ThingLocation {
    /// With its new state, once this commit has given it one.
    Here(Option<Box<Thing>>),
    Elsewhere(ZoneId),
    InMail,
    Nowhere,
}

pub(super) struct GameRecords {
    zone: ZoneId,
    /// Nothing once removed.
    records: Staged<(RecordTable, String), Option<RecordRow>>,
    things: Staged<EntityId, ThingLocation>,
    /// Loaded only where the commit might add to them.
    tallies: Staged<Tally, u64>,
    revisions: Staged<WorldId, u64>,
}

pub(super) fn is_name(name: &str) -> bool {
    (1..=Records::NAME_BYTES).contains(&name.len()) && !name.contains('\0')
}

pub(super) fn check_name(what: &str, name: &str) -> ServiceResult<()> {
    require(is_name(name), format_args!("{what} has 1 to {} bytes, none of them zero", Records::NAME_BYTES))
}

fn mark_name(Hex { q, r }: Hex) -> String {
    format!("{q}_{r}")
}

/// The record that an operation reads or writes.
fn record_of(operation: &Operation, zone: ZoneId) -> Option<(RecordTable, String)> {
    let world = zone.world()?;
    let (table, name) = match operation {
        Operation::PutValue { name, .. } => (RecordTable::Values(zone), name.clone()),
        Operation::PutTimer { name, .. } => (RecordTable::Timers(zone), name.clone()),
        Operation::Petition { petition: Petition::Set { name, .. } | Petition::Add { name, .. }, .. } => {
            (RecordTable::World(world), name.clone())
        }
        _ => return None,
    };
    is_name(&name).then_some((table, name))
}

fn thing_of(operation: &Operation) -> Option<EntityId> {
    match operation {
        Operation::PutThing { thing } | Operation::Post { mail: Mail::Thing(thing), .. } => Some(thing.id),
        Operation::RemoveThing { id } => Some(*id),
        _ => None,
    }
}

impl GameRecords {
    /// `mail` is what the operations may take.
    pub(super) async fn load(
        tx: &mut dyn Tx,
        zone: ZoneId,
        operations: &[&Operation],
        mail: &[MailRow],
    ) -> Stored<Self> {
        let mut wanted = BTreeMap::<RecordTable, BTreeSet<String>>::new();
        for (table, name) in operations.iter().filter_map(|operation| record_of(operation, zone)) {
            wanted.entry(table).or_default().insert(name);
        }
        let (mut records, mut tallies, mut revisions) = (Vec::new(), Vec::new(), Vec::new());
        for (table, names) in wanted {
            let names = Vec::from_iter(names);
            let found = tx.records(table, &names).await?;
            if found.len() < names.len() {
                tallies.push((Tally::RecordTable(table), tx.record_count(table).await?));
            }
            if let RecordTable::World(world) = table {
                revisions.push((world, tx.latest(table).await?));
            }
            records.extend(found.into_iter().map(|row| ((table, row.name.clone()), Some(row))));
        }

        let mut ids: BTreeSet<_> = operations.iter().filter_map(|operation| thing_of(operation)).collect();
        ids.extend(mail.iter().filter_map(|letter| match &letter.mail {
            Mail::Thing(thing) => Some(thing.id),
            _ => None,
        }));
        let ids: Vec<_> = ids.into_iter().filter(|id| id.0 < EXACT).collect();
        let places = tx.thing_places(&ids).await?;
        if places.iter().filter(|&&(_, place)| place == Some(zone)).count() < ids.len() {
            tallies.push((Tally::Things, tx.thing_count(zone).await?));
        }
        let things = places.into_iter().map(|(id, place)| match place {
            Some(place) if place == zone => (id, ThingLocation::Here(None)),
            Some(place) => (id, ThingLocation::Elsewhere(place)),
            None => (id, ThingLocation::InMail),
        });
        Ok(Self {
            zone,
            records: records.into_iter().collect(),
            things: things.collect(),
            tallies: tallies.into_iter().collect(),
            revisions: revisions.into_iter().collect(),
        })
    }

    pub(super) fn world(&self) -> ServiceResult<WorldId> {
        let owned = || Refusal::new(Code::BadRequest, "only a hex keeps values, timers, things and marks");
        self.zone.world().ok_or_else(owned)
    }

    /// Sets a record with its number, or removes it.
    pub(super) fn put(
        &mut self,
        table: RecordTable,
        name: String,
        record: Option<(u64, impl Serialize)>,
    ) -> ServiceResult<()> {
        self.world()?;
        check_name("a name", &name)?;
        let row = record.map(|(number, record)| RecordRow::new(&name, number, &record)).transpose()?;
        let key = (table, name);
        let existed = self.records.get(key.clone()).is_some_and(Option::is_some);
        self.count(Tally::RecordTable(table), existed, row.is_some())?;
        self.records.set(key, row);
        Ok(())
    }

    pub(super) fn mark(&mut self, hex: Hex, mark: Option<Mark>) -> ServiceResult<()> {
        let label_chars = |mark: &Mark| mark.label.as_ref().map_or(0, |label| label.chars().count());
        require(
            mark.as_ref().is_none_or(|mark| mark.progress <= 100 && label_chars(mark) <= LABEL_CHARS),
            format_args!(
                "a mark has a progress of at most 100, and a label of at most {LABEL_CHARS} characters"
            ),
        )?;
        let record = mark.map(|mark| (hex.ring(), HexMark { q: hex.q, r: hex.r, mark }));
        self.put(RecordTable::Marks(self.world()?), mark_name(hex), record)
    }

    /// One that was never set is null at revision 0.
    pub(super) fn world_value(&self, name: &str) -> ServiceResult<WorldValue> {
        check_name("a name", name)?;
        Ok(match self.records.get((RecordTable::World(self.world()?), name.into())) {
            Some(Some(row)) => world_value(row)?,
            _ => WorldValue { name: name.into(), revision: 0, saved: Saved::default() },
        })
    }

    /// Changes nothing if it is refused. A value that is removed stays as null, for servers to learn of.
    pub(super) fn set_world_value(&mut self, name: &str, saved: &Saved) -> ServiceResult<()> {
        let world = self.world()?;
        if saved.data.0.is_null() && self.world_value(name)?.revision == 0 {
            return Ok(());
        }
        let revision = self.revisions.get(world).copied().unwrap_or(0) + 1;
        self.put(RecordTable::World(world), name.into(), Some((revision, saved)))?;
        self.revisions.set(world, revision);
        Ok(())
    }

    pub(super) fn changed_world(&self) -> Option<WorldId> {
        self.revisions.changed().next().map(|(world, _)| world)
    }

    pub(super) fn put_thing(&mut self, thing: Box<Thing>) -> ServiceResult<()> {
        let is_here = self.is_here(thing.id)?;
        self.count(Tally::Things, is_here, true)?;
        self.things.set(thing.id, ThingLocation::Here(Some(thing)));
        Ok(())
    }

    pub(super) fn remove_thing(&mut self, id: EntityId) -> ServiceResult<()> {
        if !self.is_here(id)? {
            return refuse(Code::NotHeld, format!("hex {} does not have thing {}", self.zone, id.0));
        }
        self.count(Tally::Things, true, false)?;
        self.things.set(id, ThingLocation::Nowhere);
        Ok(())
    }

    pub(super) fn post_thing(&mut self, id: EntityId) -> ServiceResult<()> {
        require(!self.is_here(id)?, format_args!("thing {} must be removed before it is posted", id.0))?;
        self.things.set(id, ThingLocation::InMail);
        Ok(())
    }

    pub(super) fn take_thing(&mut self, id: EntityId) {
        self.things.set(id, ThingLocation::Nowhere);
    }

    /// Whether this hex has it. One that is somewhere else is refused.
    fn is_here(&self, id: EntityId) -> ServiceResult<bool> {
        self.world()?;
        require(id.player().is_none() && id.0 < EXACT, "a thing's id is odd, and below 2^53")?;
        match self.things.get(id) {
            Some(ThingLocation::Here(_)) => Ok(true),
            Some(ThingLocation::Nowhere) | None => Ok(false),
            Some(ThingLocation::InMail) => refuse(Code::NotHeld, format!("thing {} is in the mail", id.0)),
            Some(ThingLocation::Elsewhere(hex)) => {
                refuse(Code::NotHeld, format!("hex {hex} has thing {}", id.0))
            }
        }
    }

    fn count(&mut self, tally: Tally, was: bool, is: bool) -> ServiceResult<()> {
        let Some(&before) = self.tallies.get(tally).filter(|_| was != is) else { return Ok(()) };
        if is && before >= Records::MAX_EACH as u64 {
            let (keeper, what) = match tally {
                Tally::Things => ("hex", "things"),
                Tally::RecordTable(RecordTable::Timers(_)) => ("hex", "timers"),
                Tally::RecordTable(RecordTable::World(_)) => ("world", "names of values"),
                Tally::RecordTable(_) => ("hex", "values"),
            };
            return refuse(Code::TooLarge, format!("a {keeper} keeps at most {} {what}", Records::MAX_EACH));
        }
        self.tallies.set(tally, before + u64::from(is) - u64::from(was));
        Ok(())
    }

    pub(super) fn settle(&mut self, keep: bool) {
        self.records.settle(keep);
        self.things.settle(keep);
        self.tallies.settle(keep);
        self.revisions.settle(keep);
    }

    pub(super) async fn save(self, tx: &mut dyn Tx) -> Stored<()> {
        let mut game_records = BTreeMap::<RecordTable, (Vec<_>, Vec<_>)>::new();
        for ((table, name), row) in self.records.changed() {
            let (put, removed) = game_records.entry(table).or_default();
            match row {
                Some(row) => put.push(row),
                None => removed.push(name),
            }
        }
        for (table, (put, removed)) in game_records {
            tx.put_records(table, &put).await?;
            tx.remove_records(table, &removed).await?;
        }
        let (mut put, mut removed) = (Vec::new(), Vec::new());
        for (id, place) in self.things.changed() {
            match place {
                ThingLocation::Here(Some(thing)) => {
                    put.push(ThingRow { id, kept: Some((self.zone, *thing)) })
                }
                ThingLocation::InMail => put.push(ThingRow { id, kept: None }),
                ThingLocation::Nowhere => removed.push(id),
                ThingLocation::Here(None) | ThingLocation::Elsewhere(_) => {}
            }
        }
        tx.put_things(&put).await?;
        tx.remove_things(&removed).await
    }
}
