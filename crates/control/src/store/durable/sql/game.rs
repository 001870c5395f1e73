//! A game's records and things.

use async_trait::async_trait;
use hexshard_protocol::api::{Hosting, Thing};
use hexshard_protocol::{EntityId, ZoneId};

use super::columns::Columns;
use super::statement::{int, query, set};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::Span;
use crate::store::durable::game::{RecordRow, RecordTable, RecordTables, RecordTablesMut, ThingRow};
use crate::system::clock::Time;

fn record(row: Columns) -> Stored<RecordRow> {
    Ok(RecordRow { name: row.get(0)?, number: row.get(1)?, json: row.get(2)? })
}

fn place(row: &Columns) -> Stored<(EntityId, Option<ZoneId>)> {
    let is_kept = row.get::<Option<&str>>(1)?.is_some();
    Ok((EntityId(row.get(0)?), is_kept.then(|| row.parse(1)).transpose()?))
}

fn thing(row: Columns) -> Stored<ThingRow> {
    let (id, zone) = place(&row)?;
    Ok(ThingRow { id, kept: zone.zip(zone.map(|_| row.json(2)).transpose()?) })
}

#[async_trait]
impl RecordTables for SqlTx {
    async fn records(&mut self, table: RecordTable, names: &[String]) -> Stored<Vec<RecordRow>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let sql = "SELECT name, number, record FROM game_records
            WHERE scope = ? AND sort = ? AND name IN each(?, TEXT)";
        let (scope, sort) = table.place();
        self.all(query(sql).bind(scope).bind(sort).bind(set(names)?), record).await
    }

    async fn scan_records(&mut self, table: RecordTable, least: u64, span: Span) -> Stored<Vec<RecordRow>> {
        let sql = "SELECT name, number, record FROM game_records
            WHERE scope = ? AND sort = ? AND number >= ? ORDER BY number, name LIMIT ? OFFSET ?";
        let (scope, sort) = table.place();
        let page = query(sql).bind(scope).bind(sort).bind(int(least));
        self.all(page.bind(int(span.limit)).bind(int(span.offset)), record).await
    }

    async fn record_count(&mut self, table: RecordTable) -> Stored<u64> {
        let (sql, (scope, sort)) =
            ("SELECT count(*) FROM game_records WHERE scope = ? AND sort = ?", table.place());
        self.number(query(sql).bind(scope).bind(sort)).await
    }

    async fn latest(&mut self, table: RecordTable) -> Stored<u64> {
        let sql = "SELECT number FROM game_records WHERE scope = ? AND sort = ? ORDER BY number DESC LIMIT 1";
        let (scope, sort) = table.place();
        self.number(query(sql).bind(scope).bind(sort)).await
    }

    async fn thing_places(&mut self, ids: &[EntityId]) -> Stored<Vec<(EntityId, Option<ZoneId>)>> {
        let sql = "SELECT id, zone_id FROM things WHERE id IN each(?, INTEGER)";
        self.all_of(sql, ids.to_vec(), |row| place(&row)).await
    }

    async fn things(&mut self, ids: &[EntityId]) -> Stored<Vec<ThingRow>> {
        let sql = "SELECT id, zone_id, thing FROM things WHERE id IN each(?, INTEGER) ORDER BY id";
        self.all_of(sql, ids.to_vec(), thing).await
    }

    async fn zone_things(&mut self, zone: ZoneId) -> Stored<Vec<Thing>> {
        let sql = "SELECT thing FROM things WHERE zone_id = ? ORDER BY id";
        self.all(query(sql).bind(zone.to_string()), |row| row.json(0)).await
    }

    async fn thing_count(&mut self, zone: ZoneId) -> Stored<u64> {
        self.number(query("SELECT count(*) FROM things WHERE zone_id = ?").bind(zone.to_string())).await
    }

    async fn things_after(&mut self, after: EntityId, limit: u64) -> Stored<Vec<ThingRow>> {
        let page = query("SELECT id, zone_id, thing FROM things WHERE id > ? ORDER BY id LIMIT ?");
        self.all(page.bind(int(after.0)).bind(int(limit)), thing).await
    }

    async fn zones_to_wake(&mut self, now: Time, after: Option<ZoneId>, limit: u64) -> Stored<Vec<ZoneId>> {
        // The ids of hexes are those that begin with `w`, and those of owned zones with `z`.
        let sql = "SELECT zone FROM (
                SELECT recipient AS zone FROM outbox WHERE recipient > 'w' AND recipient < 'x'
                UNION SELECT scope FROM game_records WHERE sort = 'timer' AND number <= ?
            ) AS waiting
            WHERE zone > ? AND NOT EXISTS (SELECT 1 FROM zone_servers WHERE zone_id = zone)
                AND NOT EXISTS (SELECT 1 FROM owned_zones WHERE hosting <> ?
                    AND id = CASE WHEN zone > 'z' THEN CAST(substr(zone, 2) AS BIGINT) END)
            ORDER BY zone LIMIT ?";
        let after = after.map(|zone| zone.to_string()).unwrap_or_default();
        let query = query(sql)
            .bind(int(now.0))
            .bind(after)
            .bind(serde_json::to_string(&Hosting::Nodes)?)
            .bind(int(limit));
        self.all(query, |row| row.parse(0)).await
    }
}

#[async_trait]
impl RecordTablesMut for SqlTx {
    async fn put_records(&mut self, table: RecordTable, records: &[RecordRow]) -> Stored<()> {
        let sql = "INSERT INTO game_records SELECT * FROM each(?, TEXT, TEXT, TEXT, INTEGER, TEXT) AS given WHERE true
            ON CONFLICT (scope, sort, name) DO UPDATE SET number = excluded.number, record = excluded.record";
        let (scope, sort) = table.place();
        let rows = records.iter().map(|row| (&scope, sort, &row.name, int(row.number), &row.json));
        self.run_each(sql, rows.collect()).await
    }

    async fn remove_records(&mut self, table: RecordTable, names: &[String]) -> Stored<()> {
        if names.is_empty() {
            return Ok(());
        }
        let sql = "DELETE FROM game_records
            WHERE scope = ? AND sort = ? AND name IN each(?, TEXT)";
        let (scope, sort) = table.place();
        self.run(query(sql).bind(scope).bind(sort).bind(set(names)?)).await.map(drop)
    }

    async fn put_things(&mut self, things: &[ThingRow]) -> Stored<()> {
        let rows = things.iter().map(|ThingRow { id, kept }| {
            let json = kept.as_ref().map(|(_, thing)| serde_json::to_string(thing)).transpose()?;
            Ok((id.0, kept.as_ref().map(|&(zone, _)| zone), json))
        });
        let sql = "INSERT INTO things SELECT * FROM each(?, INTEGER, TEXT, TEXT) AS given WHERE true
            ON CONFLICT (id) DO UPDATE SET zone_id = excluded.zone_id, thing = excluded.thing";
        self.run_each(sql, rows.collect::<Stored<_>>()?).await
    }

    async fn remove_things(&mut self, ids: &[EntityId]) -> Stored<()> {
        self.run_each("DELETE FROM things WHERE id IN each(?, INTEGER)", ids.to_vec()).await
    }
}
