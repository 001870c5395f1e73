//! Sharing edits with neighbours: the blocks that their players can touch, and the versions of all they can see.

use hexshard_world::{Chunk, ChunkPos, Fence, Hex};

use crate::io::border::{ChunkEdits, SharedPart};
use crate::world::{Part, World};

/// From a chunk's centre to its corners, on the ground.
const CHUNK_RADIUS_MM: i64 = 23_000;
/// A body at the far limit of an open edge, and the reach of its swing.
const TOUCH_MM: i64 = Fence::OPEN_DEPTH_MM + 4000 + CHUNK_RADIUS_MM;
/// Sight is judged between grid cells, which adds up to two diagonals of one.
const SIGHT_SLACK_MM: i64 = TOUCH_MM + 46_000;

fn is_in_touch(hex: &Fence, chunk: ChunkPos) -> bool {
    hex.outside_mm(chunk.centre()) < TOUCH_MM
}

pub(super) fn is_seen_from(world: &World, hex: &Fence, chunk: ChunkPos) -> bool {
    hex.outside_mm(chunk.centre()) < i64::from(world.area().sight_m()) * 1000 + SIGHT_SLACK_MM
}

pub(super) fn parts_for(world: &World, neighbour: &Fence) -> Vec<SharedPart> {
    let parts = world.blocks().parts(i32::MIN, i32::MAX);
    let seen = parts
        .filter(|&(chunk, hex, _)| hex == world.zone_id().part() && is_seen_from(world, neighbour, chunk));
    let share = |(chunk, _, part): (ChunkPos, _, &Part)| {
        let edits = part.edits.as_ref().filter(|_| is_in_touch(neighbour, chunk)).map(Chunk::encode);
        SharedPart { chunk, version: part.version, edits }
    };
    seen.map(share).collect()
}

pub(super) fn replace_parts(world: &mut World, hex: Hex, parts: Vec<SharedPart>) {
    for SharedPart { chunk, version, edits } in parts {
        if chunk.is_in_range()
            && version != world.blocks().version(chunk, hex)
            && let Ok(edits) = edits.as_deref().map(Chunk::decode).transpose()
        {
            world.replace_part(chunk, hex, Part { version, edits });
        }
    }
}

pub(super) fn apply_edits(world: &mut World, hex: Hex, mut edits: Vec<ChunkEdits>) {
    let own = world.area().as_hex();
    edits.retain(|edits| edits.chunk.is_in_range());
    world.apply_edits(hex, edits, |chunk| own.is_some_and(|own| is_in_touch(&own.fence, chunk)));
}
