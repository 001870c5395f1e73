//! Designed maps, from a game's folder to the ground under a player's feet.

use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, SystemTime};

use futures_util::future::join_all;
use hexshard_builds::{GameBlocks, write_vox_in};
use hexshard_client::{Account, Api};
use hexshard_protocol::api::{HorizonTile, World};
use hexshard_protocol::{Code, WorldId, ZoneId};
use hexshard_testbed::maps::{biome_image, heightmap};
use hexshard_testbed::{ADMIN_KEY, Admin, Cluster, Player, Setup, Trap, until};
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos, Hex};
use reqwest::Method;
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

const STEPS: Block = Block(100);
const TURNED_STEPS: Block = Block(101);

const SETTINGS: &str = r##"
blocks.steps = { id = 100, colour = "#405060", shape = "stairs" }
kinds.dog = { id = 2, size = [1, 1, 0.6] }

[terrain]
water_level = 36
spawn = [13, 0]
heightmap.file = "coast.png"
biome_image.file = "paint.png"
biomes = [{ colour = "#ffff00", top = "sand" }, { colour = "#ffffff", top = "snow" }]
builds = [{ file = "wall.vox", at = [55, -14], yaw = 90 }]
"##;

const SCRIPT: &str = r#"
function commands.blocks(_, cells)
  local names = {}
  for n, cell in cells do names[n] = hex.block({ x = cell[1], y = cell[2], z = cell[3] }) end
  return names
end
function commands.now() return hexshard.now() end
function commands.walk(player, way)
  hex.spawn("dog", hex.ground(way[1], way[2])):walk_to(hex.ground(way[3], way[4]), 18)
end
local function tell(outcome, dog) hex.notice(`{outcome} at height {dog:position().y}.`) end
function on.arrived(dog) tell("arrived", dog) end
function on.blocked(dog) tell("blocked", dog) end
"#;

/// Ground that rises eastwards from 40, with a mesa 30 m high, and a channel 30 m deep along the south.
fn coast(x: i32, z: i32) -> u8 {
    match (x, z) {
        (_, 20..26) => 6,
        (20..30, -5..5) => 70,
        _ => (40 + (x - 44).max(0) / 4) as u8,
    }
}

/// Bricks, 2 m high and 12 m along z, with stairs on top at the north end.
fn wall() -> Vec<u8> {
    let mut chunk = Chunk::filled(Block::UNEDITED);
    for cell in cells(BlockPos::new(0, 0, 0), BlockPos::new(0, 1, 11)) {
        chunk.set(cell, Block::BRICK);
    }
    chunk.set(BlockPos::new(0, 1, 0), STEPS);
    let game =
        hexshard_rules::read_files([("game.toml", SETTINGS.split("[terrain]").next().unwrap())]).unwrap();
    let blocks = GameBlocks { manifest: &game.manifest, imports: &[] };
    write_vox_in(&BTreeMap::from([(ChunkPos::new(0, 0, 0), chunk)]), &blocks)
}

/// A game whose first world lies on the map. The border of its first hex is at x = 55.4.
fn designed(more_settings: &str) -> Setup {
    let setup = lab(SCRIPT).with("world_hex_radius", 64).with("world_rings", 1);
    let paint = biome_image(256, |x, _| if x < 58 { [250, 240, 30] } else { [240; 3] });
    fs::create_dir(setup.path("game/maps")).unwrap();
    for (name, content) in [("coast.png", heightmap(256, coast)), ("paint.png", paint), ("wall.vox", wall())]
    {
        fs::write(setup.path("game/maps").join(name), content).unwrap();
    }
    fs::write(setup.path("game/game.toml"), format!("{SETTINGS}{more_settings}")).unwrap();
    setup
}

const FIRST: WorldId = WorldId(1);

