//! Processes that die or freeze.

use hexshard_protocol::Code;
use hexshard_testbed::{Link, chaos, until};
use hexshard_world::Block;

use crate::scene::*;

#[tokio::test]
async fn all_that_was_confirmed_is_there_after_serve_is_killed_under_builders() {
    let (mut cluster, world) = one_process(setup()).await;
    let bots = cluster.bots("build", world, 8);
    bots.gathered().await;
    let (builders, items) = (cluster.admin.player_ids().await, cluster.clean_audit().await.items);
    for restarts_left in (0..3).rev() {
        for &builder in &builders {
            cluster.admin.sees_building(&[builder]).await;
        }
        if restarts_left > 0 {
            cluster.restart_control().await;
        }
    }
    let report = bots.stop().await;
    assert!(report.edits_acked >= 24 && report.disconnects >= 16, "{report:?}");
    assert_eq!(report.edits_missing, 0);
    assert_eq!(cluster.clean_audit().await.items, items);
}

#[tokio::test]
async fn a_killed_nodes_hex_restarts_on_another_and_its_players_resume_by_themselves() {
    let (mut cluster, _, ann) = two_nodes(setup().with_lease(SHORT_LEASE).with("checkpoint", "300ms")).await;
    ann.walk_for(WEST, 2).await;
    let (position, early, late) = (ann.position(), ann.cell(0, 0, 2), ann.cell(0, 0, 3));
    accepted(ann.place(early, Block::GOLD)).await;
    until("a checkpoint", async || cluster.admin.player(ann.id()).await.position == Some(position)).await;

    cluster.node("a").kill();
    accepted(ann.place(late, Block::GOLD)).await;
    ann.is_on_node("b").await;
    assert_eq!((ann.position(), ann.carries(Block::GOLD)), (position, STARTER - 2));
    assert_eq!(answer(ann.place(early, Block::STONE)).await, Err(Code::CellOccupied));
    cluster.clean_audit().await;
}

#[tokio::test]
async fn a_border_heals_after_the_node_behind_it_is_killed() {
    let (mut cluster, _, ann, bob) = neighbours(setup().with_lease(SHORT_LEASE)).await;
    cluster.node("b").kill();
    bob.is_on_node("a").await;
    tokio::join!(ann.sees(&bob), bob.sees(&ann));
    ann.walk_into(NEXT_DOOR, EAST).await;
    assert_eq!(ann.reconnections(), 0);
}

#[tokio::test]
async fn a_node_paused_past_its_lease_cannot_write_when_it_wakes() {
    let (mut cluster, world, ann) = two_nodes(setup().with_lease(SHORT_LEASE)).await;
    let (cell, first_life) = (ann.cell(2, 0, 0), cluster.admin.node_id("a").await);
    cluster.node("a").pause();
    // The frozen node has this request in its socket, and the cell is empty again when it reads it.
    accepted(ann.place(cell, Block::GOLD)).await;
    ann.is_on_node("b").await;
    accepted(ann.remove(cell)).await;

    cluster.node("a").resume();
    until("the node to start afresh", async || {
        cluster.admin.node_id("a").await.is_some_and(|id| Some(id) != first_life)
    })
    .await;
    let stored = ann.account.blocks(home(world), cell.chunk()).await.unwrap();
    assert_eq!((stored.version, stored.blocks.len()), (2, 0));
    assert_eq!(cluster.admin.stored(ann.id(), Block::GOLD).await, STARTER);
    ann.is_on_node("b").await;
    cluster.clean_audit().await;
}

#[tokio::test]
async fn players_leave_a_node_that_is_cut_off_from_control_but_not_from_them() {
    let (mut cluster, world, proxy) = proxied_control(setup().with_lease(SHORT_LEASE)).await;
    let ann = cluster.player("Ann", world).await;
    cluster.start_node("b").await;
    let cell = ann.cell(2, 0, 0);
    proxy.set(Link::Stalled);
    accepted(ann.place(cell, Block::GOLD)).await;
    ann.is_on_node("b").await;

    proxy.set(Link::Up);
    until("the node to come back", async || cluster.admin.node_id("a").await.is_some()).await;
    assert_eq!(ann.account.blocks(home(world), cell.chunk()).await.unwrap().version, 1);
    assert_eq!(cluster.admin.stored(ann.id(), Block::GOLD).await, STARTER - 1);
}

#[tokio::test]
async fn random_kills_and_pauses_lose_no_edit_and_no_item() {
    chaos(setup(), 1, 8, 8).await;
}
