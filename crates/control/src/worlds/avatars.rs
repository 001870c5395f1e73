//! Between a player's stored state, which is in world millimetres, and the avatar that an outside engine sees.

pub(crate) use hexshard_commit::avatars::body;
use hexshard_commit::avatars::last_in_a_world;
use hexshard_protocol::api::{Arrival, Avatar};
use hexshard_protocol::{Home, PlayerState};
use hexshard_world::{Body, Fence, Position};

use crate::worlds::zone_info::ZoneInfo;

/// Whether the position is in the hex, or as far outside it as a crossing may be.
pub(crate) fn is_at(zone_info: &ZoneInfo, position: Position) -> bool {
    matches!(zone_info, ZoneInfo::Hex(world, hex) if Fence::new(world.grid(), *hex).outside_mm(position) <= Fence::OPEN_DEPTH_MM)
}

pub(crate) fn arrival(zone_info: &ZoneInfo, saved: Option<&PlayerState>) -> Arrival {
    let zone = zone_info.id();
    let place = saved.and_then(|saved| match zone_info {
        ZoneInfo::Hex(..) => last_in_a_world(saved).filter(|last| {
            last.zone_id == zone
                || (last.zone_id.world() == zone.world() && is_at(zone_info, last.body.position))
        }),
        ZoneInfo::Owned(_) => (saved.zone_id == zone).then_some(Home { zone_id: zone, body: saved.body }),
    });
    let spawn = || match zone_info {
        ZoneInfo::Hex(world, hex) => Body::standing_in(world.terrain.spawn(world.grid(), *hex)),
        ZoneInfo::Owned(zone) => Body::standing_in(zone.settings.spawn),
    };
    let game = saved.map(|saved| saved.game.clone()).unwrap_or_default();
    // A handoff saves the player as the source's, so until the next save the state says where they came from.
    let direction = place.and_then(|place| place.zone_id.part().direction_to(zone.part()));
    Arrival {
        avatar: Avatar::of(place.map_or_else(spawn, |place| place.body), zone_info.geometry().origin(), game),
        spawned: place.is_none(),
        direction: direction.map(|direction| direction.index() as u8),
    }
}
