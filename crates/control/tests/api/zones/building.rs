//! What a commit checks again in an owned zone, and who placed a block.

use hexshard_protocol::api::{ControlEvent, ZoneEvent};
use hexshard_protocol::{GameState, PlayerId};

use super::*;
use crate::harness::{code, execute};

/// The block in the cell, and who placed it.
pub(super) async fn placed(plot: &Plot, x: i32) -> (Block, Option<PlayerId>) {
    let found = plot.owner.api.read(&plot.path(&format!("/placer?x={x}&y=0&z=0"))).await;
    serde_json::from_value(json!([found["block"], found["placer"]["player_id"]])).unwrap()
}

pub(super) async fn with_block_limit(limit: u64) -> Plot {
    let cluster = Cluster::with(|settings| settings.tiers[0].block_limit = limit).await;
    Plot::on(cluster, json!({"everyone_builds": true})).await
}

#[tokio::test]
async fn a_commit_checks_the_right_that_its_actor_has_now() {
    let plot = Plot::new(json!({})).await;
    let (mut server, ann) = (plot.server().await, plot.member(&["builder"]).await);
    let (builder, [visitor]) = (server.admit(&ann).await, plot.cluster.fill(&server).await);
    assert_eq!(server.act(set(visitor, cell(0), Block::GOLD)).await, Err(Code::NoBuildRight));
    server.act(set(builder, cell(63), Block::of_colour(0x123456))).await.unwrap();
    for outside in [cell(64), cell(-1), BlockPos::new(0, -1, 0), BlockPos::new(0, 64, 0)] {
        assert_eq!(server.act(set(builder, outside, Block::GOLD)).await, Err(Code::OutOfBounds));
    }
    assert_eq!(server.act(set(builder, cell(1), Block::UNEDITED)).await, Err(Code::UnknownBlock));
    plot.assign(&plot.owner, &ann, &["visitor"]).await.unwrap();
    assert_eq!(server.act(set(builder, cell(63), Block::AIR)).await, Err(Code::NoBuildRight));

    let blocks =
        async |y| ann.api.read(&plot.path(&format!("/blocks?chunk_x=1&chunk_y={y}&chunk_z=0"))).await;
    let only = json!({"x": 63, "y": 0, "z": 0, "type": Block::of_colour(0x123456)});
    assert_eq!(blocks(0).await, json!({"version": 1, "blocks": [only]}));
    assert_eq!(blocks(-1).await["blocks"], json!([]));
    plot.cluster.assert_sound().await;
}

#[tokio::test]
async fn in_a_sub_zone_only_its_tenant_and_the_admins_build() {
    let plot = Plot::new(json!({})).await;
    let Plot { cluster, owner, .. } = &plot;
    let stall = json!({"name": "Stall", "min": [0, 0, 0], "max": [9, 9, 9], "rent": 20, "period": "daily"});
    let stall = owner.api.send(&plot.path("/sub-zones"), stall).await.unwrap()["id"].clone();
    let (mut server, renter) = (plot.server().await, cluster.guest().await);
    fund(cluster, &renter, 20).await;
    renter.api.send(&format!("/api/sub-zones/{}/lease", stall.as_str().unwrap()), json!({})).await.unwrap();
    let tenant = server.admit(&renter).await;
    let builder = server.admit(&plot.member(&["builder"]).await).await;
    let admin = server.admit(&plot.member(&["admin"]).await).await;
    for (player, inside, outside) in [(tenant, true, false), (builder, false, true), (admin, true, true)] {
        for (x, allowed) in [(9, inside), (10, outside)] {
            let outcome = server.act(set(player, cell(x), Block::GOLD)).await;
            assert_eq!(outcome.err(), (!allowed).then_some(Code::NoBuildRight));
        }
    }
    assert_eq!(json!(terms_of(&server, &renter).await.sub_zones), json!([stall]));
    assert_eq!(code(call(&owner.api, Method::DELETE, &plot.path(""), json!({})).await), Code::Leased);
    plot.put(owner, "bans", &renter).await.unwrap();
    assert_eq!(server.act(set(tenant, cell(0), Block::GOLD)).await, Err(Code::NoBuildRight));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn two_instances_share_one_log_and_one_block_limit() {
    let plot = with_block_limit(15).await;
    let mut one = plot.server().await;
    let [ann] = plot.cluster.fill(&one).await;
    let mut two = plot.server().await;
    let [bob] = plot.cluster.fill(&two).await;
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
    assert_eq!(plot.owner.api.read(&plot.path("")).await["block_count"], 15);
    plot.cluster.assert_sound().await;
}

#[tokio::test]
async fn chat_and_game_events_reach_the_other_instances() {
    let plot = Plot::new(json!({})).await;
    let (mut one, two) = (plot.server().await, plot.server().await);
    let mut events = two.events().await;
    let chat = ZoneEvent::Chat { from: plot.owner.id, name: "Owner".into(), text: "hello".into() };
    let announce = Operation::Announce { event: chat.clone() };
    let failing =
        vec![announce.clone(), Operation::SetCell { cell: cell(-1), block: Block::GOLD, expect: None }];
    assert_eq!(one.act(Action { operations: failing, ..Action::default() }).await, Err(Code::OutOfBounds));
    one.act(Action { operations: vec![announce], ..Action::default() }).await.unwrap();
    assert_eq!(events.next().await, Some(ControlEvent::Changed { server_id: two.id }));

    let send = async |event| {
        plot.cluster.servers.send_keyed("key", &plot.path("/events"), json!({"event": event})).await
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
    let plot = Plot::on(cluster, json!({"everyone_builds": true})).await;
    let mut server = plot.server().await;
    let [ann, bob] = plot.cluster.fill(&server).await;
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
    plot.cluster.admin.send(&format!("/api/admin/zones/{}/blocks", plot.zone), by_operator).await.unwrap();
    assert!(server.sync(&[], 0).await.log.truncated);
    assert_eq!(placed(&plot, 0).await, (Block::GOLD, Some(ann.player_id)));
    assert_eq!(placed(&plot, 1).await, (Block::SAND, Some(bob.player_id)));
    assert_eq!((placed(&plot, 2).await, placed(&plot, 3).await), ((Block::AIR, None), (Block::SNOW, None)));
    plot.cluster.assert_sound().await;
}

#[tokio::test]
async fn the_audit_names_a_zone_over_its_limit_or_without_an_owner() {
    let plot = with_block_limit(1).await;
    let mut server = plot.server().await;
    let [ann] = plot.cluster.fill(&server).await;
    server.act(set(ann, cell(0), Block::GOLD)).await.unwrap();
    execute(plot.cluster.stores(), "UPDATE owned_zones SET block_limit = 0, owner_id = 99").await.unwrap();
    let report = hexshard_control::audit(plot.cluster.stores()).await.unwrap().to_string();
    assert!(report.contains("over its limit of 0") && report.contains("p99, who does not exist"), "{report}");
}
