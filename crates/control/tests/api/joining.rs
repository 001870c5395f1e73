//! Seats, starts, and where a join leads.

use std::time::Duration;

use futures_util::future::join_all;
use hexshard_protocol::Code;
use hexshard_protocol::api::{ControlEvent, Operation, ZoneStatus};
use reqwest::Method;
use serde_json::json;

use crate::harness::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn five_hundred_racing_joins_admit_exactly_eighty_five() {
    let cluster = Cluster::start().await;
    let (_server, guests) = (cluster.server(HOME).await, cluster.guests(500).await);
    let joins = join_all(guests.iter().map(|guest| guest.join(HOME))).await;
    let refusals: Vec<_> = joins.into_iter().filter_map(Result::err).map(|refusal| refusal.code).collect();
    assert_eq!(refusals, [Code::ZoneFull; 415]);
    assert_eq!(cluster.occupancy(HOME).await, (0, 85));
    assert_eq!(cluster.hex(HOME).await.status, ZoneStatus::Full);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn fifty_players_at_an_idle_hex_start_one_server_and_all_get_it() {
    let cluster = Cluster::start().await;
    let (alpha, beta, guests) =
        (cluster.node("alpha").await, cluster.node("beta").await, cluster.guests(50).await);
    let mut events = alpha.events().await;
    let start = async {
        assert_eq!(events.next().await, Some(ControlEvent::Start { zone_id: HOME }));
        assert_eq!(cluster.hex(HOME).await.status, ZoneStatus::Starting);
        assert_eq!((alpha.orders().await.start, beta.orders().await.start), (vec![HOME], vec![]));
        alpha.host(HOME).await
    };
    let (joins, server) = tokio::join!(join_all(guests.iter().map(Player::join_world)), start);
    assert!(joins.into_iter().all(|join| join.unwrap().server_id == server.id));
    assert_eq!((alpha.orders().await.start, beta.orders().await.start), (vec![], vec![]));
}

#[tokio::test]
async fn a_join_with_nothing_to_start_it_or_a_start_that_hangs_gets_no_server() {
    let cluster = Cluster::with(|settings| settings.timings.join_wait = Duration::from_millis(200)).await;
    let ann = cluster.guest().await;
    assert_eq!(code(ann.join(HOME).await), Code::NoServer);
    let node = cluster.node("alpha").await;
    node.begin(HOME).await;
    assert_eq!(code(ann.join(HOME).await), Code::NoServer);
    assert_eq!(code(ann.join(hex(4, 0)).await), Code::NotFound);

    cluster.admin.send("/api/admin/worlds", json!({"name": "Outside", "hosting": "external"})).await.unwrap();
    assert_eq!(code(ann.join("w2_0_0".parse().unwrap()).await), Code::NoServer);
    assert_eq!(node.orders().await.start, []);
}

#[tokio::test]
async fn a_join_while_the_hex_saves_to_go_idle_waits_and_finds_the_last_edit() {
    let cluster = Cluster::start().await;
    let (node, bob) = (cluster.node("alpha").await, cluster.guest().await);
    let (mut first, mut events) = (node.host(HOME).await, node.events().await);
    let [ann] = cluster.fill(&first).await;
    first.report(1, "draining").await.unwrap();
    let save_and_restart = async {
        first.commit(&[place(ann, above_ground(1)), release(ann)]).await.unwrap();
        first.deregister(true).await.unwrap();
        assert_eq!(events.next().await, Some(ControlEvent::Start { zone_id: HOME }));
        node.host(HOME).await
    };
    let (join, second) = tokio::join!(bob.join(HOME), save_and_restart);
    assert_eq!(join.unwrap().server_id, second.id);
    assert_eq!(second.load().await.block_count, 1);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn going_idle_and_a_racing_join_never_both_succeed() {
    let cluster = Cluster::start().await;
    let ann = cluster.guest().await;
    for _ in 0..30 {
        let server = cluster.server(HOME).await;
        match tokio::join!(ann.join(HOME), server.deregister(true)) {
            (Ok(join), idle) => {
                assert_eq!(code(idle), Code::ServerBusy);
                server.redeem(&join.visit_token, "a").await.unwrap();
                assert_eq!(code(server.deregister(true).await), Code::ServerBusy);
                server.deregister(false).await.unwrap();
            }
            (join, idle) => assert_eq!((code(join), idle.is_ok()), (Code::NoServer, true)),
        }
        // Elsewhere, so that the next server does not keep a place for her.
        let away = cluster.server(EAST).await;
        away.admit(&ann).await;
        away.deregister(false).await.unwrap();
    }
}

#[tokio::test]
async fn a_player_has_one_seat_and_a_release_frees_the_place_at_once() {
    let cluster = Cluster::with(|settings| settings.first_world.max_players = 1).await;
    let (mut home, _east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let (ann, bob) = (cluster.guest().await, cluster.guest().await);
    let response = ann.api.request(Method::GET, "/api/zones/w1_0_0/join").send().await.unwrap();
    assert_eq!(response.headers()["cache-control"], "no-store");
    ann.join(HOME).await.unwrap();
    assert_eq!(code(bob.join(HOME).await), Code::ZoneFull);
    ann.join(EAST).await.unwrap();
    let held = home.admit(&bob).await;
    assert_eq!(code(ann.join(HOME).await), Code::ZoneFull);
    home.act(release(held)).await.unwrap();
    ann.join(HOME).await.unwrap();
    assert_eq!((cluster.occupancy(HOME).await, cluster.occupancy(EAST).await), ((0, 1), (0, 0)));
}

#[tokio::test]
async fn a_full_hex_takes_back_its_own_players_even_after_a_crash() {
    let cluster = Cluster::with(|settings| settings.first_world.max_players = 2).await;
    let (first, guests) = (cluster.server(HOME).await, cluster.guests(3).await);
    let ann = first.admit(&guests[0]).await;
    first.admit(&guests[1]).await;
    assert_eq!(first.admit(&guests[0]).await, ann, "the same body goes on");
    first.deregister(false).await.unwrap();

    let second = cluster.server(HOME).await;
    assert_eq!(code(guests[2].join(HOME).await), Code::ZoneFull);
    assert!(second.admit(&guests[0]).await.epoch > ann.epoch);
    second.admit(&guests[1]).await;
    assert_eq!(cluster.occupancy(HOME).await, (2, 0));
}

#[tokio::test]
async fn reconnects_use_the_headroom_and_stop_at_max_players() {
    let cluster = Cluster::with(|settings| {
        (settings.first_world.max_players, settings.limits.soft_cap_percent) = (6, 50);
        settings.timings.kept_place = Duration::ZERO;
    })
    .await;
    let (first, old) = (cluster.server(HOME).await, cluster.guests(3).await);
    join_all(old.iter().map(|player| first.admit(player))).await;
    first.deregister(false).await.unwrap();
    let second = register(&cluster.servers, HOME, json!({"max_players": 4})).await.unwrap();
    cluster.fill::<2>(&second).await;
    assert_eq!(code(cluster.guest().await.join(HOME).await), Code::ZoneFull);
    second.admit(&old[0]).await;
    second.admit(&old[1]).await;
    assert_eq!(code(old[2].join(HOME).await), Code::ZoneFull);
}

#[tokio::test]
async fn a_world_join_returns_a_player_to_where_they_left() {
    let cluster = Cluster::start().await;
    let (mut home, east, ann) =
        (cluster.server(HOME).await, cluster.server(EAST).await, cluster.guest().await);
    assert_eq!(ann.join_world().await.unwrap().zone_id, HOME);
    let player = home.admit(&ann).await;
    home.act(action(player, [save(player, EAST, 400_000)])).await.unwrap();
    assert_eq!(ann.join_world().await.unwrap().zone_id, HOME, "her holder comes first");
    home.act(action(player, [Operation::ReleasePlayer { player }])).await.unwrap();
    let join = ann.join_world().await.unwrap();
    assert_eq!(east.redeem(&join.visit_token, "a").await.unwrap().state, Some(state(EAST, 400_000)));
}

#[tokio::test]
async fn a_full_spawn_sends_first_timers_to_a_neighbour() {
    let cluster =
        Cluster::with(|settings| (settings.first_world.max_players, settings.first_world.rings) = (1, 1))
            .await;
    let (_home, _west) = (cluster.server(HOME).await, cluster.server(hex(-1, 0)).await);
    let guests = cluster.guests(3).await;
    assert_eq!(guests[0].join_world().await.unwrap().zone_id, HOME);
    assert_eq!(guests[1].join_world().await.unwrap().zone_id, hex(-1, 0));
    assert_eq!(code(guests[2].join_world().await), Code::ZoneFull);
}

#[tokio::test]
async fn an_outside_server_that_never_redeems_is_counted_by_its_word() {
    let cluster = Cluster::start().await;
    let advertised = json!({"host": "play.example", "port": 7777});
    let (server, guests) =
        (register(&cluster.servers, HOME, advertised).await.unwrap(), cluster.guests(2).await);
    server.report(84, "active").await.unwrap();
    let join = guests[0].join(HOME).await.unwrap();
    assert_eq!(
        (&*join.server_host, join.server_port, &*join.url),
        ("play.example", 7777, "ws://play.example:7777")
    );
    assert_eq!(code(guests[1].join(HOME).await), Code::ZoneFull);
    server.report(85, "active").await.unwrap();
    assert_eq!(cluster.occupancy(HOME).await, (85, 0));
    server.report(84, "active").await.unwrap();
    guests[1].join(HOME).await.unwrap();
}

#[tokio::test]
async fn losing_every_seat_oversells_nothing() {
    let cluster = Cluster::with(|settings| settings.first_world.max_players = 1).await;
    let (server, ann) = (cluster.server(HOME).await, cluster.guest().await);
    let early = ann.join(HOME).await.unwrap();
    let cluster = cluster.restart().await;
    let server = server.at(&cluster);
    cluster.fill::<1>(&server).await;
    assert_eq!(code(server.redeem(&early.visit_token, "a").await), Code::ZoneFull);
    cluster.assert_sound().await;
}
