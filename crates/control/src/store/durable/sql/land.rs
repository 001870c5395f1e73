//! Sub-zones, leases, notices and archives.

use std::collections::BTreeMap;

use async_trait::async_trait;
use hexshard_protocol::api::{Archive, Credits, Notice};
use hexshard_protocol::{ArchiveId, LeaseId, OwnedZoneId, PlayerId, SubZoneId};
use hexshard_world::ChunkPos;

use super::columns::Columns;
use super::statement::{int, query};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::Span;
use crate::store::durable::land::{Land, LandMut, LeaseRow, LeaseSchedule, SubZoneRow};
use crate::system::clock::Time;

macro_rules! select_sub_zones {
    ($rest:literal) => {
        concat!("SELECT id, zone_id, name, cells, rent, period FROM sub_zones ", $rest)
    };
}

macro_rules! select_leases {
    ($rest:literal) => {
        concat!(
            "SELECT id, sub_zone_id, coalesce((SELECT name FROM sub_zones WHERE sub_zones.id = sub_zone_id), ''),
                zone_id, tenant_id, rent, period, signed_at, tenant_renews, owner_renews, builders,
                last_billed, last_paid, unpaid, notice_at, runs_since_notice, last_run, ended_at FROM leases ",
            $rest
        )
    };
}

fn sub_zone(row: Columns) -> Stored<SubZoneRow> {
    Ok(SubZoneRow {
        id: SubZoneId(row.get(0)?),
        zone: OwnedZoneId(row.get(1)?),
        name: row.get(2)?,
        cells: row.json(3)?,
        rent: Credits(row.get(4)?),
        period: row.word(5)?,
    })
}

fn lease(row: Columns) -> Stored<LeaseRow> {
    Ok(LeaseRow {
        id: LeaseId(row.get(0)?),
        sub_zone: SubZoneId(row.get(1)?),
        name: row.get(2)?,
        zone: OwnedZoneId(row.get(3)?),
        tenant: PlayerId(row.get(4)?),
        rent: Credits(row.get(5)?),
        period: row.word(6)?,
        signed_at: Time(row.get(7)?),
        tenant_renews: row.get(8)?,
        owner_renews: row.get(9)?,
        builders: row.json(10)?,
        last_billed: row.get(11)?,
        last_paid: row.get(12)?,
        unpaid: row.json(13)?,
        notice_at: row.get::<Option<u64>>(14)?.map(Time),
        runs_since_notice: row.get(15)?,
        last_run: Time(row.get(16)?),
        ended_at: row.get::<Option<u64>>(17)?.map(Time),
    })
}

fn chunk(row: Columns) -> Stored<(ChunkPos, Vec<u8>)> {
    Ok((ChunkPos::new(row.get(0)?, row.get(1)?, row.get(2)?), row.get(3)?))
}

impl SqlTx {
    async fn add_chunks(&mut self, sql: &'static str, id: u64, chunks: &[(ChunkPos, Vec<u8>)]) -> Stored<()> {
        for (at, blocks) in chunks {
            self.run(query(sql).bind(int(id)).bind(at.x).bind(at.y).bind(at.z).bind(blocks)).await?;
        }
        Ok(())
    }
}

#[async_trait]
impl Land for SqlTx {
    async fn sub_zone(&mut self, id: SubZoneId) -> Stored<Option<SubZoneRow>> {
        self.first(query(select_sub_zones!("WHERE id = ?")).bind(int(id.0)), sub_zone).await
    }

    async fn sub_zones(&mut self, zone: OwnedZoneId) -> Stored<Vec<SubZoneRow>> {
        self.all(query(select_sub_zones!("WHERE zone_id = ? ORDER BY id")).bind(int(zone.0)), sub_zone).await
    }

    async fn leases(&mut self, ids: &[LeaseId]) -> Stored<Vec<LeaseRow>> {
        let sql = select_leases!("WHERE id IN each(?, INTEGER) ORDER BY id");
        self.all_of(sql, ids.iter().map(|id| id.0).collect(), lease).await
    }