/// The chunks on both sides of the border, as control serves them.
async fn served(account: &Account, world: WorldId) -> Vec<Vec<u8>> {
    let chunks = Vec::from_iter(
        cells(BlockPos::new(0, 0, -1), BlockPos::new(2, 2, 0))
            .into_iter()
            .map(|it| ChunkPos::new(it.x, it.y, it.z)),
    );
    account.chunks(home(world), &chunks).await.unwrap().into_iter().map(|chunk| chunk.data).collect()
}

/// The player's zone makes its own land, and their client has control's.
async fn assert_zone_agrees_with_control(player: &Player, cells: &[BlockPos]) {
    let name = |block: Block| {
        if block == TURNED_STEPS { "steps" } else { block.kind().map_or("air", |kind| kind.name) }
    };
    player.until("the chunks", |session| cells.iter().all(|&cell| session.block(cell).is_some())).await;
    for cells in cells.chunks(50) {
        let seen = player
            .view(|session, _| Vec::from_iter(cells.iter().map(|&it| name(session.block(it).unwrap()))));
        assert_eq!(run(player, "blocks", json!(cells)).await, json!(seen), "{cells:?}");
    }
}

#[tokio::test]
async fn a_player_walks_over_a_border_on_a_map_that_outlasts_its_images_and_its_store() {
    let mut cluster =
        Cluster::with_nodes(designed("").with_log_level("info,hexshard_node=debug"), &["a", "b"]).await;
    let ann = cluster.player("Ann", FIRST).await;
    assert_eq!(ann.cell(0, 0, 0), BlockPos::new(13, 40, 0));
    // From here only one neighbour wakes, so it goes to the other node.
    until("the next hex to wake", async || cluster.admin.servers().await.len() == 2).await;
    ann.teleport(&cluster.admin, 42.5, 0.5).await;
    let first_node = ann.welcome().node;
    let around_wall = cells(BlockPos::new(48, 40, -15), BlockPos::new(62, 45, -13));
    assert_zone_agrees_with_control(&ann, &around_wall).await;
    for (cell, block) in [
        ([42, 39, 0], Block::SAND),
        ([60, 43, 0], Block::SNOW),
        ([42, 35, 22], Block::WATER),
        ([49, 42, -14], Block::BRICK),
        ([60, 43, -14], TURNED_STEPS),
    ] {
        ann.sees_block(cell.into(), block).await;
    }

    ann.walk_into(NEXT_DOOR, EAST).await;
    assert_ne!(ann.welcome().node, first_node);
    let feet = ann.cell(0, 0, 0);
    assert!(feet.y >= 43 && feet.y.abs_diff(coast(feet.x, 0).into()) <= 1, "{feet:?}");
    assert_zone_agrees_with_control(&ann, &around_wall).await;
    ann.teleport(&cluster.admin, 59.5, -11.5).await;
    let steps = ann.carries(STEPS);
    accepted(ann.remove(BlockPos::new(60, 43, -14))).await;
    assert_eq!(ann.carries(STEPS), steps + 1);
    for name in ["a", "b"] {
        let node = cluster.node(name);
        assert_eq!(node.log().matches("map loaded").count(), 1, "{}", node.log());
    }
    let land = served(&ann.account, FIRST).await;

    fs::write(cluster.setup.path("game/maps/coast.png"), heightmap(256, |_, _| 50)).unwrap();
    until("the new map", async || cluster.api.game().await.unwrap().revision > 1).await;
    cluster.control.logs("make a new world").await;
    let second = cluster.admin.world(json!({ "name": "Second", "hex_radius": 64, "rings": 0 })).await;
    assert_eq!(cluster.player("Bob", second).await.cell(0, 0, 0), BlockPos::new(13, 50, 0));
    fs::write(cluster.setup.path("game/game.toml"), "").unwrap();
    fs::remove_dir_all(cluster.setup.path("game/maps")).unwrap();
    cluster.restart_control().await;
    assert!(served(&ann.account, FIRST).await == land);
    cluster.clean_audit().await;

    cluster.setup.spawn(&["backup", "copy", "--data", "data"]).succeeds().await;
    cluster.setup.spawn(&["restore", "copy", "--data", "restored"]).succeeds().await;
    cluster.setup.clean_audit("restored").await;
    let restored = cluster.setup.spawn(&["serve", "--listen", "127.0.0.1:0", "--data", "restored"]);
    let api = Api::new(&restored.url().await).unwrap();
    let cat = Player::join(&Account::guest(&api, Some("Cat")).await.unwrap(), FIRST).await;
    assert!(served(&cat.account, FIRST).await == land);
    assert_zone_agrees_with_control(&cat, &around_wall[..100]).await;
    assert_eq!(api.world(FIRST).await.unwrap().terrain.surface(25, 0).y, 70, "the SDK loads the map too");
}

