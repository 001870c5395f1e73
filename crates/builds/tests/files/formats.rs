//! Where each of Minecraft's formats puts its blocks, and how each can be damaged.

use hexshard_builds::{Build, BuildError, Limits};
use hexshard_world::{Block, BlockPos, Cuboid};

use crate::nbt::*;
use crate::{cells, limits};

const STATES: [&str; 5] = ["air", "stone", "dirt", "sand", "gold_block"];
const BLOCKS: [Block; 5] = [Block::AIR, Block::STONE, Block::DIRT, Block::SAND, Block::GOLD];

fn pair() -> Vec<u8> {
    region([0; 3], [2, 1, 1], &STATES[..2], 2, &[1, 1])
}

/// One sound file of each format but Sponge's, before it is packed.
pub(crate) fn samples() -> [Vec<u8>; 3] {
    [
        mcedit([2, 1, 1], &[(1, 0), (53, 2)], &[bytes("AddBlocks", &[0])]),
        litematic(&[pair()]),
        structure(tag(9, "palette", &palette(&STATES)), &[(&[0, 1, 2], 1)]),
    ]
}

#[test]
fn a_litematics_cells_run_across_longs_from_the_lowest_corner_of_each_region() {
    // At three bits each, cells 21 and 42 lie in two longs.
    let listed = Vec::from_iter((0..60).map(|n| 1 + (n * 7 + n / 4) % 4));
    let backwards = region([-6, 12, -1], [-5, -3, -4], &STATES, 3, &listed);
    let forwards = region([0, 10, 0], [1, 2, 1], &["air", "bricks"], 2, &[0, 1]);
    let placed = (0..).zip(&listed).map(|(n, &state)| ([n % 5, n / 20, n / 5 % 4], BLOCKS[state]));
    let mut expected = Vec::from_iter(placed.chain([([10, 1, 4], Block::BRICK)]));
    expected.sort();
    assert_eq!(cells(&gzip(&litematic(&[backwards, forwards]))), Ok(expected));
}

#[test]
fn an_old_schematics_numbers_take_their_data_and_their_high_bits() {
    let listed = [(1, 0), (0, 0), (5, 0), (35, 14), (0, 0), (0, 0), (0, 0), (41, 0)];
    let red = Block::of_colour(0xa12722);
    let expected =
        [([0, 0, 0], Block::STONE), ([0, 0, 1], Block::PLANKS), ([1, 0, 1], red), ([1, 1, 1], Block::GOLD)];
    assert_eq!(cells(&gzip(&mcedit([2; 3], &listed, &[]))), Ok(expected.to_vec()));

    // The two programs that write `AddBlocks` put its halves in opposite orders.
    let unknown = |more: &[Vec<u8>]| {
        let file = gzip(&mcedit([3, 1, 1], &[(1, 0), (2, 0), (3, 0)], more));
        let report = Build::read(&file, BlockPos::default(), limits()).unwrap().report;
        Vec::from_iter(report.unknown.into_iter().map(|it| it.name))
    };
    assert_eq!(unknown(&[bytes("AddBlocks", &[0x10])]), ["number:257"]);
    assert_eq!(unknown(&[bytes("AddBlocks", &[0x10]), int("WEOriginX", 0)]), ["number:258"]);
}

#[test]
fn a_structure_takes_its_palette_or_the_first_of_several() {
    let blocks: [(&[i32], _); 3] = [(&[0, 0, 2], 4), (&[1, 1, 1], 0), (&[2, 1, 0], 1)];
    let several = entries(9, &[palette(&STATES), palette(&["bricks"; 5])]);
    for palette in [tag(9, "palette", &palette(&STATES)), tag(9, "palettes", &several)] {
        let expected = vec![([0, 0, 2], Block::GOLD), ([2, 1, 0], Block::STONE)];
        assert_eq!(cells(&gzip(&structure(palette, &blocks))), Ok(expected));
    }
}

