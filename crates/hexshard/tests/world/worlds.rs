//! Several games in one cluster, the portals between them, and worlds that are closed or reset under their players.

use std::collections::BTreeMap;
use std::fs;

use hexshard_client::{Event, Session};
use hexshard_protocol::api::{Cells, Synced, World};
use hexshard_protocol::{ItemId, WorldId, ZoneId};
use hexshard_testbed::{ADMIN_KEY, Admin, Cluster, Player, Setup, eventually, until};
use hexshard_world::{Block, BlockPos, Hex};
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

/// It has the id of the lab's gem.
const TICKET: ItemId = GEM;

/// Both games have these rules.
const PORTALS: &str = r#"
function commands.go(player, to)
    player:travel(to)
end
function commands.earn(player, item)
    player:give(item, 1)
    player:set("earned", (player:get("earned") or 0) + 1)
end
function commands.earned(player) return player:get("earned") or 0 end
function commands.info() return world.info() end
function commands.win(_, parts) world.reset(parts) end
function on.travel(player)
    if player:get("jailed") then hexshard.refuse("you are in jail") end
end
function commands.jail(player, is_jailed) player:set("jailed", is_jailed) end
function on.result(result)
    result.player:notice(`{result.key} {result.note}: {result.error}, {result.message}`)
end
"#;

fn lab_and_lobby() -> Setup {
    let setup = lab(PORTALS);
    fs::create_dir_all(setup.path("lobby/scripts")).unwrap();
    let settings = "name = \"Lobby\"\n[starting_items]\nticket = 3\n[items.ticket]\nid = 100\n";
    fs::write(setup.path("lobby/game.toml"), settings).unwrap();
    fs::write(setup.path("lobby/scripts/main.luau"), format!("{PREAMBLE}{PORTALS}")).unwrap();
    setup
}

/// Gives the war, which runs the lab, and the hall, which runs the lobby.
async fn two_worlds(cluster: &Cluster) -> (WorldId, WorldId) {
    let mut publish = cluster.setup.spawn(&["publish", "lobby", "--url", &cluster.url]);
    publish.succeeds().await;
    assert!(publish.stdout().starts_with("added Lobby as a new game"), "{}", publish.stdout());
    let new = |name, game, rings| {
        let terrain = json!({ "generator": "flat", "height": 32 });
        cluster.admin.world(
            json!({ "name": name, "game": game, "hex_radius": 64, "rings": rings, "terrain": terrain }),
        )
    };
    (new("War", "Lab", 2).await, new("Hall", "Lobby", 0).await)
}

fn world_of(session: &Session) -> Option<WorldId> {
    session.welcome()?.zone_id.world()
}

async fn is_in(player: &Player, world: WorldId) {
    player.until("another world", |session| world_of(session) == Some(world)).await;
    player.is_playing().await;
}

fn carries(player: &Player, item: ItemId) -> u32 {
    player.view(|session, _| session.inventory().get(&item).copied().unwrap_or(0))
}

async fn change(cluster: &Cluster, world: WorldId, body: Value) -> World {
    let request = cluster.admin.request(Method::PATCH, &format!("/api/admin/worlds/{world}"));
    Admin::answer(request.bearer_auth(ADMIN_KEY).json(&body)).await.unwrap()
}

#[tokio::test]
async fn a_player_goes_to_and_fro_a_hundred_times_while_nodes_are_killed_and_neither_bag_gains_or_loses() {
    let mut cluster = Cluster::with_nodes(lab_and_lobby().with_lease(SHORT_LEASE), &["a", "b"]).await;
    let (war, hall) = two_worlds(&cluster).await;
    let ann = cluster.player("Ann", hall).await;
    let failures =
        || ann.count(|event| matches!(event, Event::Notice { text, .. } if text.starts_with("travel")));
    let (mut earned, mut kills) = ([0, 0], 0);
    for journey in 0..200 {
        let (side, item, kit, to) = [(0, "ticket", 3, war), (1, "gem", 0, hall)][journey % 2];
        assert_eq!(carries(&ann, TICKET), kit + earned[side], "on journey {journey}");
        accepted(ann.send("earn", &item.into())).await;
        earned[side] += 1;
        while ann.view(|session, _| world_of(session)) != Some(to) {
            let (failed, node) = (failures(), ann.welcome().node);
            accepted(ann.send("go", &json!({ "world": to }))).await;
            // The node that she is leaving, or the other, dies at some point of the journey.
            if journey / 17 > kills {
                kills += 1;
                let victim = if (kills % 3 == 0) == (node == "a") { "b" } else { "a" };
                tokio::time::sleep(std::time::Duration::from_millis(kills as u64 * 9)).await;
                cluster.node(victim).kill();
                cluster.start_node(victim).await;
            }
            until("a journey to end", async || {
                ann.view(|session, _| world_of(session)) == Some(to) || failures() > failed
            })
            .await;
        }
        ann.is_playing().await;
    }
    assert_eq!((kills, run(&ann, "earned", Value::Null).await), (11, json!(100)));
    let stored: Value = cluster.admin.get(&format!("/api/admin/players/{}", ann.id())).await;
    let bags =
        Vec::from_iter(stored["inventories"].as_array().unwrap().iter().map(|it| &it["inventory"]["items"]));
    let bricks = Block::BRICK.0.to_string();
    assert_eq!(bags, [&json!({ bricks: 10, "100": 100 }), &json!({ "100": 103 })]);
    assert_eq!(stored["inventories"][0]["state"]["game"], json!({ "earned": 100 }));
    cluster.clean_audit().await;
}

