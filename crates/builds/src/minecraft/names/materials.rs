//! What Minecraft's cubes are made of: one of the built-in kinds, or a colour.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hexshard_world::Block;

#[derive(Debug, Clone, Copy)]
pub(in crate::minecraft) struct Material {
    /// `0xRRGGBB`.
    pub(in crate::minecraft) colour: u32,
    pub(in crate::minecraft) finish: Finish,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::minecraft) enum Finish {
    Kind(Block),
    Plain,
    Clear,
    Glowing,
}

impl Material {
    pub(super) fn kind(block: Block) -> Self {
        Self { colour: block.colour().unwrap_or_default(), finish: Finish::Kind(block) }
    }
}

const KINDS: &[(Block, &str)] = &[
    (Block::STONE, "stone andesite"),
    (Block::DIRT, "dirt coarse_dirt rooted_dirt farmland"),
    (Block::GRASS, "grass_block"),
    (Block::SAND, "sand sandstone"),
    (Block::WOOD, "oak_log"),
    (Block::LEAVES, "oak_leaves jungle_leaves acacia_leaves dark_oak_leaves mangrove_leaves azalea_leaves"),
    (Block::LEAVES, "azalea flowering_azalea flowering_azalea_leaves"),
    (Block::SNOW, "snow_block powder_snow"),
    (Block::PLANKS, "oak_planks petrified_oak_planks"),
    (Block::BRICK, "bricks"),
    (Block::GOLD, "gold_block raw_gold_block"),
    // These plants grow only under water, and would leave holes in it.
    (Block::WATER, "water bubble_column kelp kelp_plant seagrass tall_seagrass"),
];

