//! The keys of blocks, items, weapons and projectiles, and those of movement and combat that go with them.

use hexshard_protocol::ItemId;
use hexshard_protocol::api::{
    Attack, Blast, BlockType, Bulk, Digging, FallDamage, Harm, Manifest, ProjectileType, Tool, Weapon,
};
use hexshard_world::{Block, Drive, Modes, Nature, Shape};

use crate::folder::{assert_marked, game};

fn manifest(settings: &str) -> Manifest {
    game(settings).unwrap_or_else(|mistakes| panic!("{mistakes}")).manifest
}

#[test]
fn blocks_take_shapes_tools_and_drops_and_a_built_in_one_is_tuned_by_name() {
    let manifest = manifest(
        r##"
        [blocks.ore]
        id = 100
        health = 0
        dig_time = 2.5
        tool = "pick"
        needs_tool = true
        drops = { coal = 2, stone = 1 }
        stack = 50
        weight = 1.25
        [blocks]
        ladder = { id = 101, shape = "panel", climbable = true, drops = "wood" }
        torch = { id = 105, shape = "post", passable = true, see_through = true, light = 12, drops = {} }
        leaves = { passable = true, dig_time = 0.2 }
        water = { colour = "#102030" }
        [items]
        coal = { id = 200 }
        pick = { id = 201, tool = "pick" }
        drill = { id = 202, tool = "pick", tool_speed = 12.5 }
        "##,
    );
    let block = |id| manifest.block(Block(id)).unwrap();
    let drops = Some([(ItemId(1), 1), (ItemId(200), 2)].into());
    assert_eq!(
        block(100).digging,
        Digging { time_ms: 2500, tool: Some("pick".into()), needs_tool: true, drops }
    );
    assert_eq!((block(100).health, block(100).bulk), (Some(0), Bulk { stack: Some(50), weight_g: 1250 }));
    assert_eq!((block(104).shape, block(104).nature), (Shape::Panel, Some(Nature::Climbable)));
    assert_eq!(block(104).digging.drops, Some([(Block::WOOD.into(), 1)].into()));
    assert_eq!(manifest.item_of(Block(104)), ItemId(101));
    let torch = block(105);
    assert_eq!((torch.nature, torch.see_through, torch.light), (Some(Nature::Passable), true, 12));
    assert_eq!(torch.digging.drops, Some([].into()));

    let leaves = Manifest::default().block(Block::LEAVES).unwrap().clone();
    let digging = Digging { time_ms: 200, ..Digging::default() };
    assert_eq!(*block(Block::LEAVES.0), BlockType { nature: Some(Nature::Passable), digging, ..leaves });
    assert_eq!(block(Block::WATER.0).colour, "#102030");
    assert_eq!(manifest.blocks.len(), Manifest::default().blocks.len() + 3);
    let pick = |speed_percent| Some(Tool { sort: "pick".into(), speed_percent });
    assert_eq!(
        Vec::from_iter(manifest.items.iter().map(|it| it.tool.clone())),
        [None, pick(400), pick(1250)]
    );
}

