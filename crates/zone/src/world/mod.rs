//! A zone's state: its entities, cells, inventories, values and timers.
//!
//! The fields here hold what is committed. A [`Transaction`] writes to the journal, and reads the committed state with
//! the journal laid over it. When the store has taken a transaction its writes move from the journal into these fields;
//! when it has not, they are dropped. Positions and health change outside transactions, and are checkpointed.
//!
//! The world calls nothing above it. What others must know of, it queues as a [`WorldEvent`] or an [`Effect`].

mod appearance;
mod attackers;
mod bags;
mod blocks;
mod bodies;
mod cells;
mod commits;
mod effect;
mod entity;
mod entity_table;
mod ghosts;
mod hearing;
mod journal;
mod obstacles;
mod players;
mod posture;
mod rays;
mod records;
mod riding;
mod saving;
mod screens;
mod settling;
mod sharing;
mod spawning;
mod transaction;

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use appearance::Appearance;
pub(crate) use blocks::{Blocks, Part};
pub(crate) use bodies::Damage;
use commits::Commits;
pub(crate) use effect::Effect;
pub(crate) use entity::{Departure, Entity, EntityRecord, Local, Player, Thing};
pub(crate) use entity_table::EntityTable;
use hexshard_protocol::api::{Hold, Loaded, Manifest, Records, Saved, Timer, WorldValue};
use hexshard_protocol::{BagLimits, Code, EntityId, Epoch, ItemId, PlayerId, Refusal, ZoneId};
use hexshard_world::{Chunk, ChunkError, ChunkPos, Hex, Movement};
use journal::Journal;
pub(crate) use journal::{BodyChange, TransactionId};
use obstacles::Obstacles;
pub(crate) use posture::Posture;
pub(crate) use rays::{Hitbox, Ray, Rewind};
pub(crate) use records::DataKey;
pub(crate) use riding::VehicleStatus;
use screens::Screens;
pub(crate) use screens::Viewer;
pub(crate) use settling::Finished;
use settling::StoreUpdate;
use sharing::InstanceRole;
pub(crate) use transaction::{Savepoint, Transaction, storage_away};

use crate::area::Area;
use crate::attack::Attacker;
use crate::io::border::ChunkEdits;
use crate::table::{Table, TableSet};

/// In one zone at one time, with those whose impacts and blasts are still to be dealt with.
pub(crate) const MAX_PROJECTILES: usize = 4096;
/// A walk whose goal moves no further than this keeps its route until the next is ready, and waits for a checkpoint.
pub(crate) const SAME_GOAL_MM: i64 = 4000;

pub(crate) fn too_many_projectiles() -> Refusal {
    Refusal::new(Code::LimitReached, format!("a zone has at most {MAX_PROJECTILES} projectiles in flight"))
}

#[derive(Debug, thiserror::Error)]
#[error("chunk {}, {}, {} of zone {zone_id} cannot be read: {source}", chunk.x, chunk.y, chunk.z)]
pub struct LoadError {
    zone_id: ZoneId,
    chunk: ChunkPos,
    source: ChunkError,
}

pub(crate) enum WorldEvent {
    /// Committed edits, of this zone or of the neighbour `hex`.
    Edited {
        hex: Hex,
        edits: Vec<ChunkEdits>,
    },
    /// A hex's whole share of a chunk has been swapped for a later one.
    PartReplaced {
        hex: Hex,
        chunk: ChunkPos,
        version: u64,
    },
    /// A thing has come, gone or been given a goal, or its kind may have changed.
    ThingChanged(EntityId),
    /// A thing has been given a goal or a walk, perhaps the one that it had, or has been stopped.
    ThingSent(EntityId),
    /// A thing has been put somewhere by other means than the physics.
    ThingPlaced(EntityId),
    /// An entity of this zone's is gone, and has not merely crossed a border.
    Vanished(EntityId, Epoch),
    PlayerGone(Hold),
    /// A player has come back to life at the spawn point, and the rules may want them elsewhere.
    Revived(Hold),
    BagChanged(PlayerId),
    TermsChanged,
    /// Some timer is now due at this time, by control's clock.
    TimerSet(u64),
    /// Another instance has written this, perhaps under an older version of the game.
    Received(DataKey),
}

pub(crate) struct World {
    zone_id: ZoneId,
    area: Area,
    manifest: Arc<Manifest>,
    /// The manifest's.
    bag_limits: BagLimits,
    now: Duration,
    tick: u32,
    key_interval: u8,
    /// One moment, in milliseconds by control's clock and by the zone's own.
    clock_base: (u64, Duration),

    entities: EntityTable,
    obstacles: Obstacles,
    widest_radius_mm: i64,
    /// Each with the time until which it is remembered.
    attackers: Table<EntityId, (Duration, Attacker)>,
    /// Those in flight, and those that hooks have asked for since they were counted.
    projectile_count: usize,
    /// Those whose position or health the store has yet to be sent.
    unsaved: TableSet<EntityId>,
    /// Whether every save of a player has their chat cursor, as the zone is draining.
    saves_chat_cursors: bool,
    /// For the ids of new things and unique items.
    thing_numbers: Range<u64>,
    blocks: Blocks,
    block_count: u64,
    block_limit: u64,
    values: BTreeMap<String, Saved>,
    timers: BTreeMap<String, Timer>,
    world_values: BTreeMap<String, WorldValue>,
    /// Of the values, timers and things, in an owned zone.
    revision: Option<u64>,
    role: InstanceRole,
    /// Shared things with pending deaths: when this instance takes those over, and how many there are.
    watched_deaths: BTreeMap<EntityId, (Duration, u8)>,

    screens: Screens,

