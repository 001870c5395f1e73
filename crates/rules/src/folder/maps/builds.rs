//! `[[terrain.builds]]`.

use std::collections::{BTreeMap, BTreeSet};

use hexshard_builds::{Build, BuildError, GameBlocks, Limits};
use hexshard_protocol::api::Manifest;
use hexshard_world::{Block, BlockPos, BuildCells, Cuboid, FixedBuild, Map, Shape, Terrain};

use super::source::{Source, SourceType};
use crate::folder::document::{Table, Value};
use crate::folder::files::Files;

/// In one file.
const MAX_BLOCKS: u64 = 4_000_000;
const MAX_UNPACKED_BYTES: u64 = 256 << 20;

#[derive(Debug)]
pub(super) struct BuildEntry<'a> {
    pub(super) source: Source<'a>,
    /// From +x towards +z.
    quarter_turns: u8,
    /// With no cells yet.
    build: FixedBuild,
}

impl<'a> BuildEntry<'a> {
    pub(super) fn read(table: &Table<'a>, files: &'a Files) -> Option<Self> {
        let quarter_turns = table.get("yaw").and_then(|value| {
            let degrees = value.as_number().filter(|degrees| degrees % 90.0 == 0.0);
            degrees
                .map(|it| (it / 90.0).rem_euclid(4.0) as u8)
                .or_else(|| value.expected("0, 90, 180 or 270"))
        });
        let sink = table.get("sink").and_then(|it| it.whole(0..=255)).unwrap_or(0);
        let levels_ground = table.get("level_ground").and_then(|it| it.flag());
        let at = table.need("at", "[40, -25]").and_then(Value::point);
        let source = Source::find(table.need("file", "\"tower.schem\"")?, files, SourceType::Build)?;
        let (middle, y) = at?;
        let build =
            FixedBuild { cells: 0, middle, y, sink, levels_ground: levels_ground.unwrap_or(y.is_none()) };
        Some(Self { source, quarter_turns: quarter_turns.unwrap_or(0), build })
    }

    /// Gives it the cells at a place in the map's list, which are so many layers high.
    fn with_cells(&self, cells: u32, layers: u32) -> Option<FixedBuild> {
        let (sink, heights) = (i32::from(self.build.sink), Terrain::BUILD_HEIGHTS);
        let lowest = self.build.y.map_or(0, |y| i32::from(y) - sink);
        let highest = lowest + layers as i32 - 1;
        if sink >= layers as i32 {
            self.source.wrong(format_args!("is {layers} blocks high, so its sink must be less than that"))
        } else if !heights.contains(&lowest) || !heights.contains(&highest) {
            let most = heights.end - 1;
            self.source.wrong(format_args!(
                "would reach from y = {lowest} to {highest}, and must lie within 0 to {most}"
            ))
        } else {
            Some(FixedBuild { cells, ..self.build })
        }
    }
}

/// Each file is read once, and is kept once for each way that it is turned.
pub(super) fn make(entries: &[BuildEntry], game: GameBlocks) -> Option<(Vec<BuildCells>, Vec<FixedBuild>)> {
    let mut by_file = BTreeMap::<_, (&Source, BTreeSet<u8>)>::new();
    for BuildEntry { source, quarter_turns, .. } in entries {
        by_file.entry(source.path).or_insert((source, BTreeSet::new())).1.insert(*quarter_turns);
    }
    let (mut all_cells, mut places, mut volume_left) = (Vec::new(), BTreeMap::new(), Map::MAX_BUILD_VOLUME);
    for (path, (source, ways)) in by_file {
        let Some(build) = read(source, game) else { continue };
        for quarter_turns in ways {
            let Some(cells) = turned(&build, quarter_turns, game.manifest, volume_left) else {
                let most = Map::MAX_BUILD_VOLUME;
                return source.wrong(format_args!(
                    "takes the builds past {most} cells in all, with the air inside them"
                ));
            };
            volume_left -= cells.volume();
            places.insert((path, quarter_turns), (all_cells.len() as u32, cells.size()[1]));
            all_cells.push(cells);
        }
    }
    let builds = Vec::from_iter(entries.iter().filter_map(|entry| {
        let &(place, layers) = places.get(&(entry.source.path, entry.quarter_turns))?;
        entry.with_cells(place, layers)
    }));
    (builds.len() == entries.len()).then_some((all_cells, builds))
}

/// Its lowest corner is at the origin.
fn read(source: &Source, game: GameBlocks) -> Option<Build> {
    let room = Cuboid::of_size(BuildCells::MAX_SIZE);
    let limits = Limits { room, max_blocks: MAX_BLOCKS, max_unpacked_bytes: MAX_UNPACKED_BYTES };
    match Build::read_in(source.content, BlockPos::default(), limits, &game) {
        Ok(build) => Some(build),
        Err(BuildError::DoesNotFit { size: [x, y, z] }) => {
            let [length, height, width] = BuildCells::MAX_SIZE;
            source.wrong(format_args!(
                "is {x}×{y}×{z} blocks (x, y up, z), and may be {length}×{height}×{width}"
            ))
        }
        Err(BuildError::TooManyBlocks(most)) => {
            source.wrong(format_args!("has more than {most} blocks: split it"))
        }
        Err(BuildError::TooScattered(most)) => {
            source.wrong(format_args!("fills more than {most} chunks: split it"))
        }
        Err(error) => source.wrong(format_args!("cannot be used: {error}")),
    }
}

/// `None` if it has more than `max_volume`.
fn turned(build: &Build, quarter_turns: u8, manifest: &Manifest, max_volume: usize) -> Option<BuildCells> {
    let [length, height, width] = <[i32; 3]>::from(build.bounds.max).map(|last| last as u32 + 1);
    let facings = turned_blocks(manifest, quarter_turns);
    let listed = Vec::from_iter(build.cells().map(|(cell, block)| {
        let [x, y, z] = [cell.x as u32, cell.y as u32, cell.z as u32];
        let cell = match quarter_turns {
            0 => [x, y, z],
            1 => [width - 1 - z, y, x],
            2 => [length - 1 - x, y, width - 1 - z],
            _ => [z, y, length - 1 - x],
        };
        (cell, facings.get(&block).copied().unwrap_or(block))
    }));
    let size =
        if quarter_turns.is_multiple_of(2) { [length, height, width] } else { [width, height, length] };
    BuildCells::new(size, &listed, max_volume)
}

/// What each block that faces one way becomes. Its variants come in fours, from +x towards +z.
fn turned_blocks(manifest: &Manifest, quarter_turns: u8) -> BTreeMap<Block, Block> {
    let facing =
        manifest.blocks.iter().filter(|it| matches!(it.shape, Shape::Stairs | Shape::Panel | Shape::Door));
    let pairs = facing.flat_map(|it| {
        let variant = |n: u16| Block(it.id.0.saturating_add(n));
        (0..it.shape.variants())
            .map(move |n| (variant(n), variant(n / 4 * 4 + (n + u16::from(quarter_turns)) % 4)))
    });
    pairs.collect()
}
