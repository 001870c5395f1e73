//! Publishing a game, what follows from it, and its faults.

use std::sync::Arc;

use hexshard_builds::{Build, Limits};
use hexshard_control::{Control, StartingGame};
use hexshard_protocol::FactionId;
use hexshard_world::{BlockPos, Cuboid, Terrain};

use super::*;

fn changed(change: impl FnOnce(&mut GameBundle)) -> GameBundle {
    let mut bundle = bundle();
    change(&mut bundle);
    bundle
}

#[tokio::test]
async fn a_published_game_reaches_clients_and_nodes_and_an_equal_one_changes_nothing() {
    let cluster = Cluster::start().await;
    let (node, (_, etag)) =
        (cluster.node("alpha").await, revalidate(&cluster.anyone, "/api/game", "none").await);
    assert_eq!(revalidate(&cluster.anyone, "/api/game", &etag).await.0, 304);
    assert_eq!(
        publish(&cluster, &bundle()).await,
        Ok(Published { revision: 2, changed: true, added: false })
    );
    assert_eq!(
        publish(&cluster, &bundle()).await,
        Ok(Published { revision: 2, changed: false, added: false })
    );

    assert_eq!(revalidate(&cluster.anyone, "/api/game", &etag).await.0, 200);
    let mut shown = json!(bundle().manifest);
    (shown["id"], shown["revision"]) = (json!("g1"), json!(2));
    assert_eq!(cluster.anyone.read("/api/game").await, shown);
    assert_eq!(cluster.anyone.get("/api/game/models/truck").await, Ok(bundle().models["truck"].clone()));
    assert_eq!(code(cluster.anyone.get::<Model>("/api/game/models/tank").await), Code::NotFound);
    assert_eq!(node.orders().await.game_revision, 2);
    assert_eq!(
        cluster.servers.get("/api/game/bundle").await,
        Ok(PublishedGame { revision: 2, bundle: bundle() })
    );
}

#[tokio::test]
async fn a_game_that_is_out_of_bounds_or_would_change_what_stored_data_means_is_refused() {
    let cluster = Cluster::start().await;
    publish(&cluster, &changed(|game| game.manifest.version = 2)).await.unwrap();
    // An id stays taken after the game has dropped it.
    let in_force = changed(|game| (game.manifest.version, game.manifest.items) = (2, Vec::new()));
    publish(&cluster, &in_force).await.unwrap();
    type Change = fn(&mut GameBundle);
    let changes: [(Change, &str); 14] = [
        (|game| game.manifest.version = 1, "its version is 1"),
        (|game| game.manifest.blocks[12].id = Block(101), "ore has had id 100"),
        (
            |game| game.manifest.items[0].name = "fuel".into(),
            "id 200 has belonged to the block or item supplies",
        ),
        (|game| game.manifest.kinds[0].id = 2, "the kind truck has had id 1"),
        (|game| game.manifest.factions[0].id = FactionId(2), "the faction red has had id 1"),
        (|game| game.manifest.properties[0].name = "rank".into(), "the property score"),
        (|game| game.manifest.blocks.truncate(3), "the built-in blocks"),
        (|game| game.manifest.items[0].id = ItemId(100), "shares id 100"),
        (|game| game.manifest.items[0].id = ItemId(13), "an id from 100 to 32767"),
        (|game| game.manifest.factions[0].colour = "red; x".into(), "the colour of red"),
        (|game| game.manifest.starting_items = [(ItemId(999), 1)].into(), "starting item 999"),
        (|game| game.manifest.combat.reach_mm = 4001, "at most 4000 mm"),
        (|game| game.models.clear(), "names a model"),
        (|game| game.models.values_mut().for_each(|model| model.size = [1; 3]), "has a voxel"),
    ];
    for (change, cause) in changes {
        let mut game = changed(|game| game.manifest.version = 2);
        change(&mut game);
        let refusal = publish(&cluster, &game).await.unwrap_err();
        assert!(refusal.code == Code::BadGame && refusal.message.contains(cause), "{cause}: {refusal}");
    }
    assert_eq!(
        cluster.servers.get("/api/game/bundle").await,
        Ok(PublishedGame { revision: 3, bundle: in_force })
    );
}