#[test]
fn a_weapon_needs_few_keys_and_may_name_what_comes_later() {
    let manifest = manifest(
        r#"
        combat.damage = 7
        items.club = { id = 100, weapon = "melee" }
        items.rifle = { id = 101, weapon = "hitscan", damage = 30 }
        items.mortar = { id = 102, weapon = "projectile", projectile = "shell", magazine = 1 }
        projectiles.pebble.id = 1
        [items.shotgun]
        id = 103
        weapon = "hitscan"
        cooldown = 0.8
        damage = 9
        block_damage = 4
        knockback = 2.5
        range = 25
        spread = 6.5
        pellets = 8
        magazine = 2
        reload = 3
        ammo = "cartridge"
        mounted = true
        [items.cartridge]
        id = 104
        [projectiles.shell]
        id = 2
        size = 0.3
        speed = 500
        gravity = 0
        lifetime = 2.5
        damage = 5
        blast = { radius = 4, damage = 80, block_damage = 150, knockback = 8 }
        "#,
    );
    let weapon = |id| manifest.item(ItemId(id)).unwrap().weapon.unwrap();
    let (plain, harm) =
        (Weapon { pellets: 1, ..Weapon::default() }, |damage| Harm { damage, ..Harm::default() });
    assert_eq!(weapon(100), Weapon { attack: Attack::Melee, harm: harm(7), range_mm: 3000, ..plain });
    assert_eq!(weapon(101), Weapon { attack: Attack::Hitscan, harm: harm(30), range_mm: 100_000, ..plain });
    assert_eq!(weapon(102), Weapon { attack: Attack::Projectile(2), magazine: 1, reload_ticks: 40, ..plain });
    let shotgun = Weapon {
        attack: Attack::Hitscan,
        harm: Harm { damage: 9, block_damage: 4, knockback_mm_s: 2500 },
        range_mm: 25_000,
        spread_mdeg: 6500,
        pellets: 8,
        magazine: 2,
        reload_ticks: 60,
        ammo: Some(ItemId(104)),
        mounted: true,
    };
    assert_eq!((weapon(103), manifest.items[3].cooldown_ticks), (shotgun, Some(16)));

    let flight = |it: &ProjectileType| (it.size_mm, it.speed_mm_s, it.gravity_mm_s2, it.lifetime_ms, it.harm);
    let [pebble, shell] = &manifest.projectiles[..] else { panic!("there are two") };
    assert_eq!((flight(pebble), pebble.blast), ((200, 40_000, 9800, 10_000, harm(0)), None));
    assert_eq!(flight(shell), (300, 500_000, 0, 2500, harm(5)));
    let harm = Harm { damage: 80, block_damage: 150, knockback_mm_s: 8000 };
    assert_eq!(shell.blast, Some(Blast { radius_mm: 4000, harm }));
}

#[test]
fn a_game_sets_its_reach_its_ways_of_moving_its_falls_and_its_mounts() {
    let manifest = manifest(
        r"
        reach = 4.5
        carry_limit = 40
        movement = { crouch = 2, swim = 2.5 }
        combat = { respawn = false, fall_damage = 10 }
        kinds.horse = { id = 1, speed = 12, seats = [[0, 1.2, 0]], solid = true }
        kinds.barrel = { id = 2, mass = 40, tumbles = true }
        ",
    );
    assert_eq!((manifest.reach_mm, manifest.carry_limit_g), (Some(4500), Some(40_000)));
    assert_eq!(manifest.modes, Modes { crouch_speed: 100, swim_speed: 125, ..Modes::default() });
    assert!(manifest.combat.manual_respawn);
    assert_eq!(manifest.combat.fall, Some(FallDamage { safe_mm: 3000, damage: 10 }));
    let kinds = Vec::from_iter(manifest.kinds.iter().map(|kind| (kind.drive(), kind.solid, kind.tumbles)));
    assert_eq!(kinds, [(Some(Drive::Mount { speed: 600 }), true, false), (None, false, true)]);
}