#[tokio::test]
async fn walkers_and_concealed_deposits_cope_with_cliffs_and_deep_water() {
    let gold = "{ block = 'gold', concealed = true, radius = 32, spacing = 65, depth = 1, thickness = 32 },";
    let cluster = Cluster::serve(designed(&format!("deposits = [{}]", gold.repeat(16)))).await;
    let ann = cluster.player("Ann", FIRST).await;
    // Round the mesa, off it, and across the channel.
    for (way, outcome) in [
        ([34, 0, 15, 0], "arrived at height 40."),
        ([25, 0, 34, 0], "blocked at height 70."),
        ([40, 15, 40, 30], "blocked at height 40."),
    ] {
        run(&ann, "walk", json!(way)).await;
        is_told(&ann, outcome).await;
    }

    ann.teleport(&cluster.admin, 31.5, 2.5).await;
    let (face, behind) = (BlockPos::new(29, 41, 2), BlockPos::new(28, 41, 2));
    ann.sees_block(behind, Block::STONE).await;
    accepted(ann.remove(face)).await;
    ann.sees_block(behind, Block::GOLD).await;
    assert_eq!(
        (ann.carries(Block::STONE), ann.carries(Block::GOLD)),
        (STARTER + 1, STARTER),
        "a cliff's face holds no deposit"
    );
    cluster.clean_audit().await;
}

#[tokio::test]
async fn an_operator_makes_a_world_of_a_known_map_with_its_spawn_in_any_hex() {
    let cluster = Cluster::serve(designed("")).await;
    let listed = cluster.admin.get::<Value>("/api/worlds").await["worlds"][0]["terrain"].take();
    let make = async |key: &str, value: Value| {
        let mut terrain = listed.clone();
        let name = format!("Copy {:.20}", value.to_string());
        terrain[key] = value;
        let world =
            json!({ "name": name, "hex_radius": 64, "rings": 2, "max_players": 1, "terrain": terrain });
        let request =
            cluster.admin.request(Method::POST, "/api/admin/worlds").bearer_auth(ADMIN_KEY).json(&world);
        Admin::answer::<World>(request).await
    };
    for (key, value, words) in [
        ("map", json!("0".repeat(64)), "is not in the asset store"),
        ("spawn", json!([340, 0]), "spawn is in ring 3, and the world has 2"),
    ] {
        let refusal = make(key, value).await.unwrap_err();
        assert!(refusal.code == Code::BadRequest && refusal.message.contains(words), "{refusal}");
    }

    let world = make("spawn", json!([-220, 3])).await.unwrap().id;
    let ann = cluster.player("Ann", world).await;
    assert_eq!(ann.welcome().zone_id, ZoneId::Hex(world, Hex::new(-2, 0)));
    assert_eq!(ann.cell(0, 0, 0), BlockPos::new(-220, 40, 3));
    let bob = cluster.player("Bob", world).await;
    assert!(Hex::new(-2, 0).direction_to(bob.welcome().zone_id.part()).is_some(), "he overflows next door");
    assert_eq!(bob.cell(0, 0, 0).y, 40);
    let tile: HorizonTile = cluster.admin.get(&format!("/api/worlds/{world}/horizon/2/0/0")).await;
    let sample = |x: usize, z: usize| (tile.heights[z / 4 * 33 + x / 4], tile.blocks[z / 4 * 33 + x / 4]);
    assert_eq!(
        [sample(24, 0), sample(0, 24), sample(64, 0)],
        [(70, Block::SAND), (36, Block::WATER), (45, Block::SNOW)]
    );

    make("spawn", json!([0, 22])).await.unwrap();
    cluster.control.logs("newcomers will appear in water").await;
}

