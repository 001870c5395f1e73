//! Rollbacks that can be undone.

use async_trait::async_trait;
use hexshard_protocol::{OwnedZoneId, PlayerId};

use super::columns::Columns;
use super::statement::{int, query};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::Span;
use crate::store::durable::rollbacks::{RevertedCell, RollbackRow, Rollbacks, RollbacksMut};
use crate::system::clock::Time;

fn rollback(row: Columns) -> Stored<RollbackRow> {
    Ok(RollbackRow {
        id: row.get(0)?,
        at: Time(row.get(1)?),
        player: PlayerId(row.get(2)?),
        changed: row.get(3)?,
        can_undo: row.get(4)?,
    })
}

fn json_or_null(cells: &[RevertedCell]) -> Stored<Option<String>> {
    Ok((!cells.is_empty()).then(|| serde_json::to_string(cells)).transpose()?)
}

#[async_trait]
impl Rollbacks for SqlTx {
    async fn rollbacks(&mut self, zone: OwnedZoneId, span: Span) -> Stored<(Vec<RollbackRow>, u64)> {
        let of = |sql| query(sql).bind(int(zone.0));
        let page = of("SELECT id, at, player_id, changed, cells IS NOT NULL FROM zone_rollbacks
            WHERE zone_id = ? ORDER BY id DESC LIMIT ? OFFSET ?");
        let rows = self.all(page.bind(int(span.limit)).bind(int(span.offset)), rollback).await?;
        Ok((rows, self.number(of("SELECT count(*) FROM zone_rollbacks WHERE zone_id = ?")).await?))
    }

    async fn rollback(
        &mut self,
        zone: OwnedZoneId,
        id: u64,
    ) -> Stored<Option<(PlayerId, Vec<RevertedCell>)>> {
        let find =
            query("SELECT player_id, coalesce(cells, '[]') FROM zone_rollbacks WHERE zone_id = ? AND id = ?");
        self.first(find.bind(int(zone.0)).bind(int(id)), |row| Ok((PlayerId(row.get(0)?), row.json(1)?)))
            .await
    }
}

#[async_trait]
impl RollbacksMut for SqlTx {
    async fn add_rollback(
        &mut self,
        zone: OwnedZoneId,
        id: u64,
        at: Time,
        player: PlayerId,
        cells: &[RevertedCell],
    ) -> Stored<()> {
        let add = query("INSERT INTO zone_rollbacks VALUES (?, ?, ?, ?, ?, ?)")
            .bind(int(zone.0))
            .bind(int(id))
            .bind(int(at.0))
            .bind(int(player.0))
            .bind(int(cells.len() as u64))
            .bind(json_or_null(cells)?);
        self.run(add).await.map(drop)
    }

    async fn set_rollback_cells(&mut self, zone: OwnedZoneId, id: u64, cells: &[RevertedCell]) -> Stored<()> {
        let set = query("UPDATE zone_rollbacks SET cells = ? WHERE zone_id = ? AND id = ?");
        self.run(set.bind(json_or_null(cells)?).bind(int(zone.0)).bind(int(id))).await.map(drop)
    }
}
