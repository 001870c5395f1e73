//! Between a player's stored state, which is in world millimetres, and the avatar that an outside engine sees.

use hexshard_protocol::api::{Arrival, Avatar};
use hexshard_protocol::{Code, Home, PlayerState, Refusal};
use hexshard_world::{Body, Fence, Position};

use crate::refusals::ServiceResult;
use crate::worlds::zone_info::ZoneInfo;

/// What a node gives a new player, in case one of them hosts this player later.
const FULL_HEALTH: u16 = 100;

fn origin(zone_info: &ZoneInfo) -> Position {
    match zone_info {
        ZoneInfo::Hex(world, hex) => world.grid().centre(*hex),
        ZoneInfo::Owned(_) => Position::default(),
    }
}

pub(crate) fn body(zone_info: &ZoneInfo, avatar: &Avatar) -> ServiceResult<Body> {
    let beyond = || Refusal::new(Code::OutOfBounds, "the position is beyond the edge of space");
    avatar.body(origin(zone_info)).ok_or_else(beyond)
}

/// Whether the position is in the hex, or as far outside it as a crossing may be.
pub(crate) fn is_at(zone_info: &ZoneInfo, position: Position) -> bool {
    matches!(zone_info, ZoneInfo::Hex(world, hex) if Fence::new(world.grid(), *hex).outside_mm(position) <= Fence::OPEN_DEPTH_MM)
}

/// Where the player last stood in a world.
pub(crate) fn last_in_a_world(state: &PlayerState) -> Option<Home> {
    state.zone_id.world().map(|_| Home { zone_id: state.zone_id, body: state.body }).or(state.home)
}

/// The state to store, which keeps all that an avatar does not speak of.
pub(crate) fn state(
    zone_info: &ZoneInfo,
    avatar: Avatar,
    before: Option<&PlayerState>,
) -> ServiceResult<PlayerState> {
    let body = body(zone_info, &avatar)?;
    let kept = before.filter(|_| avatar.state.0.is_null());
    Ok(PlayerState {
        zone_id: zone_info.id(),
        body,
        health: before.map_or(FULL_HEALTH, |before| before.health),
        group: before.map_or(0, |before| before.group),
        game: kept.map_or(avatar.state, |before| before.game.clone()),
        character: before.map(|before| before.character.clone()).unwrap_or_default(),
        home: zone_info.as_owned().and(before).and_then(last_in_a_world),
    })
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
        avatar: Avatar::of(place.map_or_else(spawn, |place| place.body), origin(zone_info), game),
        spawned: place.is_none(),
        direction: direction.map(|direction| direction.index() as u8),
    }
}
