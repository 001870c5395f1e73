//! The records that one commit reads and writes.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_protocol::api::{Mail, Mark, Read, Records, Saved, Thing, Timer, WorldValue};
use hexshard_protocol::{Code, EntityId, ZoneId};
use hexshard_world::Hex;

use crate::checks::{EXACT, check_name, is_name};
use crate::mail::MailRow;
use crate::refusals::{Checked, refuse, require};
use crate::staged::Staged;

const LABEL_CHARS: usize = 64;

/// Each is bounded by [`Records::MAX_EACH`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordSort {
    Value,
    Timer,
    WorldValue,
    Thing,
}

#[derive(Default)]
pub struct RecordNeeds {
    pub names: BTreeMap<RecordSort, BTreeSet<String>>,
    pub things: BTreeSet<EntityId>,
}

impl RecordNeeds {
    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.things.is_empty()
    }

    pub(crate) fn add_name(&mut self, sort: RecordSort, name: &str) {
        if is_name(name) {
            self.names.entry(sort).or_default().insert(name.into());
        }
    }

    pub(crate) fn add_thing(&mut self, id: EntityId) {
        if id.0 < EXACT {
            self.things.insert(id);
        }
    }

    pub fn add_letters(&mut self, letters: &[MailRow]) {
        for letter in letters {
            if let Mail::Thing(thing) = &letter.mail {
                self.add_thing(thing.id);
            }
        }
    }
}

/// What the store has of [`RecordNeeds`].
#[derive(Default)]
pub struct StoredRecords {
    pub names: Vec<(RecordSort, String)>,
    pub world_values: Vec<WorldValue>,
    /// The latest of any of the world's values, if one is named.
    pub world_revision: u64,
    /// The zone that has each, or none for one in the mail.
    pub things: Vec<(EntityId, Option<ZoneId>)>,
    /// How many are kept. Needed only for a sort that the commit might add to.
    pub counts: Vec<(RecordSort, u64)>,
}

/// Changes to one zone's own records. `None` removes one.
#[derive(Debug, Default)]
pub struct RecordEdits {
    pub values: BTreeMap<String, Option<Saved>>,
    pub timers: BTreeMap<String, Option<Timer>>,
    pub things: BTreeMap<EntityId, Option<Thing>>,
}

impl RecordEdits {
    pub(crate) fn records(&self) -> impl Iterator<Item = Read> {
        let values = self.values.keys().cloned().map(Read::Value);
        let timers = self.timers.keys().cloned().map(Read::Timer);
        values.chain(timers).chain(self.things.keys().copied().map(Read::Thing))
    }
}

#[derive(Default)]
pub struct RecordWrites {
    pub edits: RecordEdits,
    /// Whether the zone has gained or lost a thing.
    pub is_thing_list_changed: bool,
    pub things_in_mail: Vec<EntityId>,
    pub marks: Vec<(Hex, Option<Mark>)>,
    pub world_values: Vec<WorldValue>,
}

#[derive(Clone)]
enum Whereabouts {
    /// With its new state, once this commit has given it one.
    Here(Option<Box<Thing>>),
    Elsewhere(ZoneId),
    InMail,
    Nowhere,
}

pub(crate) struct GameRecords {
    zone: ZoneId,
    exists: Staged<(RecordSort, String), bool>,
    counts: Staged<RecordSort, u64>,
    values: Staged<String, Option<Saved>>,
    timers: Staged<String, Option<Timer>>,
    things_before: BTreeSet<EntityId>,
    things: Staged<EntityId, Whereabouts>,
    marks: Staged<Hex, Option<Mark>>,
    world_values: Staged<String, WorldValue>,
    world_revision: u64,
    /// As it was before the action in hand.
    settled_world_revision: u64,
}

impl GameRecords {
    pub(crate) fn new(zone: ZoneId, stored: StoredRecords) -> Self {
        let things = stored.things.iter().map(|&(id, keeper)| match keeper {
            Some(keeper) if keeper == zone => (id, Whereabouts::Here(None)),
            Some(keeper) => (id, Whereabouts::Elsewhere(keeper)),
            None => (id, Whereabouts::InMail),
        });
        Self {
            zone,
            exists: stored.names.into_iter().map(|key| (key, true)).collect(),
            counts: stored.counts.into_iter().collect(),
            values: Staged::default(),
            timers: Staged::default(),
            things_before: stored.things.iter().filter(|it| it.1 == Some(zone)).map(|it| it.0).collect(),
            things: things.collect(),
            marks: Staged::default(),
            world_values: stored.world_values.into_iter().map(|value| (value.name.clone(), value)).collect(),
            world_revision: stored.world_revision,
            settled_world_revision: stored.world_revision,
        }
    }

    pub(crate) fn put_value(&mut self, name: String, saved: Option<Saved>) -> Checked {
        self.set_exists(RecordSort::Value, &name, saved.is_some())?;
        self.values.set(name, saved);
        Ok(())
    }

    pub(crate) fn put_timer(&mut self, name: String, timer: Option<Timer>) -> Checked {
        self.set_exists(RecordSort::Timer, &name, timer.is_some())?;
        self.timers.set(name, timer);
        Ok(())
    }

    pub(crate) fn mark(&mut self, hex: Hex, mark: Option<Mark>) -> Checked {
        self.require_hex("marks the map")?;
        let label_chars = |mark: &Mark| mark.label.as_ref().map_or(0, |label| label.chars().count());
        require(
            mark.as_ref().is_none_or(|mark| mark.progress <= 100 && label_chars(mark) <= LABEL_CHARS),
            format_args!(
                "a mark has a progress of at most 100, and a label of at most {LABEL_CHARS} characters"
            ),
        )?;
        self.marks.set(hex, mark);
        Ok(())
    }

