//! What a player may do in a zone, and how far they may reach.

use hexshard_protocol::api::World;
use hexshard_protocol::{Code, Rights, ZoneId};
use hexshard_world::Hex;

use crate::refusals::{Answer, refuse};
use crate::store::durable::PlayerRow;

pub(crate) const SPAWN: Hex = Hex::new(0, 0);

pub(crate) fn rights(zone: ZoneId) -> Rights {
    match zone {
        ZoneId::Hex(..) => Rights { is_owner: false, can_build: true, can_moderate: false },
    }
}

/// The hex where the player is or left, if that is in this world.
pub(crate) fn last_hex(player: &PlayerRow, world: &World) -> Option<Hex> {
    player.zone.and_then(|ZoneId::Hex(id, hex)| (id == world.id).then_some(hex))
}

/// Without free travel, a player reaches their own hex and its neighbours. One of `hexes` must be among them.
pub(crate) fn check_near(player: &PlayerRow, world: &World, hexes: &[Hex]) -> Answer<()> {
    let home = last_hex(player, world).unwrap_or(SPAWN);
    if world.free_travel || hexes.iter().any(|&hex| hex == home || home.direction_to(hex).is_some()) {
        return Ok(());
    }
    refuse(Code::Forbidden, "this world has no free travel, and that place is not near you")
}
