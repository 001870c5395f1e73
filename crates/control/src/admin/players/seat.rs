//! A seat for a teleported player, taken before their server lets go of them.

use hexshard_protocol::api::Hosting;
use hexshard_protocol::{Code, PlayerId};

use crate::context::Context;
use crate::refusals::{ServiceResult, not_found, refuse};
use crate::registry::starts;
use crate::store::live::{Admission, Joiner, NoSeat};
use crate::system::clock::Time;
use crate::worlds::zone_info::ZoneInfo;

/// Reserves the seat that the player's next join will use, or starts the hex. Refused if the hex is full, or if
/// nothing can start it. An offline player is given no seat, as it would lapse before they came.
///
/// A start may write to the durable store, so the caller must not be in a transaction.
pub(super) async fn reserve(cx: &Context, id: PlayerId, zone_info: &ZoneInfo) -> ServiceResult<()> {
    let zone = zone_info.id();
    let player = cx.durable.peek().await?.player(id).await?.ok_or_else(|| not_found("player", id))?;
    if player.holder.is_none() || player.zone == Some(zone) {
        return Ok(());
    }
    let stays =
        |code, why| refuse(code, format!("hex {zone} {why}, so {} stays where they are", player.name));
    let joiner = Joiner { player: id, holder: player.holder, resuming: false, address: None, only: None };
    match cx.live.seat_joiner(zone, joiner, Time::now()).await? {
        Admission::NoSeat(NoSeat::Full) => stays(Code::ZoneFull, "is full"),
        Admission::NoSeat(NoSeat::Idle) => {
            if starts::ensure(cx, zone_info, None).await? || platform_starts(cx, id, zone_info).await? {
                Ok(())
            } else {
                stays(Code::NoServer, "has no server and none can be started")
            }
        }
        Admission::Seated(_)
        | Admission::NoSeat(NoSeat::Starting | NoSeat::Draining)
        | Admission::AddressLimit => Ok(()),
    }
}

/// The servers of a platform such as Roblox join for their players, and themselves start a hex that they need.
async fn platform_starts(cx: &Context, player: PlayerId, zone_info: &ZoneInfo) -> ServiceResult<bool> {
    let identity = cx.durable.peek().await?.identity_of(player).await?;
    // An OIDC issuer is a URL, which no platform's name can be.
    Ok(zone_info.hosting() == Hosting::External && identity.is_some_and(|it| !it.issuer.contains(':')))
}
