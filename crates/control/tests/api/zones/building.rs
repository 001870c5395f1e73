//! What a commit checks again in an owned zone, and who placed a block.

use hexshard_protocol::api::{ControlEvent, ZoneEvent};
use hexshard_protocol::{GameState, PlayerId};

use super::*;
use crate::harness::{code, execute};

/// The block in the cell, and who placed it.
pub(super) async fn placed(estate: &Estate, x: i32) -> (Block, Option<PlayerId>) {
    let found = estate.owner.api.read(&estate.path(&format!("/placer?x={x}&y=0&z=0"))).await;
    serde_json::from_value(json!([found["block"], found["placer"]["player_id"]])).unwrap()
}

pub(super) async fn with_block_limit(limit: u64) -> Estate {
    let cluster = Cluster::with(|settings| settings.tiers[0].block_limit = limit).await;
    Estate::on(cluster, json!({"everyone_builds": true})).await
}

#[tokio::test]
async fn a_commit_checks_the_right_that_its_actor_has_now() {
    let estate = Estate::new(json!({})).await;
    let (mut server, ann) = (estate.server().await, estate.member(&["builder"]).await);
    let (builder, [visitor]) = (server.admit(&ann).await, estate.cluster.fill(&server).await);
    assert_eq!(server.act(set(visitor, cell(0), Block::GOLD)).await, Err(Code::NoBuildRight));
    server.act(set(builder, cell(63), Block::of_colour(0x123456))).await.unwrap();
    for outside in [cell(64), cell(-1), BlockPos::new(0, -1, 0), BlockPos::new(0, 64, 0)] {
        assert_eq!(server.act(set(builder, outside, Block::GOLD)).await, Err(Code::OutOfBounds));
    }
    assert_eq!(server.act(set(builder, cell(1), Block::UNEDITED)).await, Err(Code::UnknownBlock));
    estate.assign(&estate.owner, &ann, &["visitor"]).await.unwrap();
    assert_eq!(server.act(set(builder, cell(63), Block::AIR)).await, Err(Code::NoBuildRight));

    let blocks =
        async |y| ann.api.read(&estate.path(&format!("/blocks?chunk_x=1&chunk_y={y}&chunk_z=0"))).await;
    let only = json!({"x": 63, "y": 0, "z": 0, "type": Block::of_colour(0x123456)});
    assert_eq!(blocks(0).await, json!({"version": 1, "blocks": [only]}));
    assert_eq!(blocks(-1).await["blocks"], json!([]));
    estate.cluster.assert_sound().await;
}

