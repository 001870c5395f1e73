//! The interface of the durable store: transactions over rows.
//!
//! Methods take and give whole sets, so that a commit costs a few statements however many actions it has.
//! One that looks things up leaves out those that it does not find.

pub(crate) mod accounts;
pub(crate) mod assets;
pub(crate) mod chat;
pub(crate) mod game;
mod inventories;
pub(crate) mod keys;
pub(crate) mod land;
pub(crate) mod ledger;
mod members;
mod owned_zones;
pub(crate) mod rent;
pub(crate) mod rollbacks;
mod rows;
pub(crate) mod scores;
pub(crate) mod sql;
pub(crate) mod sub_zone_terms;
#[cfg(test)]
mod suite;
mod tables;
pub(crate) mod webhooks;
pub(crate) mod wiping;

use async_trait::async_trait;
use futures_util::stream::BoxStream;
use hexshard_protocol::api::World;
use hexshard_protocol::{Epoch, MailId, NodeId, PlayerId, PlayerState, ServerId, WorldId, ZoneId};
use hexshard_world::ChunkPos;
pub(crate) use inventories::*;
pub(crate) use members::*;
pub(crate) use owned_zones::*;
pub(crate) use rows::*;
pub(crate) use tables::{Cell, TABLES, Table};

use super::Stored;
use crate::system::clock::Time;

#[async_trait]
pub(crate) trait Durable: Send + Sync {
    /// Write transactions take effect as if one at a time. Dropping one undoes it.
    async fn write(&self) -> Stored<Box<dyn Tx>>;
    /// As `write`, but it shares the write lock with others of its kind. Any step may then fail with a conflict, and
    /// nothing has changed. Use it through `write_lock::optimistically`, which tries again.
    async fn write_optimistic(&self) -> Stored<Box<dyn Tx>>;
    /// For rows that no optimistic write changes or depends on: the numbers of chat lines, and a webhook's progress. It
    /// shares the write lock and conflicts with nothing. Each read sees the latest commit, so it must lock a row first.
    async fn write_apart(&self) -> Stored<Box<dyn Tx>>;
    /// Sees the store as of one moment, and never waits for a writer.
    async fn snapshot(&self) -> Stored<Box<dyn ReadTx>>;
    /// Cheaper than a snapshot: each read sees the latest commit.
    async fn peek(&self) -> Stored<Box<dyn ReadTx>>;
    /// A number that changes before any `write` returns, and that no `write_optimistic` need change. Nothing if other
    /// processes write too.
    fn writes(&self) -> Option<u64>;
    /// A line for each fault in the database's own pages and indexes. It reads them all.
    async fn structural_damage(&self) -> Stored<Vec<String>>;
    async fn close(&self);
}

/// A transaction that can only read. A [`Tx`] is one too.
pub(crate) trait ReadTx:
    accounts::Accounts
    + game::RecordTables
    + keys::Keys
    + land::Land
    + rent::Rent
    + rollbacks::Rollbacks
    + assets::Assets
    + ledger::Ledger
    + sub_zone_terms::SubZoneBuilders
    + chat::Chat
    + scores::Scores
    + webhooks::Webhooks
    + OwnedZones
    + Members
    + Players
    + Inventories
    + wiping::WorldContents
    + Registry
    + Zones
    + Outbox
    + Records
{
}

#[async_trait]
pub(crate) trait Tx:
    ReadTx
    + accounts::AccountsMut
    + game::RecordTablesMut
    + keys::KeysMut
    + land::LandMut
    + rent::RentMut
    + rollbacks::RollbacksMut
    + assets::AssetsMut
    + ledger::LedgerMut
    + chat::ChatMut
    + scores::ScoresMut
    + webhooks::WebhooksMut
    + OwnedZonesMut
    + MembersMut
    + PlayersMut
    + InventoriesMut
    + wiping::WorldContentsMut
    + RegistryMut
    + ZonesMut
    + OutboxMut
    + RecordsMut
{
    /// Returns once the changes would survive a power cut.
    async fn commit(self: Box<Self>) -> Stored<()>;
}

