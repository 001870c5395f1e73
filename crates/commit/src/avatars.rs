//! From the avatar that an outside engine saves to a player's stored state, which is in world millimetres.

use hexshard_protocol::api::Avatar;
use hexshard_protocol::{Code, Home, PlayerState, Refusal};
use hexshard_world::Body;

use crate::geometry::ZoneGeometry;
use crate::refusals::Checked;

/// What a node gives a new player, in case one of them hosts this player later.
const FULL_HEALTH: u16 = 100;

pub fn body(zone: &ZoneGeometry, avatar: &Avatar) -> Checked<Body> {
    let beyond = || Refusal::new(Code::OutOfBounds, "the position is beyond the edge of space");
    avatar.body(zone.origin()).ok_or_else(beyond)
}

/// Where the player last stood in a world.
pub fn last_in_a_world(state: &PlayerState) -> Option<Home> {
    state.zone_id.world().map(|_| Home { zone_id: state.zone_id, body: state.body }).or(state.home)
}

/// The state to store, which keeps all that an avatar does not speak of.
pub(crate) fn state(
    zone: &ZoneGeometry,
    avatar: Avatar,
    before: Option<&PlayerState>,
) -> Checked<PlayerState> {
    let body = body(zone, &avatar)?;
    let kept = before.filter(|_| avatar.state.0.is_null());
    Ok(PlayerState {
        zone_id: zone.id(),
        body,
        health: before.map_or(FULL_HEALTH, |before| before.health),
        group: before.map_or(0, |before| before.group),
        game: kept.map_or(avatar.state, |before| before.game.clone()),
        character: before.map(|before| before.character.clone()).unwrap_or_default(),
        home: before.filter(|_| zone.id().world().is_none()).and_then(last_in_a_world),
    })
}
