//! A player whom a server has sent to another zone, and who then cannot get in. They go back to where they were.

use hexshard_protocol::api::Join;
use hexshard_protocol::{Code, PlayerId, Refusal, ZoneId};

use super::{join, portals};
use crate::accounts::credentials::Requester;
use crate::commit::teleports::Teleport;
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::registry::starts;
use crate::store::durable::{AdminRow, PlayerRow, ReadTx};
use crate::store::expiring;
use crate::system::clock::Time;
use crate::worlds::avatars;
use crate::worlds::zone_info::ZoneInfo;

/// As [`join::anywhere`], which is how a client follows a teleport or a portal.
pub(crate) async fn join_or_turn_back(cx: &Context, by: Requester) -> ServiceResult<Join> {
    if let Some(join) = portals::follow(cx, by).await? {
        return Ok(join);
    }
    match join::anywhere(cx, by).await {
        Err(refusal) if turn_back(cx, by.player, &refusal).await? => join::anywhere(cx, by).await,
        answer => answer,
    }
}

/// The player with their teleport and its destination, if they have not arrived since.
async fn in_transit(
    tx: &mut dyn ReadTx,
    id: PlayerId,
) -> ServiceResult<Option<(PlayerRow, Teleport, ZoneId)>> {
    let Some(teleport) = expiring::read::<Teleport>(tx, id.to_string()).await? else { return Ok(None) };
    let Some(player) = tx.player(id).await? else { return Ok(None) };
    let to = player.zone.filter(|&to| player.epoch == teleport.epoch && to != teleport.from);
    Ok(to.map(|to| (player, teleport, to)))
}

/// Says whether it did.
async fn turn_back(cx: &Context, id: PlayerId, refusal: &Refusal) -> ServiceResult<bool> {
    if !matches!(refusal.code, Code::ZoneFull | Code::NoServer) {
        return Ok(false);
    }
    let Some((.., to)) = in_transit(&mut *cx.durable.peek().await?, id).await? else { return Ok(false) };
    // A server that is only slow to start is worth the wait.
    if refusal.code == Code::NoServer && starts::ensure(cx, &ZoneInfo::find(cx, to).await?, None).await? {
        return Ok(false);
    }
    let mut tx = cx.durable.write().await?;
    let Some((mut player, Teleport { from, saved, .. }, _)) = in_transit(&mut *tx, id).await? else {
        return Ok(false);
    };
    let Some((_, mut state)) = tx.states(&[id]).await?.pop() else { return Ok(false) };
    if let Some((place, home)) = saved {
        (state.zone_id, state.body, state.home) = (place.zone_id, place.body, home);
    } else {
        let zone_info = ZoneInfo::served(cx, &mut *tx, from).await?;
        (state.zone_id, state.body) =
            (from, avatars::body(&zone_info.geometry(), &avatars::arrival(&zone_info, None).avatar)?);
    }
    tx.put_states(&[(id, state)]).await?;
    // They count as reconnecting, so they may use the seats that newcomers cannot.
    let now = Time::now();
    (player.zone, player.resume_until) = (Some(from), now + cx.timings().seat);
    let detail = format!("{} is back in {from}: {}", player.name, refusal.message);
    tx.update_players(&[player]).await?;
    let (action, target) = ("teleport_failed".into(), id.to_string());
    tx.log_admin(&AdminRow { at: now, action, target, detail, address: String::new() }).await?;
    tx.commit().await?;
    Ok(true)
}
