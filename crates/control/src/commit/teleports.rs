//! Where a teleported player came from, kept so that they can go back if the destination will not take them.

use hexshard_protocol::{Epoch, Home, ZoneId};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::store::durable::{PlayerRow, Tx};
use crate::store::expiring::{self, ExpiringEntry};
use crate::system::clock::Time;

/// The last time that a player was released with a place in another zone.
#[derive(Serialize, Deserialize)]
pub(crate) struct Teleport {
    /// Theirs until some server takes them up.
    pub(crate) epoch: Epoch,
    pub(crate) from: ZoneId,
    /// Where they were last saved before, if they ever were, and their `home` then.
    pub(crate) saved: Option<(Home, Option<Home>)>,
}

impl ExpiringEntry for Teleport {
    const SCOPE: &'static str = "teleport of";
}

/// For the commit that sends the player away, before it overwrites their state.
pub(super) async fn note(
    cx: &Context,
    tx: &mut dyn Tx,
    player: &PlayerRow,
    from: ZoneId,
) -> ServiceResult<()> {
    let state = tx.states(&[player.id]).await?.pop();
    let saved = state.map(|(_, state)| (Home { zone_id: state.zone_id, body: state.body }, state.home));
    let teleport = Teleport { epoch: player.epoch, from, saved };
    expiring::write(tx, player.id.to_string(), &teleport, Time::now() + cx.timings().retry_keys).await
}
