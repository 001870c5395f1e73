//! Which images may stand for a zone's blocks.

use hexshard_protocol::{Code, OwnedZoneId};

use crate::refusals::{ServiceResult, refuse};
use crate::store::durable::ReadTx;

/// Every visitor unpacks a texture, at four bytes a pixel.
const MAX_TEXTURE_SIDE: u32 = 2048;

/// A texture must be one of the zone's own images.
pub(super) async fn check(tx: &mut dyn ReadTx, zone: OwnedZoneId, block: u16, id: &str) -> ServiceResult<()> {
    let asset = match id.parse() {
        Ok(id) => tx.asset(zone, &id).await?,
        Err(_) => None,
    };
    let problem = match asset.map(|asset| asset.image) {
        None => "is not an asset of this zone: upload it first".into(),
        Some(None) => "is not a PNG, JPEG, GIF or WebP image".into(),
        Some(Some(image)) if image.width.max(image.height) > MAX_TEXTURE_SIDE => {
            format!(
                "is {}×{} pixels, and a side may be {MAX_TEXTURE_SIDE} at most",
                image.width, image.height
            )
        }
        Some(Some(_)) => return Ok(()),
    };
    refuse(Code::BadTexture, format!("the texture of block {block} {problem}"))
}
