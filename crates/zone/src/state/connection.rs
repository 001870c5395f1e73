//! What a socket is to the zone.

use std::time::Duration;

use hexshard_protocol::api::Redemption;
use hexshard_protocol::{PlayerId, Rights};

use super::inputs::InputQueue;

pub(crate) enum Connection {
    /// Control is being asked to make this server the player's holder.
    Redeeming {
        player_id: PlayerId,
        redemption: Redemption,
        session: u32,
        since: Duration,
        retry_at: Option<Duration>,
    },
    /// The player is still a neighbour's, and may cross.
    Standby(Standby),
    Playing(PlayerId),
}

pub(crate) struct Standby {
    pub(crate) player_id: PlayerId,
    pub(crate) session: u32,
    pub(crate) rights: Rights,
    pub(crate) since: Duration,
    /// Copies of the inputs that the neighbour gets, for carrying on from wherever it stops.
    pub(crate) inputs: InputQueue,
}
