//! Finding and removing what is stored for a world's hexes, a bounded piece at a time.

use async_trait::async_trait;
use hexshard_protocol::{PlayerId, WorldId, ZoneId};
use hexshard_world::ChunkPos;

use super::game::RecordTable;
use super::{ChunkRow, Party};
use crate::store::Stored;

#[async_trait]
pub(crate) trait WorldContents: Send {
    /// In the order of their zones' ids as text, and then of their places.
    async fn world_chunks(
        &mut self,
        world: WorldId,
        after: Option<(ZoneId, ChunkPos)>,
        limit: u64,
    ) -> Stored<Vec<ChunkRow>>;
    /// The next hex that has records, things, mail or a log, in the order of their ids as text.
    async fn next_used_hex(&mut self, world: WorldId, after: Option<ZoneId>) -> Stored<Option<ZoneId>>;
}

#[async_trait]
pub(crate) trait WorldContentsMut: Send {
    async fn clear_records(&mut self, table: RecordTable) -> Stored<()>;
    /// Removes the hex's chunks, its log and its row.
    async fn remove_hex(&mut self, zone: ZoneId) -> Stored<()>;
    /// Forgets where the players were when they left the world.
    async fn remove_places(&mut self, world: WorldId, players: &[PlayerId]) -> Stored<()>;
    /// Forgets which keys of actions and petitions the party has used, up to `limit` of them. Gives their number.
    async fn remove_keys(&mut self, party: Party, limit: u64) -> Stored<u64>;
}
