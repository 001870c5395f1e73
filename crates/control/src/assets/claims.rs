//! Keeping the asset store in step with the durable one, whatever fails between them.
//!
//! Content is put only under a claim, and a zone lets go of it only by leaving one. Content is removed only
//! inside a write transaction that finds no holder and no claim, so no upload can come between the two.

use std::time::Duration;

use crate::clock::Time;
use crate::context::Context;
use crate::random;
use crate::refusals::Answer;
use crate::store::Stored;
use crate::store::assets::AssetId;
use crate::store::durable::Tx;
use crate::store::durable::assets::ClaimRow;

const SWEEP_BATCH: u64 = 100;

pub(super) async fn stake(tx: &mut dyn Tx, asset: AssetId, lasts: Duration) -> Stored<ClaimRow> {
    let claim = ClaimRow { asset, token: random::token() };
    tx.add_claim(&claim, Time::now() + lasts).await?;
    Ok(claim)
}

/// A failure is only logged, as the claim stays for the sweep.
pub(super) async fn release(cx: &Context, claim: &ClaimRow) {
    let release = async {
        let mut tx = cx.durable.write().await?;
        tx.remove_claim(claim).await?;
        if !tx.is_held_or_claimed(&claim.asset).await? {
            cx.assets.remove(&claim.asset).await?;
        }
        tx.commit().await
    };
    if let Err(error) = release.await {
        tracing::warn!(%error, asset = %claim.asset, "unused content stays in the asset store for now");
    }
}

/// Finishes what a crash or a failing store cut short.
pub(crate) async fn sweep(cx: &Context) -> Answer<()> {
    let expired = cx.durable.peek().await?.expired_claims(Time::now(), SWEEP_BATCH).await?;
    for claim in &expired {
        release(cx, claim).await;
    }
    Ok(())
}
