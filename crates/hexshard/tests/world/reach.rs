//! What a player can touch and see: through blocks, from a seat, of an enemy's, and in another's zone.

use hexshard_client::Event;
use hexshard_protocol::{Code, ZoneId};
use hexshard_testbed::{Cluster, Player, until};
use hexshard_world::{Block, BlockPos};
use serde_json::{Value, json};

use crate::games::*;
use crate::scene::*;

#[tokio::test]
async fn a_chest_that_is_sealed_in_stone_cannot_be_used_until_it_is_dug_out() {
    let script =
        "function commands.hide() hex.spawn('chest', { x = 4.5, y = 32, z = 0.5 }):give('gem', 1) end
        function on.interact(player, chest) chest:move('gem', 1, player) end";
    let cluster = Cluster::serve(lab(script)).await;
    let world = island(&cluster).await;
    let ann = cluster.player("Ann", world).await;
    ann.teleport(&cluster.admin, 0.5, 0.5).await;
    run(&ann, "hide", Value::Null).await;
    let mut shell = cells(BlockPos::new(3, 32, -1), BlockPos::new(5, 33, 1));
    shell.retain(|&cell| cell != BlockPos::new(4, 32, 0));
    paste_near(&cluster, &ann, &shell, Block::STONE).await;

    let chest = finds(&ann, CHEST).await;
    assert_eq!(answer(ann.interact(chest)).await, Err(Code::OutOfSight));
    for y in [32, 33] {
        accepted(ann.remove(BlockPos::new(3, y, 0))).await;
    }
    accepted(ann.interact(chest)).await;
}

/// Ann of the red faction has built a truck, and Bob of the blue stands just ahead of it.
async fn truck_and_enemy() -> (Cluster, Player, Player) {
    let cluster = Cluster::serve(setup()).await;
    let world = island(&cluster).await;
    let (ann, bob) = (cluster.player("Ann", world).await, cluster.player("Bob", world).await);
    tokio::join!(ann.teleport(&cluster.admin, 0.5, 0.5), bob.teleport(&cluster.admin, 8.5, 0.5));
    tokio::join!(enlist(&ann, "red"), enlist(&bob, "blue"));
    command(&ann, "truck").await;
    (cluster, ann, bob)
}

#[tokio::test]
async fn nobody_builds_or_swings_from_a_seat() {
    let (_cluster, ann, bob) = truck_and_enemy().await;
    accepted(ann.interact(finds(&ann, TRUCK).await)).await;
    ann.until("a seat", |session| session.ride().is_some()).await;
    let cell = ann.cell(0, 0, 5);
    assert_eq!(answer(ann.place(cell, Block::BRICK)).await, Err(Code::Seated));
    assert_eq!(answer(ann.remove(BlockPos { y: 31, ..cell })).await, Err(Code::Seated));
    for _ in 0..3 {
        ann.swing();
        ann.is_playing().await;
    }
    assert_eq!((ann.count(|event| matches!(event, Event::Swing { .. })), bob.you().health), (0, 100));
}

#[tokio::test]
async fn a_factions_cargo_is_sent_to_that_faction_alone_and_a_crates_to_everyone() {
    const CRATE: u16 = 1;
    let (cluster, ann, bob) = truck_and_enemy().await;
    let truck = finds(&bob, TRUCK).await;
    buy_supplies(&cluster, &ann).await;
    command(&ann, "load").await;
    buy_supplies(&cluster, &ann).await;
    ann.face(WEST).await;
    command(&ann, "crate").await;
    let dropped = finds(&bob, CRATE).await;
    until("the crate's cargo", async || cargo(&bob, dropped) == Some(vec![(SUPPLIES, 5)])).await;
    assert_eq!([cargo(&ann, truck), cargo(&bob, truck)], [Some(vec![(SUPPLIES, 5)]), Some(vec![])]);
}

const DOOR: &str = r#"local door = { x = 3, y = 0, z = 3 }
function commands.paint() hex.set_block(door, "brick") end
function commands.shut() hex.set_block(door, "brick", { for_zone = true }) end
"#;

#[tokio::test]
async fn a_visitors_hook_builds_with_the_visitors_rights_unless_it_acts_for_the_zone() {
    let cluster = Cluster::serve(lab(DOOR)).await;
    let (_, zone) = owned_zone(&cluster, json!({ "visibility": "public" })).await;
    let visitor = cluster.player("Ann", ZoneId::Owned(zone)).await;
    assert_eq!(answer(visitor.send("paint", &Value::Null)).await, Err(Code::NoBuildRight));
    run(&visitor, "shut", Value::Null).await;
    let placed = cluster.admin.get::<Value>(&format!("/api/zones/{zone}/placer?x=3&y=0&z=3")).await;
    assert_eq!(placed, json!({ "block": Block::BRICK.0, "placer": null }));
}
