//! `[import]` and the building set.

use hexshard_protocol::api::ImportRule;
use hexshard_world::{Block, Nature, Shape};

use crate::folder::{assert_marked, game};

#[test]
fn import_rules_name_blocks_colours_or_air_in_the_order_written() {
    let settings = r##"
        blocks.steps = { id = 100, shape = "stairs" }
        [import]
        oak_stairs = "steps"
        "*_wool" = "#ff0000"
        poppy = "air"
        "minecraft:next_years_block" = "gold"
        "a_mod:pipe" = "slate"
    "##;
    let expected = [
        ("oak_stairs", Block(100)),
        ("*_wool", Block::of_colour(0xff0000)),
        ("poppy", Block::AIR),
        ("next_years_block", Block::GOLD),
        ("a_mod:pipe", Block::SLATE),
    ];
    let expected = expected.map(|(pattern, block)| ImportRule { pattern: pattern.into(), block });
    assert_eq!(game(settings).unwrap().imports, expected);
}

#[test]
fn mistakes_in_import_rules_and_the_building_set_are_named() {
    assert_marked(
        r##"
        building_set = true
        blocks.mine = { id = 1999, shape = "slab" } #! building_set has the ids from 2000 to 2999
        blocks.oak_slab = { shape = "post" }        #! cannot change for a block of the building set
        [import]
        oak_stiars = "planks"             #! did you mean oak_stairs?
        glas_pane = "air"                 #! did you mean glass_pane?
        grass_path = "dirt"               #! write dirt_path
        "minecraft:magma" = "gold"        #! write magma_block
        snow = "snow"
        stone_slab = "oak_slab"
        zzyzx = "planks"                  #! write "minecraft:zzyzx"
        "oak_slab[type=top]" = "planks"   #! with no [state]
        poppy = "plank"                   #! did you mean planks?
        rail = "#12"                      #! must be a colour
        torch = 3                         #! in quotes
        "##,
    );
}

#[test]
fn the_building_set_keeps_its_ids_and_its_blocks_are_tuned_by_name() {
    let settings = r#"
        building_set = true
        blocks.ore = { id = 5000 }
        blocks.oak_ladder = { dig_time = 1 }
        blocks.clear_pane = { drops = {} }
        blocks.glowstone = { health = 5 }
    "#;
    let manifest = game(settings).unwrap().manifest;
    let block = |name: &str| manifest.blocks.iter().find(|block| block.name == name).unwrap();
    let ids = ["oak_stairs", "spruce_planks", "purpur_post", "iron_door", "clear_pane"]
        .map(|name| block(name).id.0);
    assert_eq!(ids, [2000, 2031, 2290, 2616, 2701]);
    let ladder = block("oak_ladder");
    assert_eq!(
        (ladder.shape, ladder.nature, ladder.digging.time_ms),
        (Shape::Panel, Some(Nature::Climbable), 1000)
    );
    assert!(block("clear_pane").see_through && block("glowstone").light > 0);
    assert_eq!(manifest.blocks[12].name, "ore", "the game's own come before the set's");
}

#[test]
fn a_games_own_block_or_item_keeps_a_name_that_the_building_set_has_too() {
    let manifest =
        game("building_set = true\nblocks.oak_door.id = 100\nitems.glowstone.id = 101").unwrap().manifest;
    let ids = |name| Vec::from_iter(manifest.item_names().filter(|it| it.1 == name).map(|(id, _)| id.0));
    assert_eq!(["oak_door", "glowstone", "iron_door"].map(ids), [[100], [101], [2616]]);
}