#[tokio::test]
async fn a_manifest_from_the_api_is_held_to_the_bounds_of_a_folder() {
    let cluster = Cluster::start().await;
    let mut sound = json!(bundle());
    let shell = json!({
        "id": 1, "name": "shell", "colour": "#222222", "size_mm": 200, "speed_mm_s": 40_000, "gravity_mm_s2": 0,
        "lifetime_ms": 1000, "harm": {},
    });
    sound["manifest"]["projectiles"] = json!([shell]);
    let changes = [
        ("", "reach_mm", json!(20_001), "reach must be from 1 to 20 metres, not 20.001"),
        ("", "carry_limit_g", json!(u64::MAX), "carry_limit must be from 0.001 to 1000000 kilograms"),
        (
            "",
            "modes",
            json!({"crouch_speed": 0, "swim_speed": 901, "climb_speed": 0}),
            "movement.swim must be",
        ),
        ("", "projectiles", json!([shell, shell]), "the projectile shell needs an id of its own"),
        ("/combat", "fall", json!({"safe_mm": u32::MAX, "damage": 1}), "combat.safe_fall must be"),
        ("/blocks/0", "nature", json!("liquid"), "would let players fall out of the world"),
        ("/blocks/4", "shape", json!("post"), "blocks.wood.shape cannot change"),
        ("/blocks/12", "light", json!(16), "blocks.ore.light must be a whole number from 0 to 15, not 16"),
        ("/blocks/12", "digging", json!({"tool": "pick"}), "names a tool that no item is"),
        ("/blocks/12", "digging", json!({"drops": {"999": 1}}), "names item 999"),
        ("/blocks/12", "digging", json!({"drops": {"1": 0}}), "blocks.ore.drops must be"),
        ("/items/0", "bulk", json!({"stack": 0}), "items.supplies.stack must be"),
        ("/items/0", "cooldown_ticks", json!(0), "items.supplies.cooldown must be"),
        ("/items/0", "tool", json!({"sort": "pick", "speed_percent": 0}), "tool_speed must be"),
        ("/items/0", "weapon", json!({"attack": "hitscan", "range_mm": 1_000_000_000}), "not 1000000"),
        ("/items/0", "weapon", json!({"range_mm": 2000, "magazine": 5}), "does not apply to a melee weapon"),
        ("/items/0", "weapon", json!({"attack": {"projectile": 2}}), "is 2, which the game lacks"),
        ("/items/0", "weapon", json!({"attack": {"projectile": 1}, "pellets": 200}), "pellets must be"),
        ("/items/0", "weapon", json!({"attack": {"projectile": 1}, "ammo": 12}), "no player can carry"),
        ("/projectiles/0", "lifetime_ms", json!(60_001), "projectiles.shell.lifetime must be"),
        ("/projectiles/0", "blast", json!({"radius_mm": 0, "harm": {}}), "shell.blast.radius must be"),
        ("/projectiles/0", "colour", json!("red"), "the colour of shell"),
        ("/kinds/0", "tumbles", json!(true), "kinds.truck.tumbles is for a rigid body"),
    ];
    for (place, key, value, cause) in changes {
        let mut game = sound.clone();
        game["manifest"].pointer_mut(place).unwrap()[key] = value;
        let refusal = publish(&cluster, &serde_json::from_value(game).unwrap()).await.unwrap_err();
        assert!(refusal.code == Code::BadGame && refusal.message.contains(cause), "{cause}: {refusal}");
    }
    publish(&cluster, &serde_json::from_value(sound).unwrap()).await.unwrap();
}