    async fn running_leases(&mut self, sub_zones: &[SubZoneId]) -> Stored<Vec<LeaseRow>> {
        let sql = select_leases!("WHERE sub_zone_id IN each(?, INTEGER) AND ended_at IS NULL");
        self.all_of(sql, sub_zones.iter().map(|id| id.0).collect(), lease).await
    }

    async fn leases_of(
        &mut self,
        tenant: PlayerId,
        ended_too: bool,
        span: Span,
    ) -> Stored<(Vec<LeaseRow>, u64)> {
        let of = |sql| query(sql).bind(int(tenant.0)).bind(ended_too);
        let page = of(select_leases!(
            "WHERE tenant_id = ? AND (? = 1 OR ended_at IS NULL) ORDER BY id DESC LIMIT ? OFFSET ?"
        ));
        let rows = self.all(page.bind(int(span.limit)).bind(int(span.offset)), lease).await?;
        let count = of("SELECT count(*) FROM leases WHERE tenant_id = ? AND (? = 1 OR ended_at IS NULL)");
        Ok((rows, self.number(count).await?))
    }

    async fn leases_after(&mut self, after: LeaseId, limit: u64) -> Stored<Vec<LeaseRow>> {
        let page = query(select_leases!("WHERE id > ? ORDER BY id LIMIT ?"));
        self.all(page.bind(int(after.0)).bind(int(limit)), lease).await
    }

    async fn notices(&mut self, player: PlayerId, span: Span) -> Stored<(Vec<Notice>, u64)> {
        let of = |sql| query(sql).bind(int(player.0));
        let page = of("SELECT notice FROM notices WHERE player_id = ? ORDER BY id DESC LIMIT ? OFFSET ?");
        let rows = self.all(page.bind(int(span.limit)).bind(int(span.offset)), |row| row.json(0)).await?;
        Ok((rows, self.number(of("SELECT count(*) FROM notices WHERE player_id = ?")).await?))
    }

    async fn archives(&mut self, player: PlayerId, span: Span) -> Stored<(Vec<Archive>, u64)> {
        let of = |sql| query(sql).bind(int(player.0));
        let page =
            of("SELECT archive FROM archives WHERE player_id = ? ORDER BY at DESC, id DESC LIMIT ? OFFSET ?");
        let rows = self.all(page.bind(int(span.limit)).bind(int(span.offset)), |row| row.json(0)).await?;
        Ok((rows, self.number(of("SELECT count(*) FROM archives WHERE player_id = ?")).await?))
    }

    async fn archived_chunks(&mut self, player: PlayerId, id: ArchiveId) -> Stored<Vec<(ChunkPos, Vec<u8>)>> {
        let sql = "SELECT x, y, z, blocks FROM archives JOIN archive_blocks ON archive_id = id
            WHERE id = ? AND player_id = ?";
        self.all(query(sql).bind(int(id.0)).bind(int(player.0)), chunk).await
    }
}

#[async_trait]
impl LandMut for SqlTx {
    async fn put_sub_zone(&mut self, it: &SubZoneRow) -> Stored<()> {
        let sql = "INSERT INTO sub_zones
            SELECT * FROM each(?, INTEGER, INTEGER, TEXT, TEXT, INTEGER, TEXT) AS given WHERE true
            ON CONFLICT (id) DO UPDATE
            SET (name, cells, rent, period) = (excluded.name, excluded.cells, excluded.rent, excluded.period)";
        self.run_each(sql, vec![(it.id.0, it.zone.0, &it.name, it.cells, it.rent, it.period)]).await
    }

    async fn remove_sub_zone(&mut self, id: SubZoneId) -> Stored<()> {
        self.run(query("DELETE FROM sub_zones WHERE id = ?").bind(int(id.0))).await.map(drop)
    }

