//! What is stored for a world's hexes.

use async_trait::async_trait;
use hexshard_protocol::{PlayerId, WorldId, ZoneId};
use hexshard_world::ChunkPos;

use super::statement::{int, query, set};
use super::tx::SqlTx;
use super::zones::chunk;
use crate::store::Stored;
use crate::store::durable::game::RecordTable;
use crate::store::durable::wiping::{WorldContents, WorldContentsMut};
use crate::store::durable::{ChunkRow, Party};

/// The ids of a world's hexes that follow `after` lie between these two. A backtick follows the underscore.
fn id_range(world: WorldId, after: Option<ZoneId>) -> (String, String) {
    (after.map_or_else(|| format!("{world}_"), |zone| zone.to_string()), format!("{world}`"))
}

#[async_trait]
impl WorldContents for SqlTx {
    async fn world_chunks(
        &mut self,
        world: WorldId,
        after: Option<(ZoneId, ChunkPos)>,
        limit: u64,
    ) -> Stored<Vec<ChunkRow>> {
        let sql = "SELECT zone_id, x, y, z, version, checksum, edits FROM zone_blocks
            WHERE (zone_id, x, y, z) > (?, ?, ?, ?) AND zone_id < ? ORDER BY zone_id, x, y, z LIMIT ?";
        let (zone, at) = after.unzip();
        let ((first, end), at) = (id_range(world, zone), at.unwrap_or(ChunkPos::new(0, 0, 0)));
        self.all(query(sql).bind(first).bind(at.x).bind(at.y).bind(at.z).bind(end).bind(int(limit)), chunk)
            .await
    }

    async fn next_used_hex(&mut self, world: WorldId, after: Option<ZoneId>) -> Stored<Option<ZoneId>> {
        let sql = "SELECT zone FROM (
                SELECT min(scope) AS zone FROM game_records WHERE scope > ?1 AND scope < ?2
                UNION SELECT min(zone_id) FROM things WHERE zone_id > ?1 AND zone_id < ?2
                UNION SELECT min(recipient) FROM outbox WHERE recipient > ?1 AND recipient < ?2
                UNION SELECT min(id) FROM zones WHERE id > ?1 AND id < ?2
            ) AS used
            WHERE zone IS NOT NULL ORDER BY zone LIMIT 1";
        let (first, end) = id_range(world, after);
        self.first(query(sql).bind(first).bind(end), |row| row.parse(0)).await
    }
}

#[async_trait]
impl WorldContentsMut for SqlTx {
    async fn clear_records(&mut self, table: RecordTable) -> Stored<()> {
        let (scope, sort) = table.place();
        self.run(query("DELETE FROM game_records WHERE scope = ? AND sort = ?").bind(scope).bind(sort))
            .await
            .map(drop)
    }

    async fn remove_hex(&mut self, zone: ZoneId) -> Stored<()> {
        for sql in [
            "DELETE FROM zone_blocks WHERE zone_id = ?",
            "DELETE FROM zone_log WHERE zone_id = ?",
            "DELETE FROM zones WHERE id = ?",
        ] {
            self.run(query(sql).bind(zone.to_string())).await?;
        }
        Ok(())
    }

    async fn remove_places(&mut self, world: WorldId, players: &[PlayerId]) -> Stored<()> {
        let sql = "DELETE FROM game_records WHERE scope IN each(?, TEXT) AND sort = 'place' AND name = ?";
        self.run(query(sql).bind(set(players)?).bind(world.to_string())).await.map(drop)
    }

    async fn remove_keys(&mut self, party: Party, limit: u64) -> Stored<u64> {
        let sql = "DELETE FROM action_keys WHERE scope = ?1 AND key IN (SELECT key FROM action_keys WHERE scope = ?1 LIMIT ?2)";
        self.run(query(sql).bind(party.to_string()).bind(int(limit))).await
    }
}
