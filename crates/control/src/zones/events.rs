//! A game's events from outside the zone, which reach every instance through its log.

use hexshard_protocol::api::ZoneEvent;
use hexshard_protocol::{Code, GameState, OwnedZoneId, ZoneId};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::canvas::Canvas;
use crate::context::Context;
use crate::refusals::{Answer, refuse};
use crate::retry::Retry;
use crate::site::Site;
use crate::store::durable::Tx;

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
) -> Answer<GameEventLogged> {
    check_size(cx, &new.event)?;
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = retry.recall(&mut *tx, &new).await? {
        return Ok(reply);
    }
    let site = Site::find_in(cx, &mut *tx, ZoneId::Owned(id)).await?;
    let reply = GameEventLogged { number: append(cx, &mut *tx, site, ZoneEvent::Game(new.event)).await? };
    retry.remember(&mut *tx, &reply).await?;
    tx.commit().await?;
    cx.nudge_zone(ZoneId::Owned(id)).await?;
    Ok(reply)
}

pub(crate) fn check_size(cx: &Context, event: &GameState) -> Answer<()> {
    let (bytes, most) = (event.0.to_string().len(), cx.limits().state_bytes);
    if bytes > most {
        return refuse(Code::TooLarge, format!("an event has at most {most} bytes, not {bytes}"));
    }
    Ok(())
}

/// Gives the number of its entry in the zone's log.
pub(crate) async fn append(cx: &Context, tx: &mut dyn Tx, site: Site, event: ZoneEvent) -> Answer<u64> {
    let mut canvas = Canvas::load(tx, site, &[], cx.limits()).await?;
    canvas.announce(event);
    canvas.keep(None);
    let number = canvas.zone().log_head;
    canvas.save(tx, None).await?;
    Ok(number)
}
