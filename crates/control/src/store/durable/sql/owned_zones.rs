//! Owned zones, and who placed their blocks.

use async_trait::async_trait;
use hexshard_protocol::{GameId, OwnedZoneId, PlayerId};
use hexshard_world::ChunkPos;
use serde_json::to_string as json;

use super::columns::Columns;
use super::statement::{int, query, set};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::{
    OwnedZoneRow, OwnedZones, OwnedZonesMut, PlacerRow, Span, ZoneFilter, ZoneOrder,
};
use crate::system::clock::Time;

/// Who may see a zone, as `access` decides it for one zone at a time.
macro_rules! matching {
    () => {
        r#" WHERE archived_at IS NULL AND (?3 IS NULL OR owner_id = ?3)
            AND (?4 IS NULL OR instr(search_key, ?4) > 0) AND (?5 IS NULL OR tier = ?5)
            AND (?1 = 1 OR visibility = '"public"' OR owner_id = ?2
                OR id IN (SELECT zone_id FROM zone_members WHERE player_id = ?2 AND ban IS NULL
                    AND (roles IS NOT NULL OR (invited = 1 AND visibility != '"private"')))
                OR (visibility = '"friends_only"'
                    AND EXISTS (SELECT 1 FROM friend_requests WHERE from_id = ?2 AND to_id = owner_id)
                    AND EXISTS (SELECT 1 FROM friend_requests WHERE from_id = owner_id AND to_id = ?2)
                    AND id NOT IN (SELECT zone_id FROM zone_members WHERE player_id = ?2 AND ban IS NOT NULL)))"#
    };
}

macro_rules! select_zones {
    () => {
        "SELECT id, owner_id, name, description, search_key, tier, size, block_limit, coord_x, coord_y,
            visibility, everyone_builds, max_players, hosting, settings, textures, created_at, archived_at,
            terms_version, visits, game_id FROM owned_zones"
    };
}

macro_rules! page_by {
    ($order:literal) => {
        concat!(select_zones!(), matching!(), " ORDER BY ", $order, " LIMIT ?6 OFFSET ?7")
    };
}

fn owned_zone(row: Columns) -> Stored<OwnedZoneRow> {
    Ok(OwnedZoneRow {
        id: OwnedZoneId(row.get(0)?),
        owner: PlayerId(row.get(1)?),
        name: row.get(2)?,
        description: row.get(3)?,
        search_key: row.get(4)?,
        tier: row.get(5)?,
        size: row.json(6)?,
        block_limit: row.get(7)?,
        coord: [row.get(8)?, row.get(9)?],
        visibility: row.json(10)?,
        everyone_builds: row.get(11)?,
        max_players: row.get(12)?,
        hosting: row.json(13)?,
        settings: row.json(14)?,
        textures: row.json(15)?,
        created_at: Time(row.get(16)?),
        archived_at: row.get::<Option<u64>>(17)?.map(Time),
        terms_version: row.get(18)?,
        visits: row.get(19)?,
        game: GameId(row.get(20)?),
    })
}

fn placer(row: Columns) -> Stored<PlacerRow> {
    let position = ChunkPos::new(row.get(0)?, row.get(1)?, row.get(2)?);
    Ok(PlacerRow { position, players: row.json(3)?, cells: row.get(4)? })
}

#[async_trait]
impl OwnedZones for SqlTx {
    async fn owned_zone(&mut self, id: OwnedZoneId) -> Stored<Option<OwnedZoneRow>> {
        self.first(query(concat!(select_zones!(), " WHERE id = ?")).bind(int(id.0)), owned_zone).await
    }

    async fn is_occupied(&mut self, [x, y]: [i32; 2]) -> Stored<bool> {
        let sql =
            "SELECT count(*) FROM owned_zones WHERE coord_x = ? AND coord_y = ? AND archived_at IS NULL";
        Ok(self.number(query(sql).bind(x).bind(y)).await? > 0)
    }

