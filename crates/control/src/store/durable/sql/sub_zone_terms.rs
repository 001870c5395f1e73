//! Sub-zones with the builders of their running leases.

use async_trait::async_trait;
use hexshard_protocol::api::SubZoneOutline;
use hexshard_protocol::{OwnedZoneId, PlayerId, SubZoneId};
use hexshard_world::Cuboid;

use super::columns::Columns;
use super::statement::{int, query};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::sub_zone_terms::{SubZoneBuilders, SubZoneTerms};

fn sub_zone(row: Columns) -> Stored<SubZoneTerms> {
    let (Cuboid { min, max }, tenant) = (row.json(2)?, row.get::<Option<u64>>(3)?.map(PlayerId));
    let outline = SubZoneOutline {
        id: SubZoneId(row.get(0)?),
        name: row.get(1)?,
        min,
        max,
        is_leased: tenant.is_some(),
        tenant_id: tenant,
    };
    Ok(SubZoneTerms { outline, builders: tenant.into_iter().chain(row.json::<Vec<_>>(4)?).collect() })
}

#[async_trait]
impl SubZoneBuilders for SqlTx {
    async fn sub_zone_terms(&mut self, zone: OwnedZoneId) -> Stored<Vec<SubZoneTerms>> {
        let sql = "SELECT sub_zones.id, name, cells, tenant_id, coalesce(builders, '[]') FROM sub_zones
            LEFT JOIN leases ON sub_zone_id = sub_zones.id AND ended_at IS NULL
            WHERE sub_zones.zone_id = ? ORDER BY sub_zones.id";
        self.all(query(sql).bind(int(zone.0)), sub_zone).await
    }
}