#[test]
fn a_wrong_number_or_name_is_reported_with_its_value_and_nothing_that_follows_from_it() {
    assert_marked(
        r#"
        reach = inf #! reach must be from 1 to 20 metres, not inf
        carry_limit = -1 #! from 0.001 to 1000000 kilograms, not -1
        movement.swim = 0.001 #! must be 0 or at least 0.02, not 0.001
        combat.respawn = true #! or false to leave it to the scripts, not true
        [blocks.ore]
        id = 100
        shape = "stair" #! did you mean stairs?
        light = 16 #! must be a whole number from 0 to 15, not 16
        dig_time = nan #! must be from 0 to 60 seconds, not nan
        tool = "pik" #! names no item's tool: "pik"; did you mean pick?
        needs_tool = true
        drops = { rifel = 1 } #! did you mean rifle?
        [blocks.stones] #! has no id, and is not built in; did you mean stone?
        drops = ["dirt"] #! must be an item's name, counts such as { coal = 2 }, or {} for nothing
        [items.rifle]
        id = 200
        tool = "pick"
        weapon = "hitscan"
        range = 1e6 #! must be from 0.1 to 128 metres, not 1e6
        pellets = 2.5 #! must be a whole number from 1 to 16
        magazine = "six" #! not the text "six"
        reload = 2
        ammo = "water" #! names no item: "water"
        [items.pike]
        id = 201
        weapon = "melee"
        range = 7 #! must be from 0.1 to 6 metres, not 7
        [items.bow]
        id = 202
        weapon = "projectil" #! did you mean projectile?
        projectile = "arow" #! did you mean arrow?
        [projectiles.arrow]
        id = 1
        blast = { damage = 5 } #! projectiles.arrow.blast needs a line such as radius = 4
        [projectiles.bolt]
        id = 1 #! which arrow has already: try 2
        blast = { radius = 13 } #! must be from 0.1 to 12 metres, not 13
        "#,
    );
}

#[test]
fn keys_that_cannot_work_together_are_mistakes() {
    assert_marked(
        r#"
        carry_limit = 10 #! is 10 kg, and the starting items weigh 12
        starting_items.ball = 6 #! starting_items.ball is 6, over its stack of 5
        combat.safe_fall = 5 #! needs a line such as fall_damage = 10
        terrain.rock = "slate"
        [blocks]
        slate.passable = true #! would let players fall out of the world
        stone.climbable = true #! would let players fall out of the world
        wood.shape = "post" #! cannot change for a built-in block
        water.dig_time = 1 #! does not apply to water
        gold.needs_tool = true #! needs a line such as tool = "pick"
        sand.tool = "spade" #! give an item the line tool = "spade"
        snow.drops.ball = 9 #! gives 9 ball, over its stack of 5
        vine = { id = 100, climbable = true, passable = false } #! passable cannot be false
        [items]
        ball = { id = 200, stack = 5, weight = 2 }
        stick = { id = 201, damage = 5 } #! items.stick.damage is for a weapon
        spoon = { id = 202, tool_speed = 2 } #! is for a tool
        sword = { id = 203, weapon = "melee", magazine = 6 } #! magazine does not apply to a melee weapon
        rifle = { id = 204, weapon = "hitscan", reload = 2 } #! needs a line such as magazine = 6
        laser = { id = 205, weapon = "hitscan", projectile = "arrow" } #! needs weapon = "projectile"
        sling = { id = 206, weapon = "projectile" } #! needs a line such as projectile = "arrow"
        [items.bow]
        id = 207
        weapon = "projectile"
        projectile = "arrow"
        damage = 10 #! move it to [projectiles.arrow]
        range = 50 #! follows from the speed and lifetime of arrow
        [projectiles.arrow]
        id = 1
        [kinds]
        flag = { id = 1, tumbles = true } #! add a line such as mass = 50
        jeep = { id = 2, tumbles = true, mass = 900, speed = 10 } #! does not apply to a vehicle
        horse = { id = 3, speed = 25, seats = [[0, 1, 0]] } #! up to 18 metres a second, not 25
        "#,
    );
}

#[test]
fn the_ids_of_a_blocks_variants_are_its_own() {
    assert_marked(
        r#"
        blocks.ore = { id = 103 }
        blocks.steps = { id = 100, shape = "stairs" } #! its variants run to 103, and ore has 103: try 104
        blocks.gate = { id = 110, shape = "door" }
        items.key = { id = 117 } #! is 117, which a variant of gate has already: try 118
        items.lock = { id = 118 }
        blocks.last = { id = 32768, shape = "slab" } #! from 100 to 32766
        "#,
    );
    let door = |n: u16| format!("blocks.door_{n} = {{ id = {}, shape = 'door' }}\n", 100 + n * 8);
    let said = game(&String::from_iter((0..600).map(door))).unwrap_err().to_string();
    assert_eq!(said, "game.toml:1: blocks take 4812 ids with their variants, and may take 4096");
}
