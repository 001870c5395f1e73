//! Which zones hold which assets.

use async_trait::async_trait;
use hexshard_protocol::OwnedZoneId;
use serde::{Deserialize, Serialize};

use super::Span;
use crate::store::Stored;
use crate::store::assets::AssetId;
use crate::system::clock::Time;

/// Begins the token of a claim under which content is taken out of the asset store.
pub(crate) const REMOVAL: &str = "removal ";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct AssetRow {
    pub(crate) zone: OwnedZoneId,
    pub(crate) id: AssetId,
    pub(crate) name: Option<String>,
    pub(crate) bytes: u64,
    pub(crate) image: Option<Image>,
    pub(crate) created_at: Time,
}

/// What a raster image's first bytes say of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Image {
    pub(crate) content_type: String,
    pub(crate) width: u32,
    pub(crate) height: u32,
}

/// Keeps content in the asset store though no zone may hold it, and has it looked at again once it expires.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ClaimRow {
    pub(crate) asset: AssetId,
    pub(crate) token: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct AssetUsage {
    pub(crate) count: u64,
    pub(crate) bytes: u64,
}

#[async_trait]
pub(crate) trait Assets: Send {
    async fn asset(&mut self, zone: OwnedZoneId, id: &AssetId) -> Stored<Option<AssetRow>>;
    /// Newest first.
    async fn zone_assets(&mut self, zone: OwnedZoneId, span: Span) -> Stored<Vec<AssetRow>>;
    async fn asset_usage(&mut self, zone: OwnedZoneId) -> Stored<AssetUsage>;
    /// A row for each zone that holds the content.
    async fn asset_holders(&mut self, id: &AssetId) -> Stored<Vec<AssetRow>>;
    /// The first content in order of id that some zone holds, or that is a game file whose record's number is at least this.
    async fn asset_after(&mut self, after: Option<&AssetId>, least_number: u64) -> Stored<Option<AssetId>>;
    /// Each zone and id where the zone's textures name an asset that is not one of its images.
    async fn stray_textures(&mut self) -> Stored<Vec<(OwnedZoneId, String)>>;
    async fn expired_claims(&mut self, now: Time, limit: u64) -> Stored<Vec<ClaimRow>>;
    /// Whether it has a [`REMOVAL`] claim that has not expired.
    async fn is_being_removed(&mut self, id: &AssetId, now: Time) -> Stored<bool>;
    async fn is_held_or_claimed(&mut self, id: &AssetId) -> Stored<bool>;
}

#[async_trait]
pub(crate) trait AssetsMut: Send {
    async fn add_asset(&mut self, asset: &AssetRow) -> Stored<()>;
    async fn remove_asset(&mut self, zone: OwnedZoneId, id: &AssetId) -> Stored<()>;
    async fn add_claim(&mut self, claim: &ClaimRow, expires_at: Time) -> Stored<()>;
    /// Whether it was there.
    async fn remove_claim(&mut self, claim: &ClaimRow) -> Stored<bool>;
}
