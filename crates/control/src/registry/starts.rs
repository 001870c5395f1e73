//! Starting a zone: on a node, or else through a claim.

use std::net::IpAddr;

use hexshard_protocol::api::{ControlEvent, Hosting};
use hexshard_protocol::{NodeId, ZoneId};

use super::claims::{self, Progress};
use crate::context::Context;
use crate::refusals::{ServiceResult, not_found};
use crate::requests::rates::{self, Meter};
use crate::store::live::{Start, Topic};
use crate::system::clock::Time;
use crate::worlds::zone_info::ZoneInfo;

/// Sees to it that the zone has a server or is getting one: for an owned zone, one with room. False if nothing
/// can start it.
pub(crate) async fn ensure(cx: &Context, zone_info: &ZoneInfo, avoid: Option<NodeId>) -> ServiceResult<bool> {
    Ok(advance(cx, zone_info, avoid).await? != Progress::Impossible)
}

/// As [`ensure`], for a join. Only a start that it causes counts against the address.
pub(crate) async fn ensure_for(
    cx: &Context,
    zone_info: &ZoneInfo,
    address: Option<IpAddr>,
) -> ServiceResult<bool> {
    let Some(address) = address else { return ensure(cx, zone_info, None).await };
    rates::check(cx, Meter::Starts, address).await?;
    let progress = advance(cx, zone_info, None).await?;
    if progress == Progress::Begun {
        rates::spend(cx, Meter::Starts, address).await?;
    }
    Ok(progress != Progress::Impossible)
}

async fn advance(cx: &Context, zone_info: &ZoneInfo, avoid: Option<NodeId>) -> ServiceResult<Progress> {
    let zone_id = zone_info.id();
    if !zone_info.is_open() {
        return Ok(Progress::Impossible);
    }
    if zone_info.hosting() == Hosting::External {
        return claims::ensure(cx, zone_info).await;
    }
    let start = cx.live.claim_start(zone_id, avoid, Time::now()).await?;
    if let Start::Placed(node) = start {
        tracing::debug!(zone = %zone_id, %node, "starting a zone");
        cx.live.publish(Topic::Node(node), ControlEvent::Start { zone_id }).await?;
    }
    Ok(match start {
        Start::Placed(_) => Progress::Begun,
        Start::UnderWay => Progress::UnderWay,
        Start::NoNode => Progress::Impossible,
    })
}

/// For a zone that has had a server or a start, and may have been archived meanwhile.
pub(crate) async fn again(cx: &Context, zone: ZoneId, avoid: Option<NodeId>) -> ServiceResult<()> {
    let zone_info = ZoneInfo::lookup_without_map(cx, &mut *cx.durable.peek().await?, zone).await?;
    ensure(cx, &zone_info.ok_or_else(|| not_found("zone", zone))?, avoid).await.map(drop)
}

/// Gives the starts that a node will not make to other nodes.
pub(crate) async fn take_from(cx: &Context, node: NodeId) -> ServiceResult<()> {
    for zone in cx.live.release_starts(node, Time::now()).await? {
        again(cx, zone, Some(node)).await?;
    }
    Ok(())
}
