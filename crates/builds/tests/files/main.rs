//! Files made here, read back.

mod formats;
mod nbt;
mod stand_ins;

use std::collections::BTreeMap;

use dot_vox::{Dict, DotVoxData, Frame, Model, SceneNode, ShapeModel, Size, Voxel};
use hexshard_builds::{Build, BuildError, Limits, Palette, write_vox, write_vox_in};
use hexshard_world::{Block, BlockPos, Chunk, Cuboid};
use nbt::{compound, gzip, tag};

fn limits() -> Limits {
    Limits { room: Cuboid::of_size([1024, 256, 1024]), max_blocks: 10_000, max_unpacked_bytes: 1 << 20 }
}

fn cells(file: &[u8]) -> Result<Vec<([i32; 3], Block)>, BuildError> {
    let build = Build::read(file, BlockPos::default(), limits())?;
    let cells = build.chunks.iter().flat_map(|(&at, chunk)| chunk.cells_other_than(Block::UNEDITED, at));
    let mut cells: Vec<_> = cells.map(|(cell, block)| (cell.into(), block)).collect();
    cells.sort();
    assert_eq!(cells.len() as u64, build.block_count);
    Ok(cells)
}

const RED: u32 = 0xff0000;
const GREEN: u32 = 0x00ff00;
const BLUE: u32 = 0x0000ff;

/// A 2×2×2 model with a red voxel along its x, a green one along its y and a blue one along its z.
fn vox(scenes: Vec<SceneNode>) -> Vec<u8> {
    let voxels = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
        .into_iter()
        .zip(0..)
        .map(|((x, y, z), i)| Voxel { x, y, z, i })
        .collect();
    let palette = [RED, GREEN, BLUE]
        .map(u32::to_be_bytes)
        .map(|[_, r, g, b]| dot_vox::Color { r, g, b, a: 255 })
        .to_vec();
    let models = vec![Model { size: Size { x: 2, y: 2, z: 2 }, voxels }];
    let (mut file, index_map, materials, layers) = Default::default();
    DotVoxData { version: 150, index_map, models, palette, materials, scenes, layers }
        .write_vox::<Vec<u8>>(&mut file)
        .unwrap();
    file
}

fn transform(child: u32, settings: &[(&str, &str)]) -> SceneNode {
    let attributes: Dict = settings.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    SceneNode::Transform { frames: vec![Frame::new(attributes.clone())], attributes, child, layer_id: 0 }
}

fn group(children: &[u32]) -> SceneNode {
    SceneNode::Group { attributes: Dict::new(), children: children.to_vec() }
}

fn shape() -> SceneNode {
    SceneNode::Shape {
        attributes: Dict::new(),
        models: vec![ShapeModel { model_id: 0, attributes: Dict::new() }],
    }
}

/// 3 wide, 2 high and 2 long, before it is packed. Gold's number takes two bytes.
fn schem(version: i32, extra: Vec<u8>) -> Vec<u8> {
    let data = [0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xc8, 0x01];
    let data = [&(data.len() as i32).to_be_bytes()[..], &data].concat();
    let states = [("minecraft:cave_air", 0), ("minecraft:oak_stairs[facing=east]", 1), ("gold_block", 200)];
    let palette =
        compound("Palette", &states.map(|(state, number)| tag(3, state, &i32::to_be_bytes(number))));
    let mut tags = vec![tag(3, "Version", &version.to_be_bytes()), extra];
    tags.extend(
        [("Width", 3), ("Height", 2), ("Length", 2)]
            .map(|(name, side)| tag(2, name, &u16::to_be_bytes(side))),
    );
    if version == 3 {
        tags.push(compound("Blocks", &[tag(7, "Data", &data), palette]));
        tags.push(compound("Biomes", &[tag(7, "Data", &[0, 0, 0, 1, 9])]));
        return compound("", &[compound("Schematic", &tags)]);
    }
    tags.extend([tag(7, "BlockData", &data), palette]);
    compound("Schematic", &tags)
}

