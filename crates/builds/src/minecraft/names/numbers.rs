//! The numbers that Minecraft gave its blocks until 1.12, and the meaning of their four bits of data.

use super::colours::DYES;
use super::old_names::renamed;

/// Runs of names, each from its first number. Where the data choose among names, the first of them is here.
const NAMES: &[(u16, &str)] = &[
    (0, "air stone grass_block dirt cobblestone oak_planks oak_sapling bedrock water water"),
    (10, "lava lava sand gravel gold_ore iron_ore coal_ore oak_log oak_leaves sponge"),
    (20, "glass lapis_ore lapis_block dispenser sandstone note_block red_bed powered_rail detector_rail"),
    (29, "sticky_piston cobweb short_grass dead_bush piston piston_head white_wool moving_piston dandelion"),
    (
        38,
        "poppy brown_mushroom red_mushroom gold_block iron_block stone_slab stone_slab bricks tnt bookshelf",
    ),
    (48, "mossy_cobblestone obsidian torch fire spawner oak_stairs chest redstone_wire diamond_ore"),
    (57, "diamond_block crafting_table wheat farmland furnace furnace oak_sign oak_door ladder rail"),
    (67, "cobblestone_stairs oak_wall_sign lever stone_pressure_plate iron_door oak_pressure_plate"),
    (
        73,
        "redstone_ore redstone_ore redstone_torch redstone_torch stone_button snow ice snow_block cactus clay",
    ),
    (83, "sugar_cane jukebox oak_fence carved_pumpkin netherrack soul_sand glowstone nether_portal"),
    (
        91,
        "jack_o_lantern cake repeater repeater white_stained_glass oak_trapdoor infested_stone stone_bricks",
    ),
    (99, "brown_mushroom_block red_mushroom_block iron_bars glass_pane melon pumpkin_stem melon_stem vine"),
    (
        107,
        "oak_fence_gate brick_stairs stone_brick_stairs mycelium lily_pad nether_bricks nether_brick_fence",
    ),
    (114, "nether_brick_stairs nether_wart enchanting_table brewing_stand cauldron end_portal"),
    (120, "end_portal_frame end_stone dragon_egg redstone_lamp redstone_lamp oak_slab oak_slab cocoa"),
    (128, "sandstone_stairs emerald_ore ender_chest tripwire_hook tripwire emerald_block spruce_stairs"),
    (135, "birch_stairs jungle_stairs command_block beacon cobblestone_wall flower_pot carrots potatoes"),
    (143, "oak_button skeleton_skull anvil trapped_chest light_weighted_pressure_plate"),
    (148, "heavy_weighted_pressure_plate comparator comparator daylight_detector redstone_block"),
    (153, "nether_quartz_ore hopper quartz_block quartz_stairs activator_rail dropper white_terracotta"),
    (
        160,
        "white_stained_glass_pane acacia_leaves acacia_log acacia_stairs dark_oak_stairs slime_block barrier",
    ),
    (167, "iron_trapdoor prismarine sea_lantern hay_block white_carpet terracotta coal_block packed_ice"),
    (175, "tall_grass white_banner white_wall_banner daylight_detector red_sandstone red_sandstone_stairs"),
    (181, "red_sandstone_slab red_sandstone_slab spruce_fence_gate birch_fence_gate jungle_fence_gate"),
    (186, "dark_oak_fence_gate acacia_fence_gate spruce_fence birch_fence jungle_fence dark_oak_fence"),
    (192, "acacia_fence spruce_door birch_door jungle_door acacia_door dark_oak_door end_rod chorus_plant"),
    (200, "chorus_flower purpur_block purpur_pillar purpur_stairs purpur_slab purpur_slab end_stone_bricks"),
    (207, "beetroots dirt_path end_gateway repeating_command_block chain_command_block frosted_ice"),
    (213, "magma_block nether_wart_block red_nether_bricks bone_block structure_void observer"),
    (251, "white_concrete white_concrete_powder"),
    (255, "structure_block"),
];

const WOODS: [&str; 6] = ["oak", "spruce", "birch", "jungle", "acacia", "dark_oak"];
const SLABS: [&str; 8] =
    ["stone", "sandstone", "oak", "cobblestone", "brick", "stone_brick", "nether_brick", "quartz"];
const DOUBLE_SLABS: [u16; 4] = [43, 125, 181, 204];

/// The old names whose number does not follow from today's name for them.
const ODD_NAMES: [(&str, u16); 15] = [
    ("grass", 2),
    ("tallgrass", 31),
    ("double_stone_slab", 43),
    ("stone_slab", 44),
    ("stone_stairs", 67),
    ("wall_sign", 68),
    ("pumpkin", 86),
    ("double_wooden_slab", 125),
    ("wooden_slab", 126),
    ("leaves2", 161),
    ("log2", 162),
    ("double_plant", 175),
    ("stone_slab2", 182),
    ("purpur_double_slab", 204),
    ("purpur_slab", 205),
];