#[test]
fn a_damaged_file_is_refused_with_its_cause() {
    let states = || tag(9, "palette", &palette(&STATES));
    let files = [
        (mcedit([3, 1, 1], &[(1, 0)], &[]), "do not match"),
        (mcedit([0, 1, 1], &[], &[]), "width, height or length"),
        (compound("", &[sides([1; 3]), bytes("Blocks", &[1])]), "no Data"),
        (compound("", &[sides([1; 3]), bytes("BlockData", &[1])]), "no palette"),
        (litematic(&[region([0; 3], [9, 9, 9], &STATES, 3, &[1])]), "do not match"),
        (litematic(&[region([0; 3], [i32::MIN; 3], &STATES, 3, &[1])]), "width, height or length"),
        (litematic(&[region([0; 3], [1; 3], &STATES, 3, &[7])]), "not in its palette"),
        (litematic(&[pair(), compound("empty", &[])]), "lacks its palette"),
        (structure(states(), &[(&[0, 0, 0], 5)]), "not in its palette"),
        (structure(states(), &[(&[0, 0], 1)]), "no position"),
        (structure(states(), &[(&[0, 3, 0], 1)]), "do not match"),
        (structure(tag(9, "palette", &entries(10, &[entry(&[])])), &[]), "has no name"),
    ];
    for (file, cause) in files {
        let refusal = cells(&gzip(&file));
        assert!(
            matches!(refusal, Err(BuildError::Damaged(said)) if said.contains(cause)),
            "{cause}: {refusal:?}"
        );
    }
    assert_eq!(cells(&gzip(&compound("", &[int("DataVersion", 1)]))), Err(BuildError::UnknownFormat));
}

#[test]
fn a_litematic_is_held_to_the_limits_however_tightly_it_is_packed() {
    let air = region([0; 3], [128, 128, 65], &STATES[..1], 2, &vec![0; 128 * 128 * 65]);
    assert_eq!(cells(&gzip(&litematic(&[air]))), Err(BuildError::TooManyCells(1 << 20)));
    let far = region([i32::MAX, 0, 0], [2, 1, 1], &STATES[..2], 2, &[1, 1]);
    let size = [i64::from(i32::MAX) + 2, 1, 1];
    assert_eq!(cells(&gzip(&litematic(&[pair(), far]))), Err(BuildError::DoesNotFit { size }));
}

#[test]
fn a_small_file_of_endless_air_or_values_is_refused() {
    let limits = Limits { room: Cuboid::of_size([64; 3]), max_unpacked_bytes: 1 << 29, ..limits() };
    let read = |file: Vec<u8>| Build::read(&gzip(&file), BlockPos::default(), limits).map(drop);
    assert_eq!(read(mcedit([257, 256, 256], &[], &[])), Err(BuildError::TooManyCells(1 << 24)));
    let junk = tag(9, "junk", &[&[10][..], &(1i32 << 24).to_be_bytes(), &vec![0; 1 << 24]].concat());
    assert_eq!(read(mcedit([1; 3], &[(1, 0)], &[junk])), Err(BuildError::TooManyValues(1 << 24)));
}

#[test]
fn an_old_schematics_own_table_of_names_overrules_the_usual_numbers() {
    let names = [("minecraft:wool", 1), ("a_mod:pipe", 2), ("minecraft:grass", 3)];
    let table = compound("SchematicaMapping", &names.map(|(name, number)| int(name, number)));
    let file = gzip(&mcedit([4, 1, 1], &[(1, 14), (2, 5), (3, 0), (41, 0)], &[table]));
    let replaced = Build::read(&file, BlockPos::default(), limits()).unwrap().report.replaced;
    let names = Vec::from_iter(replaced.into_iter().map(|it| it.name));
    assert_eq!(names, ["a_mod:pipe", "gold_block", "grass_block", "red_wool"]);
}
