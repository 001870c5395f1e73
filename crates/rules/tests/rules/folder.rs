use std::fs;
use std::path::Path;

use hexshard_protocol::ItemId;
use hexshard_protocol::api::{Audience, Combat, GameBundle, Manifest, Tier};
use hexshard_rules::{Budget, Mistakes, Program, frontier, read_files, read_folder, starter_files};
use hexshard_world::{Block, Movement, Terrain};
use serde_json::json;

const TRUCK: &[u8] = include_bytes!("../../../../games/frontier/models/truck.vox");
const OAK: &[u8] = include_bytes!("../../../../games/frontier/models/oak.vox");

pub(crate) fn game(settings: &str) -> Result<GameBundle, Mistakes> {
    read_files([
        ("game.toml", settings.as_bytes()),
        ("models/truck.vox", TRUCK),
        ("models/oak.vox", OAK),
        ("models/cut.vox", &TRUCK[..99]),
        ("models/photo.vox", &b"JFIF"[..]),
    ])
}

/// Each line that ends in `#! words` must be reported with those words, and no other line at all.
#[track_caller]
pub(crate) fn assert_marked(settings: &str) {
    let mistakes = game(settings).unwrap_err();
    let marked = settings.lines().zip(1..).filter_map(|(text, line)| Some((line, text.split_once("#! ")?.1)));
    assert_eq!(mistakes.iter().count(), marked.clone().count(), "{mistakes}");
    for ((line, words), said) in marked.zip(mistakes.to_string().lines()) {
        assert!(
            said.starts_with(&format!("game.toml:{line}: ")) && said.contains(words),
            "{words}:\n{mistakes}"
        );
    }
}

#[test]
fn an_empty_file_is_a_game_with_every_default() {
    let bundle = game("").unwrap();
    assert_eq!(bundle.manifest, Manifest::default());
    assert_eq!((bundle.terrain, bundle.tiers, bundle.settings.0), (None, vec![], json!({})));
    assert!(bundle.models.is_empty(), "models that no kind names are not handed out");
}

#[test]
fn metres_and_seconds_become_millimetres_and_ticks() {
    let bundle = game(
        r##"
        settings = { waves = [1, 2.5, "boss"], map = { night = true } }
        starting_items = { stone = 0x10, iron_bar = 2, sand = 0 }
        items.iron_bar = { id = 300, colour = "#AABBCC" }
        properties.rank = { id = 16, audience = "faction" }
        commands.wave_flag = {}
        commands.cheer = { label = "Hurrah" }
        tiers = [{ name = "yard", size = [16, 8, 16], price = 5, block_limit = 1_000 }]
        combat = { health = 50, reach = 2.5, cooldown = 1, respawn = 0.25, friendly_fire = true }
        movement = { walk = 3, run = 18, jump = 8.8, gravity = 12, acceleration = 44, air_acceleration = 4, flight = true }
        [kinds.jeep]
        id = 7
        size = [3.5, 2, 1.8]
        model = "truck.vox"
        mass = 900
        speed = 14.5
        seats = [[0.5, 1, -0.4]]
        "##,
    )
    .unwrap();
    let Manifest { kinds, commands, starting_items, items, properties, combat, movement, .. } =
        bundle.manifest;
    assert_eq!(bundle.settings.0, json!({ "waves": [1, 2.5, "boss"], "map": { "night": true } }));
    assert_eq!(Vec::from_iter(starting_items), [(ItemId(1), 16), (ItemId(300), 2)]);
    assert_eq!((items[0].colour.as_str(), properties[0].audience), ("#aabbcc", Audience::Faction));
    assert_eq!(Vec::from_iter(commands.iter().map(|it| it.label.as_str())), ["Wave flag", "Hurrah"]);
    assert_eq!(bundle.tiers, [Tier { name: "yard".into(), size: [16, 8, 16], price: 5, block_limit: 1000 }]);
    let expected =
        Combat { max_health: 50, reach_mm: 2500, cooldown_ticks: 20, respawn_ms: 250, ..Combat::default() };
    assert_eq!(combat, Combat { friendly_fire: true, ..expected });
    let expected = Movement {
        walk_speed: 150,
        run_speed: 900,
        gravity: 30,
        air_acceleration: 10,
        ..Movement::default()
    };
    assert_eq!(movement, Movement { flight: true, ..expected });
    let jeep = &kinds[0];
    assert_eq!(
        (jeep.size_mm, jeep.speed_mm_s, &jeep.seats_mm[..]),
        ([3500, 2000, 1800], 14_500, &[[500, 1000, -400]][..])
    );
    let model = &bundle.models["truck.vox"];
    assert_eq!(model.size, [24, 12, 12]);
    assert!(model.voxels.contains(&[22, 6, 2, 0xffe9a3]), "a headlamp is ahead, in its exact colour");
}