/// The building set has the same colours, so that its shapes match these cubes.
const PLAIN: &[(u32, &str)] = &[
    // Timber.
    (0x7d5b36, "spruce_planks"),
    (0x4d331b, "dark_oak_planks"),
    (0xd9c68b, "birch_planks"),
    (0xae7c55, "jungle_planks"),
    (0xb5623a, "acacia_planks"),
    (0x7b3a33, "mangrove_planks"),
    (0xe3b5ae, "cherry_planks"),
    (0xe5dbd8, "pale_oak_planks"),
    (0xc7b255, "bamboo_planks bamboo_mosaic"),
    (0x73374f, "crimson_planks"),
    (0x2f706b, "warped_planks"),
    (0x49321c, "spruce_log"),
    (0x402f1b, "dark_oak_log"),
    (0xd9d7cf, "birch_log"),
    (0x5a471f, "jungle_log"),
    (0x6a645a, "acacia_log"),
    (0x55422a, "mangrove_log mangrove_roots"),
    (0x3a232e, "cherry_log"),
    (0x5b514e, "pale_oak_log creaking_heart"),
    (0x5e1d23, "crimson_log"),
    (0x3a3d50, "warped_log"),
    (0x86943b, "bamboo_block"),
    // Rock and masonry.
    (0x7f8185, "cobblestone furnace dispenser dropper piston sticky_piston crafter lodestone"),
    (0x85878b, "stone_bricks"),
    (0x72805f, "mossy_cobblestone mossy_stone_bricks"),
    (0x86817f, "gravel"),
    (0x9a6c59, "granite"),
    (0xc4c4c6, "diorite"),
    (0xe0e1dd, "calcite"),
    (0x6c6e67, "tuff tuff_bricks"),
    (0x876c5d, "dripstone_block"),
    (0x4b4b50, "deepslate deepslate_bricks basalt"),
    (0x39393c, "deepslate_tiles"),
    (0x312b33, "blackstone blackstone_bricks"),
    (0x555557, "bedrock blast_furnace smoker observer"),
    (0x171124, "obsidian dragon_egg"),
    (0x2a1048, "crying_obsidian respawn_anchor"),
    (0xba6422, "red_sand red_sandstone"),
    (0xece7df, "quartz_block quartz_bricks quartz_pillar"),
    (0xdcdfa2, "end_stone end_stone_bricks"),
    (0xa97ea9, "purpur_block purpur_pillar"),
    (0x63a59a, "prismarine prismarine_bricks"),
    (0x345c4c, "dark_prismarine end_portal_frame"),
    (0x652929, "netherrack"),
    (0x33191e, "nether_bricks"),
    (0x561215, "red_nether_bricks"),
    (0x8c6a4f, "packed_mud mud_bricks"),
    (0xd0601c, "resin_block resin_bricks"),
    (0x985e44, "terracotta decorated_pot"),
    (0x8662bf, "amethyst_block budding_amethyst"),
    // Soil and ice.
    (0x9a7d45, "dirt_path"),
    (0x5c4019, "podzol"),
    (0x6f6365, "mycelium"),
    (0x3e3a3c, "mud muddy_mangrove_roots"),
    (0xa0a7b4, "clay"),
    (0x4f3d31, "soul_sand soul_soil"),
    (0x832020, "crimson_nylium nether_wart_block"),
    (0x22766f, "warped_nylium warped_wart_block"),
    (0x0e222a, "sculk sculk_catalyst"),
    (0x8db4f8, "packed_ice blue_ice"),
    // Metals and gems.
    (0xdcdcdc, "iron_block"),
    (0xa6886b, "raw_iron_block"),
    (0x46464a, "anvil chipped_anvil damaged_anvil hopper netherite_block smithing_table"),
    (0x46464a, "cauldron water_cauldron lava_cauldron powder_snow_cauldron"),
    (0x2b3a47, "spawner trial_spawner vault ender_chest"),
    (0xc06c50, "copper_block raw_copper_block"),
    (0xa17e68, "exposed_copper"),
    (0x6c9970, "weathered_copper"),
    (0x52a385, "oxidized_copper"),
    (0x62e4dc, "diamond_block"),
    (0x2acb58, "emerald_block"),
    (0x1f438c, "lapis_block"),
    (0xb01905, "redstone_block"),
    (0x141414, "coal_block"),
    (0x60423a, "ancient_debris"),
    // Plants, and what comes of creatures.
    (0x33603c, "spruce_leaves"),
    (0x6b9447, "birch_leaves"),
    (0xe8aec6, "cherry_leaves"),
    (0x757c71, "pale_oak_leaves pale_moss_block"),
    (0x59702d, "moss_block"),
    (0x568030, "cactus"),
    (0x72931f, "melon"),
    (0xc6761a, "pumpkin carved_pumpkin"),
    (0xb8971f, "hay_block"),
    (0x333b27, "dried_kelp_block"),
    (0x957051, "brown_mushroom_block"),
    (0xc8302e, "red_mushroom_block"),
    (0xcdc6ba, "mushroom_stem"),
    (0x977898, "chorus_flower"),
    (0xc2bf4a, "sponge wet_sponge"),
    (0x70c05c, "slime_block"),
    (0xefa92a, "honey_block honeycomb_block bee_nest"),
    (0xe0dcc8, "bone_block"),
    (0x8a4a38, "sniffer_egg"),
    (0x3158cf, "tube_coral_block"),
    (0xcf5ca0, "brain_coral_block"),
    (0xa51ba2, "bubble_coral_block"),
    (0xa4232f, "fire_coral_block"),
    (0xd8c842, "horn_coral_block"),
    (0x837c78, "dead_tube_coral_block dead_brain_coral_block dead_bubble_coral_block"),
    (0x837c78, "dead_fire_coral_block dead_horn_coral_block"),
    // Furniture and machines.
    (0xa2742f, "chest trapped_chest"),
    (0x876540, "barrel composter crafting_table cartography_table bookshelf chiseled_bookshelf"),
    (0xb89a66, "loom fletching_table beehive"),
    (0x5c3d2b, "note_block jukebox"),
    (0xb9432f, "tnt"),
    (0xe3b2a5, "target"),
    (0x8b618b, "shulker_box"),
    (0xb4886c, "command_block chain_command_block repeating_command_block"),
];

const CLEAR: &[(u32, &str)] = &[(0xbfe3ee, "glass ice frosted_ice"), (0x2d2730, "tinted_glass")];

const GLOWING: &[(u32, &str)] = &[
    (0xf7d583, "glowstone redstone_lamp ochre_froglight"),
    (0xf09a45, "shroomlight jack_o_lantern"),
    (0xd9600f, "lava magma_block"),
    (0xcfe6de, "sea_lantern beacon verdant_froglight pearlescent_froglight"),
];

/// Each with the colour of its wool, and of its terracotta.
pub(super) const DYES: [(&str, u32, u32); 16] = [
    ("white", 0xe9ecec, 0xd2b2a1),
    ("orange", 0xf07613, 0xa25426),
    ("magenta", 0xbd44b3, 0x96586d),
    ("light_blue", 0x3aafd9, 0x716d8a),
    ("yellow", 0xf8c627, 0xba8523),
    ("lime", 0x70b919, 0x687635),
    ("pink", 0xed8dac, 0xa24e4f),
    ("gray", 0x3e4447, 0x3a2a24),
    ("light_gray", 0x8e8e86, 0x876b62),
    ("cyan", 0x158991, 0x575b5b),
    ("purple", 0x792aac, 0x764656),
    ("blue", 0x35399d, 0x4a3c5b),
    ("brown", 0x724728, 0x4d3324),
    ("green", 0x546d1b, 0x4c532a),
    ("red", 0xa12722, 0x8f3d2f),
    ("black", 0x141519, 0x251710),
];
const DYED: [&str; 7] = [
    "wool",
    "concrete",
    "concrete_powder",
    "glazed_terracotta",
    "shulker_box",
    "terracotta",
    "stained_glass",
];
const ORES: [&str; 9] =
    ["coal", "copper", "diamond", "emerald", "gold", "iron", "lapis", "quartz", "redstone"];
