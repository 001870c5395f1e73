//! Worlds, and the blocks and logs of their zones.

use async_trait::async_trait;
use hexshard_protocol::api::{World, WorldStatus};
use hexshard_protocol::{Epoch, WorldId, ZoneId};
use hexshard_world::ChunkPos;

use super::columns::Columns;
use super::statement::{int, query};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::{
    ChunkRow, ChunkStamp, EDITS_PER_EVENT, LogBatch, Span, ZoneRow, Zones, ZonesMut,
};
use crate::system::clock::Time;

/// `CROSS JOIN` makes SQLite walk the set and look each member up, and never the other way round.
macro_rules! select_parts {
    ($columns:literal) => {
        concat!(
            "SELECT ",
            $columns,
            " FROM each(?, TEXT, INTEGER, INTEGER, INTEGER) AS wanted CROSS JOIN zone_blocks
            WHERE (zone_id, x, y, z) = (c0, c1, c2, c3)"
        )
    };
}

macro_rules! select_chunks {
    ($rest:literal) => {
        concat!("SELECT zone_id, x, y, z, version, checksum, edits FROM zone_blocks ", $rest)
    };
}

fn part_keys(parts: &[(ZoneId, ChunkPos)]) -> Vec<(ZoneId, i32, i32, i32)> {
    parts.iter().map(|&(zone, at)| (zone, at.x, at.y, at.z)).collect()
}

fn stamp(row: &Columns) -> Stored<ChunkStamp> {
    let position = ChunkPos::new(row.get(1)?, row.get(2)?, row.get(3)?);
    Ok(ChunkStamp { zone: row.parse(0)?, position, version: row.get(4)?, checksum: row.get(5)? })
}

pub(super) fn chunk(row: Columns) -> Stored<ChunkRow> {
    Ok(ChunkRow { stamp: stamp(&row)?, edits: row.get(6)? })
}

#[async_trait]
impl Zones for SqlTx {
    async fn world(&mut self, id: WorldId) -> Stored<Option<World>> {
        self.first(query("SELECT world FROM worlds WHERE id = ?").bind(int(id.0)), |row| row.json(0)).await
    }

    async fn worlds(&mut self, span: Span) -> Stored<(Vec<World>, u64)> {
        let page = query("SELECT world FROM worlds WHERE deleted = 0 ORDER BY id LIMIT ? OFFSET ?");
        let worlds = self.all(page.bind(int(span.limit)).bind(int(span.offset)), |row| row.json(0)).await?;
        Ok((worlds, self.number(query("SELECT count(*) FROM worlds WHERE deleted = 0")).await?))
    }

    async fn zone(&mut self, id: ZoneId) -> Stored<ZoneRow> {
        let select = query("SELECT block_count, log_head FROM zones WHERE id = ?").bind(id.to_string());
        let found = self.first(select, |row| Ok((row.get(0)?, row.get(1)?))).await?;
        let (block_count, log_head) = found.unwrap_or_default();
        Ok(ZoneRow { id, block_count, log_head })
    }

    async fn edited_zones(&mut self) -> Stored<Vec<ZoneId>> {
        self.all(query("SELECT id FROM zones UNION SELECT zone_id FROM zone_blocks"), |row| row.parse(0))
            .await
    }

    async fn chunk_stamps(&mut self, parts: &[(ZoneId, ChunkPos)]) -> Stored<Vec<ChunkStamp>> {
        let sql = select_parts!("zone_id, x, y, z, version, checksum");
        self.all_of(sql, part_keys(parts), |row| stamp(&row)).await
    }

    async fn chunks(&mut self, parts: &[(ZoneId, ChunkPos)]) -> Stored<Vec<ChunkRow>> {
        self.all_of(select_parts!("zone_id, x, y, z, version, checksum, edits"), part_keys(parts), chunk)
            .await
    }

    async fn zone_chunks(&mut self, zone: ZoneId) -> Stored<Vec<ChunkRow>> {
        let sql = select_chunks!("WHERE zone_id = ? ORDER BY x, y, z");
        self.all(query(sql).bind(zone.to_string()), chunk).await
    }

