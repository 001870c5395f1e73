//! What a zone keeps for its game.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use hexshard_physics::Shape;
use hexshard_protocol::api::{Hold, Letter, Manifest, Records, Saved, Thing, Timer, WorldValue};
use hexshard_protocol::{EntityId, ItemId, MailId, Refusal};
use hexshard_world::Direction;

use super::body_changes::BodyChanges;
use super::changes::Effect;
use crate::rules::Rules;

pub(crate) struct Play {
    pub(crate) manifest: Arc<Manifest>,
    /// Taken out while a hook runs.
    pub(crate) rules: Option<Box<dyn Rules>>,
    pub(crate) is_awake: bool,
    /// When the `tick` hook last ran, and when it is next due.
    pub(crate) ticked_at: Duration,
    pub(crate) tick_due_at: Duration,
    /// One moment by control's clock and by the zone's.
    clock: (u64, Duration),
    /// For new things' ids.
    pub(crate) numbers: Range<u64>,

    pub(crate) values: BTreeMap<String, Saved>,
    pub(crate) timers: BTreeMap<String, Timer>,
    /// No timer needs looking at before this, by control's clock.
    pub(crate) timers_due_ms: u64,
    /// When each timer whose hook failed is tried again.
    pub(crate) resting_timers: BTreeMap<String, u64>,
    pub(crate) world: BTreeMap<String, WorldValue>,
    /// Every change up to this one has been heard.
    pub(crate) world_revision: u64,

    pub(crate) things: BTreeMap<EntityId, Kept>,
    /// The things that move or stand past an edge. No other is looked at in a tick.
    pub(crate) restless: BTreeSet<EntityId>,
    /// Those that have moved or been hurt since they were last saved.
    pub(crate) unsaved: BTreeSet<EntityId>,

    /// The entities whose `death` hook has yet to commit. Until then they neither respawn nor leave.
    pub(crate) dying: BTreeSet<EntityId>,

    pub(crate) letters: BTreeMap<MailId, Delivery>,
    /// Letters that have been taken, and until when a late sync might still bring each.
    pub(crate) taken: BTreeMap<MailId, Duration>,
    /// What uncommitted hooks have done to bags. A change under a player's earlier hold does not count: it is in
    /// their bag already, or will be refused.
    pub(crate) pending_items: BTreeMap<(Hold, ItemId), i64>,
    pub(crate) effects: VecDeque<Effect>,
    /// Until when each fault, by hook, file and line, is not reported again.
    pub(crate) reported: BTreeMap<(String, String, u32), Duration>,
}

/// A letter for the game that has yet to be taken.
pub(crate) struct Delivery {
    pub(crate) letter: Letter,
    pub(crate) stage: DeliveryStage,
    /// How often its hook has failed under these rules. A refusal is no failure.
    pub(crate) failures: u32,
    /// Why it was last not taken, unless that was a mere race.
    pub(crate) obstacle: Option<Refusal>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DeliveryStage {
    DueAt(Duration),
    /// A commit that takes it or sets it aside is under way.
    Committing,
}

/// A thing that this server holds.
pub(crate) struct Kept {
    pub(crate) thing: Thing,
    /// As the physics has it.
    pub(crate) shape: Option<Shape>,
    pub(crate) passage: Passage,
    pub(crate) body_changes: BodyChanges,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passage {
    Staying,
    /// A crossing was refused, and is not tried again before this.
    HeldUp(Duration),
    /// Until the commit's outcome is known the thing moves on, and nothing durable changes.
    Crossing(Direction),
    /// It is in this letter, and leaves after the tick's frames.
    Crossed(Direction, Option<MailId>),
}

impl Kept {
    pub(crate) fn new(thing: Thing) -> Self {
        Self { thing, shape: None, passage: Passage::Staying, body_changes: BodyChanges::default() }
    }

    pub(crate) fn to_save(&self) -> Box<Thing> {
        Box::new(self.body_changes.applied_to_thing(self.thing.clone()))
    }

    pub(crate) fn leaving_by(&self) -> Option<Direction> {
        match self.passage {
            Passage::Staying | Passage::HeldUp(_) => None,
            Passage::Crossing(edge) | Passage::Crossed(edge, _) => Some(edge),
        }
    }
}

impl Play {
    pub(crate) fn new(records: Records, now: Duration) -> Self {
        let Records { time_ms, first_number, values, timers, things, world, .. } = records;
        Self {
            manifest: Arc::default(),
            rules: None,
            is_awake: false,
            ticked_at: now,
            tick_due_at: now,
            clock: (time_ms, now),
            numbers: Self::numbers_from(first_number),
            values,
            timers,
            timers_due_ms: 0,
            resting_timers: BTreeMap::new(),
            world_revision: world.iter().map(|value| value.revision).max().unwrap_or(0),
            world: world.into_iter().map(|value| (value.name.clone(), value)).collect(),
            things: things.into_iter().map(|thing| (thing.id, Kept::new(thing))).collect(),
            restless: BTreeSet::new(),
            unsaved: BTreeSet::new(),
            dying: BTreeSet::new(),
            letters: BTreeMap::new(),
            taken: BTreeMap::new(),
            pending_items: BTreeMap::new(),
            effects: VecDeque::new(),
            reported: BTreeMap::new(),
        }
    }

    pub(crate) fn numbers_from(first: u64) -> Range<u64> {
        first..first.saturating_add(Records::NUMBERS)
    }

    pub(crate) fn time_ms(&self, now: Duration) -> u64 {
        self.clock.0 + now.saturating_sub(self.clock.1).as_millis() as u64
    }

    pub(crate) fn put_timer(&mut self, name: String, timer: Option<Timer>) {
        match timer {
            Some(timer) => {
                self.timers_due_ms = self.timers_due_ms.min(timer.due_ms);
                self.timers.insert(name, timer);
            }
            None => drop(self.timers.remove(&name)),
        }
    }

    pub(crate) fn count_pending(&mut self, hold: Hold, item: ItemId, change: i64) {
        let pending = self.pending_items.entry((hold, item)).or_default();
        *pending += change;
        if *pending == 0 {
            self.pending_items.remove(&(hold, item));
        }
    }
}