    /// One that was never set is null at revision 0.
    pub(crate) fn world_value(&self, name: &str) -> Checked<WorldValue> {
        check_name("a name", name)?;
        self.require_hex("has a world's values")?;
        let name = name.to_owned();
        Ok(self.world_values.get(&name).cloned().unwrap_or(WorldValue {
            name,
            revision: 0,
            saved: Saved::default(),
        }))
    }

    /// Changes nothing if it is refused. A value that is removed stays as null, for servers to learn of.
    pub(crate) fn set_world_value(&mut self, name: &str, saved: Saved) -> Checked {
        if self.world_value(name)?.revision == 0 && saved.data.0.is_null() {
            return Ok(());
        }
        self.set_exists(RecordSort::WorldValue, name, true)?;
        self.world_revision += 1;
        self.world_values
            .set(name.into(), WorldValue { name: name.into(), revision: self.world_revision, saved });
        Ok(())
    }

    pub(crate) fn has_thing(&self, id: EntityId) -> bool {
        matches!(self.things.get(&id), Some(Whereabouts::Here(_)))
    }

    pub(crate) fn put_thing(&mut self, thing: Box<Thing>) -> Checked {
        self.check_not_elsewhere(thing.id)?;
        self.count(RecordSort::Thing, self.has_thing(thing.id), true)?;
        self.things.set(thing.id, Whereabouts::Here(Some(thing)));
        Ok(())
    }

    pub(crate) fn remove_thing(&mut self, id: EntityId) -> Checked {
        self.check_not_elsewhere(id)?;
        if !self.has_thing(id) {
            return refuse(Code::NotHeld, format!("zone {} does not have thing {}", self.zone, id.0));
        }
        self.count(RecordSort::Thing, true, false)?;
        self.things.set(id, Whereabouts::Nowhere);
        Ok(())
    }

    pub(crate) fn post_thing(&mut self, id: EntityId) -> Checked {
        self.require_hex("posts things")?;
        self.check_not_elsewhere(id)?;
        require(!self.has_thing(id), format_args!("thing {} must be removed before it is posted", id.0))?;
        self.things.set(id, Whereabouts::InMail);
        Ok(())
    }

    pub(crate) fn take_thing(&mut self, id: EntityId) {
        self.things.set(id, Whereabouts::Nowhere);
    }

    fn require_hex(&self, does: &str) -> Checked {
        require(
            self.zone.world().is_some(),
            format_args!("only a hex {does}, and {} is an owned zone", self.zone),
        )
    }

    fn check_not_elsewhere(&self, id: EntityId) -> Checked {
        require(id.player().is_none() && id.0 < EXACT, "a thing's id is odd, and below 2^53")?;
        match self.things.get(&id) {
            Some(Whereabouts::InMail) => refuse(Code::NotHeld, format!("thing {} is in the mail", id.0)),
            Some(Whereabouts::Elsewhere(zone)) => {
                refuse(Code::NotHeld, format!("zone {zone} has thing {}", id.0))
            }
            Some(Whereabouts::Here(_) | Whereabouts::Nowhere) | None => Ok(()),
        }
    }

    fn set_exists(&mut self, sort: RecordSort, name: &str, exists: bool) -> Checked {
        check_name("a name", name)?;
        let key = (sort, name.to_owned());
        self.count(sort, self.exists.get(&key) == Some(&true), exists)?;
        self.exists.set(key, exists);
        Ok(())
    }

    fn count(&mut self, sort: RecordSort, existed: bool, exists: bool) -> Checked {
        let Some(&before) = self.counts.get(&sort).filter(|_| existed != exists) else { return Ok(()) };
        if exists && before >= Records::MAX_EACH as u64 {
            let (keeper, what) = match sort {
                RecordSort::Value => ("zone", "values"),
                RecordSort::Timer => ("zone", "timers"),
                RecordSort::WorldValue => ("world", "names of values"),
                RecordSort::Thing => ("zone", "things"),
            };
            return refuse(Code::TooLarge, format!("a {keeper} keeps at most {} {what}", Records::MAX_EACH));
        }
        self.counts.set(sort, before + u64::from(exists) - u64::from(existed));
        Ok(())
    }

    pub(crate) fn settle(&mut self, keep: bool) {
        self.exists.settle(keep);
        self.counts.settle(keep);
        self.values.settle(keep);
        self.timers.settle(keep);
        self.things.settle(keep);
        self.marks.settle(keep);
        self.world_values.settle(keep);
        if !keep {
            self.world_revision = self.settled_world_revision;
        }
        self.settled_world_revision = self.world_revision;
    }

    pub(crate) fn finish(self) -> RecordWrites {
        let mut writes = RecordWrites::default();
        writes.edits.values.extend(self.values.into_changed());
        writes.edits.timers.extend(self.timers.into_changed());
        writes.marks.extend(self.marks.into_changed());
        writes.world_values.extend(self.world_values.into_changed().map(|(_, value)| value));
        for (id, whereabouts) in self.things.into_changed() {
            let is_here = matches!(whereabouts, Whereabouts::Here(_));
            writes.is_thing_list_changed |= is_here != self.things_before.contains(&id);
            match whereabouts {
                Whereabouts::Here(Some(thing)) => writes.edits.things.extend([(id, Some(*thing))]),
                Whereabouts::Nowhere => writes.edits.things.extend([(id, None)]),
                Whereabouts::InMail => writes.things_in_mail.push(id),
                Whereabouts::Here(None) | Whereabouts::Elsewhere(_) => {}
            }
        }
        writes
    }
}
