//! The example client, and the stories of `engine.cpp`.

use hexshard_protocol::ZoneId;
use hexshard_testbed::{Cluster, SERVER_KEY};
use hexshard_world::{Block, BlockPos, Hex};
use serde_json::json;

use crate::fleet::{outside_world, stored};
use crate::programs::{CLIENT, ENGINE, run, setup};

#[tokio::test]
async fn c_client_joins_builds_and_crosses_a_border() {
    let cluster = Cluster::with_nodes(setup(), &["a", "b"]).await;
    let world = cluster.admin.flat_world(100).await;
    let said = run(&CLIENT, &[&cluster.url, &world.to_string()]).await;

    let [first, crossing, second, _left] = said.lines().collect::<Vec<_>>()[..] else { panic!("{said}") };
    assert_eq!(crossing, "crossed edge 0");
    let witness = cluster.account("Witness").await;
    for (line, q) in [(first, 0), (second, 1)] {
        let zone = ZoneId::Hex(world, Hex::new(q, 0));
        let cell =
            line.strip_prefix("laying a brick at ").and_then(|it| it.strip_suffix(&format!(" in {zone}")));
        let cell: BlockPos = cell.expect(line).parse().unwrap();
        assert_eq!(stored(&witness, zone, &[cell]).await, [Block::BRICK]);
    }
    cluster.clean_audit().await;
}

async fn tell(story: &str, cluster: &Cluster, zone: ZoneId, login: &str) {
    run(&ENGINE, &[story, &cluster.url, SERVER_KEY, &zone.to_string(), login]).await;
}

async fn tell_in_a_hex(story: &str) {
    let cluster = Cluster::with_nodes(setup(), &[]).await;
    tell(story, &cluster, ZoneId::Hex(outside_world(&cluster, 100).await, Hex::default()), "").await;
    cluster.clean_audit().await;
}

#[tokio::test]
async fn unreal_coordinates_boxes_and_surroundings_are_exact() {
    run(&ENGINE, &["geometry"]).await;
}

#[tokio::test]
async fn logins_take_each_token_once_and_an_empty_server_closes() {
    tell_in_a_hex("logins").await;
}

#[tokio::test]
async fn streamed_chunks_follow_news_that_is_lost_or_late() {
    tell_in_a_hex("chunks").await;
}

#[tokio::test]
async fn swings_need_reach_facing_and_sight_and_the_dead_respawn() {
    tell_in_a_hex("melee").await;
}

#[tokio::test]
async fn owned_zone_checks_rights_first_and_takes_no_items() {
    let cluster = Cluster::with_nodes(setup(), &[]).await;
    let owner = cluster.account("Ann").await;
    let zone = cluster.zone(&owner, json!({ "hosting": "external" })).await;
    tell("rights", &cluster, zone, &json!(owner.tokens().await).to_string()).await;
}

#[tokio::test]
async fn cpp_clients_see_hear_and_strike_each_other() {
    let cluster = Cluster::serve(setup()).await;
    tell("clients", &cluster, ZoneId::Hex(cluster.admin.flat_world(100).await, Hex::default()), "").await;
}

#[tokio::test]
async fn cpp_client_shoots_lobs_a_shell_crouches_and_reads_an_items_data() {
    let game = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/tests/game/range");
    let cluster = Cluster::serve(setup().with("game", game)).await;
    let terrain = json!({ "generator": "flat", "height": 32 });
    let world = cluster.admin.world(json!({ "name": "Range", "rings": 0, "terrain": terrain })).await;
    tell("weapons", &cluster, ZoneId::Hex(world, Hex::default()), "").await;
}

#[tokio::test]
async fn a_client_reads_and_answers_a_window() {
    let settings = "starting_items.stone = 1\nsky.day_length = 600\nparticles.dust = {}\nkinds.chest = { id = 1, cargo = 10 }";
    let script = r#"local hexshard = require("@hexshard")
        function hexshard.on.message(player)
            local chest = hexshard.hex.spawn("chest", player:position())
            chest:give("brick", 3)
            player:show("chest", { type = "window", children = {
                { type = "items", of = chest, to = player },
                { type = "field", name = "who", action = "knock" },
            } })
        end
        function hexshard.on.ui(player, _, action, values)
            if action == "knock" then
                player:notice(`{values.who} knocks`)
                hexshard.hex.particles("dust", player:position())
            end
        end"#;
    let setup = setup().with("game", "game");
    std::fs::create_dir_all(setup.path("game/scripts")).unwrap();
    std::fs::write(setup.path("game/game.toml"), settings).unwrap();
    std::fs::write(setup.path("game/scripts/main.luau"), script).unwrap();
    let cluster = Cluster::serve(setup).await;
    let world = cluster.admin.flat_world(10).await;
    tell("widgets", &cluster, ZoneId::Hex(world, Hex::default()), "").await;
}
