//! Play goes on without control.

use std::time::Duration;

use hexshard_protocol::Code;
use hexshard_testbed::Cluster;
use hexshard_world::Block;

use crate::scene::*;

async fn plays_on(
    outage: Duration,
    take_away: impl FnOnce(&mut Cluster),
    bring_back: impl AsyncFnOnce(&mut Cluster),
) {
    let (mut cluster, _, ann, bob) = neighbours(setup()).await;
    let (waiting, refused, servers) =
        (ann.cell(-2, 0, 2), ann.cell(-2, 0, 3), [ann.welcome(), bob.welcome()]);
    take_away(&mut cluster);
    let placing = ann.place(waiting, Block::GOLD);
    tokio::time::sleep(outage).await;

    assert_eq!(answer(ann.place(refused, Block::GOLD)).await, Err(Code::Unavailable));
    ann.hit(&bob).await;
    accepted(bob.say("still here")).await;
    ann.hears("still here").await;
    bob.walk_for(EAST, 2).await;
    ann.sees(&bob).await;

    bring_back(&mut cluster).await;
    accepted(placing).await;
    tokio::join!(bob.sees_block(waiting, Block::GOLD), ann.sees_block(refused, Block::AIR));
    assert_eq!([ann.welcome(), bob.welcome()], servers);
    ann.walk_into(NEXT_DOOR, EAST).await;
    assert_eq!([ann.reconnections(), bob.reconnections()], [0, 0]);
    assert_eq!(ann.carries(Block::GOLD), STARTER - 1);
}

#[tokio::test]
async fn while_control_is_dead_for_30_s_players_move_fight_and_chat_and_edits_wait_or_are_refused() {
    plays_on(
        Duration::from_secs(30),
        |cluster| cluster.control.kill(),
        async |cluster| cluster.restart_control().await,
    )
    .await;
}

#[tokio::test]
async fn a_control_that_was_frozen_takes_no_node_for_dead() {
    plays_on(
        Duration::from_secs(8),
        |cluster| cluster.control.pause(),
        async |cluster| cluster.control.resume(),
    )
    .await;
}