#[tokio::test]
async fn a_portal_leads_to_a_place_or_an_owned_zone_and_the_script_hears_of_each_that_fails() {
    let cluster = Cluster::serve(lab_and_lobby()).await;
    let (war, hall) = two_worlds(&cluster).await;
    let (_, den) =
        owned_zone(&cluster, json!({ "visibility": "public", "game": "Lobby", "max_players": 1 })).await;
    let ann = cluster.player("Ann", hall).await;
    assert_eq!(run(&ann, "info", Value::Null).await, json!({ "id": hall, "name": "Hall", "resets": 0 }));
    ann.walk_for(WEST, 2).await;
    let left = ann.position();

    run(&ann, "go", json!({ "world": "Atlantis", "note": "first" })).await;
    is_told(&ann, "travel first: not_found, there is no world Atlantis").await;
    run(&ann, "jail", json!(true)).await;
    run(&ann, "go", json!({ "world": "war", "note": "second" })).await;
    is_told(&ann, "travel second: refused, you are in jail").await;
    run(&ann, "jail", json!(false)).await;
    assert_eq!(ann.reconnections(), 0);

    run(&ann, "go", json!({ "world": "war", "at": { "x": 220.5, "y": 32, "z": 3.5 } })).await;
    is_in(&ann, war).await;
    assert_eq!(
        (ann.welcome().zone_id, ann.position().block()),
        (ZoneId::Hex(war, Hex::new(2, 0)), BlockPos::new(220, 32, 3))
    );
    assert_eq!((carries(&ann, GEM), ann.carries(Block::BRICK)), (0, 10));
    assert_eq!(cluster.api.game_in(ann.welcome().zone_id).await.unwrap().manifest.name, "Lab");

    run(&ann, "go", json!({ "zone": den })).await;
    ann.until("the den", |session| session.welcome().is_some_and(|it| it.zone_id == ZoneId::Owned(den)))
        .await;
    ann.is_playing().await;
    assert_eq!(carries(&ann, TICKET), 3);
    // A second click waits for the journey, and is not sent again to the other side.
    let to_hall = json!({ "world": hall });
    let (first, second) = tokio::join!(ann.send("go", &to_hall), ann.send("go", &to_hall));
    assert!(first.is_ok() && second.is_err(), "{first:?}, {second:?}");
    is_in(&ann, hall).await;
    assert_eq!(ann.position(), left);

    let terrain = json!({ "generator": "flat", "height": 32 });
    let cell = cluster
        .admin
        .world(json!({ "name": "Cell", "rings": 0, "max_players": 1, "terrain": terrain }))
        .await;
    let _bob = cluster.player("Bob", cell).await;
    run(&ann, "go", json!({ "world": "Cell", "note": "third" })).await;
    is_told(&ann, "travel third: zone_full").await;
    assert_eq!((ann.welcome().zone_id, ann.position()), (home(hall), left));
    cluster.clean_audit().await;
}