    journal: Journal,
    commits: Commits,
    /// Those that came by a sync, a login or a neighbour while a commit was under way.
    deferred_updates: Vec<StoreUpdate>,
    effects: VecDeque<Effect>,
    events: VecDeque<WorldEvent>,
}

fn numbers_from(first: u64) -> Range<u64> {
    first..first.saturating_add(Records::NUMBERS)
}

impl World {
    pub(crate) fn load(loaded: Loaded, now: Duration) -> Result<Self, LoadError> {
        let Loaded { zone_id, space, block_count, block_limit, chunks, records, terms, .. } = loaded;
        let area = Area::new(zone_id, space);
        let mut blocks = Blocks::new(area.terrain().clone());
        for stored in chunks {
            let chunk = stored.position;
            let edits =
                Chunk::decode(&stored.edits).map_err(|source| LoadError { zone_id, chunk, source })?;
            blocks.replace_part(chunk, zone_id.part(), Part { version: stored.version, edits: Some(edits) });
        }
        let mut world = Self {
            zone_id,
            manifest: Arc::default(),
            bag_limits: BagLimits::default(),
            now,
            tick: 0,
            key_interval: 1,
            clock_base: (records.time_ms, now),
            entities: EntityTable::default(),
            obstacles: Obstacles::default(),
            widest_radius_mm: rays::widest_radius_mm(&Manifest::default()),
            attackers: Table::default(),
            projectile_count: 0,
            saves_chat_cursors: false,
            unsaved: TableSet::default(),
            thing_numbers: numbers_from(records.first_number),
            blocks,
            block_count,
            block_limit,
            values: records.values,
            timers: records.timers,
            world_values: records.world.into_iter().map(|value| (value.name.clone(), value)).collect(),
            revision: area.is_owned().then_some(records.revision),
            role: if area.is_owned() { InstanceRole::Follower } else { InstanceRole::Only },
            watched_deaths: BTreeMap::new(),
            area,
            screens: Screens::default(),
            journal: Journal::default(),
            commits: Commits::default(),
            deferred_updates: Vec::new(),
            effects: VecDeque::new(),
            events: VecDeque::new(),
        };
        for thing in records.things {
            world.add_stored_thing(thing);
        }
        if let Some(terms) = terms {
            world.apply_terms(terms);
        }
        Ok(world)
    }

    /// Takes the counts and the fresh ids of a later load.
    pub(crate) fn reloaded(&mut self, loaded: &Loaded) {
        (self.block_count, self.block_limit) = (loaded.block_count, loaded.block_limit);
        self.thing_numbers = numbers_from(loaded.records.first_number);
    }

    /// Each load brings more.
    pub(crate) fn is_short_of_ids(&self) -> bool {
        self.thing_numbers.end - self.thing_numbers.start < Records::NUMBERS / 4
    }

    pub(crate) fn now(&self) -> Duration {
        self.now
    }

    pub(crate) fn set_time(&mut self, now: Duration) {
        self.now = now;
    }

    pub(crate) fn tick(&self) -> u32 {
        self.tick
    }

    pub(crate) fn set_tick(&mut self, tick: u32, key_interval: u8) {
        (self.tick, self.key_interval) = (tick, key_interval);
    }

    /// Milliseconds since 1970, by control's clock.
    pub(crate) fn time_ms(&self) -> u64 {
        self.clock_base.0 + self.now.saturating_sub(self.clock_base.1).as_millis() as u64
    }

    pub(crate) fn zone_id(&self) -> ZoneId {
        self.zone_id
    }

    pub(crate) fn area(&self) -> &Area {
        &self.area
    }

    pub(crate) fn manifest(&self) -> &Arc<Manifest> {
        &self.manifest
    }

    pub(crate) fn set_manifest(&mut self, manifest: Arc<Manifest>) {
        self.blocks.set_forms(manifest.forms().collect());
        self.obstacles = Obstacles::new(&manifest, &self.entities);
        self.widest_radius_mm = rays::widest_radius_mm(&manifest);
        self.bag_limits = BagLimits::of(&manifest);
        self.manifest = manifest;
        for id in self.entities.locals(None).collect::<Vec<_>>() {
            if let Some(player) = id.player().and_then(|id| self.entities.player_mut(id)) {
                player.local.health = player.local.health.min(self.manifest.combat.max_health);
            }
            self.refresh_entity(id);
        }
    }

    pub(crate) fn movement(&self) -> Movement {
        self.area.movement(self.manifest.movement)
    }

    /// From the eye, for building and giving.
    pub(crate) fn reach_mm(&self) -> u32 {
        self.manifest.reach_mm.unwrap_or(Manifest::MAX_REACH_MM)
    }

    pub(crate) fn set_projectile_count(&mut self, count: usize) {
        self.projectile_count = count;
    }

    pub(crate) fn has_room_for_projectiles(&self, count: usize) -> bool {
        self.projectile_count + count <= MAX_PROJECTILES
    }

    pub(crate) fn entities(&self) -> &EntityTable {
        &self.entities
    }

    pub(crate) fn poll_event(&mut self) -> Option<WorldEvent> {
        self.events.pop_front()
    }

    /// The next thing that a committed transaction has asked for.
    pub(crate) fn poll_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    /// Queues what no transaction has asked for, to be carried out with the rest.
    pub(crate) fn cause(&mut self, effect: Effect) {
        self.effects.push_back(effect);
    }

    /// Viewers and neighbours have now heard of the tick's changes.
    pub(crate) fn end_tick(&mut self) {
        self.obstacles.follow(&self.entities);
        self.entities.end_tick();
        self.blocks.end_tick();
        self.forget_old_attackers();
    }
}

pub(crate) fn item_name(manifest: &Manifest, item: ItemId) -> String {
    manifest.item_name(item).map_or_else(|| format!("of item {}", item.0), Into::into)
}