    async fn put_leases(&mut self, leases: &[(LeaseRow, LeaseSchedule)]) -> Stored<()> {
        let sql = "INSERT INTO leases SELECT * FROM each(?, INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, TEXT,
                INTEGER, BOOLEAN, BOOLEAN, TEXT, INTEGER, INTEGER, TEXT, INTEGER, INTEGER, INTEGER, INTEGER,
                INTEGER, INTEGER) AS given WHERE true
            ON CONFLICT (id) DO UPDATE SET (tenant_renews, owner_renews, builders, last_billed, last_paid, unpaid,
                notice_at, runs_since_notice, last_run, ended_at, due_at, ends_at)
            = (excluded.tenant_renews, excluded.owner_renews, excluded.builders, excluded.last_billed,
                excluded.last_paid, excluded.unpaid, excluded.notice_at, excluded.runs_since_notice,
                excluded.last_run, excluded.ended_at, excluded.due_at, excluded.ends_at)";
        let ms = |time: Option<Time>| time.map(|time| time.0);
        let rows = leases.iter().map(|(it, schedule)| {
            serde_json::json!([
                it.id.0,
                it.sub_zone.0,
                it.zone.0,
                it.tenant.0,
                it.rent,
                it.period,
                it.signed_at.0,
                it.tenant_renews,
                it.owner_renews,
                it.builders,
                it.last_billed,
                it.last_paid,
                it.unpaid,
                ms(it.notice_at),
                it.runs_since_notice,
                it.last_run.0,
                ms(it.ended_at),
                ms(schedule.due_at),
                ms(schedule.ends_at),
            ])
        });
        self.run_each(sql, rows.collect()).await
    }

    async fn add_notices(&mut self, notices: &[(PlayerId, Notice)]) -> Stored<()> {
        let sql = "INSERT INTO notices
            SELECT (SELECT coalesce(max(id), 0) + 1 FROM notices) + place, c1, c2, c3, c4, c5
            FROM each(?, place INTEGER, INTEGER, INTEGER, TEXT, INTEGER, TEXT) AS given WHERE true
            ON CONFLICT (player_id, lease_id, kind) DO UPDATE
            SET (id, at, notice) = (excluded.id, excluded.at, excluded.notice)";
        // The last of a kind stays.
        let mut rows = BTreeMap::new();
        for (place, (to, it)) in notices.iter().enumerate() {
            let (lease, at, notice) = (it.lease_id.0, it.at.timestamp_millis(), serde_json::to_string(it)?);
            rows.insert(
                (to.0, lease, serde_json::to_string(&it.kind)?),
                (place, to.0, lease, it.kind, at, notice),
            );
        }
        self.run_each(sql, rows.into_values().collect()).await
    }

    async fn note_builders(&mut self, lease: LeaseId, players: &[PlayerId]) -> Stored<()> {
        let sql = "INSERT INTO lease_builders SELECT * FROM each(?, INTEGER, INTEGER) AS given WHERE true
            ON CONFLICT (lease_id, player_id) DO NOTHING";
        self.run_each(sql, players.iter().map(|player| (lease.0, player.0)).collect()).await
    }

    async fn take_noted_builders(&mut self, lease: LeaseId) -> Stored<Vec<PlayerId>> {
        let take = query("DELETE FROM lease_builders WHERE lease_id = ? RETURNING player_id");
        self.all(take.bind(int(lease.0)), |row| row.get(0).map(PlayerId)).await
    }

    async fn put_fixtures(&mut self, lease: LeaseId, chunks: &[(ChunkPos, Vec<u8>)]) -> Stored<()> {
        self.add_chunks("INSERT INTO lease_fixtures VALUES (?, ?, ?, ?, ?)", lease.0, chunks).await
    }

    async fn take_fixtures(&mut self, lease: LeaseId) -> Stored<Vec<(ChunkPos, Vec<u8>)>> {
        let sql = "DELETE FROM lease_fixtures WHERE lease_id = ? RETURNING x, y, z, blocks";
        self.all(query(sql).bind(int(lease.0)), chunk).await
    }

    async fn add_archive(
        &mut self,
        player: PlayerId,
        archive: &Archive,
        chunks: &[(ChunkPos, Vec<u8>)],
    ) -> Stored<()> {
        let add =
            query("INSERT INTO archives VALUES (?, ?, ?, ?)").bind(int(archive.id.0)).bind(int(player.0));
        self.run(add.bind(archive.at.timestamp_millis()).bind(serde_json::to_string(archive)?)).await?;
        self.add_chunks("INSERT INTO archive_blocks VALUES (?, ?, ?, ?, ?)", archive.id.0, chunks).await
    }
}
