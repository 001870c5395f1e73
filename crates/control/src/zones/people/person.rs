//! A player as other players know them.

use std::collections::HashMap;

use hexshard_protocol::PlayerId;
use hexshard_protocol::api::Person;

use crate::access::EffectiveAccess;
use crate::context::Context;
use crate::names;
use crate::refusals::{ServiceResult, not_found};
use crate::store::durable::{OwnedZoneRow, PlayerRow, ReadTx};

/// One for each id, in order.
pub(crate) async fn people(tx: &mut dyn ReadTx, ids: &[PlayerId]) -> ServiceResult<Vec<Person>> {
    let mut names: HashMap<_, _> = tx.players(ids).await?.into_iter().map(|it| (it.id, it.name)).collect();
    let person = |&player_id| Person { player_id, name: names.remove(&player_id).unwrap_or_default() };
    Ok(ids.iter().map(person).collect())
}

pub(crate) async fn person_named(cx: &Context, name: &str) -> ServiceResult<Person> {
    let mut tx = cx.durable.peek().await?;
    let found = tx.player_named(&names::key(name)).await?.map(|(id, _)| id);
    let unknown = || not_found("player named", name.chars().take(64).collect::<String>());
    people(&mut *tx, found.as_slice()).await?.pop().ok_or_else(unknown)
}

impl From<PlayerRow> for Person {
    fn from(player: PlayerRow) -> Self {
        Self { player_id: player.id, name: player.name }
    }
}

/// The player, if the holder of `access` outranks them in the zone.
pub(crate) async fn subordinate(
    tx: &mut dyn ReadTx,
    zone: &OwnedZoneRow,
    access: &EffectiveAccess,
    player: PlayerId,
) -> ServiceResult<PlayerRow> {
    let row = tx.player(player).await?.ok_or_else(|| not_found("player", player))?;
    access.require_above(&EffectiveAccess::of_player(tx, zone, player).await?)?;
    Ok(row)
}