#[test]
fn a_model_stands_upright_and_unmirrored_in_its_colours() {
    let expected = [([0, 0, 0], GREEN), ([0, 1, 1], BLUE), ([1, 0, 1], RED)];
    assert_eq!(
        cells(&vox(Vec::new())),
        Ok(expected.map(|(cell, rgb)| (cell, Block::of_colour(rgb))).to_vec())
    );
}

#[test]
fn a_scene_turns_shifts_and_hides_its_models() {
    // A quarter turn about the upright, from x to y, around a shift along x.
    let turned = [transform(5, &[("_r", "17")]), transform(3, &[("_t", "10 0 0")])];
    let scene = [
        &[transform(1, &[]), group(&[2, 4, 6]), transform(3, &[]), shape()][..],
        &turned,
        &[transform(3, &[("_hidden", "1"), ("_t", "0 0 50")])],
    ];
    let expected = [
        ([0, 0, 1], GREEN),
        ([0, 0, 10], GREEN),
        ([0, 1, 11], BLUE),
        ([1, 0, 0], RED),
        ([1, 0, 11], RED),
        ([1, 1, 1], BLUE),
    ];
    assert_eq!(
        cells(&vox(scene.concat())),
        Ok(expected.map(|(cell, rgb)| (cell, Block::of_colour(rgb))).to_vec())
    );
}

#[test]
fn each_version_of_a_sponge_schematic_gives_the_same_blocks() {
    for version in [1, 2, 3] {
        assert_eq!(
            cells(&gzip(&schem(version, Vec::new()))),
            Ok(vec![([0, 0, 0], Block::PLANKS), ([1, 1, 1], Block::GOLD)])
        );
    }
    assert_eq!(cells(&gzip(&schem(4, Vec::new()))), Err(BuildError::UnknownFormat));
}

#[test]
fn an_export_imports_as_it_was_across_several_models() {
    let (mut random, mut chunks) = (fastrand::Rng::with_seed(4), BTreeMap::new());
    let at = BlockPos::new(250, 3, 500);
    for n in 0..3000 {
        let cell = if n == 0 {
            at
        } else {
            BlockPos::new(at.x + random.i32(0..300), at.y + random.i32(0..20), at.z + random.i32(0..300))
        };
        let block = if n % 2 == 0 {
            Block(random.u16(1..=12))
        } else {
            Block::of_colour(random.u32(..32) << 19 | 0x40)
        };
        chunks.entry(cell.chunk()).or_insert_with(|| Chunk::filled(Block::UNEDITED)).set(cell, block);
    }
    assert_eq!(Build::read(&write_vox(&chunks), at, limits()).unwrap().chunks, chunks);
}

#[test]
fn an_export_of_too_many_colours_keeps_every_block() {
    let mut chunk = Chunk::filled(Block::UNEDITED);
    (0..1000).for_each(|n| chunk.set(BlockPos::new(n % 32, 0, n / 32), Block(0x8000 + n as u16 * 31)));
    assert_eq!(cells(&write_vox(&BTreeMap::from([(Default::default(), chunk)]))).unwrap().len(), 1000);
}

#[test]
fn a_build_past_a_limit_is_refused_by_name() {
    let (file, origin) = (vox(Vec::new()), BlockPos::default());
    assert!(Build::read(&file, BlockPos::new(1022, 254, 1022), Limits { max_blocks: 3, ..limits() }).is_ok());
    assert_eq!(
        Build::read(&file, origin, Limits { max_blocks: 2, ..limits() }),
        Err(BuildError::TooManyBlocks(2))
    );
    for at in [BlockPos::new(1023, 0, 0), BlockPos::new(0, -1, 0), BlockPos::new(0, 0, i32::MAX)] {
        assert_eq!(Build::read(&file, at, limits()), Err(BuildError::DoesNotFit { size: [2; 3] }));
    }
    let padding = tag(7, "Padding", &[&(1i32 << 20).to_be_bytes()[..], &vec![0; 1 << 20]].concat());
    assert_eq!(cells(&gzip(&schem(2, padding))), Err(BuildError::UnpacksTooLarge(1 << 20)));
    assert_eq!(cells(&write_vox(&BTreeMap::new())), Err(BuildError::Empty));
    assert_eq!(cells(b"plain text"), Err(BuildError::UnknownFormat));
}

