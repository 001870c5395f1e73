//! A player between two outside servers: the record of their handoff, and what happens if they never arrive.

use hexshard_protocol::api::{Destination, Heartbeat, Hold, Operation, Pace, Ticket};
use hexshard_protocol::{Epoch, PlayerId, ServerId};
use serde::{Deserialize, Serialize};

use crate::commit;
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::registry::servers;
use crate::store::durable::ReadTx;
use crate::store::expiring::{self, ExpiringEntry};
use crate::system::clock::Time;

/// A player's latest handoff.
#[derive(Serialize, Deserialize)]
pub(super) struct Journey {
    pub(super) from: ServerId,
    pub(super) epoch_before: Epoch,
    pub(super) epoch_after: Epoch,
    pub(super) to: Destination,
    pub(super) ticket: Ticket,
    /// Of both its tokens.
    pub(super) number: u64,
    /// When they expire.
    pub(super) due: u64,
}

impl ExpiringEntry for Journey {
    const SCOPE: &'static str = "journey of";
}

pub(super) async fn latest(tx: &mut dyn ReadTx, player: PlayerId) -> ServiceResult<Option<Journey>> {
    expiring::read(tx, player.to_string()).await
}

/// Those who were handed to the server, and whose tickets have expired unused.
async fn overdue(tx: &mut dyn ReadTx, server: ServerId) -> ServiceResult<Vec<Hold>> {
    let held: Vec<_> = tx.held_by(server).await?.into_iter().map(|(player, _)| player).collect();
    let mut overdue = Vec::new();
    for player in tx.players(&held).await? {
        if let Some(Journey { epoch_after, number, due, .. }) = latest(tx, player.id).await?
            && (epoch_after == player.epoch && player.ticket < number && Time(due) < Time::now())
        {
            overdue.push(Hold { player_id: player.id, epoch: player.epoch });
        }
    }
    Ok(overdue)
}

/// A heartbeat that counts fewer players than the server holds also frees the places of those who never came.
pub(crate) async fn heartbeat(cx: &Context, heartbeat: Heartbeat) -> ServiceResult<Pace> {
    let pace = servers::heartbeat(cx, &heartbeat).await?;
    release_overdue(cx, &heartbeat).await.map(|()| pace)
}

async fn release_overdue(cx: &Context, heartbeat: &Heartbeat) -> ServiceResult<()> {
    let mut tx = cx.durable.peek().await?;
    let server = servers::alive(&mut *tx, heartbeat.server_id).await?;
    // A node takes its arrivals up without a token.
    let has_spare = server.node.is_none() && server.held > heartbeat.player_count;
    if !has_spare || overdue(&mut *tx, server.id).await?.is_empty() {
        return Ok(());
    }
    drop(tx);
    let mut tx = cx.durable.write().await?;
    let server = servers::alive(&mut *tx, server.id).await?;
    let releases = overdue(&mut *tx, server.id).await?.into_iter();
    let releases = releases.map(|player| Operation::ReleasePlayer { player }).collect();
    let applied = commit::apply(cx, &mut *tx, server, releases).await?;
    tx.commit().await?;
    applied.announce(cx).await
}