/// Words that tell how a material is worked, and leave its colour much the same.
const WORKINGS: [&str; 10] = [
    "chiseled",
    "cobbled",
    "cracked",
    "cut",
    "gilded",
    "infested",
    "polished",
    "reinforced",
    "smooth",
    "suspicious",
];

fn listed() -> impl Iterator<Item = (Material, &'static str)> {
    let coloured = [(PLAIN, Finish::Plain), (CLEAR, Finish::Clear), (GLOWING, Finish::Glowing)];
    let coloured = coloured.into_iter().flat_map(|(table, finish)| {
        table.iter().map(move |&(colour, names)| (Material { colour, finish }, names))
    });
    let rows = KINDS.iter().map(|&(block, names)| (Material::kind(block), names)).chain(coloured);
    rows.flat_map(|(material, names)| names.split(' ').map(move |name| (material, name)))
}

fn find(name: &str) -> Option<Material> {
    static BY_NAME: LazyLock<BTreeMap<&str, Material>> =
        LazyLock::new(|| listed().map(|(material, name)| (name, material)).collect());
    BY_NAME.get(name).copied()
}

pub(super) fn names() -> impl Iterator<Item = String> {
    let dyed = DYES.iter().flat_map(|(dye, ..)| DYED.map(|cube| format!("{dye}_{cube}")));
    listed().map(|(_, name)| name.to_owned()).chain(dyed).chain(ORES.map(|ore| format!("{ore}_ore")))
}

/// What may come before an ending such as `_stairs`.
pub(super) fn stems() -> impl Iterator<Item = &'static str> {
    let stem = |name: &'static str| name.strip_suffix("_planks").or(name.strip_suffix('s')).unwrap_or(name);
    listed().map(move |(_, name)| stem(name))
}

pub(super) fn named(name: &str) -> Option<Material> {
    let name = Vec::from_iter(name.split('_').filter(|word| !WORKINGS.contains(word))).join("_");
    find(&name).or_else(|| dyed(&name)).or_else(|| timber(&name)).or_else(|| ore(&name)).or_else(|| {
        let copper = ["_bulb", "_chest", "_grate"].into_iter().find_map(|ending| name.strip_suffix(ending));
        let stem = copper.filter(|stem| stem.ends_with("copper")).unwrap_or(&name);
        // Such as `smooth_quartz` and `cut_copper`.
        find(stem).or_else(|| find(&format!("{stem}_block")))
    })
}

/// Of such as the `oak` in `oak_stairs`, the `stone_brick` in `stone_brick_wall` or the `red` in `red_bed`.
pub(super) fn of_stem(stem: &str) -> Option<Material> {
    ["_planks", "", "s", "_wool"].into_iter().find_map(|ending| named(&format!("{stem}{ending}")))
}

fn dyed(name: &str) -> Option<Material> {
    DYES.iter().find_map(|&(dye, wool, terracotta)| match name.strip_prefix(dye)?.strip_prefix('_')? {
        "terracotta" => Some(Material { colour: terracotta, finish: Finish::Plain }),
        "stained_glass" => Some(Material { colour: wool, finish: Finish::Clear }),
        cube => DYED.contains(&cube).then_some(Material { colour: wool, finish: Finish::Plain }),
    })
}

/// A trunk has its bark's colour, or without its bark that of its planks.
fn timber(name: &str) -> Option<Material> {
    let (tree, "log" | "wood" | "stem" | "hyphae" | "block") = name.rsplit_once('_')? else { return None };
    match tree.strip_prefix("stripped_") {
        Some(tree) => Some(Material { finish: Finish::Plain, ..find(&format!("{tree}_planks"))? }),
        None => find(&format!("{tree}_log")),
    }
}

/// An ore is mostly its rock.
fn ore(name: &str) -> Option<Material> {
    let name = name.strip_suffix("_ore")?;
    let (rock, mineral) = name.split_once('_').unwrap_or(("stone", name));
    find(if rock == "nether" { "netherrack" } else { rock }).filter(|_| ORES.contains(&mineral))
}
