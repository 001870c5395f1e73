//! Nodes and servers coming, going and falling silent.

use std::time::Duration;

use hexshard_control::ControlSettings;
use hexshard_protocol::Code;
use hexshard_protocol::api::{ControlEvent, Woken, ZoneStatus};
use serde_json::{Value, json};

use crate::harness::*;

const SOON: Duration = Duration::from_secs(3);

/// Restarts control with a short patience, so that setting the scene is never a race against it.
async fn grow_impatient(cluster: Cluster, adjust: fn(&mut ControlSettings)) -> Cluster {
    let (folder, mut settings) = cluster.stop().await;
    adjust(&mut settings);
    Cluster::open(folder, settings).await
}

#[tokio::test]
async fn a_hex_has_one_server_and_it_advertises_an_address_that_works() {
    let cluster = Cluster::start().await;
    for bad in [
        json!({"host": "0.0.0.0"}),
        json!({"host": "::"}),
        json!({"host": "a/b"}),
        json!({"port": 0}),
        json!({"max_players": 0}),
        json!({"url": "ws://[::]:7700/play"}),
        json!({"url": "ws://user:secret@host/"}),
        json!({"link_url": "nowhere"}),
    ] {
        assert_eq!(code(register(&cluster.servers, HOME, bad).await), Code::BadRequest);
    }
    let node = json!({"name": "alpha", "url": "ws://0.0.0.0:7700"});
    assert_eq!(code(cluster.servers.send("/api/nodes/register", node).await), Code::BadRequest);

    let body = json!({"zone_id": HOME, "host": "::1", "port": 9, "max_players": 5});
    let keyed = async || cluster.servers.send_keyed("k", "/api/zones/servers/register", &body).await.unwrap();
    assert_eq!(keyed().await, keyed().await);
    assert_eq!(code(register(&cluster.servers, HOME, json!({})).await), Code::ZoneHosted);
    assert_eq!(cluster.guest().await.join(HOME).await.unwrap().url, "ws://[::1]:9");
}

#[tokio::test]
async fn a_hex_passes_through_its_statuses_and_never_back_to_starting() {
    let cluster = Cluster::start().await;
    let status = async || cluster.hex(HOME).await.status;
    let server = register(&cluster.servers, HOME, json!({"starting": true})).await.unwrap();
    assert_eq!(status().await, ZoneStatus::Starting);
    for (players, said, expected) in [
        (0, "active", ZoneStatus::Active),
        (0, "starting", ZoneStatus::Active),
        (85, "active", ZoneStatus::Full),
        (85, "draining", ZoneStatus::Draining),
    ] {
        server.report(players, said).await.unwrap();
        assert_eq!(status().await, expected);
    }
    server.deregister(false).await.unwrap();
    assert_eq!(
        (status().await, code(server.report(0, "active").await)),
        (ZoneStatus::Idle, Code::ServerGone)
    );
}

#[tokio::test]
async fn starts_in_flight_spread_over_nodes_and_leave_one_that_drains() {
    let cluster = Cluster::start().await;
    let (alpha, beta, home) =
        (cluster.node("alpha").await, cluster.node("beta").await, cluster.server(HOME).await);
    for zone in [EAST, hex(0, 1), hex(-1, 0), hex(0, -1)] {
        home.call::<Woken>("wake", json!({"zone_id": zone})).await.unwrap();
    }
    assert_eq!((alpha.orders().await.start.len(), beta.orders().await.start.len()), (2, 2));
    assert_eq!(alpha.report(&[], true).await.unwrap().start, []);
    assert_eq!(beta.orders().await.start.len(), 4);
}

#[tokio::test]
async fn a_paused_node_loses_its_hex_to_another_and_cannot_write_when_it_wakes() {
    let cluster = Cluster::start().await;
    let (paused, healthy, ann) =
        (cluster.node("alpha").await, cluster.node("beta").await, cluster.guest().await);
    let old = paused.host(HOME).await;
    let held = old.admit(&ann).await;
    let cluster = grow_impatient(cluster, |settings| settings.timings.node_offline = SOON).await;
    let (paused, healthy, mut old) = (paused.at(&cluster), healthy.at(&cluster), old.at(&cluster));
    until("the hex is restarted unasked", async || healthy.orders().await.start == [HOME]).await;

    let new = healthy.host(HOME).await;
    new.admit(&ann.at(&cluster)).await;
    assert!(new.epoch > old.epoch);
    assert_eq!(old.act(place(held, above_ground(1))).await, Err(Code::ServerGone));
    assert_eq!(code(paused.report(&[&old], false).await), Code::NodeGone);
    cluster.assert_sound().await;
}

