//! Chat and a game's events from one server to many. They go through the zones' logs, so each is read once.

use std::collections::BTreeSet;

use hexshard_protocol::api::{Broadcast, Broadcasted, Hold, Message, Reach, ZoneEvent};
use hexshard_protocol::{Code, ZoneId};

use crate::access::access_list::AccessList;
use crate::context::Context;
use crate::refusals::{ServiceResult, refuse, require};
use crate::registry::servers;
use crate::requests::retry::Retry;
use crate::store::durable::{ReadTx, ServerRow};
use crate::worlds::zone_info::ZoneInfo;
use crate::zones::events;

/// Each costs a few statements, and holds up every other write meanwhile.
const MAX_ZONES: usize = 1000;

pub(crate) async fn send(cx: &Context, request: Broadcast, mut retry: Retry) -> ServiceResult<Broadcasted> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = retry.stored_reply(&mut *tx, &request).await? {
        return Ok(reply);
    }
    let server = servers::alive(&mut *tx, request.server_id).await?;
    let event = match request.message {
        Message::Chat { player, text } => line(cx, &mut *tx, &server, player, text).await?,
        Message::Game(event) => {
            events::check_size(cx, &event)?;
            ZoneEvent::Game(event)
        }
    };
    let zones = audience(&mut *tx, server.zone, request.to).await?;
    for &zone in &zones {
        let zone_info = ZoneInfo::served(cx, &mut *tx, zone).await?;
        events::append(cx, &mut *tx, zone_info, event.clone()).await?;
    }
    let reply = Broadcasted { zones: zones.len() as u32 };
    retry.remember(&mut *tx, &reply).await?;
    tx.commit().await?;
    for zone in zones {
        cx.nudge_zone(zone).await?;
    }
    Ok(reply)
}

async fn line(
    cx: &Context,
    tx: &mut dyn ReadTx,
    server: &ServerRow,
    hold: Hold,
    text: String,
) -> ServiceResult<ZoneEvent> {
    let (from, id) = (hold.player_id, server.id);
    let Some(player) = tx.player(from).await?.filter(|it| it.holder == Some(id) && it.epoch == hold.epoch)
    else {
        return refuse(
            Code::NotHeld,
            format!("server {id} does not hold player {from} at epoch {}", hold.epoch.0),
        );
    };
    let mut muted = player.muted;
    if let ZoneInfo::Owned(zone) = ZoneInfo::served(cx, tx, server.zone).await? {
        muted |= AccessList::load(tx, &zone, &[from]).await?.terms(&zone).players.iter().any(|it| it.muted);
    }
    if muted {
        return refuse(Code::Muted, format!("{} is muted", player.name));
    }
    let most = cx.limits().chat_line_chars;
    if text.chars().count() > most {
        return refuse(Code::TooLarge, format!("a chat line has at most {most} characters"));
    }
    let is_line = !text.trim().is_empty() && !text.contains(char::is_control);
    require(is_line, "a chat line needs some text, and no control characters")?;
    Ok(ZoneEvent::Chat { from, name: player.name, text })
}

async fn audience(tx: &mut dyn ReadTx, own: ZoneId, to: Reach) -> ServiceResult<BTreeSet<ZoneId>> {
    let mut zones = BTreeSet::from([own]);
    if own.world().is_some() && to != Reach::Zone {
        let hexes = tx.servers().await?.into_iter().map(|server| server.zone);
        zones.extend(hexes.filter(|hex| {
            hex.world() == own.world()
                && (to == Reach::World || own.part().direction_to(hex.part()).is_some())
        }));
    }
    if zones.len() > MAX_ZONES {
        return refuse(Code::TooLarge, format!("a broadcast reaches at most {MAX_ZONES} running hexes"));
    }
    Ok(zones)
}
