//! The blocks that are not cubes.

use hexshard_world::Block;

use super::Look;
use super::materials::{self, Material};

/// What a block is like, apart from its material.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::minecraft) enum Figure {
    Air,
    /// It is never drawn, or only for those who build maps.
    Unseen,
    /// Too small or too flat for any shape to stand for it.
    Thin,
    Cube,
    Slab,
    Stairs,
    /// Snow, of one to eight layers.
    Layers,
    Door,
    Trapdoor,
    Gate,
    Ladder,
    Fence,
    /// A wall, a pane or bars, which join their neighbours.
    Wall,
    Pane,
    /// Upright and slim, such as a chain or a lantern.
    Rod,
}

pub(super) const ENDINGS: &[(&str, Figure)] = &[
    ("_stairs", Figure::Stairs),
    ("_slab", Figure::Slab),
    ("_bed", Figure::Slab),
    ("_door", Figure::Door),
    ("_trapdoor", Figure::Trapdoor),
    ("_fence_gate", Figure::Gate),
    ("_fence", Figure::Fence),
    ("_wall", Figure::Wall),
    ("_pane", Figure::Pane),
    ("_bars", Figure::Pane),
    ("_chain", Figure::Rod),
];

const AIR: &str = "air cave_air void_air";
const UNSEEN: &str =
    "barrier light structure_void structure_block jigsaw moving_piston test_block test_instance_block";

const THIN: &str = "allium amethyst_cluster azure_bluet beetroots big_dripleaf big_dripleaf_stem blue_orchid \
    brewing_stand brown_mushroom bush cactus_flower candle carrots closed_eyeblossom cobweb cocoa comparator \
    conduit cornflower crimson_roots dandelion end_gateway end_portal fern fire flower_pot frogspawn glow_lichen \
    golden_dandelion grass hanging_roots heavy_core large_fern leaf_litter lever lilac lily_of_the_valley lily_pad \
    mangrove_propagule nether_portal nether_sprouts nether_wart open_eyeblossom oxeye_daisy pale_hanging_moss peony \
    pink_petals pitcher_plant poppy potatoes rail red_mushroom redstone_wire repeater resin_clump sculk_vein \
    sea_pickle short_dry_grass short_grass sign small_dripleaf soul_fire spore_blossom sugar_cane sunflower \
    tall_dry_grass tall_grass torch torchflower tripwire tripwire_hook turtle_egg vine warped_roots wheat \
    wildflowers wither_rose";
const THIN_ENDINGS: &str = "_banner _bud _bush _button _candle _carpet _coral _crop _fan _fungus _head \
    _pressure_plate _rail _sapling _shelf _sign _skull _torch _tulip _vines _vines_plant golem_statue lightning_rod \
    melon_stem pumpkin_stem";

/// Those whose names tell no figure, each with the name of a cube of its material.
const ODD: &[(Figure, &[(&str, &str)])] = &[
    (Figure::Layers, &[("snow", "snow_block")]),
    (Figure::Ladder, &[("ladder", "oak_planks"), ("scaffolding", "bamboo_planks")]),
    (
        Figure::Slab,
        &[
            ("cake", "white_terracotta"),
            ("campfire", "oak_log"),
            ("soul_campfire", "oak_log"),
            ("daylight_detector", "oak_planks"),
            ("enchanting_table", "red_nether_bricks"),
            ("stonecutter", "stone"),
            ("sculk_sensor", "sculk"),
            ("calibrated_sculk_sensor", "sculk"),
            ("sculk_shrieker", "sculk"),
            ("dried_ghast", "clay"),
        ],
    ),
    (
        Figure::Rod,
        &[
            ("bamboo", "bamboo_block"),
            ("bell", "gold_block"),
            ("chain", "anvil"),
            ("iron_chain", "anvil"),
            ("pointed_dripstone", "dripstone_block"),
            ("end_rod", "sea_lantern"),
            ("lantern", "glowstone"),
            ("soul_lantern", "sea_lantern"),
        ],
    ),
    (Figure::Fence, &[("chorus_plant", "purpur_block"), ("lectern", "oak_planks"), ("grindstone", "stone")]),
];

fn has(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    let odd = ODD.iter().flat_map(|(_, blocks)| blocks.iter().map(|&(name, _)| name));
    [AIR, UNSEEN, THIN].into_iter().flat_map(|list| list.split(' ')).chain(odd)
}

pub(super) fn named(name: &str) -> Option<Look> {
    let lists = [(AIR, Figure::Air), (UNSEEN, Figure::Unseen), (THIN, Figure::Thin)];
    if let Some((_, figure)) = lists.into_iter().find(|(list, _)| has(list, name)) {
        return Some(Look { figure, material: Material::kind(Block::STONE) });
    }
    let name = match name {
        _ if name.ends_with("copper_lantern") => "lantern",
        _ if name.ends_with("candle_cake") => "cake",
        _ => name,
    };
    ODD.iter().find_map(|&(figure, blocks)| {
        let (_, cube) = blocks.iter().find(|&&(odd, _)| odd == name)?;
        Some(Look { figure, material: materials::named(cube)? })
    })
}

pub(super) fn is_thin(name: &str) -> bool {
    name.starts_with("potted_") || THIN_ENDINGS.split(' ').any(|ending| name.ends_with(ending))
}

/// Parts `oak_stairs` into `oak` and its figure.
pub(super) fn split(name: &str) -> Option<(&str, Figure)> {
    ENDINGS.iter().find_map(|&(ending, figure)| Some((name.strip_suffix(ending)?, figure)))
}
