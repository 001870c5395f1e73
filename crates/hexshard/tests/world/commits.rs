//! Edits that meet a load, a refusal or a lost reply.

use hexshard_client::{Account, Api};
use hexshard_protocol::Code;
use hexshard_testbed::{Player, Proxy, Trap};
use hexshard_world::{Block, BlockPos};

use crate::scene::*;

#[tokio::test]
async fn an_edit_made_while_a_client_loads_its_chunk_is_neither_lost_nor_doubled() {
    let (cluster, world) = one_process(setup()).await;
    let ann = cluster.player("Ann", world).await;
    let [kept, removed, added] = [1, 2, 3].map(|dz| ann.cell(2, 0, dz));
    tokio::join!(accepted(ann.place(kept, Block::STONE)), accepted(ann.place(removed, Block::BRICK)));

    let proxy = Proxy::to(&cluster.url).await;
    proxy.set_trap("/chunks", Trap::HoldReply);
    let bob =
        Player::enter(&Account::guest(&Api::new(&proxy.url).unwrap(), None).await.unwrap(), world).await;
    proxy.sprung().await;
    tokio::join!(accepted(ann.remove(removed)), accepted(ann.place(added, Block::GOLD)));
    bob.is_playing().await;
    assert_eq!(bob.view(|session, _| session.block(kept)), None);
    proxy.release();

    bob.sees_block(added, Block::GOLD).await;
    let chunk = |player: &Player| player.view(|session, _| session.chunk(kept.chunk()).unwrap().encode());
    assert_eq!(chunk(&bob), chunk(&ann));
}

#[tokio::test]
async fn an_edit_made_while_a_server_loads_its_hex_is_neither_lost_nor_overwritten() {
    let (cluster, world, proxy) = proxied_control(setup()).await;
    let (before, during, after) = [0, 1, 2].map(|z| BlockPos::new(16, 32, z)).into();
    cluster.admin.paste(home(world), &[before], Block::STONE).await;
    proxy.set_trap("/servers/load", Trap::HoldReply);
    let (ann, ()) = tokio::join!(cluster.player("Ann", world), async {
        proxy.sprung().await;
        cluster.admin.paste(home(world), &[during], Block::GOLD).await;
        proxy.release();
    });

    accepted(ann.place(after, Block::BRICK)).await;
    let stored = ann.account.blocks(home(world), before.chunk()).await.unwrap();
    assert_eq!((stored.version, stored.blocks.len()), (3, 3));
    accepted(ann.remove(during)).await;
    assert_eq!(ann.carries(Block::GOLD), STARTER + 1);
}

#[tokio::test]
async fn an_edit_that_the_store_refuses_is_rolled_back() {
    let (cluster, world, proxy) = proxied_control(setup()).await;
    let ann = cluster.player("Ann", world).await;
    let cell = ann.cell(2, 0, 0);
    proxy.set_trap("set_cell", Trap::HoldRequest);
    let placing = ann.place(cell, Block::GOLD);
    proxy.sprung().await;
    assert_eq!(ann.view(|session, _| session.block(cell)), Some(Block::GOLD));
    cluster.admin.paste(home(world), &[cell], Block::SLATE).await;
    proxy.release();

    assert_eq!(answer(placing).await, Err(Code::CellOccupied));
    ann.sees_block(cell, Block::SLATE).await;
    assert_eq!([ann.carries(Block::GOLD), cluster.admin.stored(ann.id(), Block::GOLD).await], [STARTER; 2]);
}

#[tokio::test]
async fn a_commit_whose_reply_is_lost_is_confirmed_by_its_retry_and_applies_once() {
    let (cluster, world, proxy) = proxied_control(setup()).await;
    let ann = cluster.player("Ann", world).await;
    let cell = ann.cell(2, 0, 0);
    proxy.set_trap("set_cell", Trap::SwallowReply);
    tokio::join!(accepted(ann.place(cell, Block::GOLD)), proxy.sprung());

    ann.sees_block(cell, Block::GOLD).await;
    assert_eq!(ann.account.blocks(home(world), cell.chunk()).await.unwrap().version, 1);
    assert_eq!(
        [ann.carries(Block::GOLD), cluster.admin.stored(ann.id(), Block::GOLD).await],
        [STARTER - 1; 2]
    );
}

#[tokio::test]
async fn a_node_killed_on_either_side_of_a_commit_leaves_one_copy_of_the_item() {
    for trap in [Trap::HoldRequest, Trap::HoldReply] {
        let (mut cluster, world, proxy) = proxied_control(setup()).await;
        let ann = cluster.player("Ann", world).await;
        let cell = ann.cell(2, 0, 0);
        proxy.set_trap("set_cell", trap);
        let placing = ann.place(cell, Block::GOLD);
        proxy.sprung().await;
        cluster.node("a").kill();
        cluster.start_node("a").await;
        accepted(placing).await;
        proxy.release();

        ann.sees_block(cell, Block::GOLD).await;
        assert_eq!(cluster.admin.stored(ann.id(), Block::GOLD).await, STARTER - 1);
        cluster.clean_audit().await;
    }
}
