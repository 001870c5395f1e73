//! Taking in an asset.

use hexshard_protocol::api::Asset;
use hexshard_protocol::{Code, OwnedZoneId, ZoneId};
use imagesize::ImageType;

use super::claims;
use crate::access::permissions::Permission;
use crate::access::{self, Actor};
use crate::capacity::spool::{Incoming, Spool};
use crate::context::Context;
use crate::names;
use crate::refusals::{ServiceResult, refuse};
use crate::settings::Limits;
use crate::store::durable::assets::{AssetRow, ClaimRow, Image};
use crate::store::durable::{Party, ReadTx};
use crate::system::clock::Time;
use crate::zones::request::Request;

const MAX_NAME_CHARS: usize = 128;
/// A JPEG gives its size after its metadata.
const HEADER_BYTES: u64 = 1 << 20;

/// Content that the zone holds already changes nothing, and gets the asset as it is.
pub(crate) async fn upload(
    cx: &Context,
    mut request: Request,
    zone: OwnedZoneId,
    name: Option<String>,
    body: impl Incoming,
) -> ServiceResult<Asset> {
    access::permit(&mut *cx.durable.peek().await?, request.actor, zone, Permission::ManageAssets).await?;
    let name = name.map(|name| names::check(&name, 1..=MAX_NAME_CHARS)).transpose()?;
    cx.assets.probe().await?;
    let permit = cx.transfers.permit(Party::Zone(ZoneId::Owned(zone)))?;
    let mut spool = permit.receive(body).await?;
    let image = image_of(&spool.read(HEADER_BYTES).await?);
    let row = AssetRow { zone, id: spool.id(), name, bytes: spool.bytes(), image, created_at: Time::now() };

    let mut tx = cx.durable.write().await?;
    if let Some(asset) = request.retry.stored_reply(&mut *tx, &(&row.id, &row.name)).await? {
        return Ok(asset);
    }
    held_or_room(&mut *tx, request.actor, &row, cx.limits()).await?;
    let claim = claims::stake_for_put(&mut *tx, row.id.clone()).await?;
    tx.commit().await?;

    let stored = store(cx, request, row, spool, &claim).await;
    if stored.is_err() {
        claims::release(cx, &claim).await;
    }
    stored
}

/// Content is put even if the store has it: that mends a damaged copy, and the time taken tells nobody what
/// other zones hold.
async fn store(
    cx: &Context,
    request: Request,
    row: AssetRow,
    mut spool: Spool,
    claim: &ClaimRow,
) -> ServiceResult<Asset> {
    let mut tx = claims::put(cx, claim, spool.rewound().await?).await?;
    let (zone, act) = (row.zone, ("upload_asset", row.id.to_string()));
    // Checked again under the write lock. The earlier check only avoids storing a file that would be refused.
    let asset = match held_or_room(&mut *tx, request.actor, &row, cx.limits()).await? {
        Some(held) => Asset::from(held),
        None => tx.add_asset(&row).await.map(|()| row.into())?,
    };
    request.finish(cx, tx, zone, act, asset).await
}

async fn held_or_room(
    tx: &mut dyn ReadTx,
    actor: Actor,
    new: &AssetRow,
    limits: &Limits,
) -> ServiceResult<Option<AssetRow>> {
    access::permit(tx, actor, new.zone, Permission::ManageAssets).await?;
    if let Some(held) = tx.asset(new.zone, &new.id).await? {
        return Ok(Some(held));
    }
    let (usage, quota) = (tx.asset_usage(new.zone).await?, limits.zone_asset_bytes as u64);
    let problem = if usage.count >= limits.zone_assets {
        format!("the zone holds its limit of {} assets", limits.zone_assets)
    } else if usage.bytes + new.bytes > quota {
        format!("the file has {} bytes, and the zone has used {} of its {quota}", new.bytes, usage.bytes)
    } else {
        return Ok(None);
    };
    refuse(Code::QuotaExceeded, format!("{problem}: delete some first"))
}

/// Only formats that can hold no script.
fn image_of(header: &[u8]) -> Option<Image> {
    let content_type = match imagesize::image_type(header).ok()? {
        ImageType::Png => "image/png",
        ImageType::Jpeg => "image/jpeg",
        ImageType::Gif => "image/gif",
        ImageType::Webp => "image/webp",
        _ => return None,
    };
    let size = imagesize::blob_size(header).ok()?;
    let side = |pixels: usize| u32::try_from(pixels).ok().filter(|&pixels| pixels > 0);
    Some(Image { content_type: content_type.into(), width: side(size.width)?, height: side(size.height)? })
}