#[test]
fn a_file_cut_anywhere_is_refused_as_cut() {
    let packed = formats::samples().into_iter().chain([schem(3, Vec::new())]).map(|file| gzip(&file));
    for file in packed.chain([vox(vec![transform(1, &[]), shape()])]) {
        (4..file.len())
            .for_each(|end| assert_eq!(cells(&file[..end]), Err(BuildError::Truncated), "at {end}"));
    }
}

#[test]
fn endless_and_impossible_structures_are_refused() {
    let nested = tag(10, "", &[]).repeat(100_000);
    let list_of_ends = tag(9, "list", &[0, 0x7f, 0xff, 0xff, 0xff]);
    let files = [
        vox(vec![transform(1, &[]), group(&[0, 0])]),
        vox(vec![transform(1, &[("_r", "15")]), shape()]),
        vox(vec![transform(9, &[])]),
        gzip(&schem(2, nested)),
        gzip(&schem(2, list_of_ends)),
    ];
    files.iter().for_each(|file| assert!(matches!(cells(file), Err(BuildError::Damaged(_)))));
}

#[test]
fn random_damage_gives_a_refusal_or_a_build_within_its_limits() {
    let mut random = fastrand::Rng::with_seed(9);
    let sound = [vox(vec![transform(1, &[("_r", "17"), ("_t", "1 2 3")]), shape()]), schem(3, Vec::new())];
    let sound = [&sound[..], &formats::samples()].concat();
    for round in 0..5000 {
        let mut file = sound[round % 5].clone();
        let place = random.usize(4..file.len());
        file[place] = random.u8(..);
        if let Ok(cells) = cells(&if round % 5 == 0 { file } else { gzip(&file) }) {
            assert!(
                cells
                    .iter()
                    .all(|&(cell, block)| limits().room.contains(cell.into()) && block.colour().is_some())
            );
        }
    }
}

#[test]
fn a_scene_of_millions_of_frames_is_refused_before_it_is_read() {
    let section = |name: &[u8], content: &[u8], children: &[u8]| {
        let lengths = [content, children].map(|part| (part.len() as u32).to_le_bytes()).concat();
        [name, &lengths[..], content, children].concat()
    };
    let frames = 3_000_000;
    let mut node = [0, 0, 1, u32::MAX, 0, frames].map(u32::to_le_bytes).concat();
    node.resize(node.len() + 4 * frames as usize, 0);
    let main = section(b"MAIN", &[], &section(b"nTRN", &node, &[]));
    let file = [&b"VOX \x96\0\0\0"[..], &main[..]].concat();
    assert_eq!(cells(&file), Err(BuildError::Damaged("it has over 8 MiB beside its voxels")));
}

/// Two types of its own, both in the very colour of brick.
struct Twins;

impl Palette for Twins {
    fn colour(&self, block: Block) -> Option<u32> {
        self.name(block).and(Block::BRICK.colour())
    }

    fn name(&self, block: Block) -> Option<&str> {
        ["ore", "rust"].get(usize::from(block.0.checked_sub(100)?)).copied()
    }

    fn block_named(&self, name: &str) -> Option<Block> {
        [Block(100), Block(101)].into_iter().find(|&block| self.name(block) == Some(name))
    }
}

#[test]
fn a_games_types_come_back_by_name_however_alike_and_rare_they_are() {
    let (mut chunk, types) = (Chunk::filled(Block::UNEDITED), [Block(100), Block(101), Block::BRICK]);
    for (x, block) in (0..).zip(types) {
        chunk.set(BlockPos::new(x, 0, 0), block);
    }
    for n in 0..600 {
        chunk.set(BlockPos::new(n % 32, 1, n / 32), Block(0x8000 + n as u16 / 2));
    }
    let file = write_vox_in(&BTreeMap::from([(Default::default(), chunk)]), &Twins);
    let build = Build::read_in(&file, BlockPos::default(), limits(), &Twins).unwrap();
    let back = [0, 1, 2].map(|x| build.chunks[&Default::default()].get(BlockPos::new(x, 0, 0)));
    assert_eq!((build.block_count, back), (603, types));
}
