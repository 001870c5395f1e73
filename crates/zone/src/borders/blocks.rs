//! Sharing edits with neighbours: all that their players can see, since a shot or a path can go as far.

use hexshard_world::{Chunk, ChunkPos, Fence, Hex};

use crate::io::border::{ChunkEdits, SharedPart};
use crate::world::{Part, World};

/// From a chunk's centre to its corners, on the ground.
const CHUNK_RADIUS_MM: i64 = 23_000;
/// A body can stand at the far limit of an open edge. Sight is judged between grid cells, which adds up to two
/// diagonals of one.
const SIGHT_SLACK_MM: i64 = Fence::OPEN_DEPTH_MM + 50_000 + CHUNK_RADIUS_MM;

pub(super) fn is_seen_from(world: &World, hex: &Fence, chunk: ChunkPos) -> bool {
    hex.outside_mm(chunk.centre()) < i64::from(world.area().sight_m()) * 1000 + SIGHT_SLACK_MM
}

pub(super) fn parts_for(world: &World, neighbour: &Fence) -> Vec<SharedPart> {
    let parts = world.blocks().parts(i32::MIN, i32::MAX);
    let seen = parts
        .filter(|&(chunk, hex, _)| hex == world.zone_id().part() && is_seen_from(world, neighbour, chunk));
    let share = |(chunk, _, part): (ChunkPos, _, &Part)| SharedPart {
        chunk,
        version: part.version,
        edits: part.edits.as_ref().map(Chunk::encode),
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
    edits.retain(|edits| edits.chunk.is_in_range());
    world.apply_edits(hex, edits);
}
