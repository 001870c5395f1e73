//! The names that Minecraft had until 1.12, when one name stood for all colours or kinds of wood.

/// Those that changed outright.
const RENAMED: &[(&str, &str)] = &[
    ("brick_block", "bricks"),
    ("daylight_detector_inverted", "daylight_detector"),
    ("deadbush", "dead_bush"),
    ("double_plant", "tall_grass"),
    ("double_stone_slab2", "red_sandstone_slab"),
    ("end_bricks", "end_stone_bricks"),
    ("fence", "oak_fence"),
    ("fence_gate", "oak_fence_gate"),
    ("flowing_lava", "lava"),
    ("flowing_water", "water"),
    ("golden_rail", "powered_rail"),
    ("grass_path", "dirt_path"),
    ("hardened_clay", "terracotta"),
    ("lit_furnace", "furnace"),
    ("lit_pumpkin", "jack_o_lantern"),
    ("lit_redstone_lamp", "redstone_lamp"),
    ("lit_redstone_ore", "redstone_ore"),
    ("magma", "magma_block"),
    ("melon_block", "melon"),
    ("mob_spawner", "spawner"),
    ("monster_egg", "infested_stone"),
    ("nether_brick", "nether_bricks"),
    ("noteblock", "note_block"),
    ("piston_extension", "moving_piston"),
    ("portal", "nether_portal"),
    ("powered_comparator", "comparator"),
    ("powered_repeater", "repeater"),
    ("purpur_double_slab", "purpur_slab"),
    ("quartz_ore", "nether_quartz_ore"),
    ("red_flower", "poppy"),
    ("red_nether_brick", "red_nether_bricks"),
    ("reeds", "sugar_cane"),
    ("bed", "red_bed"),
    ("sapling", "oak_sapling"),
    ("silver_glazed_terracotta", "light_gray_glazed_terracotta"),
    ("silver_shulker_box", "light_gray_shulker_box"),
    ("skull", "skeleton_skull"),
    ("slime", "slime_block"),
    ("snow_layer", "snow"),
    ("standing_banner", "white_banner"),
    ("standing_sign", "oak_sign"),
    ("stone_slab2", "red_sandstone_slab"),
    ("tallgrass", "short_grass"),
    ("trapdoor", "oak_trapdoor"),
    ("unlit_redstone_torch", "redstone_torch"),
    ("unpowered_comparator", "comparator"),
    ("unpowered_repeater", "repeater"),
    ("wall_banner", "white_wall_banner"),
    ("waterlily", "lily_pad"),
    ("web", "cobweb"),
    ("wooden_button", "oak_button"),
    ("wooden_door", "oak_door"),
    ("wooden_pressure_plate", "oak_pressure_plate"),
    ("yellow_flower", "dandelion"),
];

/// Today's name for an old one, whose properties `get` gives. `None` if the name is today's already.
pub(in crate::minecraft) fn renamed<'a>(name: &str, get: impl Fn(&str) -> Option<&'a str>) -> Option<String> {
    let dye = get("color").map_or("white", |dye| if dye == "silver" { "light_gray" } else { dye });
    let variant = get("variant");
    let wood = variant.unwrap_or("oak");
    Some(match name {
        "wool" | "carpet" | "concrete" | "concrete_powder" | "stained_glass" | "stained_glass_pane" => {
            format!("{dye}_{name}")
        }
        "stained_hardened_clay" => format!("{dye}_terracotta"),
        "planks" | "log" | "log2" | "leaves" | "leaves2" => format!("{wood}_{}", name.trim_end_matches('2')),
        "wooden_slab" | "double_wooden_slab" => format!("{wood}_slab"),
        "stone_slab" | "double_stone_slab" => match variant {
            Some("wood_old") => "oak_slab".into(),
            _ => format!("{}_slab", variant.unwrap_or("stone")),
        },
        "stone" | "dirt" | "sand" | "prismarine" => variant?.replace("smooth_", "polished_"),
        "stonebrick" => variant.unwrap_or(name).replace("stonebrick", "stone_bricks"),
        // These two names have since passed to other blocks, which have other properties.
        "grass" => get("snowy").map(|_| "grass_block")?.into(),
        "snow" if get("layers").is_none() => "snow_block".into(),
        _ => RENAMED.iter().find(|&&(old, _)| old == name)?.1.into(),
    })
}
