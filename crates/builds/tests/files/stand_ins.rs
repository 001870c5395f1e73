//! Which of a game's blocks Minecraft's become, and what the report says of it.

use hexshard_builds::{Build, BuildError, GameBlocks};
use hexshard_protocol::api::{BlockType, ImportRule, Manifest, NameCount};
use hexshard_world::{Block, BlockPos, Nature, Shape};

use crate::limits;
use crate::nbt::*;

fn game() -> Manifest {
    let mut manifest = Manifest::default();
    let own = [
        ("wooden_steps", "#b08a50", Shape::Stairs),
        ("rock_steps", "#808080", Shape::Stairs),
        ("sandy_steps", "#d9c68b", Shape::Stairs),
        ("ledge", "#808080", Shape::Slab),
        ("board", "#b08a50", Shape::Panel),
        ("gate", "#b08a50", Shape::Door),
        ("pole", "#b08a50", Shape::Post),
        ("rungs", "#b08a50", Shape::Panel),
        ("window", "#ccddee", Shape::Panel),
        ("crystal", "#ccddee", Shape::Cube),
        ("cloth", "#ffffff", Shape::Cube),
        ("torch", "#ffcc00", Shape::Post),
    ];
    manifest.blocks.extend(own.into_iter().zip((100..).step_by(10)).map(|((name, colour, shape), id)| {
        BlockType {
            id: Block(id),
            name: name.into(),
            colour: colour.into(),
            solid: true,
            shape,
            nature: (name == "rungs").then_some(Nature::Climbable),
            see_through: matches!(name, "window" | "crystal"),
            light: if name == "torch" { 9 } else { 0 },
            ..BlockType::default()
        }
    }));
    manifest
}

fn read(file: &[u8], manifest: &Manifest, imports: &[ImportRule]) -> Result<Build, BuildError> {
    Build::read_in(file, BlockPos::default(), limits(), &GameBlocks { manifest, imports })
}

/// As `name:variant`, a colour, or `-` for nothing.
fn name_at(build: &Build, manifest: &Manifest, cell: [i32; 3]) -> String {
    let Some((_, block)) = build.cells().find(|&(at, _)| at == cell.into()) else { return "-".into() };
    match manifest.block(block) {
        Some(known) if known.shape.variants() > 1 => format!("{}:{}", known.name, block.0 - known.id.0),
        Some(known) => known.name.clone(),
        None => format!("#{:06x}", block.colour().unwrap()),
    }
}

#[track_caller]
fn assert_become(manifest: &Manifest, imports: &[ImportRule], expected: &[(&str, &str)]) -> Build {
    // The first block fixes the corner, whatever is left out after it.
    let states = Vec::from_iter(["stone"].into_iter().chain(expected.iter().map(|&(state, _)| state)));
    let build = read(&row(&states), manifest, imports).unwrap();
    for (&(state, block), x) in expected.iter().zip((2..).step_by(2)) {
        assert_eq!(name_at(&build, manifest, [x, 0, 0]), block, "{state}");
    }
    build
}

#[test]
fn shapes_come_from_the_games_nearest_block_and_stand_as_their_states_say() {
    let build = assert_become(
        &game(),
        &[],
        &[
            ("minecraft:oak_stairs[facing=east,half=bottom]", "wooden_steps:0"),
            ("birch_stairs[facing=south]", "wooden_steps:1"),
            ("sandstone_stairs[facing=west]", "sandy_steps:2"),
            ("polished_andesite_stairs[facing=north]", "rock_steps:3"),
            ("stone_stairs[facing=north,half=top]", "ledge:1"),
            ("stone_slab[type=bottom]", "ledge:0"),
            ("stone_slab[type=top]", "ledge:1"),
            ("oak_slab[type=double]", "planks"),
            ("oak_door[facing=east,open=false,half=lower]", "gate:2"),
            ("oak_door[facing=north,open=true,half=upper]", "gate:5"),
            ("oak_fence_gate[facing=west,open=false]", "gate:0"),
            ("oak_trapdoor[facing=north,open=true]", "board:1"),
            ("oak_trapdoor[half=top,open=false]", "ledge:1"),
            ("ladder[facing=west]", "rungs:0"),
            ("oak_fence[east=true]", "pole"),
            ("brick_wall[east=none,west=none]", "pole"),
            ("brick_wall[east=low,west=tall]", "board:3"),
            ("brick_wall[east=low,north=low]", "brick"),
            ("glass", "crystal"),
            ("glass_pane[east=false,north=true,south=true]", "window:2"),
            ("torch", "torch"),
            ("snow[layers=1]", "-"),
            ("snow[layers=4]", "ledge:0"),
            ("grass", "-"),
            ("rail[waterlogged=true]", "water"),
        ],
    );
    assert_eq!((build.report.lacking, build.report.unknown), (vec![], vec![]));
}