#[test]
fn a_structure_is_made_of_the_blocks_whose_colours_it_has() {
    let bundle =
        game("[[terrain.structures]]\nmodel = 'oak.vox'\n[[terrain.structures]]\nmodel = 'truck.vox'");
    let Some(Terrain::Layered { rules, .. }) = bundle.unwrap().terrain else { panic!("no terrain") };
    let has = |place: usize, block| rules.rules().structures[place].runs.iter().any(|run| run.1 == block);
    assert!(has(0, Block::WOOD) && has(0, Block::LEAVES) && has(1, Block::of_colour(0xffe9a3)));
}

#[test]
fn every_mistake_is_reported_at_once_with_its_line_and_a_remedy() {
    assert_marked(
        r##"
        nmae = "Mine" #! nmae is not a setting; did you mean name?
        version = "2" #! version must be a whole number from 1 to 4294967295, not the text "2"
        [block.ore] #! did you mean blocks?
        [blocks.ore]
        id = 100
        color = "#b5653a" #! blocks.ore.color is not a setting; did you mean colour?
        [blocks.stone] #! has the name of a block that the game has already
        id = 101
        [items.coin]
        id = 100 #! items.coin.id is 100, which ore has already: try 102
        colour = "gold" #! must be a colour such as "#b5653a"
        [items.gem] #! items.gem needs a line such as id = 102
        [factions.Red] #! needs a name such as iron_ore
        id = 256 #! from 1 to 255, not 256
        [properties.rank]
        idd = 16 #! did you mean id?
        audience = "team" #! choose from everyone, faction, owner
        [kinds.cart] #! has a speed, so it needs a line such as mass = 2000
        id = 4
        speed = 12
        [kinds.car]
        id = 1
        size = [4, 2] #! must be [length, height, width], not a list of 2
        model = "truk.vox" #! names models/truk.vox, which is not there; did you mean truck.vox?
        seats = [
            [0, 1, 0],
            [0, 1000, 0], #! must be from -32 to 32 metres, not 1000
        ]
        [kinds.cut]
        id = 2
        model = "cut.vox" #! the file ends early
        [kinds.photo]
        id = 3
        model = "photo.vox" #! is not a MagicaVoxel file
        [starting_items]
        plank = 5 #! did you mean planks?
        water = 1 #! is nothing that a player can carry
        [combat]
        reach = nan #! must be from 0 to 4 metres, not nan
        damage = 1.5 #! must be a whole number
        [tiers] #! begin each entry with [[tiers]]
        [settings]
        opens = 2030-01-01 #! not a date
        "##,
    );
}

#[test]
fn mistakes_in_the_terrain_are_reported_where_they_stand() {
    assert_marked(
        r#"
        [terrain]
        rock = "water" #! terrain.rock must be a solid block
        [[terrain.layers]]
        scale = 64
        amplitude = 4
        [[terrain.layers]] #! needs a line such as amplitude = 8
        scale = 100 #! must be a power of two from 4 to 4096, not 100: try 128
        [[terrain.biomes]]
        name = "meadow"
        top = "gras" #! did you mean grass?
        warmth = [80, 20] #! must be [least, most]
        [[terrain.deposits]]
        block = "gold"
        concealed = true
        depth = 0 #! must be at least 1, or nothing conceals the deposit
        [[terrain.structures]]
        model = "oak.vox"
        spacing = 5 #! must be from 7
        biomes = ["medow"] #! did you mean meadow?
        "#,
    );
}

