//! Keeping the asset store in step with the durable one, whatever fails between them.
//!
//! A claim is an expiring row that pins some content. An upload adds one before it writes, and a zone that deletes an
//! asset leaves one behind. Content is removed only under a removal's claim, which is added when there is no holder
//! and no other claim, and which uploads wait for. No transaction waits for the asset store, so one that is away
//! holds up no commit.

use std::time::Duration;

use hexshard_protocol::Code;
use tokio::io::AsyncRead;

use crate::context::Context;
use crate::refusals::{ServiceResult, refuse};
use crate::store::Stored;
use crate::store::assets::{AssetId, REMOVE_PATIENCE};
use crate::store::durable::Tx;
use crate::store::durable::assets::{ClaimRow, REMOVAL};
use crate::system::clock::Time;
use crate::system::random;

/// How long the asset store has to take a file that has arrived.
const PUT_PATIENCE: Duration = Duration::from_secs(600);
const SWEEP_BATCH: u64 = 100;
/// Long enough for a removal that was given up to have happened or not.
const REMOVAL_LASTS: Duration = REMOVE_PATIENCE.saturating_mul(3);
const REMOVAL_POLL: Duration = Duration::from_millis(50);

pub(crate) async fn stake(tx: &mut dyn Tx, asset: AssetId, lasts: Duration) -> Stored<ClaimRow> {
    let claim = ClaimRow { asset, token: random::token() };
    tx.add_claim(&claim, Time::now() + lasts).await?;
    Ok(claim)
}

/// For [`put`], once the transaction has committed.
pub(crate) async fn stake_for_put(tx: &mut dyn Tx, asset: AssetId) -> Stored<ClaimRow> {
    stake(tx, asset, PUT_PATIENCE).await
}

/// Stores the content, and gives a transaction in which the claim has ended and its holder must be added.
pub(crate) async fn put(
    cx: &Context,
    claim: &ClaimRow,
    content: impl AsyncRead + Unpin,
) -> ServiceResult<Box<dyn Tx>> {
    outwait_removal(cx, claim).await?;
    cx.assets.put(&claim.asset, content).await?;
    let mut tx = cx.durable.write().await?;
    if !tx.remove_claim(claim).await? {
        return refuse(Code::Unavailable, "the asset store took too long: try again");
    }
    Ok(tx)
}

/// No new removal can begin while the claim stands.
async fn outwait_removal(cx: &Context, claim: &ClaimRow) -> Stored<()> {
    loop {
        if !cx.durable.peek().await?.is_being_removed(&claim.asset, Time::now()).await? {
            return Ok(());
        }
        tokio::time::sleep(REMOVAL_POLL).await;
    }
}

/// A failure is only logged, as a claim stays for the sweep.
pub(crate) async fn release(cx: &Context, claim: &ClaimRow) {
    if let Err(error) = try_release(cx, claim).await {
        tracing::warn!(%error, asset = %claim.asset, "unused content stays in the asset store for now");
    }
}

async fn try_release(cx: &Context, claim: &ClaimRow) -> Stored<()> {
    let mut tx = cx.durable.write().await?;
    tx.remove_claim(claim).await?;
    if tx.is_held_or_claimed(&claim.asset).await? {
        return tx.commit().await;
    }
    let removal = ClaimRow { asset: claim.asset.clone(), token: format!("{REMOVAL}{}", random::token()) };
    tx.add_claim(&removal, Time::now() + REMOVAL_LASTS).await?;
    tx.commit().await?;
    cx.assets.remove(&removal.asset).await?;
    let mut tx = cx.durable.write().await?;
    tx.remove_claim(&removal).await?;
    tx.commit().await
}

/// Finishes what a crash or a failing store cut short.
pub(crate) async fn sweep(cx: &Context) -> ServiceResult<()> {
    let expired = cx.durable.peek().await?.expired_claims(Time::now(), SWEEP_BATCH).await?;
    for claim in &expired {
        // A removal that fails would keep uploads of the content waiting.
        cx.assets.probe().await?;
        release(cx, claim).await;
    }
    Ok(())
}
