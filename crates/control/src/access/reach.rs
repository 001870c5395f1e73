//! How far a player may reach in a world.

use hexshard_protocol::api::World;
use hexshard_protocol::{Code, WorldId, ZoneId};
use hexshard_world::Hex;

use crate::refusals::{Answer, refuse};
use crate::store::durable::{PlayerRow, Tx};

pub(crate) const SPAWN: Hex = Hex::new(0, 0);

/// The hex where the player is or left, or from which they went to an owned zone.
pub(crate) async fn last_hex(tx: &mut dyn Tx, player: &PlayerRow) -> Answer<Option<(WorldId, Hex)>> {
    let as_hex = |zone| if let ZoneId::Hex(world, hex) = zone { Some((world, hex)) } else { None };
    if !matches!(player.zone, Some(ZoneId::Owned(_))) {
        return Ok(player.zone.and_then(as_hex));
    }
    // Until the owned zone's server has saved them, their state is still the one that the hex saved.
    let state = tx.states(&[player.id]).await?.pop();
    Ok(state.and_then(|(_, state)| as_hex(state.zone_id).or_else(|| as_hex(state.home?.zone_id))))
}

/// Without free travel, a player reaches their last hex and its neighbours. One of `hexes` must be among them.
pub(crate) fn check_near(last: Option<(WorldId, Hex)>, world: &World, hexes: &[Hex]) -> Answer<()> {
    let home = last.filter(|&(id, _)| id == world.id).map_or(SPAWN, |(_, hex)| hex);
    if world.free_travel || hexes.iter().any(|&hex| hex == home || home.direction_to(hex).is_some()) {
        return Ok(());
    }
    refuse(Code::Forbidden, "this world has no free travel, and that place is not near you")
}
