//! Files that an owned zone holds. Whoever may enter the zone may read them.

pub(crate) mod claims;
mod upload;
mod view;

use std::ops::Range;
use std::time::Duration;

pub(crate) use claims::sweep;
use hexshard_protocol::{Code, OwnedZoneId};
pub(crate) use upload::upload;
pub(crate) use view::AssetList;

use crate::access::permissions::Permission;
use crate::access::{self, Actor};
use crate::context::Context;
use crate::refusals::{ServiceResult, not_found, refuse};
use crate::requests::paging::Page;
use crate::store::StoreError;
use crate::store::assets::{AssetId, Content};
use crate::store::durable::assets::AssetRow;
use crate::zones::request::Request;

pub(crate) async fn list(
    cx: &Context,
    actor: Actor,
    zone: OwnedZoneId,
    page: Page,
) -> ServiceResult<AssetList> {
    let mut tx = cx.durable.snapshot().await?;
    access::enter(&mut *tx, actor, zone).await?;
    let (rows, usage) = (tx.zone_assets(zone, page.span()).await?, tx.asset_usage(zone).await?);
    Ok(AssetList::new(rows, usage, page, cx.limits()))
}

pub(crate) async fn find(
    cx: &Context,
    actor: Actor,
    zone: OwnedZoneId,
    id: &AssetId,
) -> ServiceResult<AssetRow> {
    let mut tx = cx.durable.peek().await?;
    access::enter(&mut *tx, actor, zone).await?;
    tx.asset(zone, id).await?.ok_or_else(|| not_found("asset", id))
}

/// The asset may have been deleted since it was found.
pub(crate) async fn read(
    cx: &Context,
    asset: &AssetRow,
    range: Option<Range<u64>>,
) -> ServiceResult<Content> {
    if let Some(content) = cx.assets.get(&asset.id, range).await? {
        return Ok(content);
    }
    match cx.durable.peek().await?.asset(asset.zone, &asset.id).await? {
        Some(held) if held.created_at == asset.created_at => {
            Err(StoreError::Damaged(format!("asset {} is not in the asset store", asset.id)).into())
        }
        _ => Err(not_found("asset", &asset.id)),
    }
}

pub(crate) async fn delete(
    cx: &Context,
    mut request: Request,
    zone: OwnedZoneId,
    id: AssetId,
) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    if let Some(()) = request.retry.stored_reply(&mut *tx, &()).await? {
        return Ok(());
    }
    let (zone, _) = access::permit(&mut *tx, request.actor, zone, Permission::ManageAssets).await?;
    tx.asset(zone.id, &id).await?.ok_or_else(|| not_found("asset", &id))?;
    if let Some((block, _)) = zone.textures.iter().find(|(_, texture)| *texture == id.as_str()) {
        return refuse(Code::AssetInUse, format!("it is the texture of block {block}: change that first"));
    }
    tx.remove_asset(zone.id, &id).await?;
    let claim = claims::stake(&mut *tx, id, Duration::ZERO).await?;
    request.finish(cx, tx, zone.id, ("delete_asset", claim.asset.to_string()), ()).await?;
    claims::release(cx, &claim).await;
    Ok(())
}
