//! Starting a hex on a node.

use hexshard_protocol::api::{ControlEvent, Hosting, World};
use hexshard_protocol::{NodeId, ZoneId};

use crate::clock::Time;
use crate::context::Context;
use crate::refusals::Answer;
use crate::store::live::{Start, Topic};
use crate::worlds;

/// Sees to it that the zone has a server or is getting one. False if nothing can start it.
pub(crate) async fn ensure(
    cx: &Context,
    world: &World,
    zone_id: ZoneId,
    avoid: Option<NodeId>,
) -> Answer<bool> {
    if world.hosting == Hosting::External {
        return Ok(false);
    }
    let start = cx.live.claim_start(zone_id, avoid, Time::now()).await?;
    if let Start::Placed(node) = start {
        tracing::debug!(zone = %zone_id, %node, "starting a hex");
        cx.live.publish(Topic::Node(node), ControlEvent::Start { zone_id }).await?;
    }
    Ok(start != Start::NoNode)
}

/// Gives the starts that a node will not make to other nodes.
pub(crate) async fn take_from(cx: &Context, node: NodeId) -> Answer<()> {
    for zone in cx.live.release_starts(node, Time::now()).await? {
        ensure(cx, &*worlds::of_zone(cx, zone).await?, zone, Some(node)).await?;
    }
    Ok(())
}