#[test]
fn a_game_without_shapes_gets_cubes_and_open_doorways_and_is_told_what_it_lacks() {
    let expected = [
        ("oak_stairs", "planks"),
        ("brick_slab", "brick"),
        ("glass", "#bde6ef"),
        ("oak_door", "-"),
        ("oak_trapdoor", "-"),
        ("ladder", "-"),
    ];
    let report = assert_become(&Manifest::default(), &[], &expected).report;
    assert_eq!(report.lacking, ["climbable", "door", "see_through", "slab", "stairs"]);
}

#[test]
fn the_names_of_older_versions_are_known() {
    let expected = [
        ("planks[variant=oak]", "planks"),
        ("grass[snowy=false]", "grass"),
        ("snow", "snow"),
        ("wool[color=red]", "#a52921"),
        ("wooden_slab[half=top,variant=spruce]", "ledge:1"),
        ("double_stone_slab[variant=brick]", "brick"),
        ("stone[variant=smooth_andesite]", "stone"),
        ("fence", "pole"),
    ];
    assert_eq!(assert_become(&game(), &[], &expected).report.unknown, []);
}

#[test]
fn an_old_schematics_doors_and_panes_stand_by_their_neighbours() {
    // Along z: an open door that faces south, and then a pane between two stones.
    let (lower, upper) = ([(64, 5), (1, 0), (102, 0), (1, 0)], [(64, 8), (0, 0), (0, 0), (0, 0)]);
    let manifest = game();
    let build = read(&gzip(&mcedit([1, 2, 4], &[lower, upper].concat(), &[])), &manifest, &[]).unwrap();
    let names = [[0, 0, 0], [0, 1, 0], [0, 0, 2]].map(|cell| name_at(&build, &manifest, cell));
    assert_eq!(names, ["gate:7", "gate:7", "window:2"]);
    let replaced = Vec::from_iter(build.report.replaced.iter().map(|it| (&*it.name, &*it.by, it.count)));
    assert_eq!(
        (replaced, build.report.in_file),
        (vec![("oak_door", "gate", 2), ("glass_pane", "window", 1)], 5)
    );
}

#[test]
fn a_games_rules_come_first_and_the_report_counts_what_was_done() {
    let manifest = game();
    let id = |name: &str| manifest.blocks.iter().find(|block| block.name == name).unwrap().id;
    let rules = [
        ("*_wool", id("cloth")),
        ("red_wool", Block::BRICK),
        ("*oak*stairs", id("rock_steps")),
        ("bricks", Block::AIR),
        ("poppy", id("pole")),
        ("pipes:*", Block::GOLD),
        ("*air*", Block::SLATE),
    ];
    let rules = rules.map(|(pattern, block)| ImportRule { pattern: pattern.into(), block });
    let expected = [
        ("blue_wool", "cloth"),
        ("red_wool", "brick"),
        ("dark_oak_stairs[facing=west]", "rock_steps:2"),
        ("dark_oak_stairs[facing=east]", "rock_steps:0"),
        ("bricks", "-"),
        ("poppy", "pole"),
        ("pipes:valve", "gold"),
        ("cave_air", "-"),
        ("light[level=3]", "-"),
        ("light[level=9]", "-"),
        ("barrier", "-"),
        ("trees:fir_planks", "planks"),
        ("odd\u{1b}[", "stone"),
    ];
    let build = assert_become(&manifest, &rules, &expected);
    let counts =
        |list: &[NameCount]| Vec::from_iter(list.iter().map(|it| format!("{} {}", it.count, it.name)));
    assert_eq!((build.report.in_file, build.block_count), (13, 9));
    assert_eq!(counts(&build.report.left_out), ["2 light", "1 barrier", "1 bricks"]);
    assert_eq!(counts(&build.report.unknown), ["1 odd?", "1 trees:fir_planks"]);
    let first = &build.report.replaced[0];
    assert_eq!((&*first.name, &*first.by, first.count), ("dark_oak_stairs", "rock_steps", 2));
    assert_eq!(read(&row(&["poppy"]), &manifest, &[]), Err(BuildError::AllLeftOut("poppy".into())));
}

#[test]
fn a_wall_that_was_saved_as_joining_nothing_joins_its_neighbours() {
    let wall = palette(&["cobblestone_wall[east=false,north=false,south=false,west=false]"]);
    let file =
        gzip(&structure(tag(9, "palette", &wall), &[(&[0, 0, 0], 0), (&[1, 0, 0], 0), (&[0, 2, 2], 0)]));
    let manifest = game();
    let build = read(&file, &manifest, &[]).unwrap();
    let names = [[0, 0, 0], [1, 0, 0], [0, 2, 2]].map(|cell| name_at(&build, &manifest, cell));
    assert_eq!(names, ["board:3", "board:3", "pole"]);
}