#[async_trait]
pub(crate) trait Players: Send {
    async fn players(&mut self, ids: &[PlayerId]) -> Stored<Vec<PlayerRow>>;
    async fn player(&mut self, id: PlayerId) -> Stored<Option<PlayerRow>>;
    /// With the password's hash, unless they are a guest.
    async fn player_named(&mut self, name_key: &str) -> Stored<Option<(PlayerId, Option<String>)>>;
    /// Newest first, with the number that match.
    async fn find_players(&mut self, filter: &PlayerFilter, span: Span) -> Stored<(Vec<PlayerRow>, u64)>;
    /// In order of id.
    async fn players_after(&mut self, after: PlayerId, limit: u64) -> Stored<Vec<PlayerRow>>;
    async fn held_by(&mut self, server: ServerId) -> Stored<Vec<(PlayerId, Epoch)>>;
    /// Those whose `resume_until` in the zone is still to come.
    async fn resuming(&mut self, zone: ZoneId, now: Time) -> Stored<Vec<PlayerId>>;
    async fn states(&mut self, ids: &[PlayerId]) -> Stored<Vec<(PlayerId, PlayerState)>>;
    async fn refresh_token(&mut self, digest: &[u8], now: Time) -> Stored<Option<PlayerId>>;
}

#[async_trait]
pub(crate) trait PlayersMut: Send {
    async fn add_player(&mut self, player: &NewPlayer) -> Stored<()>;
    /// Saves everything from `muted` on.
    async fn update_players(&mut self, players: &[PlayerRow]) -> Stored<()>;
    async fn put_states(&mut self, states: &[(PlayerId, PlayerState)]) -> Stored<()>;
    async fn remove_states(&mut self, ids: &[PlayerId]) -> Stored<()>;
    async fn put_refresh_token(&mut self, digest: &[u8], player: PlayerId, expires_at: Time) -> Stored<()>;
}

#[async_trait]
pub(crate) trait Registry: Send {
    async fn node(&mut self, id: NodeId) -> Stored<Option<NodeRow>>;
    async fn online_nodes(&mut self) -> Stored<Vec<NodeRow>>;
    async fn server(&mut self, id: ServerId) -> Stored<Option<ServerRow>>;
    /// Oldest first.
    async fn zone_servers(&mut self, zone: ZoneId) -> Stored<Vec<ServerRow>>;
    async fn node_servers(&mut self, node: NodeId) -> Stored<Vec<ServerRow>>;
    async fn servers(&mut self) -> Stored<Vec<ServerRow>>;
    /// The sequence number of the server's latest commit, and what was kept of its reply.
    async fn receipt(&mut self, server: ServerId) -> Stored<Option<(u64, String)>>;
}

#[async_trait]
pub(crate) trait RegistryMut: Send {
    /// Fails if another online node has the name.
    async fn put_node(&mut self, node: &NodeRow, now: Time) -> Stored<()>;
    /// Fails if another server has the hex.
    async fn put_server(&mut self, server: &ServerRow) -> Stored<()>;
    /// Removes the server and lets go of its players, who may resume until the time given.
    async fn end_server(&mut self, id: ServerId, resume_until: Time) -> Stored<()>;
    /// Lets go of every player, as after a restore.
    async fn release_all_players(&mut self) -> Stored<()>;
    async fn put_receipt(&mut self, server: ServerId, sequence: u64, receipt: &str) -> Stored<()>;
}

#[async_trait]
pub(crate) trait Zones: Send {
    async fn world(&mut self, id: WorldId) -> Stored<Option<World>>;
    /// Oldest first, with their number. Deleted ones are left out.
    async fn worlds(&mut self, span: Span) -> Stored<(Vec<World>, u64)>;
    /// All zeros for a zone that was never edited.
    async fn zone(&mut self, id: ZoneId) -> Stored<ZoneRow>;
    /// Every zone that has a row or a chunk.
    async fn edited_zones(&mut self) -> Stored<Vec<ZoneId>>;
    async fn chunk_stamps(&mut self, parts: &[(ZoneId, ChunkPos)]) -> Stored<Vec<ChunkStamp>>;
    async fn chunks(&mut self, parts: &[(ZoneId, ChunkPos)]) -> Stored<Vec<ChunkRow>>;
    async fn zone_chunks(&mut self, zone: ZoneId) -> Stored<Vec<ChunkRow>>;
    /// Those in the box with these corners, both included.
    async fn chunks_between(&mut self, zone: ZoneId, min: ChunkPos, max: ChunkPos) -> Stored<Vec<ChunkRow>>;
    /// The first batches that have an entry after `after`, until they hold `edits` edits or more.
    /// An event counts as [`EDITS_PER_EVENT`].
    async fn log(&mut self, zone: ZoneId, after: u64, edits: usize) -> Stored<Vec<LogBatch>>;
}

