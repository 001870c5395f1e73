//! The blocks that `building_set = true` gives a game: enough shapes and glass for an imported house to look like one.
//!
//! Saved worlds hold their ids, so no row here may move or go. The colours are those of Minecraft's materials in
//! `hexshard_builds`, which finds a block by its colour.

use std::ops::RangeInclusive;

use hexshard_protocol::api::BlockType;
use hexshard_world::{Block, Nature, Shape};

pub(super) const IDS: RangeInclusive<u16> = 2000..=2999;

/// Each has its four shapes from a multiple of 20, and a cube if it has a name for one.
const MATERIALS: [(&str, &str, Option<&str>); 15] = [
    ("oak", "#c49a5e", None),
    ("spruce", "#7d5b36", Some("spruce_planks")),
    ("birch", "#d9c68b", Some("birch_planks")),
    ("acacia", "#b5623a", Some("acacia_planks")),
    ("dark_oak", "#4d331b", Some("dark_oak_planks")),
    ("crimson", "#73374f", Some("crimson_planks")),
    ("warped", "#2f706b", Some("warped_planks")),
    ("stone", "#85878b", Some("stone_bricks")),
    ("deepslate", "#4b4b50", None),
    ("brick", "#b3523f", None),
    ("red_nether_brick", "#561215", Some("red_nether_bricks")),
    ("sandstone", "#e0cf96", None),
    ("quartz", "#ece7df", None),
    ("prismarine", "#63a59a", None),
    ("purpur", "#a97ea9", None),
];
/// With the offset of each one's id.
const SHAPES: [(&str, Shape, u16); 4] = [
    ("stairs", Shape::Stairs, 0),
    ("slab", Shape::Slab, 4),
    ("panel", Shape::Panel, 6),
    ("post", Shape::Post, 10),
];
const CUBE_OFFSET: u16 = 11;

const DOORS: [(u16, &str, &str); 3] =
    [(2600, "oak_door", "#c49a5e"), (2608, "spruce_door", "#7d5b36"), (2616, "iron_door", "#dcdcdc")];

const GLASS: [(u16, &str, &str, Shape); 8] = [
    (2700, "clear_glass", "#bfe3ee", Shape::Cube),
    (2701, "clear_pane", "#bfe3ee", Shape::Panel),
    (2705, "red_glass", "#b8352e", Shape::Cube),
    (2706, "yellow_glass", "#f5b824", Shape::Cube),
    (2707, "green_glass", "#5f9a22", Shape::Cube),
    (2708, "blue_glass", "#2f62b8", Shape::Cube),
    (2709, "purple_glass", "#9b3bb0", Shape::Cube),
    (2710, "dark_glass", "#34373b", Shape::Cube),
];

pub(super) fn blocks() -> Vec<BlockType> {
    let block = |id: u16, name: &str, colour: &str, shape: Shape| BlockType {
        id: Block(id),
        name: name.into(),
        colour: colour.into(),
        solid: true,
        shape,
        ..BlockType::default()
    };
    let mut blocks = Vec::new();
    for ((material, colour, cube), first) in MATERIALS.into_iter().zip(IDS.step_by(20)) {
        blocks.extend(cube.map(|name| block(first + CUBE_OFFSET, name, colour, Shape::Cube)));
        for (ending, shape, offset) in SHAPES {
            blocks.push(block(first + offset, &format!("{material}_{ending}"), colour, shape));
        }
    }
    blocks.extend(DOORS.map(|(id, name, colour)| block(id, name, colour, Shape::Door)));
    let glass = |(id, name, colour, shape)| BlockType { see_through: true, ..block(id, name, colour, shape) };
    blocks.extend(GLASS.map(glass));
    blocks.extend([
        BlockType { nature: Some(Nature::Climbable), ..block(2800, "oak_ladder", "#c49a5e", Shape::Panel) },
        BlockType { light: 12, ..block(2804, "glowstone", "#f7d583", Shape::Cube) },
        BlockType { light: 10, ..block(2805, "lantern_post", "#f7d583", Shape::Post) },
    ]);
    blocks
}
