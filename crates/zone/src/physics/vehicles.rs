//! Riders being carried.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_protocol::api::Hold;
use hexshard_protocol::{PlayerId, Ride};

use crate::context::Context;
use crate::world::{VehicleStatus, World};

/// How long a rider who has crossed waits for the vehicle's letter.
const WAIT_FOR_VEHICLE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Vehicles {
    /// Until when each rider keeps their seat though its vehicle is not here.
    waits: BTreeMap<Hold, Duration>,
}

impl Vehicles {
    pub(crate) fn board(&mut self, world: &mut World, player_id: PlayerId, ride: Ride) {
        if world.board(player_id, ride) {
            self.waits.extend(world.entities().player(player_id).map(|player| (player.hold(), world.now())));
        }
    }

    pub(crate) fn carry_riders(&mut self, cx: &mut Context) {
        for hold in cx.world.entities().players_where(|player| player.ride().is_some()) {
            let wait_until = self.waits.entry(hold).or_insert(cx.now + WAIT_FOR_VEHICLE);
            match cx.world.carry(hold.player_id) {
                VehicleStatus::WithThem => *wait_until = cx.now,
                VehicleStatus::NotHere if cx.now < *wait_until || !cx.can_commit() => {}
                VehicleStatus::NotHere | VehicleStatus::FarAway => cx.world.dismount(hold.player_id),
            }
        }
    }

    pub(crate) fn forget(&mut self, hold: Hold) {
        self.waits.remove(&hold);
    }
}