#[tokio::test]
async fn in_a_sub_zone_only_its_tenant_and_the_admins_build() {
    let estate = Estate::new(json!({})).await;
    let Estate { cluster, owner, .. } = &estate;
    let stall = json!({"name": "Stall", "min": [0, 0, 0], "max": [9, 9, 9], "rent": 20, "period": "daily"});
    let stall = owner.api.send(&estate.path("/sub-zones"), stall).await.unwrap()["id"].clone();
    let (mut server, renter) = (estate.server().await, cluster.guest().await);
    fund(cluster, &renter, 20).await;
    renter.api.send(&format!("/api/sub-zones/{}/lease", stall.as_str().unwrap()), json!({})).await.unwrap();
    let tenant = server.admit(&renter).await;
    let builder = server.admit(&estate.member(&["builder"]).await).await;
    let admin = server.admit(&estate.member(&["admin"]).await).await;
    for (player, inside, outside) in [(tenant, true, false), (builder, false, true), (admin, true, true)] {
        for (x, allowed) in [(9, inside), (10, outside)] {
            let outcome = server.act(set(player, cell(x), Block::GOLD)).await;
            assert_eq!(outcome.err(), (!allowed).then_some(Code::NoBuildRight));
        }
    }
    assert_eq!(json!(terms_of(&server, &renter).await.sub_zones), json!([stall]));
    assert_eq!(code(call(&owner.api, Method::DELETE, &estate.path(""), json!({})).await), Code::Leased);
    estate.put(owner, "bans", &renter).await.unwrap();
    assert_eq!(server.act(set(tenant, cell(0), Block::GOLD)).await, Err(Code::NoBuildRight));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn two_instances_share_one_log_and_one_block_limit() {
    let estate = with_block_limit(15).await;
    let mut one = estate.server().await;
    let [ann] = estate.cluster.fill(&one).await;
    let mut two = estate.server().await;
    let [bob] = estate.cluster.fill(&two).await;
    let race = async |server: &mut Server, player, first| {
        let mut refusals = Vec::new();
        for x in first..first + 10 {
            refusals.extend(server.act(set(player, cell(x), Block::BRICK)).await.err());
        }
        refusals
    };
    let (anns, bobs) = tokio::join!(race(&mut one, ann, 0), race(&mut two, bob, 10));
    assert_eq!([anns, bobs].concat(), [Code::BlockLimit; 5]);
    let log = one.sync(&[ann], 0).await.log;
    assert_eq!((log.head, &log), (15, &two.sync(&[bob], 0).await.log));
    let writer = |player| if player == Some(ann.player_id) { one.id } else { two.id };
    assert!(log.entries.iter().all(|entry| entry.server_id == Some(writer(entry.player_id))));
    assert_eq!(estate.owner.api.read(&estate.path("")).await["block_count"], 15);
    estate.cluster.assert_sound().await;
}

#[tokio::test]
async fn chat_and_game_events_reach_the_other_instances() {
    let estate = Estate::new(json!({})).await;
    let (mut one, two) = (estate.server().await, estate.server().await);
    let mut events = two.events().await;
    let chat = ZoneEvent::Chat { from: estate.owner.id, name: "Owner".into(), text: "hello".into() };
    let announce = Operation::Announce { event: chat.clone() };
    let failing =
        vec![announce.clone(), Operation::SetCell { cell: cell(-1), block: Block::GOLD, expect: None }];
    assert_eq!(one.act(Action { operations: failing, ..Action::default() }).await, Err(Code::OutOfBounds));
    one.act(Action { operations: vec![announce], ..Action::default() }).await.unwrap();
    assert_eq!(events.next().await, Some(ControlEvent::Changed { server_id: two.id }));

    let send = async |event| {
        estate.cluster.servers.send_keyed("key", &estate.path("/events"), json!({"event": event})).await
    };
    assert_eq!(code(send(json!("x".repeat(70_000))).await), Code::TooLarge);
    assert_eq!(send(json!({"round": 2})).await.unwrap(), send(json!({"round": 2})).await.unwrap());
    assert_eq!(events.next().await, Some(ControlEvent::Changed { server_id: two.id }));
    let entries = two.sync(&[], 0).await.log.entries;
    let heard: Vec<_> = entries.into_iter().map(|entry| (entry.server_id, entry.events)).collect();
    assert_eq!(
        heard,
        [(Some(one.id), vec![chat]), (None, vec![ZoneEvent::Game(GameState(json!({"round": 2})))])]
    );
}

#[tokio::test]
async fn a_blocks_placer_is_known_after_the_log_has_forgotten_it() {
    let cluster = Cluster::with(|settings| settings.limits.log_tail = 1).await;
    let estate = Estate::on(cluster, json!({"everyone_builds": true})).await;
    let mut server = estate.server().await;
    let [ann, bob] = estate.cluster.fill(&server).await;
    for (player, x, block) in [
        (ann, 0, Block::GOLD),
        (ann, 1, Block::GOLD),
        (ann, 2, Block::GOLD),
        (bob, 3, Block::GOLD),
        (bob, 1, Block::SAND),
        (bob, 2, Block::AIR),
    ] {
        server.act(set(player, cell(x), block)).await.unwrap();
    }
    let by_operator = json!({"blocks": [{"x": 3, "y": 0, "z": 0, "type": Block::SNOW}]});
    estate
        .cluster
        .admin
        .send(&format!("/api/admin/zones/{}/blocks", estate.zone), by_operator)
        .await
        .unwrap();
    assert!(server.sync(&[], 0).await.log.truncated);
    assert_eq!(placed(&estate, 0).await, (Block::GOLD, Some(ann.player_id)));
    assert_eq!(placed(&estate, 1).await, (Block::SAND, Some(bob.player_id)));
    assert_eq!(
        (placed(&estate, 2).await, placed(&estate, 3).await),
        ((Block::AIR, None), (Block::SNOW, None))
    );
    estate.cluster.assert_sound().await;
}

#[tokio::test]
async fn the_audit_names_a_zone_over_its_limit_or_without_an_owner() {
    let estate = with_block_limit(1).await;
    let mut server = estate.server().await;
    let [ann] = estate.cluster.fill(&server).await;
    server.act(set(ann, cell(0), Block::GOLD)).await.unwrap();
    execute(estate.cluster.stores(), "UPDATE owned_zones SET block_limit = 0, owner_id = 99").await.unwrap();
    let report = hexshard_control::audit(estate.cluster.stores()).await.unwrap().to_string();
    assert!(report.contains("over its limit of 0") && report.contains("p99, who does not exist"), "{report}");
}