#[tokio::test]
async fn a_server_that_its_node_stops_naming_goes_offline_alone() {
    let cluster = Cluster::start().await;
    let node = cluster.node("alpha").await;
    let (kept, dropped) = (node.host(HOME).await, node.host(EAST).await);
    let cluster = grow_impatient(cluster, |settings| settings.timings.node_offline = SOON).await;
    let node = node.at(&cluster);
    until("the hex is idle", async || {
        node.report(&[&kept], false).await.unwrap();
        cluster.hex(EAST).await.status == ZoneStatus::Idle
    })
    .await;
    assert_eq!(node.report(&[&kept, &dropped], false).await.unwrap().gone, [dropped.id]);
}

#[tokio::test]
async fn a_silent_outside_server_is_told_that_it_is_gone() {
    let cluster = Cluster::with(|settings| settings.timings.server_offline = SOON).await;
    let server = cluster.server(HOME).await;
    assert_eq!(server.events().await.next().await, Some(ControlEvent::Gone { server_id: server.id }));
    assert_eq!(code(server.report(0, "active").await), Code::ServerGone);
    assert_eq!(cluster.admin.read("/api/admin/servers").await["servers"], json!([]));
}

/// The test and control share one thread, so blocking it stands for a SIGSTOP.
#[tokio::test]
async fn control_blames_nobody_for_its_own_pause() {
    let cluster = Cluster::with(|settings| settings.timings.node_offline = SOON).await;
    let (talking, silent) = (cluster.node("alpha").await, cluster.node("beta").await);
    let server = silent.host(HOME).await;
    talking.orders().await;
    std::thread::sleep(SOON + Duration::from_millis(500));
    let woke = std::time::Instant::now();
    until("the silent node is offline", async || {
        talking.orders().await;
        server.call::<Value>("load", json!({})).await.is_err()
    })
    .await;
    assert!(woke.elapsed() >= SOON - Duration::from_millis(50), "it had a full period to report");
}

#[tokio::test]
async fn a_node_that_registers_again_replaces_itself_at_once() {
    let cluster = Cluster::start().await;
    let old = cluster.node("alpha").await;
    let (busy, _empty, mut events) = (old.host(HOME).await, old.host(EAST).await, old.events().await);
    cluster.fill::<1>(&busy).await;
    let new = cluster.node("alpha").await;
    assert!(matches!(events.next().await, Some(ControlEvent::Gone { .. })));
    assert_eq!(code(old.report(&[], false).await), Code::NodeReplaced);
    assert_eq!(code(register(&cluster.servers, EAST, json!({"node_id": old.id})).await), Code::NodeReplaced);
    assert_eq!(new.orders().await.start, [HOME]);
    cluster.servers.send("/api/nodes/deregister", json!({"node_id": new.id})).await.unwrap();
    assert_eq!(
        (code(new.report(&[], false).await), cluster.hex(HOME).await.status),
        (Code::NodeGone, ZoneStatus::Idle)
    );
}

#[tokio::test]
async fn nodes_servers_and_players_carry_on_over_a_restart_of_control() {
    let cluster = Cluster::start().await;
    let node = cluster.node("alpha").await;
    let server = node.host(HOME).await;
    let ([ann], mut events) = (cluster.fill(&server).await, node.events().await);
    let cluster = cluster.restart().await;
    assert_eq!(events.next().await, None, "a stream ends when control stops");
    let (node, mut server) = (node.at(&cluster), server.at(&cluster));
    assert_eq!(cluster.guest().await.join_world().await.unwrap().server_id, server.id);
    assert_eq!(node.report(&[&server], false).await.unwrap().gone, []);
    server.act(place(ann, above_ground(1))).await.unwrap();
    assert_eq!(cluster.occupancy(HOME).await, (1, 1));
}
