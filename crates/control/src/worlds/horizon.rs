//! Coarse tiles of a world's terrain, from which clients draw distant land.

use hexshard_protocol::WorldId;
use hexshard_protocol::api::{HorizonTile, World};
use hexshard_world::BlockPos;

use crate::context::Context;
use crate::refusals::{ServiceResult, not_found, require};
use crate::worlds;

/// `at` is the tile's `[x, z]`, counted in tiles of its level.
pub(crate) async fn tile(cx: &Context, id: WorldId, level: u32, at: [i32; 2]) -> ServiceResult<HorizonTile> {
    let (least, most) = HorizonTile::LEVELS.into_inner();
    require(
        HorizonTile::LEVELS.contains(&level),
        format!("the level must be from {least} to {most}, not {level}"),
    )?;
    let world = worlds::find(cx, id).await?;
    let tile = cx.generators.run(move || sample(&world, 1 << level, at)).await?;
    tile.ok_or_else(|| not_found("horizon tile", format_args!("{level}/{}/{} in {id}", at[0], at[1])))
}

/// `None` if the tile has no cell of the world.
fn sample(world: &World, step: i32, at: [i32; 2]) -> Option<HorizonTile> {
    let side = step * HorizonTile::STEPS;
    let corner = BlockPos::new(at[0].checked_mul(side)?, 0, at[1].checked_mul(side)?);
    if !corner.is_in_range() || !overlaps(world, corner, side) {
        return None;
    }
    let offsets = || (0..=HorizonTile::STEPS).map(|n| n * step);
    let (heights, blocks) = offsets()
        .flat_map(|z| offsets().map(move |x| world.terrain.top(corner.x + x, corner.z + z)))
        .map(|(height, block)| (height as u8, block))
        .unzip();
    Some(HorizonTile { step: step as u32, heights, blocks })
}

/// A world only narrows away from z = 0, so it is enough to try the square's row that is nearest to that.
fn overlaps(world: &World, corner: BlockPos, side: i32) -> bool {
    let (grid, z) = (world.grid(), 0.clamp(corner.z, corner.z + side - 1));
    (corner.x..corner.x + side).any(|x| worlds::has_hex(world, grid.owner_of(BlockPos::new(x, 0, z))))
}