#[async_trait]
pub(crate) trait ZonesMut: Send {
    async fn put_world(&mut self, world: &World) -> Stored<()>;
    async fn put_zone(&mut self, zone: &ZoneRow) -> Stored<()>;
    async fn put_chunks(&mut self, chunks: &[ChunkRow]) -> Stored<()>;
    /// Also drops the batches that end at or before entry `forget_through`.
    async fn append_log(&mut self, zone: ZoneId, batch: &LogBatch, forget_through: u64) -> Stored<()>;
}

#[async_trait]
pub(crate) trait Outbox: Send {
    /// Those that can be taken in the scope.
    async fn mail(&mut self, scope: InventoryScope, ids: &[MailId]) -> Stored<Vec<MailRow>>;
    /// Those that can be taken in the scope, oldest first.
    async fn mail_in(&mut self, scope: InventoryScope, parties: &[Party]) -> Stored<Vec<MailRow>>;
    /// In any scope, oldest first.
    async fn mail_for(&mut self, parties: &[Party]) -> Stored<Vec<MailRow>>;
    /// Oldest first, each with its scope if it has one.
    async fn mail_after(
        &mut self,
        after: MailId,
        limit: u64,
    ) -> Stored<Vec<(MailRow, Option<InventoryScope>)>>;
    /// Those for which mail is kept.
    async fn mail_scopes(&mut self, party: Party) -> Stored<Vec<InventoryScope>>;
    async fn mail_counts(&mut self, parties: &[Party]) -> Stored<Vec<(Party, u64)>>;
    /// Of the mail that waits for each, as JSON.
    async fn mail_bytes(&mut self, parties: &[Party]) -> Stored<Vec<(Party, u64)>>;
}

#[async_trait]
pub(crate) trait OutboxMut: Send {
    /// A letter that carries a game's items or data is kept for `scope`. Any other can be taken anywhere.
    async fn add_mail(&mut self, scope: InventoryScope, mail: &[MailRow]) -> Stored<()>;
    async fn remove_mail(&mut self, ids: &[MailId]) -> Stored<()>;
}

#[async_trait]
pub(crate) trait Records: Send {
    /// The last number taken, or 0.
    async fn counter(&mut self, counter: Counter) -> Stored<u64>;
    async fn find_secret(&mut self, name: &str) -> Stored<Option<Vec<u8>>>;
    async fn used_keys(&mut self, keys: &[(Party, String)]) -> Stored<Vec<(Party, String)>>;
    async fn request(&mut self, scope: &str, key: &str, now: Time) -> Stored<Option<RequestRow>>;
    /// Newest first with their numbers, and the number of all entries.
    async fn admin_log(&mut self, span: Span) -> Stored<(Vec<(u64, AdminRow)>, u64)>;
    fn export(&mut self, table: Table) -> BoxStream<'_, Stored<Vec<Cell>>>;
}

#[async_trait]
pub(crate) trait RecordsMut: Send {
    /// Takes `count` numbers, and gives the first. Counting starts at 1.
    async fn take_numbers(&mut self, counter: Counter, count: u64) -> Stored<u64>;
    /// Makes every later number greater than `floor`.
    async fn raise_counter(&mut self, counter: Counter, floor: u64) -> Stored<()>;
    /// The stored secret, which becomes `fresh` if there is none.
    async fn secret(&mut self, name: &str, fresh: &[u8]) -> Stored<Vec<u8>>;
    async fn put_secret(&mut self, name: &str, value: &[u8]) -> Stored<()>;
    async fn add_keys(&mut self, keys: &[(Party, String)], expires_at: Time) -> Stored<()>;
    async fn put_request(&mut self, scope: &str, key: &str, request: &RequestRow) -> Stored<()>;
    async fn log_admin(&mut self, entry: &AdminRow) -> Stored<()>;
    /// Removes expired keys, tokens, notices, chat lines and rollbacks, and nodes that ended over a day ago: at most
    /// `limit` of each. Gives the number removed.
    async fn prune(&mut self, now: Time, limit: u64) -> Stored<u64>;
    /// Takes up to 500 rows, each with a cell for each of `columns`. The table's others get their defaults.
    async fn import(&mut self, table: Table, columns: &[&'static str], rows: Vec<Vec<Cell>>) -> Stored<()>;
}
