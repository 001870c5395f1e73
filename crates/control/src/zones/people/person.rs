//! A player as other players know them.

use std::collections::HashMap;

use hexshard_protocol::PlayerId;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::Clearance;
use crate::context::Context;
use crate::names;
use crate::refusals::{Answer, not_found};
use crate::store::durable::{OwnedZoneRow, PlayerRow, Tx};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub(crate) struct Person {
    pub(crate) player_id: PlayerId,
    /// Empty once the account has been deleted.
    pub(crate) name: String,
}

impl Person {
    /// One for each id, in order.
    pub(crate) async fn all(tx: &mut dyn Tx, ids: &[PlayerId]) -> Answer<Vec<Self>> {
        let mut names: HashMap<_, _> =
            tx.players(ids).await?.into_iter().map(|it| (it.id, it.name)).collect();
        let person = |&player_id| Self { player_id, name: names.remove(&player_id).unwrap_or_default() };
        Ok(ids.iter().map(person).collect())
    }

    pub(crate) async fn named(cx: &Context, name: &str) -> Answer<Self> {
        let mut tx = cx.durable.peek().await?;
        let found = tx.player_named(&names::key(name)).await?.map(|(id, _)| id);
        let unknown = || not_found("player named", name.chars().take(64).collect::<String>());
        Self::all(&mut *tx, found.as_slice()).await?.pop().ok_or_else(unknown)
    }
}

impl From<PlayerRow> for Person {
    fn from(player: PlayerRow) -> Self {
        Self { player_id: player.id, name: player.name }
    }
}

/// The player, if they stand below the holder of `clearance` in the zone.
pub(crate) async fn subordinate(
    tx: &mut dyn Tx,
    zone: &OwnedZoneRow,
    clearance: &Clearance,
    player: PlayerId,
) -> Answer<PlayerRow> {
    let row = tx.player(player).await?.ok_or_else(|| not_found("player", player))?;
    clearance.require_above(&Clearance::of_player(tx, zone, player).await?)?;
    Ok(row)
}
