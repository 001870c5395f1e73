//! Which of our blocks stands in for one of Minecraft's. Every shape becomes a whole cube.

use hexshard_world::Block;

/// Blocks named for a dye, such as `light_blue_wool`.
const DYES: [(&str, u32); 16] = [
    ("white_", 0xe9ecec),
    ("orange_", 0xf07613),
    ("magenta_", 0xbd44b3),
    ("light_blue_", 0x3aafd9),
    ("yellow_", 0xf8c627),
    ("lime_", 0x70b919),
    ("pink_", 0xed8dac),
    ("gray_", 0x3e4447),
    ("light_gray_", 0x8e8e86),
    ("cyan_", 0x158991),
    ("purple_", 0x792aac),
    ("blue_", 0x35399d),
    ("brown_", 0x724728),
    ("green_", 0x546d1b),
    ("red_", 0xa12722),
    ("black_", 0x141519),
];

/// Takes a block state such as `minecraft:oak_stairs[facing=east]`. What is not known becomes stone.
pub(super) fn block_for(state: &str) -> Block {
    let name = state.split('[').next().and_then(|id| id.rsplit(':').next()).unwrap_or_default();
    let has = |words: &[&str]| name.split('_').any(|word| words.contains(&word));
    if let Some(&(_, rgb)) = DYES.iter().find(|(dye, _)| name.starts_with(dye)) {
        return Block::of_colour(rgb);
    }
    match () {
        () if has(&["air", "void"]) => Block::AIR,
        () if has(&["water", "bubble"]) => Block::WATER,
        () if has(&["leaves", "vine", "fern", "sapling", "cactus", "moss", "azalea", "bush"]) => {
            Block::LEAVES
        }
        () if has(&["log", "wood", "stem", "hyphae"]) => Block::WOOD,
        () if has(&["spruce", "dark"]) => Block::of_colour(0x72542f),
        () if has(&[
            "oak",
            "birch",
            "jungle",
            "acacia",
            "planks",
            "chest",
            "barrel",
            "bookshelf",
            "ladder",
            "table",
        ]) =>
        {
            Block::PLANKS
        }
        () if has(&["glass", "ice"]) => Block::of_colour(0xbfe3ee),
        () if has(&["deepslate", "blackstone", "basalt", "obsidian", "coal"]) => Block::SLATE,
        () if has(&["stone", "cobblestone", "andesite", "gravel"]) => Block::STONE,
        () if has(&["brick", "bricks", "terracotta", "granite", "netherrack", "copper"]) => Block::BRICK,
        () if has(&["sand", "sandstone"]) => Block::SAND,
        () if has(&["dirt", "path", "farmland", "podzol", "mud"]) => Block::DIRT,
        () if has(&["grass"]) => Block::GRASS,
        () if has(&["snow", "quartz", "diorite", "calcite", "iron", "bone"]) => Block::SNOW,
        () if has(&["gold", "glowstone", "lantern", "torch", "lamp", "hay", "fire", "campfire", "lava"]) => {
            Block::GOLD
        }
        () => Block::STONE,
    }
}
