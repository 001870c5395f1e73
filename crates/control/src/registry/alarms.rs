//! Waking idle hexes for their mail and their timers.
//!
//! Rounds go by the durable store alone, so neither a restart nor a server that ends at the wrong moment
//! strands anything.

use std::time::Duration;

use hexshard_protocol::ZoneId;

use super::starts;
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::system::clock::Time;

const PERIOD: Duration = Duration::from_millis(500);
/// More hexes than this take turns.
const HEXES_PER_ROUND: u64 = 256;

/// A round that fails has been logged, and the next one tries again.
pub(crate) async fn keep(cx: &Context) {
    let mut after = None;
    loop {
        tokio::time::sleep(PERIOD).await;
        after = round(cx, after).await.unwrap_or(after);
    }
}

/// Gives the hex after which the next round goes on.
async fn round(cx: &Context, after: Option<ZoneId>) -> ServiceResult<Option<ZoneId>> {
    let hexes = cx.durable.peek().await?.hexes_to_wake(Time::now(), after, HEXES_PER_ROUND).await?;
    for &hex in &hexes {
        starts::again(cx, hex, None).await?;
    }
    Ok(hexes.last().copied().filter(|_| hexes.len() as u64 == HEXES_PER_ROUND))
}
