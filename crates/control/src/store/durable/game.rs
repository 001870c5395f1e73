//! What a game keeps: tables of named records, and things.

use async_trait::async_trait;
use hexshard_protocol::api::Thing;
use hexshard_protocol::{EntityId, PlayerId, WorldId, ZoneId};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Span;
use crate::store::Stored;
use crate::system::clock::Time;

/// The number of a [`RecordTable::GameFiles`] record that a world is made from. The file outlasts the game that brought it.
pub(crate) const KEPT_FILE: u64 = i64::MAX as u64;

/// A set of records with a name each, and a number that orders them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RecordTable {
    Values(ZoneId),
    /// By when they are due.
    Timers(ZoneId),
    /// An owned zone's one row with its revision and its wait queue. It outlasts the zone's records.
    ChangeHead(ZoneId),
    /// The last write of each of an owned zone's recently changed records, by revision.
    Changes(ZoneId),
    /// By revision.
    World(WorldId),
    /// By ring.
    Marks(WorldId),
    /// The published games, by revision. The first is named `current`, and the others by their ids.
    Game,
    /// The games' files in the asset store, named by their ids, by how long they have been unused.
    GameFiles,
    /// By when they last happened.
    Faults,
    /// What nodes have found in each game, by revision.
    RunningGame,
    /// Mail that zones have set aside, named and numbered by its id.
    DeadLetters,
    /// The names of the dead letters that go back into a zone's mail when it next loads.
    PutOff(ZoneId),
    /// Where a player was in each world that they have left, by the world's id.
    Places(PlayerId),
    /// The closings, resets and deletions that are under way, named by their worlds.
    WorldJobs,
    /// The resets that games have asked for, named by their worlds, by when they may begin.
    ResetRequests,
}

impl RecordTable {
    /// Its scope and sort, as they are stored.
    pub(super) fn place(self) -> (String, &'static str) {
        match self {
            Self::Values(zone) => (zone.to_string(), "value"),
            Self::Timers(zone) => (zone.to_string(), "timer"),
            Self::ChangeHead(zone) => (zone.to_string(), "revision"),
            Self::Changes(zone) => (zone.to_string(), "change"),
            Self::World(world) => (world.to_string(), "value"),
            Self::Marks(world) => (world.to_string(), "mark"),
            Self::Game => ("game".into(), "edition"),
            Self::GameFiles => ("game".into(), "file"),
            Self::Faults => ("game".into(), "fault"),
            Self::RunningGame => ("game".into(), "running"),
            Self::DeadLetters => ("game".into(), "dead letter"),
            Self::PutOff(zone) => (zone.to_string(), "put off"),
            Self::Places(player) => (player.to_string(), "place"),
            Self::WorldJobs => ("game".into(), "world job"),
            Self::ResetRequests => ("game".into(), "reset request"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct RecordRow {
    pub(crate) name: String,
    pub(crate) number: u64,
    pub(crate) json: String,
}

impl RecordRow {
    pub(crate) fn new(name: impl Into<String>, number: u64, record: &impl Serialize) -> Stored<Self> {
        Ok(Self { name: name.into(), number, json: serde_json::to_string(record)? })
    }

    pub(crate) fn read<T: DeserializeOwned>(&self) -> Stored<T> {
        Ok(serde_json::from_str(&self.json)?)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ThingRow {
    pub(crate) id: EntityId,
    /// Absent while it is in the mail.
    pub(crate) kept: Option<(ZoneId, Thing)>,
}

#[async_trait]
pub(crate) trait RecordTables: Send {
    async fn records(&mut self, table: RecordTable, names: &[String]) -> Stored<Vec<RecordRow>>;
    /// Those whose number is `least` or more, by number and then by name.
    async fn scan_records(&mut self, table: RecordTable, least: u64, span: Span) -> Stored<Vec<RecordRow>>;
    async fn record_count(&mut self, table: RecordTable) -> Stored<u64>;
    /// The highest number in the table, or 0.
    async fn latest(&mut self, table: RecordTable) -> Stored<u64>;
    /// The zone that has each, or none for one in the mail.
    async fn thing_places(&mut self, ids: &[EntityId]) -> Stored<Vec<(EntityId, Option<ZoneId>)>>;
    /// In order of id.
    async fn things(&mut self, ids: &[EntityId]) -> Stored<Vec<ThingRow>>;
    /// In order of id.
    async fn zone_things(&mut self, zone: ZoneId) -> Stored<Vec<Thing>>;
    async fn thing_count(&mut self, zone: ZoneId) -> Stored<u64>;
    /// In order of id.
    async fn things_after(&mut self, after: EntityId, limit: u64) -> Stored<Vec<ThingRow>>;
    /// Zones with no server that have a timer due, or mail if they are hexes, in the order of their ids as text.
    /// Owned zones on outside servers are left out: such a server costs the operator money, so only a visitor starts one.
    async fn zones_to_wake(&mut self, now: Time, after: Option<ZoneId>, limit: u64) -> Stored<Vec<ZoneId>>;
}

#[async_trait]
pub(crate) trait RecordTablesMut: Send {
    async fn put_records(&mut self, table: RecordTable, records: &[RecordRow]) -> Stored<()>;
    async fn remove_records(&mut self, table: RecordTable, names: &[String]) -> Stored<()>;
    async fn put_things(&mut self, things: &[ThingRow]) -> Stored<()>;
    async fn remove_things(&mut self, ids: &[EntityId]) -> Stored<()>;
}
