//! A game's events from outside the zone, which reach every instance through its log.

use hexshard_protocol::api::ZoneEvent;
use hexshard_protocol::{Code, GameState, OwnedZoneId, ZoneId};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::blocks::editor;
use crate::context::Context;
use crate::refusals::{ServiceResult, refuse};
use crate::requests::retry::Retry;
use crate::store::durable::Tx;
use crate::worlds::zone_info::ZoneInfo;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NewGameEvent {
    event: GameState,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct GameEventLogged {
    /// Of its entry in the zone's log.
    number: u64,
}

pub(crate) async fn announce(
    cx: &Context,
    mut retry: Retry,
    id: OwnedZoneId,
    new: NewGameEvent,
) -> ServiceResult<GameEventLogged> {
    check_size(cx, &new.event)?;
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = retry.stored_reply(&mut *tx, &new).await? {
        return Ok(reply);
    }
    let zone_info = ZoneInfo::find_in(cx, &mut *tx, ZoneId::Owned(id)).await?;
    let reply =
        GameEventLogged { number: append(cx, &mut *tx, zone_info, ZoneEvent::Game(new.event)).await? };
    retry.remember(&mut *tx, &reply).await?;
    tx.commit().await?;
    cx.nudge_zone(ZoneId::Owned(id)).await?;
    Ok(reply)
}

pub(crate) fn check_size(cx: &Context, event: &GameState) -> ServiceResult<()> {
    let (bytes, most) = (event.0.to_string().len(), cx.limits().state_bytes);
    if bytes > most {
        return refuse(Code::TooLarge, format!("an event has at most {most} bytes, not {bytes}"));
    }
    Ok(())
}

/// Gives the number of its entry in the zone's log.
pub(crate) async fn append(
    cx: &Context,
    tx: &mut dyn Tx,
    zone_info: ZoneInfo,
    event: ZoneEvent,
) -> ServiceResult<u64> {
    let mut editor = editor::load(tx, &zone_info, &[], cx.limits()).await?;
    editor.announce(event);
    editor.keep(None);
    let number = editor.zone().log_head;
    editor::save(tx, editor, cx.limits()).await?;
    Ok(number)
}
