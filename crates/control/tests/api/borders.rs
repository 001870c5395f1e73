//! Waking neighbours, seats across a border, and handoffs.

use hexshard_protocol::Code;
use hexshard_protocol::api::{Action, ControlEvent, Registered, Reservation, Woken, ZoneStatus};
use hexshard_world::Block;
use serde_json::json;

use crate::harness::*;

/// The place in the queue and its reason, or nothing if seated.
fn waiting(reservation: ApiResult<Reservation>) -> Option<(u32, Code)> {
    match reservation.unwrap() {
        Reservation::Seated { .. } => None,
        Reservation::Queued { place, reason } => Some((place, reason.code)),
    }
}

#[tokio::test]
async fn a_handoff_moves_the_body_and_a_slow_checkpoint_after_it_is_refused() {
    let cluster = Cluster::start().await;
    let (mut home, east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let ([ann], mut events) = (cluster.fill(&home).await, east.events().await);
    let Ok(Reservation::Seated { server_id, seats, .. }) = home.reserve(EAST, &[ann]).await else {
        panic!("no seat")
    };
    assert_eq!(server_id, east.id);
    assert_eq!(code(east.redeem(&seats[0].visit_token, "a").await), Code::TokenInvalid);

    let epoch = home.act(cross(ann, &east)).await.unwrap()[0].epoch;
    assert_eq!(
        events.next().await,
        Some(ControlEvent::Arrival { server_id, player_id: ann.player_id, epoch })
    );
    assert_eq!(home.act(action(ann, [save(ann, HOME, 1)])).await, Err(Code::NotHeld));
    assert_eq!(code(home.reserve(EAST, &[ann]).await), Code::NotHeld);
    home.deregister(true).await.unwrap();
    let arrived = east.sync(&[], 0).await.arrived.remove(0);
    assert_eq!((arrived.epoch, arrived.state), (epoch, Some(state(EAST, 224_000))));
    assert_eq!(cluster.occupancy(EAST).await, (1, 0));
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_handoff_to_a_server_that_cannot_take_it_leaves_the_player_where_they_are() {
    let cluster = Cluster::start().await;
    let mut home = cluster.server(HOME).await;
    let [ann, bob] = cluster.fill(&home).await;
    let east = register(&cluster.servers, EAST, json!({"starting": true, "max_players": 1})).await.unwrap();
    assert_eq!(home.act(cross(ann, &east)).await, Err(Code::ZoneStarting));
    east.report(0, "active").await.unwrap();
    let mut pair = cross(ann, &east);
    pair.operations.extend(cross(bob, &east).operations);
    assert_eq!(home.act(pair).await, Err(Code::ZoneFull));
    east.report(0, "draining").await.unwrap();
    assert_eq!(home.act(cross(ann, &east)).await, Err(Code::ZoneDraining));
    east.deregister(true).await.unwrap();
    assert_eq!(home.act(cross(ann, &east)).await, Err(Code::ServerGone));
    assert_eq!((home.sync(&[ann, bob], 0).await.lost, cluster.occupancy(HOME).await), (vec![], (2, 0)));
}

#[tokio::test]
async fn circling_a_corner_leaks_no_seat() {
    let cluster = Cluster::start().await;
    let mut servers =
        [cluster.server(HOME).await, cluster.server(EAST).await, cluster.server(hex(0, 1)).await];
    let [mut ann] = cluster.fill(&servers[0]).await;
    for _ in 0..100 {
        let [here, next, third] = &mut servers;
        assert_eq!(waiting(here.reserve(next.zone, &[ann]).await), None);
        assert_eq!(waiting(here.reserve(third.zone, &[ann]).await), None);
        ann = here.act(cross(ann, next)).await.unwrap()[0];
        servers.rotate_left(1);
    }
    for (server, occupancy) in servers.iter().zip([(1, 0), (0, 0), (0, 0)]) {
        assert_eq!(cluster.occupancy(server.zone).await, occupancy);
    }
    cluster.assert_sound().await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn when_a_pair_races_a_single_for_two_seats_the_pair_gets_both_or_none() {
    let cluster = Cluster::start().await;
    let home = cluster.server(HOME).await;
    register(&cluster.servers, EAST, json!({"max_players": 2})).await.unwrap();
    let [ann, bob, cy] = cluster.fill(&home).await;
    let (pair, single) = ([ann, bob], [cy]);
    for _ in 0..20 {
        let (two, one) = tokio::join!(home.reserve(EAST, &pair), home.reserve(EAST, &single));
        let queued = Some((1, Code::ZoneFull));
        let outcome = (waiting(two), waiting(one), cluster.occupancy(EAST).await.1);
        assert!([(None, queued, 2), (queued, None, 1)].contains(&outcome), "{outcome:?}");
        home.unreserve(EAST, &[ann, bob, cy]).await;
    }
    home.reserve(EAST, &pair).await.unwrap();
    cluster.order(bob.player_id, "ban", json!({})).await.unwrap();
    assert_eq!(code(home.reserve(EAST, &pair).await), Code::Banned);
    assert_eq!(cluster.occupancy(EAST).await, (0, 0));
}

#[tokio::test]
async fn a_shut_border_says_why_and_opens_in_order() {
    let cluster = Cluster::with(|settings| settings.first_world.max_players = 3).await;
    let home = cluster.server(HOME).await;
    let [ann, bob] = cluster.fill(&home).await;
    let wake = async |zone| home.call::<Woken>("wake", json!({"zone_id": zone})).await;
    assert_eq!(waiting(home.reserve(EAST, &[ann]).await), Some((1, Code::NoServer)));
    assert_eq!(wake(EAST).await.unwrap(), Woken { status: ZoneStatus::Idle, peer: None });
    assert_eq!(code(wake(hex(2, 0)).await), Code::BadRequest);

    let node = cluster.node("alpha").await;
    assert_eq!(waiting(home.reserve(EAST, &[bob]).await), Some((2, Code::ZoneStarting)));
    assert_eq!(node.orders().await.start, [EAST]);
    let east = register(
        &cluster.servers,
        EAST,
        json!({"starting": true, "max_players": 1, "link_url": "ws://a/link"}),
    );
    let east = east.await.unwrap();
    assert_eq!(wake(EAST).await.unwrap(), Woken { status: ZoneStatus::Starting, peer: None });
    east.report(0, "active").await.unwrap();
    assert_eq!(wake(EAST).await.unwrap().peer.map(|peer| peer.epoch), Some(east.epoch));

    assert_eq!(code(cluster.guest().await.join(EAST).await), Code::ZoneFull, "the seat is the queue's");
    assert_eq!(waiting(home.reserve(EAST, &[bob]).await), Some((2, Code::ZoneFull)));
    assert_eq!(waiting(home.reserve(EAST, &[ann]).await), None);
    assert_eq!(waiting(home.reserve(EAST, &[bob]).await), Some((1, Code::ZoneFull)));
    home.unreserve(EAST, &[ann]).await;
    assert_eq!(waiting(home.reserve(EAST, &[bob]).await), None);

    let rim = cluster.server(hex(3, 0)).await;
    assert_eq!(code(rim.call::<Woken>("wake", json!({"zone_id": hex(4, 0)})).await), Code::WorldRim);
}

#[tokio::test]
async fn a_build_across_the_line_needs_both_servers_and_touches_only_the_bag() {
    let cluster = Cluster::start().await;
    let (home, mut east) = (cluster.server(HOME).await, cluster.server(EAST).await);
    let [ann] = cluster.fill(&home).await;
    let partner = Some(Registered { server_id: home.id, epoch: home.epoch });
    assert_eq!(east.act(place(ann, above_ground(225))).await, Err(Code::NotHeld));
    east.act(Action { partner, ..place(ann, above_ground(225)) }).await.unwrap();
    assert_eq!(east.act(Action { partner, ..action(ann, [save(ann, EAST, 0)]) }).await, Err(Code::NotHeld));
    assert_eq!(east.act(Action { partner, ..release(ann) }).await, Err(Code::NotHeld));
    home.deregister(false).await.unwrap();
    assert_eq!(east.act(Action { partner, ..place(ann, above_ground(226)) }).await, Err(Code::ServerGone));
    assert_eq!(cluster.carried(ann.player_id, Block::BRICK).await, 199);
    cluster.assert_sound().await;
}
