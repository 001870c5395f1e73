//! Joins, and where each kind leads. One costs a few reads, a step in the live store and a signature, and writes nothing durable.

use std::sync::Arc;

use hexshard_protocol::api::{Join, Portal, World};
use hexshard_protocol::{Code, PlayerId, Refusal, ServerId, WorldId, ZoneId};

use super::no_seat::explain;
use super::visitor::Visitor;
use crate::access;
use crate::accounts::credentials::Requester;
use crate::context::Context;
use crate::refusals::{ServiceResult, refuse, require};
use crate::store::durable::{PlayerRow, ReadTx};
use crate::worlds::zone_info::ZoneInfo;
use crate::worlds::{self, catalogue};

pub(super) enum JoinTarget {
    World(Arc<World>),
    Zone(ZoneInfo),
}

/// A join that a server makes. Where another would wait, it says for which zone.
pub(super) async fn at_once(
    cx: &Context,
    goal: JoinTarget,
    player: PlayerId,
) -> ServiceResult<Result<Join, (ZoneId, Refusal)>> {
    let mut visitor = Visitor::for_server(cx, player).await?;
    let join = match goal {
        JoinTarget::World(world) => {
            visitor.check_way_in(cx, &world).await?;
            visitor.join_world(cx, world).await
        }
        JoinTarget::Zone(zone_info) => {
            let rights = visitor.rights(cx, &zone_info).await?;
            visitor.join(cx, &zone_info, rights).await
        }
    };
    match (join, visitor.shut_out()) {
        (Err(refusal), Some((zone, no_seat))) if matches!(refusal.code, Code::NoServer | Code::ZoneFull) => {
            Ok(Err((zone, explain(no_seat, zone))))
        }
        (join, _) => join.map(Ok),
    }
}

pub(crate) async fn zone(
    cx: &Context,
    zone: ZoneId,
    by: Requester,
    friend: Option<PlayerId>,
) -> ServiceResult<Join> {
    let zone_info = ZoneInfo::find(cx, zone).await?;
    let mut visitor = Visitor::new(cx, by).await?;
    let rights = visitor.rights(cx, &zone_info).await?;
    if let Some(friend) = friend {
        require(zone_info.as_owned().is_some(), "a hex has one server, so friend is only for owned zones")?;
        visitor.choose_instance(instance_of(cx, zone, by.player, friend).await?);
    }
    visitor.join(cx, &zone_info, rights).await
}

pub(crate) async fn world(cx: &Context, world: WorldId, by: Requester) -> ServiceResult<Join> {
    let world = worlds::find(cx, world).await?;
    let mut visitor = Visitor::new(cx, by).await?;
    visitor.check_way_in(cx, &world).await?;
    visitor.join_world(cx, world).await
}

/// The game has allowed it, so it may lead to any hex.
pub(super) async fn through(cx: &Context, portal: &Portal, by: Requester) -> ServiceResult<Join> {
    let mut visitor = Visitor::new(cx, by).await?;
    match ZoneInfo::find(cx, portal.zone_id).await? {
        ZoneInfo::Hex(world, _) if portal.position.is_none() => visitor.join_world(cx, world).await,
        hex @ ZoneInfo::Hex(..) => visitor.join(cx, &hex, access::HEX_RIGHTS).await,
        owned => {
            let rights = visitor.rights(cx, &owned).await?;
            visitor.join(cx, &owned, rights).await
        }
    }
}

/// To the owned zone that the player is in or left while they may enter it, else to their last world unless that has
/// closed, else to the default one.
pub(crate) async fn anywhere(cx: &Context, by: Requester) -> ServiceResult<Join> {
    let mut visitor = Visitor::new(cx, by).await?;
    if let Some(zone @ ZoneId::Owned(_)) = visitor.player().zone {
        let zone_info = ZoneInfo::served(cx, &mut *cx.durable.peek().await?, zone).await?;
        match visitor.rights(cx, &zone_info).await {
            Err(refusal) if matches!(refusal.code, Code::Forbidden | Code::Banned) => {}
            rights => return visitor.join(cx, &zone_info, rights?).await,
        }
    }
    let world = world_to_return_to(cx, &mut *cx.durable.peek().await?, visitor.player()).await?;
    match async { visitor.join_world(cx, worlds::find(cx, world).await?).await }.await {
        // The world has closed or gone meanwhile. Clients take these refusals as final, so they must be of the last resort.
        Err(refusal) if matches!(refusal.code, Code::Forbidden | Code::NotFound) => {
            if world_to_return_to(cx, &mut *cx.durable.peek().await?, visitor.player()).await? == world {
                return Err(refusal);
            }
            refuse(Code::NoServer, format!("{}: join again", refusal.message))
        }
        answer => answer,
    }
}

async fn world_to_return_to(cx: &Context, tx: &mut dyn ReadTx, player: &PlayerRow) -> ServiceResult<WorldId> {
    if let Some(id) = access::last_world(tx, player).await?
        && worlds::lookup_without_map(cx, tx, id).await?.is_some_and(|world| catalogue::is_joinable(&world))
    {
        return Ok(id);
    }
    catalogue::for_newcomers(cx, tx).await
}

async fn instance_of(
    cx: &Context,
    zone: ZoneId,
    player: PlayerId,
    friend: PlayerId,
) -> ServiceResult<ServerId> {
    let mut tx = cx.durable.peek().await?;
    if tx.friends_among(player, &[friend]).await?.is_empty() {
        return refuse(Code::Forbidden, format!("player {friend} is not your friend"));
    }
    let holder = tx.player(friend).await?.and_then(|friend| friend.holder);
    let instance = tx.zone_servers(zone).await?.into_iter().find(|server| Some(server.id) == holder);
    instance.map_or_else(
        || refuse(Code::PlayerOffline, format!("player {friend} is not in zone {zone}")),
        |it| Ok(it.id),
    )
}
