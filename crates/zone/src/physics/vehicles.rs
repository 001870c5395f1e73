//! Drivers steering, and riders being carried.

use std::collections::BTreeMap;
use std::time::Duration;

use hexshard_physics::Steering;
use hexshard_protocol::api::Hold;
use hexshard_protocol::{EntityId, PlayerId, Ride};

use super::Physics;
use crate::context::Context;
use crate::sessions::Sessions;
use crate::world::{VehicleStatus, World};

/// How long a rider who has crossed waits for the vehicle's letter.
const WAIT_FOR_VEHICLE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Vehicles {
    /// Those that were steered in the last tick.
    driven: Vec<EntityId>,
    /// Until when each rider keeps their seat though its vehicle is not here.
    waits: BTreeMap<Hold, Duration>,
}

impl Vehicles {
    /// Each vehicle obeys its driver's latest input, and coasts with none.
    pub(crate) fn steer(&mut self, world: &World, sessions: &Sessions, physics: &mut Physics) {
        let drivers = world.entities().players().filter_map(|player| {
            let ride = player.ride().filter(|ride| ride.seat == 0)?;
            Some((ride.vehicle, sessions.steering(player.hold().player_id)))
        });
        let driven: Vec<_> = drivers.filter(|&(_, steering)| steering != Steering::default()).collect();
        for vehicle in std::mem::take(&mut self.driven) {
            if driven.iter().all(|&(other, _)| other != vehicle) {
                physics.engine.steer(vehicle.0, Steering::default());
            }
        }
        for (vehicle, steering) in driven {
            physics.engine.steer(vehicle.0, steering);
            self.driven.push(vehicle);
        }
    }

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