#[tokio::test]
async fn a_map_that_is_damaged_or_lost_stops_its_hexes_until_it_is_put_back() {
    let mut cluster = Cluster::with_nodes(designed("").embedded(), &["a"]).await;
    let world: World = cluster.admin.get("/api/worlds/w1").await;
    let file = cluster.setup.path("data/assets").join(world.terrain.map_id().unwrap());
    let sound = fs::read(&file).unwrap();
    fs::write(&file, Vec::from_iter(sound.iter().map(|byte| byte ^ 1))).unwrap();

    // Control has the map in memory, and the node has yet to fetch it.
    let account = cluster.account("Ann").await;
    tokio::select! {
        _ = Player::join(&account, FIRST) => panic!("a hex started without its map"),
        () = cluster.node("a").logs("its content does not match its id") => {}
    }
    fs::write(&file, &sound).unwrap();
    let ann = Player::join(&account, FIRST).await;
    accepted(ann.remove(ann.cell(2, -1, 0))).await;

    fs::write(&file, b"something else").unwrap();
    cluster.restart_control().await;
    let refusal = cluster.api.world(FIRST).await.unwrap_err().to_string();
    assert!(refusal.contains("of world w1 cannot be loaded"), "{refusal}");
    assert!(ann.account.chunks(home(FIRST), &[ChunkPos::new(1, 1, 0)]).await.is_err());
    assert_eq!(cluster.api.worlds().await.unwrap().len(), 1);
    fs::remove_file(&file).unwrap();
    let breaches = cluster.setup.audit("data").await.breaches;
    assert!(breaches.iter().any(|line| line.contains("is not in the asset store")), "{breaches:?}");
    fs::write(&file, &sound).unwrap();
    until("the world to be back", async || cluster.api.world(FIRST).await.is_ok()).await;
    cluster.clean_audit().await;
}

#[tokio::test]
async fn hexes_that_wait_for_their_map_hold_up_no_other_zone_and_keep_the_right_time() {
    let (cluster, _, proxy) = proxied_control(designed("")).await;
    let terrain = cluster.admin.get::<Value>("/api/worlds/w1").await["terrain"].take();
    let details =
        json!({ "name": "Wide", "hex_radius": 64, "rings": 3, "free_travel": true, "terrain": terrain });
    let world = cluster.admin.world(details).await;
    let (owner, zone) = owned_zone(&cluster, json!({ "name": "Mill" })).await;

    // More hexes than a node loads at once.
    let hexes =
        (-2..=2).flat_map(|q| (-1..=1).map(move |r| Hex::new(q, r))).chain([Hex::new(0, 2), Hex::new(0, -2)]);
    proxy.set_trap("GET /api/game/files/", Trap::HoldRequest);
    let joining = join_all(hexes.map(async |hex| {
        Player::join(&Account::guest(&cluster.api, None).await.unwrap(), ZoneId::Hex(world, hex)).await
    }));
    let (players, ()) = tokio::join!(joining, async {
        proxy.sprung().await;
        until("all to be starting", async || cluster.admin.servers().await.len() == 17).await;
        Player::join(&owner, ZoneId::Owned(zone)).await;
        // The stall that the hexes' clocks must not count.
        tokio::time::sleep(Duration::from_secs(2)).await;
        proxy.release();
    });

    let asked_at = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
    let told = run(&players[0], "now", Value::Null).await.as_f64().unwrap();
    assert!(told > asked_at - 1.0, "the hex's clock is {} s behind", asked_at - told);
}