    async fn find_zones(&mut self, filter: &ZoneFilter, span: Span) -> Stored<(Vec<OwnedZoneRow>, u64)> {
        let number = |player: Option<PlayerId>| player.map(|player| int(player.0));
        let filtered = |sql: &'static str| {
            let seen = query(sql).bind(filter.sees_all).bind(number(filter.viewer));
            seen.bind(number(filter.owner)).bind(filter.search.clone()).bind(filter.tier.clone())
        };
        let paged = |sql| filtered(sql).bind(int(span.limit)).bind(int(span.offset));
        let page = match &filter.order {
            ZoneOrder::Newest => paged(page_by!("id DESC")),
            ZoneOrder::Name => paged(page_by!("search_key, id")),
            ZoneOrder::Nearest([x, y]) => paged(page_by!(
                "CAST(coord_x - ?8 AS DOUBLE PRECISION) * (coord_x - ?8)
                    + CAST(coord_y - ?9 AS DOUBLE PRECISION) * (coord_y - ?9), id"
            ))
            .bind(*x)
            .bind(*y),
            ZoneOrder::Busiest(players) => {
                let sql = concat!(
                    "WITH busy (busy_id, players) AS MATERIALIZED each(?8, INTEGER, INTEGER) ",
                    select_zones!(),
                    " LEFT JOIN busy ON busy_id = id",
                    matching!(),
                    " ORDER BY coalesce(players, 0) DESC, visits DESC, id DESC LIMIT ?6 OFFSET ?7"
                );
                paged(sql).bind(set(players.iter().map(|&(zone, players)| (zone.0, players)))?)
            }
        };
        let rows = self.all(page, owned_zone).await?;
        Ok((rows, self.number(filtered(concat!("SELECT count(*) FROM owned_zones", matching!()))).await?))
    }

    async fn placers(&mut self, zone: OwnedZoneId, chunks: &[ChunkPos]) -> Stored<Vec<PlacerRow>> {
        let sql = "SELECT x, y, z, players, cells FROM each(?, INTEGER, INTEGER, INTEGER, INTEGER) AS wanted
            CROSS JOIN zone_placers WHERE (zone_id, x, y, z) = (c0, c1, c2, c3)";
        self.all_of(sql, chunks.iter().map(|at| (zone.0, at.x, at.y, at.z)).collect(), placer).await
    }
}

#[async_trait]
impl OwnedZonesMut for SqlTx {
    async fn put_owned_zone(&mut self, zone: &OwnedZoneRow) -> Stored<()> {
        let sql =
            "INSERT INTO owned_zones VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1, 0, ?)
            ON CONFLICT (id) DO UPDATE SET owner_id = excluded.owner_id, name = excluded.name,
                description = excluded.description, search_key = excluded.search_key,
                visibility = excluded.visibility, everyone_builds = excluded.everyone_builds,
                max_players = excluded.max_players, hosting = excluded.hosting, settings = excluded.settings,
                textures = excluded.textures, archived_at = excluded.archived_at";
        let put = query(sql)
            .bind(int(zone.id.0))
            .bind(int(zone.owner.0))
            .bind(&zone.name)
            .bind(&zone.description)
            .bind(&zone.search_key)
            .bind(&zone.tier)
            .bind(json(&zone.size)?)
            .bind(int(zone.block_limit))
            .bind(zone.coord[0])
            .bind(zone.coord[1])
            .bind(json(&zone.visibility)?)
            .bind(zone.everyone_builds)
            .bind(zone.max_players)
            .bind(json(&zone.hosting)?)
            .bind(json(&zone.settings)?)
            .bind(json(&zone.textures)?)
            .bind(int(zone.created_at.0))
            .bind(zone.archived_at.map(|at| int(at.0)))
            .bind(int(zone.game.0));
        self.run(put).await.map(drop)
    }

    async fn amend_terms(&mut self, id: OwnedZoneId) -> Stored<()> {
        let sql = "UPDATE owned_zones SET terms_version = terms_version + 1 WHERE id = ?";
        self.run(query(sql).bind(int(id.0))).await.map(drop)
    }

    async fn count_visit(&mut self, id: OwnedZoneId) -> Stored<()> {
        self.run(query("UPDATE owned_zones SET visits = visits + 1 WHERE id = ?").bind(int(id.0)))
            .await
            .map(drop)
    }

    async fn put_placers(&mut self, zone: OwnedZoneId, rows: &[PlacerRow]) -> Stored<()> {
        for PlacerRow { position: at, players, cells } in rows {
            let keyed = |sql: &'static str| query(sql).bind(int(zone.0)).bind(at.x).bind(at.y).bind(at.z);
            let put = if players.is_empty() {
                keyed("DELETE FROM zone_placers WHERE zone_id = ? AND x = ? AND y = ? AND z = ?")
            } else {
                let sql = "INSERT INTO zone_placers VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                    ON CONFLICT (zone_id, x, y, z) DO UPDATE SET players = ?5, cells = ?6";
                keyed(sql).bind(json(players)?).bind(cells)
            };
            self.run(put).await?;
        }
        Ok(())
    }
}