#[tokio::test]
async fn a_game_resets_its_own_world_and_a_closed_one_sends_its_players_to_the_default() {
    let cluster = Cluster::serve(lab_and_lobby()).await;
    let (war, hall) = two_worlds(&cluster).await;
    change(&cluster, hall, json!({ "is_default": true })).await;
    let ann = cluster.player("Ann", war).await;
    let cell = ann.cell(2, 0, 0);
    accepted(ann.place(cell, Block::BRICK)).await;
    run(&ann, "earn", json!("gem")).await;
    run(&ann, "win", Value::Null).await;
    ann.sees_block(cell, Block::AIR).await;
    ann.is_playing().await;
    assert_eq!(run(&ann, "info", Value::Null).await["resets"], 1);
    assert_eq!(
        (carries(&ann, GEM), ann.carries(Block::BRICK), run(&ann, "earned", Value::Null).await),
        (0, 10, json!(0))
    );
    assert!(answer(ann.send("win", &json!(["trees"]))).await.is_err());
    fault(&cluster, "`reset` needs a list of").await;

    run(&ann, "jail", json!(true)).await;
    ann.walk_for(WEST, 2).await;
    let left = ann.position();
    let bots = cluster.bots("build", war, 1);
    bots.gathered().await;
    cluster.admin.sees_building(&cluster.admin.player_ids().await).await;
    change(&cluster, war, json!({ "closed": true })).await;
    is_in(&ann, hall).await;
    // A bot leaves once it finds itself in the hall, and takes none of its edits for lost.
    until("the bot to leave the hall", async || {
        cluster
            .admin
            .players()
            .await
            .iter()
            .any(|it| it.zone_id == Some(home(hall)) && it.server_id.is_none())
    })
    .await;
    assert_eq!(bots.stop().await.edits_missing, 0);
    assert!(cluster.admin.servers().await.iter().all(|server| server.zone_id.world() == Some(hall)));
    change(&cluster, war, json!({ "closed": false })).await;
    run(&ann, "go", json!({ "world": "War" })).await;
    is_in(&ann, war).await;
    assert_eq!(ann.position(), left);
    cluster.clean_audit().await;
}

#[tokio::test]
async fn a_reset_under_a_hundred_builders_leaves_no_old_block_a_clean_audit_and_everyone_playing() {
    let cluster = Cluster::with_nodes(setup(), &["a", "b"]).await;
    let world = cluster.admin.flat_world(150).await;
    let bots = cluster.bots("build", world, 100);
    bots.gathered().await;
    let builders = cluster.admin.player_ids().await;
    let ann = cluster.player("Ann", world).await;
    let wall = cells(ann.cell(2, 0, -3), ann.cell(4, 1, 3));
    paste_near(&cluster, &ann, &wall, Block::GOLD).await;
    cluster.admin.sees_each_building(&builders).await;
    assert!(standing(&cluster, world).await.len() > wall.len() + 20);

    let reset: World = cluster.admin.post(&format!("/api/admin/worlds/{world}/reset"), json!({})).await;
    let served = standing(&cluster, world).await;
    assert!(reset.resets == 1 && !wall.iter().any(|cell| served.contains_key(cell)));
    for &cell in &wall {
        ann.sees_block(cell, Block::AIR).await;
    }
    cluster.admin.online(101).await;
    cluster.admin.sees_each_building(&builders).await;
    let report = bots.stop().await;
    assert_eq!((report.playing_at_end, report.edits_missing), (100, 0), "{report:?}");
    assert_eq!(standing(&cluster, world).await, built_since_the_reset(&cluster, world).await);
    cluster.clean_audit().await;
}

/// A call of the server API for the middle hex, where the bots build.
async fn as_its_server<T: DeserializeOwned>(
    cluster: &Cluster,
    world: WorldId,
    route: &str,
    mut body: Value,
) -> T {
    let server = eventually("a server", async || cluster.admin.server_of(home(world)).await).await;
    body["server_id"] = json!(server.server_id);
    cluster.admin.post(&format!("/api/zones/servers/{route}"), body).await
}

async fn standing(cluster: &Cluster, world: WorldId) -> BTreeMap<BlockPos, Block> {
    let Cells { cells, .. } = as_its_server(cluster, world, "cells", json!({})).await;
    cells.into_iter().map(|[x, y, z, block]| (BlockPos::new(x, y, z), Block(block as u16))).collect()
}

/// By the hex's log, in which a reset is a bulk entry.
async fn built_since_the_reset(cluster: &Cluster, world: WorldId) -> BTreeMap<BlockPos, Block> {
    let (mut built, mut after) = (BTreeMap::new(), 0);
    loop {
        let Synced { log, .. } =
            as_its_server(cluster, world, "sync", json!({ "held": [], "log_after": after })).await;
        for entry in log.entries {
            if entry.bulk {
                built.clear();
            }
            built.extend(entry.edits.iter().map(|edit| (edit.cell, edit.block)));
            after = entry.number;
        }
        if after == log.head {
            built.retain(|_, block| *block != Block::AIR);
            return built;
        }
    }
}