    async fn chunks_between(&mut self, zone: ZoneId, min: ChunkPos, max: ChunkPos) -> Stored<Vec<ChunkRow>> {
        let sql = select_chunks!(
            "WHERE zone_id = ? AND x BETWEEN ? AND ? AND y BETWEEN ? AND ? AND z BETWEEN ? AND ?"
        );
        let ends = [min.x, max.x, min.y, max.y, min.z, max.z];
        self.all(ends.into_iter().fold(query(sql).bind(zone.to_string()), |it, end| it.bind(end)), chunk)
            .await
    }

    async fn log(&mut self, zone: ZoneId, mut after: u64, edits: usize) -> Stored<Vec<LogBatch>> {
        let sql = "SELECT epoch, at, entries, last_number FROM zone_log WHERE zone_id = ? AND last_number > ?
            ORDER BY last_number LIMIT ?";
        let (mut batches, mut read) = (Vec::new(), 0);
        // A row may be tiny or huge, so the pages start short and grow.
        for limit in std::iter::successors(Some(4), |limit| Some(u64::min(limit * 2, 256))) {
            let page = query(sql).bind(zone.to_string()).bind(int(after)).bind(int(limit));
            let rows = self.all(page, Ok).await?;
            for row in &rows {
                if read >= edits {
                    break;
                }
                let epoch = row.get::<Option<u64>>(0)?.map(Epoch);
                let batch = LogBatch { epoch, at: Time(row.get(1)?), entries: row.json(2)? };
                let weights =
                    batch.entries.iter().map(|it| it.edits.len() + it.events.len() * EDITS_PER_EVENT);
                (after, read) = (row.get(3)?, read + weights.sum::<usize>());
                batches.push(batch);
            }
            if read >= edits || (rows.len() as u64) < limit {
                break;
            }
        }
        Ok(batches)
    }
}

#[async_trait]
impl ZonesMut for SqlTx {
    async fn put_world(&mut self, world: &World) -> Stored<()> {
        let sql =
            "INSERT INTO worlds VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET world = ?2, deleted = ?3";
        let put = query(sql).bind(int(world.id.0)).bind(serde_json::to_string(world)?);
        self.run(put.bind(world.status == WorldStatus::Deleted)).await.map(drop)
    }

    async fn put_zone(&mut self, zone: &ZoneRow) -> Stored<()> {
        let sql = "INSERT INTO zones VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET block_count = ?2, log_head = ?3";
        let put = query(sql).bind(zone.id.to_string());
        self.run(put.bind(int(zone.block_count)).bind(int(zone.log_head))).await.map(drop)
    }

    async fn put_chunks(&mut self, chunks: &[ChunkRow]) -> Stored<()> {
        // JSON cannot carry bytes. Small batches keep the number of distinct statements small too.
        for batch in chunks.chunks(16) {
            let places = vec!["(?, ?, ?, ?, ?, ?, ?)"; batch.len()].join(", ");
            let sql = format!(
                "INSERT INTO zone_blocks VALUES {places} ON CONFLICT (zone_id, x, y, z) DO UPDATE
                SET version = excluded.version, checksum = excluded.checksum, edits = excluded.edits"
            );
            let put = batch.iter().fold(query(sql), |put, ChunkRow { stamp, edits }| {
                let ChunkPos { x, y, z } = stamp.position;
                let put = put.bind(stamp.zone.to_string()).bind(x).bind(y).bind(z);
                put.bind(int(stamp.version)).bind(stamp.checksum).bind(edits)
            });
            self.run(put).await?;
        }
        Ok(())
    }

    async fn append_log(&mut self, zone: ZoneId, batch: &LogBatch, forget_through: u64) -> Stored<()> {
        let append = query("INSERT INTO zone_log VALUES (?, ?, ?, ?, ?)")
            .bind(zone.to_string())
            .bind(batch.entries.last().map(|entry| int(entry.number)))
            .bind(batch.epoch.map(|epoch| int(epoch.0)))
            .bind(int(batch.at.0))
            .bind(serde_json::to_string(&batch.entries)?);
        self.run(append).await?;
        if forget_through > 0 {
            let forget = query("DELETE FROM zone_log WHERE zone_id = ? AND last_number <= ?");
            self.run(forget.bind(zone.to_string()).bind(int(forget_through))).await?;
        }
        Ok(())
    }
}
