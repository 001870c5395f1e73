//! Riders. A seat is a fact about its player alone, so a vehicle's record and its riders' cannot disagree.

use hexshard_protocol::{EntityId, PlayerId, Ride};
use hexshard_world::{Body, Position};

use super::{Player, World};
use crate::placement::{Footprint, Placing, find_place};

/// A rider who comes back to find the vehicle further off than this has been left behind.
const LEFT_BEHIND_MM: i64 = 64_000;
const STEP_DOWN_MM: i64 = 700;

/// What has become of a rider's vehicle.
pub(crate) enum VehicleStatus {
    WithThem,
    FarAway,
    NotHere,
}

impl World {
    pub(super) fn is_seat_taken(&self, ride: Ride) -> bool {
        self.entities.players().any(|player| player.ride == Some(ride))
    }

    /// In the order of their seats.
    pub(crate) fn riders_of(&self, vehicle: EntityId) -> Vec<&Player> {
        let rides_it = |player: &&Player| player.ride.is_some_and(|ride| ride.vehicle == vehicle);
        let mut riders: Vec<_> = self.entities.players().filter(rides_it).collect();
        riders.sort_by_key(|player| player.ride.map(|ride| ride.seat));
        riders
    }

    fn vehicle(&self, id: EntityId) -> Option<(Body, Footprint, &[[i32; 3]])> {
        let local = &self.entities.thing(id).filter(|_| self.has(id))?.local;
        let kind = self.manifest.kind(local.kind)?;
        Some((local.body, Footprint { size_mm: kind.size_mm, yaw: local.body.yaw }, &kind.seats_mm))
    }

    /// The vehicle's body, with the position of the seat.
    fn seat(&self, ride: Ride) -> Option<Body> {
        let (body, _, seats) = self.vehicle(ride.vehicle)?;
        Some(Body { position: body.seat(*seats.get(usize::from(ride.seat))?), ..body })
    }

    /// The kind and the body of what the player is driving.
    pub(crate) fn driven_by(&self, player: &Player) -> Option<(u16, Body)> {
        let vehicle = player.ride.filter(|ride| ride.seat == 0)?.vehicle;
        let local = &self.entities.thing(vehicle)?.local;
        self.manifest.kind(local.kind)?.drive().map(|_| (local.kind, local.body))
    }

    /// Says whether they got in.
    pub(crate) fn board(&mut self, player_id: PlayerId, ride: Ride) -> bool {
        let can_board = self.entities.player(player_id).is_some_and(|it| it.is_staying() && it.health() > 0)
            && self.entities.local(ride.vehicle).is_some_and(|vehicle| vehicle.is_staying())
            && !self.is_seat_taken(ride);
        let Some(seat) = self.seat(ride).filter(|_| can_board) else { return false };
        self.warp(player_id, seat, Some(ride));
        true
    }

    /// Moves a rider to where their seat now is.
    pub(crate) fn carry(&mut self, player_id: PlayerId) -> VehicleStatus {
        let rider = self.entities.player(player_id);
        let Some((body, seat)) = rider.and_then(|rider| Some((rider.body(), self.seat(rider.ride?)?))) else {
            return VehicleStatus::NotHere;
        };
        if seat.position.distance_mm(body.position) >= LEFT_BEHIND_MM {
            return VehicleStatus::FarAway;
        }
        self.set_body(player_id.into(), Body { yaw: body.yaw, grounded: true, ..seat });
        VehicleStatus::WithThem
    }

    /// Where a rider would get out: on the vehicle's left, or where it stands if that is over the line. `None` if
    /// they are on foot, or their vehicle is not with them.
    pub(super) fn dismount_position(&self, player_id: PlayerId) -> Option<(Position, Placing<'static>)> {
        let rider = self.entities.player(player_id)?;
        let vehicle = rider.ride?.vehicle;
        let (body, footprint, _) = self.vehicle(vehicle)?;
        let [_, height, width] = footprint.size_mm.map(i64::from);
        let left = footprint.point(body.position, [0, 0, -width / 2 - STEP_DOWN_MM]);
        let wish = if self.area.bounds().is_well_inside(left) { left } else { body.position };
        let is_with_them = body.position.distance_mm(rider.body().position) < LEFT_BEHIND_MM;
        let (from, obstacles) =
            (body.position.raised(height / 2), self.obstacles_near(body.position, vehicle));
        is_with_them.then_some((wish, Placing::Dismount { from, obstacles }))
    }

    pub(super) fn find_place(&mut self, wish: Position, placing: Placing<'_>) -> Option<Position> {
        find_place(&mut self.blocks, self.area.bounds(), wish, placing)
    }

    pub(crate) fn is_trapped_in_seat(&mut self, player_id: PlayerId) -> bool {
        self.dismount_position(player_id)
            .is_some_and(|(wish, placing)| self.find_place(wish, placing).is_none())
    }

    /// With no place beside the vehicle, the player is put as near to their seat as they can be.
    pub(crate) fn dismount(&mut self, player_id: PlayerId) {
        let rider = self.entities.player(player_id).filter(|it| it.is_staying() && it.ride.is_some());
        let Some(Body { position: seat, yaw, .. }) = rider.map(Player::body) else { return };
        let mut wishes = self
            .dismount_position(player_id)
            .into_iter()
            .chain([(seat, Placing::Arrival(Footprint::PLAYER))]);
        let position = wishes.find_map(|(wish, placing)| self.find_place(wish, placing)).unwrap_or(seat);
        self.warp(player_id, Body { position, yaw, ..Body::default() }, None);
    }
}