#[test]
fn text_that_is_not_toml_is_reported_by_line() {
    let said = game("name = 'a'\nname = 'b'\n\n[blocks.ore]\ncolour = #b5653a\n").unwrap_err().to_string();
    assert!(said.contains("game.toml:2: duplicate key") && said.contains("game.toml:5: "), "{said}");
    assert!(said.contains("put a colour in quotes"), "{said}");
    let utf16 = Vec::from_iter("\u{feff}name = 'a'".encode_utf16().flat_map(u16::to_le_bytes));
    assert!(read_files([("game.toml", utf16)]).unwrap_err().to_string().contains("save the file as UTF-8"));
}

#[test]
fn a_hostile_file_gets_a_bounded_answer() {
    let keys = String::from_iter((0..20_000).map(|n| format!("k{n} = 1\n")));
    assert_eq!(game(&keys).unwrap_err().iter().count(), 100);
    assert!(game(&format!("settings.a = {}", "[".repeat(100_000))).is_err());
    assert!(game(&format!("[settings{}]", ".a".repeat(100_000))).is_err());
    assert!(game(&"#".repeat(1 << 20)).unwrap_err().to_string().contains("up to 256 KiB"));
}

#[test]
fn a_script_that_cannot_load_is_reported_by_file_and_line() {
    for broken in ["local = 2", "error('no map')"] {
        let said = read_files([
            ("game.toml", ""),
            ("scripts/main.luau", format!("local a = 1\n{broken}\n").as_str()),
        ]);
        let said = said.unwrap_err().to_string();
        assert!(said.starts_with("scripts/main.luau:2: "), "{said}");
    }
}

#[test]
fn scripts_need_a_main_and_their_own_ending() {
    let files = [("game.toml", ""), ("scripts/game.luau", ""), ("scripts/old.lua", "")];
    assert_eq!(
        read_files(files).unwrap_err().to_string(),
        "scripts/main.luau: is missing, and it is what runs first: add it, or rename scripts/game.luau\n\
         scripts/old.lua: would never run: a script's name ends in .luau"
    );
}

#[test]
fn a_folder_saved_on_windows_reads_the_same() {
    let read = |save: fn(&str) -> String| {
        let folder = tempfile::Builder::new().prefix("my game é").tempdir().unwrap();
        fs::create_dir_all(folder.path().join("scripts/war")).unwrap();
        for (path, text) in [
            ("game.toml", "name = 'Mine'\n[settings]\nwelcome = '''\nOne\nTwo'''\n"),
            ("scripts/main.luau", "local a = 1\nlocal b = 2\n"),
            ("scripts/war/teams.luau", "return {}\n"),
            ("scripts/.#main.luau", "an editor's lock"),
            ("scripts/notes.txt", "not a script"),
        ] {
            fs::write(folder.path().join(path), save(text)).unwrap();
        }
        read_folder(folder.path()).unwrap()
    };
    let clean = read(str::to_owned);
    assert_eq!(Vec::from_iter(clean.scripts.keys()), ["scripts/main.luau", "scripts/war/teams.luau"]);
    assert_eq!(read(|text| format!("\u{feff}{}", text.replace('\n', "\r\n"))), clean);
}

#[test]
fn the_built_in_frontier_is_its_folder() {
    let games = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../games");
    assert!(read_folder(&games.join("frontier")).unwrap() == frontier());
    assert!(read_folder(&games).unwrap_err().to_string().contains("hexshard new"));
}

#[test]
fn a_new_game_is_sound_whatever_its_folder_is_called() {
    let long = "é".repeat(99);
    for (folder, name) in
        [("Bob's \"war\" \\ 2", "Bob's \"war\" \\ 2"), ("a\nb", "ab"), (&long, &long[..128]), ("", "Starter")]
    {
        assert_eq!(read_files(starter_files(folder)).unwrap().manifest.name, name);
    }
}

#[test]
fn scripts_that_need_more_than_the_default_memory_load_where_they_are_given_it() {
    let main = "assert(buffer.len(buffer.create(40 * 2 ^ 20)) > 0)";
    let bundle = read_files([("game.toml", ""), ("scripts/main.luau", main)]).unwrap();
    let mut budget = Budget::default();
    assert!(Program::compile(&bundle, budget).is_err_and(|fault| fault.message.contains("32 MiB")));
    budget.memory_bytes = 64 << 20;
    assert!(Program::compile(&bundle, budget).is_ok());
}
