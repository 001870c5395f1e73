//! Riders. A seat is a fact about its player alone, so a vehicle's record and its riders' cannot disagree.

use std::time::Duration;

use hexshard_physics::Steering;
use hexshard_protocol::api::Thing;
use hexshard_protocol::wire::Pose;
use hexshard_protocol::{EntityId, PlayerId, Ride};
use hexshard_world::{Body, Position};

use crate::placement::{Footprint, Placing, find_place};
use crate::state::player::Player;
use crate::zone::Zone;

/// How long a rider who has crossed waits for the vehicle's letter.
const WAIT_FOR_VEHICLE: Duration = Duration::from_secs(5);
/// A rider who comes back to find the vehicle further off than this has been left behind.
const LEFT_BEHIND_MM: i64 = 64_000;
const STEP_DOWN_MM: i64 = 700;

impl Zone {
    pub(crate) fn rider_in(&self, ride: Ride) -> Option<&Player> {
        self.players.values().find(|player| player.state.character.ride == Some(ride))
    }

    /// In the order of their seats.
    pub(crate) fn riders_of(&self, vehicle: EntityId) -> Vec<&Player> {
        let mut riders: Vec<_> = self.players.values().filter(|player| player.rides(vehicle)).collect();
        riders.sort_by_key(|player| player.state.character.ride.map(|ride| ride.seat));
        riders
    }

    /// The vehicle's body, with the position of the seat.
    fn seat_of(&self, ride: Ride) -> Option<Body> {
        let thing = &self.play.things.get(&ride.vehicle)?.thing;
        let kind = self.play.manifest.kind(thing.kind)?;
        let (footprint, offset) = (
            Footprint { size_mm: kind.size_mm, yaw: thing.body.yaw },
            kind.seats_mm.get(usize::from(ride.seat))?,
        );
        Some(Body { position: footprint.point(thing.body.position, offset.map(i64::from)), ..thing.body })
    }

    pub(crate) fn board(&mut self, player_id: PlayerId, ride: Ride) {
        let is_staying = self.play.things.get(&ride.vehicle).is_some_and(|kept| kept.leaving_by().is_none());
        let seat = self.seat_of(ride).filter(|_| is_staying && self.rider_in(ride).is_none());
        let player = self.players.get_mut(&player_id).filter(|it| it.is_held() && it.state.health > 0);
        if let Some((player, seat)) = player.zip(seat) {
            player.warp(seat);
            player.state.character.ride = Some(ride);
            self.show_player(player_id);
        }
    }

    /// Where a rider would get out: on the vehicle's left, or where it stands if that is over the line. `None` if
    /// they are on foot, or their vehicle is not with them.
    pub(crate) fn way_down(&self, player_id: PlayerId) -> Option<(Position, Placing<'static>)> {
        let rider = &self.players.get(&player_id)?.state;
        let Thing { kind, body, .. } = self.play.things.get(&rider.character.ride?.vehicle)?.thing;
        let size_mm = self.play.manifest.kind(kind)?.size_mm;
        let (footprint, [_, height, width]) = (Footprint { size_mm, yaw: body.yaw }, size_mm.map(i64::from));
        let left = footprint.point(body.position, [0, 0, -width / 2 - STEP_DOWN_MM]);
        let wish = if self.place.bounds().is_well_inside(left) { left } else { body.position };
        let is_with_them = body.position.distance_mm(rider.body.position) < LEFT_BEHIND_MM;
        is_with_them.then_some((wish, Placing::Dismount { from: body.position.raised(height / 2) }))
    }

    pub(crate) fn is_trapped_in_seat(&mut self, player_id: PlayerId) -> bool {
        let bounds = self.place.bounds();
        self.way_down(player_id)
            .is_some_and(|(wish, placing)| find_place(&mut self.blocks, bounds, wish, placing).is_none())
    }

    /// With no place beside the vehicle, the player is put as near to their seat as they can be.
    pub(crate) fn dismount(&mut self, player_id: PlayerId) {
        let rider =
            self.players.get(&player_id).filter(|it| it.is_held() && it.state.character.ride.is_some());
        let Some(Body { position: seat, yaw, .. }) = rider.map(|rider| rider.state.body) else { return };
        let wishes =
            self.way_down(player_id).into_iter().chain([(seat, Placing::Arrival(Footprint::PLAYER))]);
        let bounds = self.place.bounds();
        let mut places =
            wishes.filter_map(|(wish, placing)| find_place(&mut self.blocks, bounds, wish, placing));
        let position = places.next().unwrap_or(seat);
        if let Some(player) = self.players.get_mut(&player_id) {
            player.warp(Body { position, yaw, ..Body::default() });
        }
        self.show_player(player_id);
    }

    /// Each vehicle obeys its driver's latest input, and coasts with none.
    pub(crate) fn steer_vehicles(&mut self) {
        let drivers = self.players.values().filter_map(|player| {
            let ride = player.state.character.ride.filter(|ride| ride.seat == 0)?;
            Some((ride.vehicle, player.steering()))
        });
        let driven: Vec<_> = drivers.filter(|&(_, steering)| steering != Steering::default()).collect();
        for vehicle in std::mem::take(&mut self.driven) {
            if driven.iter().all(|&(other, _)| other != vehicle) {
                self.physics.steer(vehicle.0, Steering::default());
            }
        }
        for (vehicle, steering) in driven {
            self.physics.steer(vehicle.0, steering);
            self.driven.push(vehicle);
        }
    }

    pub(crate) fn carry_riders(&mut self) {
        let (now, can_commit) = (self.now, self.can_commit());
        for hold in self.players_where(|player| player.state.character.ride.is_some()) {
            let seat = self.players[&hold.player_id].state.character.ride.and_then(|ride| self.seat_of(ride));
            let Some(player) = self.holder_of(hold) else { continue };
            let body = &mut player.state.body;
            match seat.filter(|seat| seat.position.distance_mm(body.position) < LEFT_BEHIND_MM) {
                Some(seat) => {
                    (*body, player.seatless_until) = (Body { yaw: body.yaw, grounded: true, ..seat }, now);
                    let pose = Pose::new(body.position, body.yaw);
                    self.entities.entry(hold.player_id.into()).and_modify(|entity| entity.pose = pose);
                }
                None if seat.is_none() && (now < player.seatless_until || !can_commit) => {}
                None => self.dismount(hold.player_id),
            }
        }
    }

    /// For a player who comes in with a seat: it may have been taken, or its vehicle may be in the mail.
    pub(crate) fn await_seat(&self, player: &mut Player) {
        player.state.character.ride.take_if(|ride| self.rider_in(*ride).is_some());
        player.seatless_until = self.now + WAIT_FOR_VEHICLE;
    }
}
