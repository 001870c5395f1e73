//! Zones' assets, and claims on their content.

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use hexshard_protocol::OwnedZoneId;

use super::columns::Columns;
use super::statement::{int, query};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::assets::AssetId;
use crate::store::durable::Span;
use crate::store::durable::assets::{AssetRow, AssetUsage, Assets, AssetsMut, ClaimRow, REMOVAL};
use crate::system::clock::Time;

macro_rules! select_assets {
    ($rest:literal) => {
        concat!("SELECT zone_id, id, name, bytes, image, created_at FROM zone_assets ", $rest)
    };
}

fn asset(row: Columns) -> Stored<AssetRow> {
    Ok(AssetRow {
        zone: OwnedZoneId(row.get(0)?),
        id: row.parse(1)?,
        name: row.get(2)?,
        bytes: row.get(3)?,
        image: row.get::<Option<&str>>(4)?.map(serde_json::from_str).transpose()?,
        created_at: Time(row.get(5)?),
    })
}

#[async_trait]
impl Assets for SqlTx {
    async fn asset(&mut self, zone: OwnedZoneId, id: &AssetId) -> Stored<Option<AssetRow>> {
        let find = query(select_assets!("WHERE zone_id = ? AND id = ?"));
        self.first(find.bind(int(zone.0)).bind(id.as_str()), asset).await
    }

    async fn zone_assets(&mut self, zone: OwnedZoneId, span: Span) -> Stored<Vec<AssetRow>> {
        let page = query(select_assets!("WHERE zone_id = ? ORDER BY created_at DESC, id LIMIT ? OFFSET ?"));
        self.all(page.bind(int(zone.0)).bind(int(span.limit)).bind(int(span.offset)), asset).await
    }

    async fn asset_usage(&mut self, zone: OwnedZoneId) -> Stored<AssetUsage> {
        let sums = query(
            "SELECT count(*), CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM zone_assets WHERE zone_id = ?",
        );
        let usage = |row: Columns| Ok(AssetUsage { count: row.get(0)?, bytes: row.get(1)? });
        Ok(self.first(sums.bind(int(zone.0)), usage).await?.unwrap_or_default())
    }

    async fn asset_holders(&mut self, id: &AssetId) -> Stored<Vec<AssetRow>> {
        self.all(query(select_assets!("WHERE id = ?")).bind(id.as_str()), asset).await
    }

    async fn asset_after(&mut self, after: Option<&AssetId>, least_number: u64) -> Stored<Option<AssetId>> {
        let next = query(
            "SELECT id FROM (
                SELECT min(id) AS id FROM zone_assets WHERE id > ?1
                UNION ALL SELECT min(name) FROM game_records
                    WHERE scope = 'game' AND sort = 'file' AND name > ?1 AND number >= ?2
            ) AS firsts WHERE id IS NOT NULL ORDER BY id LIMIT 1",
        );
        self.first(next.bind(after.map_or("", AssetId::as_str)).bind(int(least_number)), |row| row.parse(0))
            .await
    }

    async fn stray_textures(&mut self) -> Stored<Vec<(OwnedZoneId, String)>> {
        let zones = query("SELECT id, textures FROM owned_zones WHERE textures != '{}' ORDER BY id");
        let textures = |row: Columns| Ok((OwnedZoneId(row.get(0)?), row.json::<BTreeMap<u16, String>>(1)?));
        let mut strays = Vec::new();
        for (zone, textures) in self.all(zones, textures).await? {
            let images = query("SELECT id FROM zone_assets WHERE zone_id = ? AND image IS NOT NULL");
            let images: Vec<String> = self.all(images.bind(int(zone.0)), |row| row.get(0)).await?;
            let stray: BTreeSet<_> = textures.into_values().filter(|id| !images.contains(id)).collect();
            strays.extend(stray.into_iter().map(|id| (zone, id)));
        }
        Ok(strays)
    }

    async fn expired_claims(&mut self, now: Time, limit: u64) -> Stored<Vec<ClaimRow>> {
        let find = query("SELECT asset_id, token FROM asset_claims WHERE expires_at <= ? LIMIT ?");
        let claim = |row: Columns| Ok(ClaimRow { asset: row.parse(0)?, token: row.get(1)? });
        self.all(find.bind(int(now.0)).bind(int(limit)), claim).await
    }

    async fn is_being_removed(&mut self, id: &AssetId, now: Time) -> Stored<bool> {
        let sql =
            "SELECT count(*) FROM asset_claims WHERE asset_id = ? AND instr(token, ?) = 1 AND expires_at > ?";
        Ok(self.number(query(sql).bind(id.as_str()).bind(REMOVAL).bind(int(now.0))).await? > 0)
    }

    async fn is_held_or_claimed(&mut self, id: &AssetId) -> Stored<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM zone_assets WHERE id = ?1)
            OR EXISTS (SELECT 1 FROM game_records WHERE scope = 'game' AND sort = 'file' AND name = ?1)
            OR EXISTS (SELECT 1 FROM asset_claims WHERE asset_id = ?1)";
        Ok(self.number(query(sql).bind(id.as_str())).await? > 0)
    }
}

#[async_trait]
impl AssetsMut for SqlTx {
    async fn add_asset(&mut self, asset: &AssetRow) -> Stored<()> {
        let add = query("INSERT INTO zone_assets VALUES (?, ?, ?, ?, ?, ?)")
            .bind(int(asset.zone.0))
            .bind(asset.id.as_str())
            .bind(asset.name.as_deref())
            .bind(int(asset.bytes))
            .bind(asset.image.as_ref().map(serde_json::to_string).transpose()?)
            .bind(int(asset.created_at.0));
        self.run(add).await.map(drop)
    }

    async fn remove_asset(&mut self, zone: OwnedZoneId, id: &AssetId) -> Stored<()> {
        let remove = query("DELETE FROM zone_assets WHERE zone_id = ? AND id = ?");
        self.run(remove.bind(int(zone.0)).bind(id.as_str())).await.map(drop)
    }

    async fn add_claim(&mut self, claim: &ClaimRow, expires_at: Time) -> Stored<()> {
        let add = query("INSERT INTO asset_claims VALUES (?, ?, ?)").bind(claim.asset.as_str());
        self.run(add.bind(&claim.token).bind(int(expires_at.0))).await.map(drop)
    }

    async fn remove_claim(&mut self, claim: &ClaimRow) -> Stored<bool> {
        let remove = query("DELETE FROM asset_claims WHERE asset_id = ? AND token = ?");
        Ok(self.run(remove.bind(claim.asset.as_str()).bind(&claim.token)).await? > 0)
    }
}
