//! Waking idle zones: any for a timer, and hexes for their mail too.
//!
//! Rounds go by the durable store alone, so neither a restart nor a server that ends at the wrong moment
//! strands anything.

use std::time::Duration;

use hexshard_protocol::ZoneId;

use super::starts;
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::system::clock::Time;
use crate::worlds::zone_info::ZoneInfo;

const PERIOD: Duration = Duration::from_millis(500);
/// Any more wait for the next round.
const ZONES_PER_ROUND: u64 = 256;

/// A round that fails has been logged, and the next one tries again.
pub(crate) async fn keep(cx: &Context) {
    let mut after = None;
    loop {
        tokio::time::sleep(PERIOD).await;
        after = round(cx, after).await.unwrap_or(after);
    }
}

/// Gives the zone after which the next round goes on.
async fn round(cx: &Context, after: Option<ZoneId>) -> ServiceResult<Option<ZoneId>> {
    let zones = cx.durable.peek().await?.zones_to_wake(Time::now(), after, ZONES_PER_ROUND).await?;
    for &zone in &zones {
        let zone_info = ZoneInfo::served(cx, &mut *cx.durable.peek().await?, zone).await;
        // A zone that cannot be read, as when its world's map is lost, must not hold up those after it.
        if let Ok(zone_info) = zone_info {
            starts::ensure(cx, &zone_info, None).await?;
        }
    }
    Ok(zones.last().copied().filter(|_| zones.len() as u64 == ZONES_PER_ROUND))
}