/// The usual number for a name of Minecraft 1.12.
pub(in crate::minecraft) fn of_name(old: &str) -> Option<u16> {
    let odd = ODD_NAMES.iter().find(|&&(odd, _)| odd == old).map(|&(_, number)| number);
    let today = renamed(old, |_| None).unwrap_or_else(|| old.into());
    odd.or_else(|| (0..256).find(|&number| name(number, 0).as_ref() == Some(&today)))
}

/// As text, such as `oak_stairs[facing=east,half=top]`. A mod's block is named for its number, as `number:300`.
pub(in crate::minecraft) fn state(number: u16, data: u8) -> String {
    let Some(name) = name(number, data.into()) else { return format!("number:{number}") };
    let facing = |sides: [&'static str; 4]| sides[usize::from(data & 3)];
    let half = |bit: u8| if data & bit == 0 { "bottom" } else { "top" };
    let is_open = data & 4 != 0;
    let properties = match name.rsplit('_').next().unwrap_or_default() {
        "slab" if DOUBLE_SLABS.contains(&number) => "type=double".into(),
        "slab" => format!("type={}", half(8)),
        "stairs" => format!("facing={},half={}", facing(["east", "west", "south", "north"]), half(4)),
        // Only the lower half knows how a door stands.
        "door" if data & 8 != 0 => "half=upper".into(),
        "door" => format!("facing={},open={is_open}", facing(["east", "south", "west", "north"])),
        "gate" => format!("facing={},open={is_open}", facing(["south", "west", "north", "east"])),
        "trapdoor" => {
            format!("facing={},open={is_open},half={}", facing(["north", "south", "west", "east"]), half(8))
        }
        // From 2 to 5.
        "ladder" => format!("facing={}", facing(["west", "east", "north", "south"])),
        "snow" => format!("layers={}", (data & 7) + 1),
        _ => String::new(),
    };
    format!("{name}[{properties}]")
}

fn name(number: u16, data: usize) -> Option<String> {
    let one_of = |names: &'static str| names.split(' ').nth(data).map(String::from);
    let wood = |place: usize, ending: &str| WOODS.get(place).map(|wood| format!("{wood}_{ending}"));
    let dyed = |place: usize, ending: &str| Some(format!("{}_{ending}", DYES[place].0));
    let chosen = match number {
        1 => one_of("stone granite polished_granite diorite polished_diorite andesite polished_andesite"),
        3 => one_of("dirt coarse_dirt podzol"),
        5 => wood(data, "planks"),
        6 => wood(data & 7, "sapling"),
        12 => one_of("sand red_sand"),
        17 => wood(data & 3, "log"),
        18 => wood(data & 3, "leaves"),
        24 => one_of("sandstone chiseled_sandstone cut_sandstone"),
        31 => one_of("dead_bush short_grass fern"),
        35 => dyed(data, "wool"),
        38 => one_of(
            "poppy blue_orchid allium azure_bluet red_tulip orange_tulip white_tulip pink_tulip oxeye_daisy",
        ),
        43 | 44 => Some(format!("{}_slab", SLABS[data & 7])),
        95 => dyed(data, "stained_glass"),
        98 => one_of("stone_bricks mossy_stone_bricks cracked_stone_bricks chiseled_stone_bricks"),
        99 | 100 if matches!(data, 10 | 15) => Some("mushroom_stem".into()),
        125 | 126 => wood(data & 7, "slab"),
        139 => one_of("cobblestone_wall mossy_cobblestone_wall"),
        155 => one_of("quartz_block chiseled_quartz_block quartz_pillar quartz_pillar quartz_pillar"),
        159 => dyed(data, "terracotta"),
        160 => dyed(data, "stained_glass_pane"),
        161 => wood(4 + (data & 3), "leaves"),
        162 => wood(4 + (data & 3), "log"),
        168 => one_of("prismarine prismarine_bricks dark_prismarine"),
        171 => dyed(data, "carpet"),
        175 => one_of("sunflower lilac tall_grass large_fern rose_bush peony"),
        219..=234 => dyed(usize::from(number - 219), "shulker_box"),
        235..=250 => dyed(usize::from(number - 235), "glazed_terracotta"),
        251 => dyed(data, "concrete"),
        252 => dyed(data, "concrete_powder"),
        _ => None,
    };
    chosen.or_else(|| {
        let (first, names) = NAMES.iter().rfind(|&&(first, _)| first <= number)?;
        names.split(' ').nth(usize::from(number - first)).map(String::from)
    })
}
