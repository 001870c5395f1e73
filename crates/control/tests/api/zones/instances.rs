//! Several servers for one zone.

use futures_util::future::join_all;
use hexshard_protocol::ServerId;
use hexshard_protocol::api::ControlEvent;

use super::*;
use crate::harness::{code, register, release};

async fn seated_on(plot: &Plot) -> ApiResult<ServerId> {
    Ok(plot.cluster.guest().await.join(plot.zone).await?.server_id)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn five_hundred_racing_joins_admit_exactly_one_hundred() {
    let plot = Plot::new(json!({})).await;
    let Plot { cluster, zone, .. } = &plot;
    let (_server, node, guests) =
        (plot.server().await, cluster.node("alpha").await, cluster.guests(500).await);
    let joins = join_all(guests.iter().map(|guest| guest.join(*zone))).await;
    let refusals: Vec<_> = joins.into_iter().filter_map(Result::err).map(|refusal| refusal.code).collect();
    assert_eq!(refusals, [Code::ZoneFull; 400]);
    assert_eq!(cluster.occupancy(*zone).await, (0, 100));
    assert_eq!(node.orders().await.start, [], "no node starts one beside an outside server");
    assert_eq!(code(register(&cluster.servers, *zone, json!({"node_id": node.id})).await), Code::ZoneHosted);
}

#[tokio::test]
async fn a_join_goes_to_the_fewest_players_counting_seats_unless_it_has_a_place() {
    let plot = Plot::new(json!({"hosting": "external"})).await;
    let (ann, bob, _node) =
        (plot.cluster.guest().await, plot.cluster.guest().await, plot.cluster.node("alpha").await);
    assert_eq!(code(ann.join(plot.zone).await), Code::NoServer);
    let busy = plot.server().await;
    busy.admit(&ann).await;
    bob.join(plot.zone).await.unwrap();
    let (quiet, reporting) = (plot.server().await, plot.server().await);
    reporting.report(50, "active").await.unwrap();
    for player in [&ann, &bob] {
        assert_eq!(player.join(plot.zone).await.unwrap().server_id, busy.id);
    }
    for expected in [quiet.id, quiet.id, busy.id, quiet.id] {
        assert_eq!(seated_on(&plot).await, Ok(expected));
    }
    busy.report(1, "draining").await.unwrap();
    assert_eq!(ann.join(plot.zone).await.unwrap().server_id, quiet.id);

    let listed = plot.cluster.admin.read("/api/admin/servers").await;
    assert_eq!(
        (&listed["servers"][2]["zone_id"], &listed["servers"][2]["world_id"]),
        (&json!(plot.zone), &Value::Null)
    );
    assert_eq!(plot.cluster.admin.read("/api/admin/servers?world_id=w1").await["servers"], json!([]));
    plot.cluster.assert_sound().await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn another_instance_starts_when_all_are_full_up_to_the_limit() {
    let cluster = Cluster::with(|settings| settings.limits.instances_per_zone = 2).await;
    let plot = Plot::on(cluster, json!({"max_players": 3})).await;
    let Plot { cluster, zone, .. } = &plot;
    let (node, guests) = (cluster.node("alpha").await, cluster.guests(8).await);
    let mut events = node.events().await;
    let hosting = async {
        assert_eq!(events.next().await, Some(ControlEvent::Start { zone_id: *zone }));
        let first = node.host(*zone).await;
        assert_eq!(events.next().await, Some(ControlEvent::Start { zone_id: *zone }));
        let orders = node.report(&[&first], false).await.unwrap();
        assert_eq!(orders.start, [*zone], "the first one's heartbeat is not the start of the second");
        [first.id, node.host(*zone).await.id]
    };
    let (joins, servers) = tokio::join!(join_all(guests.iter().map(|guest| guest.join(*zone))), hosting);
    let seated = servers.map(|id| joins.iter().flatten().filter(|join| join.server_id == id).count());
    let refusals: Vec<_> = joins.into_iter().filter_map(Result::err).map(|refusal| refusal.code).collect();
    assert_eq!((seated, refusals), ([3, 3], vec![Code::ZoneFull; 2]));
    assert_eq!(node.orders().await.start, []);
    assert_eq!(code(register(&cluster.servers, *zone, json!({"node_id": node.id})).await), Code::ZoneHosted);
}

#[tokio::test]
async fn a_spare_instance_takes_nobody_new_until_it_is_needed_again() {
    let plot = Plot::new(json!({"max_players": 4})).await;
    let Plot { cluster, zone, .. } = &plot;
    let node = cluster.node("alpha").await;
    let mut first = node.host(*zone).await;
    let [ann, bob, _, _] = cluster.fill(&first).await;
    let mut second = node.host(*zone).await;
    let [last] = cluster.fill(&second).await;
    let status = async || cluster.admin.read("/api/admin/servers").await["servers"][1]["status"].clone();
    assert_eq!(status().await, "active");

    first.commit(&[release(ann), release(bob)]).await.unwrap();
    assert_eq!(status().await, "draining");
    second.act(release(last)).await.unwrap();
    for expected in [first.id, first.id, second.id] {
        assert_eq!(seated_on(&plot).await, Ok(expected));
    }
    assert_eq!(status().await, "active");
}

#[tokio::test]
async fn a_player_can_ask_for_a_friends_instance() {
    let plot = Plot::new(json!({"max_players": 2})).await;
    let Plot { cluster, owner, .. } = &plot;
    let (ann, bob) = (cluster.guest().await, cluster.guest().await);
    let follow =
        async |by: &Player| by.api.get::<Join>(&plot.path(&format!("/join?friend={}", owner.id))).await;
    let theirs = plot.server().await;
    befriend(owner, &ann).await;
    assert_eq!(code(follow(&ann).await), Code::PlayerOffline);
    theirs.admit(owner).await;
    let emptier = plot.server().await;
    emptier.admit(&ann).await;

    assert_eq!(code(follow(&bob).await), Code::Forbidden);
    theirs.redeem(&follow(&ann).await.unwrap().visit_token, "socket").await.unwrap();
    befriend(owner, &bob).await;
    assert_eq!(code(follow(&bob).await), Code::ZoneFull);
    assert_eq!(bob.join(plot.zone).await.unwrap().server_id, emptier.id);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn instances_are_known_again_after_control_restarts() {
    let plot = Plot::new(json!({"max_players": 1})).await;
    let full = plot.server().await;
    full.admit(&plot.owner).await;
    let free = plot.server().await;
    let plot = Plot { cluster: plot.cluster.restart().await, ..plot };
    assert_eq!(seated_on(&plot).await, Ok(free.id));
    assert_eq!(code(seated_on(&plot).await), Code::ZoneFull);
}
