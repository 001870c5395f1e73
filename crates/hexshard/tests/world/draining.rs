//! Emptying a node on purpose.

use hexshard_client::{Event, Interruption};
use hexshard_testbed::{Cluster, Player, Setup, until};
use hexshard_world::Block;

use crate::scene::*;

/// Only a save on the way out can then keep a position.
fn without_checkpoints() -> Setup {
    setup().with("checkpoint", "1h")
}

async fn moves_unharmed(empty: impl AsyncFnOnce(&mut Cluster)) {
    let (mut cluster, world, ann) = two_nodes(without_checkpoints()).await;
    let bob = cluster.player("Bob", world).await;
    ann.teleport(&cluster.admin, 11.5, 0.5).await;
    ann.hit(&bob).await;
    bob.walk_for(EAST, 1).await;
    let (before, cell) = (bob.you(), bob.cell(0, 0, 2));

    empty(&mut cluster).await;
    accepted(ann.place(cell, Block::GOLD)).await;
    cluster.node("a").succeeds().await;
    for player in [&ann, &bob] {
        player.is_on_node("b").await;
        player.sees_block(cell, Block::GOLD).await;
        assert_eq!(
            player.count(|event| *event == Event::Reconnecting(Interruption::Moved)),
            player.reconnections()
        );
    }
    assert_eq!((bob.you().body, bob.you().health), (before.body, 80));
    assert_eq!((ann.carries(Block::GOLD), cluster.admin.node_id("a").await), (STARTER - 1, None));
}

#[tokio::test]
async fn drain_moves_a_hex_with_its_players_to_another_node() {
    moves_unharmed(async |cluster| {
        cluster.setup.spawn(&["drain", "a", "--url", &cluster.url]).succeeds().await
    })
    .await;
}

#[tokio::test]
async fn sigterm_moves_a_hex_with_its_players_to_another_node() {
    moves_unharmed(async |cluster| cluster.node("a").terminate()).await;
}

#[tokio::test]
async fn the_last_node_saves_and_stops_and_its_players_return_with_the_next() {
    let setup = without_checkpoints();
    let (mut cluster, world) = with_world(Cluster::with_nodes(setup, &["a"]).await).await;
    let ann = cluster.player("Ann", world).await;
    ann.walk_for(WEST, 2).await;
    let body = ann.you().body;
    cluster.node("a").terminate();
    cluster.node("a").succeeds().await;
    assert_eq!(cluster.admin.player(ann.id()).await.position, Some(body.position));
    assert!(cluster.admin.servers().await.is_empty());

    cluster.start_node("b").await;
    ann.is_on_node("b").await;
    assert_eq!(ann.you().body, body);
}

#[tokio::test]
async fn serve_saves_on_sigterm() {
    let (mut cluster, world) = one_process(without_checkpoints()).await;
    let ann = cluster.player("Ann", world).await;
    ann.walk_for(WEST, 2).await;
    let (account, body) = (ann.account.clone(), ann.you().body);
    cluster.control.terminate();
    cluster.control.succeeds().await;
    drop(ann);
    cluster.restart_control().await;
    assert_eq!(Player::join(&account, world).await.you().body, body);
}

#[tokio::test]
async fn every_node_is_replaced_in_turn_under_bots_and_none_is_disconnected() {
    let (mut cluster, world) = with_world(Cluster::with_nodes(setup(), &["a", "b"]).await).await;
    let (builders, crossers) = (cluster.bots("build", world, 6), cluster.bots("cross", world, 10));
    tokio::join!(builders.gathered(), crossers.gathered());
    let players = cluster.admin.player_ids().await;
    for (old, new) in [("a", "c"), ("b", "d")] {
        tokio::join!(cluster.admin.sees_building(&players), cluster.admin.sees_crossing());
        cluster.start_node(new).await;
        cluster.setup.spawn(&["drain", old, "--url", &cluster.url]).succeeds().await;
        cluster.admin.online(16).await;
    }
    tokio::join!(cluster.admin.sees_building(&players), cluster.admin.sees_crossing());
    until("the old nodes to end", async || ["a", "b"].iter().all(|old| cluster.node(old).status().is_some()))
        .await;
    for report in <[_; 2]>::from(tokio::join!(builders.stop(), crossers.stop())) {
        assert_eq!((report.disconnects, report.edits_missing), (0, 0), "{report:?}");
    }
    cluster.clean_audit().await;
}
