//! Assets as the API shows them.

use hexshard_protocol::api::{Asset, Pagination};
use serde::Serialize;
use utoipa::ToSchema;

use crate::requests::paging::Page;
use crate::settings::Limits;
use crate::store::durable::assets::{AssetRow, AssetUsage};

impl From<AssetRow> for Asset {
    fn from(AssetRow { id, name, bytes, image, created_at, .. }: AssetRow) -> Self {
        let (width, height) = image.as_ref().map(|image| (image.width, image.height)).unzip();
        let content_type =
            image.map_or_else(|| "application/octet-stream".into(), |image| image.content_type);
        Self { id: id.to_string(), name, bytes, content_type, width, height, created_at: created_at.into() }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct AssetList {
    /// Newest first.
    assets: Vec<Asset>,
    /// Of all the zone's assets.
    used_bytes: u64,
    quota_bytes: u64,
    pagination: Pagination,
}

impl AssetList {
    pub(super) fn new(rows: Vec<AssetRow>, usage: AssetUsage, page: Page, limits: &Limits) -> Self {
        Self {
            assets: rows.into_iter().map(Asset::from).collect(),
            used_bytes: usage.bytes,
            quota_bytes: limits.zone_asset_bytes as u64,
            pagination: page.of(usage.count),
        }
    }
}