#[tokio::test]
async fn the_built_in_game_replaces_only_a_built_in_one() {
    let named = |name: &str| Arc::new(changed(|game| game.manifest.name = name.into()));
    let mut cluster = Cluster::start().await;
    for (starting, in_force, revision) in [
        (StartingGame::BuiltIn(named("Stock")), "Stock", 2),
        (StartingGame::Given(named("Stock")), "Stock", 2),
        (StartingGame::BuiltIn(named("Newer stock")), "Stock", 2),
        (StartingGame::Given(named("Ours")), "Ours", 3),
    ] {
        cluster.settings.game = starting;
        cluster = cluster.restart().await;
        let game = cluster.anyone.read("/api/game").await;
        assert_eq!((&game["name"], &game["revision"]), (&json!(in_force), &json!(revision)));
    }
    let (_folder, mut settings) = cluster.stop().await;
    settings.game =
        StartingGame::Given(Arc::new(changed(|game| game.manifest.kinds[0].name = "flag".into())));
    let error = Control::open(settings).await.err().unwrap().to_string();
    assert!(error.contains("the kind truck") && error.contains("--data"), "{error}");
}

#[tokio::test]
async fn the_game_decides_starting_items_tiers_terrain_and_blocks() {
    let cluster = Cluster::start().await;
    let mut home = cluster.server(HOME).await;
    let ore = || {
        action_of([
            Operation::SetCell { cell: above_ground(1), block: ORE, expect: None },
            Operation::Issue { item: ORE.into(), change: 1 },
        ])
    };
    assert_eq!(home.act(ore()).await, Err(Code::UnknownBlock));
    let shed = Tier { name: "shed".into(), size: [8; 3], price: 0, block_limit: 9 };
    let game = changed(|game| {
        game.manifest.starting_items = [(SUPPLIES, 3)].into();
        (game.tiers, game.terrain) = (vec![shed.clone()], Some(Terrain::Flat { height: 5 }));
    });
    publish(&cluster, &game).await.unwrap();

    let ann = cluster.guest().await;
    assert_eq!(home.receive(&ann).await.inventory.items, [(SUPPLIES, 3)].into());
    cluster.order(ann.id, "grant", json!({"item": SUPPLIES, "count": 1})).await.unwrap();
    assert_eq!(cluster.anyone.read("/api/tiers").await["tiers"], json!([shed]));
    ann.api
        .send("/api/zones", json!({"name": "Shed", "size_tier": "shed", "coord_x": 0, "coord_y": 0}))
        .await
        .unwrap();
    let world: World = cluster.admin.post("/api/admin/worlds", json!({"name": "Second"})).await.unwrap();
    assert_eq!(Some(world.terrain), game.terrain);

    home.act(ore()).await.unwrap();
    let export = cluster.admin.request(Method::GET, &format!("/api/zones/{HOME}/export"));
    let file = export.send().await.unwrap().bytes().await.unwrap();
    let limits = Limits { room: Cuboid::of_size([9; 3]), max_blocks: 9, max_unpacked_bytes: 1 << 20 };
    let (origin, build) = (BlockPos::default(), Build::read(&file, BlockPos::default(), limits).unwrap());
    assert_eq!(build.chunks[&origin.chunk()].get(origin), Block::of_colour(0xb5653a));
    cluster.assert_sound().await;
}

#[tokio::test]
async fn faults_are_listed_newest_first_with_repeats_counted_and_the_oldest_forgotten() {
    let cluster = Cluster::start().await;
    let report = async |zone: ZoneId, line: u32, count: u32| {
        let fault =
            ScriptFault { hook: "join".into(), file: "main.luau".into(), line, message: "é".repeat(3000) };
        let report = FaultReport { zone_id: Some(zone), revision: 1, count, fault };
        cluster.servers.send("/api/zones/servers/report", report).await.unwrap();
    };
    for line in 0..=200 {
        report(HOME, line, 1).await;
    }
    report(EAST, 1, 4).await;
    let mut list = cluster.admin.read("/api/admin/game/faults").await;
    assert!(list["faults"][0].as_object_mut().unwrap().remove("at").unwrap().is_string());
    let latest = json!({
        "zone_id": EAST, "revision": 1, "count": 5, "hook": "join", "file": "main.luau", "line": 1,
        "message": "é".repeat(2000), "game_id": "g1",
    });
    assert_eq!((&list["faults"][0], &list["faults"][1]["line"]), (&latest, &json!(200)));
    assert_eq!(list["pagination"]["total"], 200);
    let metrics = cluster.admin.request(Method::GET, "/metrics").send().await.unwrap().text().await.unwrap();
    assert!(metrics.contains("hexshard_script_faults_total 205"), "{metrics}");
}
