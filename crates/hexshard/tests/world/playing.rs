//! The game as players meet it when nothing goes wrong.

use hexshard_client::{Account, Event};
use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, ZoneId};
use hexshard_testbed::{Cluster, Player, until};
use hexshard_world::{Block, Controls};

use crate::scene::*;

#[tokio::test]
async fn players_see_each_other_move_build_give_and_chat() {
    let (cluster, world) = one_process(setup()).await;
    let (ann, bob) = (cluster.player("Ann", world).await, cluster.player("Bob", world).await);
    ann.walk_for(EAST, 3).await;
    tokio::join!(ann.sees(&bob), bob.sees(&ann));
    assert!(bob.view(|session, now| session.entity(now, ann.entity()).unwrap().name() == Some("Ann")));

    let cell = ann.cell(0, 0, 2);
    accepted(ann.place(cell, Block::BRICK)).await;
    bob.sees_block(cell, Block::BRICK).await;
    assert_eq!(answer(bob.place(cell, Block::GOLD)).await, Err(Code::CellOccupied));
    assert_eq!(answer(ann.place(bob.cell(0, 0, 0), Block::GOLD)).await, Err(Code::SomeoneInTheWay));
    accepted(bob.remove(cell)).await;
    ann.sees_block(cell, Block::AIR).await;
    accepted(ann.request(Request::Give { to: bob.entity(), item: Block::BRICK.into(), count: 4 })).await;
    until("the gift", async || bob.carries(Block::BRICK) == STARTER + 5).await;
    assert_eq!(ann.carries(Block::BRICK), STARTER - 5);

    accepted(ann.say("hello <b>all</b>")).await;
    accepted(bob.whisper("Ann", "just you")).await;
    tokio::join!(bob.hears("hello <b>all</b>"), ann.hears("just you"));
    bob.leave().await;
    ann.until_at("Bob to go", |session, now| session.entity(now, bob.entity()).is_none()).await;
    cluster.clean_audit().await;
}

#[tokio::test]
async fn a_beaten_player_dies_and_respawns() {
    let (cluster, world) = one_process(setup()).await;
    let (ann, bob) = (cluster.player("Ann", world).await, cluster.player("Bob", world).await);
    // The first to come stands on the spawn point, which is free again once they have left it.
    let spawn = ann.position();
    ann.teleport(&cluster.admin, 20.5, 0.5).await;
    bob.teleport(&cluster.admin, 22.5, 0.5).await;
    ann.hit(&bob).await;
    assert_eq!(bob.you().health, 80);

    let damage = || {
        let blows = bob.events().into_iter();
        blows.map(|event| if let Event::Swing { damage, .. } = event { damage } else { 0 }).sum::<u16>()
    };
    until("the last blow", async || {
        ann.swing();
        damage() == 100
    })
    .await;
    until("a respawn", async || bob.you().health == 100 && bob.position() == spawn).await;
    assert_eq!(ann.you().health, 100);
}

#[tokio::test]
async fn a_placed_wall_stops_a_walker_who_then_jumps_onto_it() {
    let (cluster, world) = one_process(setup()).await;
    let ann = cluster.player("Ann", world).await;
    let (step, wall) = (ann.cell(2, 0, 0), [0, 1, 2, 3].map(|up| ann.cell(3, up, 0)));
    for cell in wall.into_iter().chain([step]) {
        accepted(ann.place(cell, Block::STONE)).await;
    }
    ann.set_controls(Controls { forward: i8::MAX, yaw: EAST, jump: true, ..Controls::default() });
    until("a climb", async || ann.position().x >= i64::from(wall[0].x) * 1000 - 310).await;
    ann.walk(EAST);
    until("a landing", async || ann.you().body.grounded && ann.cell(0, -1, 0) == step).await;
    ann.is_playing().await;
    assert_eq!(ann.cell(0, -1, 0), step);
}

#[tokio::test]
async fn logging_in_again_returns_a_player_to_where_they_left_even_after_a_restart() {
    let (mut cluster, world) = one_process(setup()).await;
    let account = Account::register(&cluster.api, "Ann", "a long password").await.unwrap();
    let ann = Player::join(&account, ZoneId::Hex(world, NEXT_DOOR)).await;
    ann.walk_for(WEST, 2).await;
    let (body, cell) = (ann.you().body, ann.cell(0, 0, 2));
    accepted(ann.place(cell, Block::GOLD)).await;
    ann.leave().await;
    cluster.admin.online(0).await;
    cluster.restart_control().await;

    let account = Account::log_in(&cluster.api, "Ann", "a long password").await.unwrap();
    let ann = Player::join(&account, world).await;
    assert_eq!((ann.welcome().zone_id.part(), ann.you().body), (NEXT_DOOR, body));
    assert_eq!(ann.carries(Block::GOLD), STARTER - 1);
    ann.sees_block(cell, Block::GOLD).await;
}

#[tokio::test]
async fn a_crowd_on_the_first_world_all_see_each_other() {
    let cluster = Cluster::serve(setup()).await;
    let world = cluster.api.worlds().await.unwrap()[0].id;
    let bots = cluster.bots("crowd", world, 12);
    bots.gathered().await;
    let watcher = cluster.player("Watcher", world).await;
    let places =
        || watcher.view(|session, now| session.entities(now).map(|bot| bot.position).collect::<Vec<_>>());
    until("all to be in sight", async || places().len() == 12).await;
    let before = places();
    until("all to move", async || {
        places().iter().zip(&before).all(|(now, &then)| now.distance_mm(then) > 2000)
    })
    .await;
    let report = bots.stop().await;
    assert_eq!((report.joined, report.disconnects), (12, 0));
    assert!(report.entities_in_view > 10.0, "{report:?}");
}
