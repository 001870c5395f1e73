//! WebTransport, and the ways between it and WebSocket.

use std::time::Duration;

use hexshard_client::{Client, Config, Ending, Status, Transport};
use hexshard_protocol::WorldId;
use hexshard_testbed::services::free_port;
use hexshard_testbed::{Cluster, Link, Player, Proxy, Trap, in_time, until};
use hexshard_world::Block;
use tokio::net::UdpSocket;

use crate::scene::*;

/// Datagrams begin at a connection's second key tick, and this many ticks hold three.
const TICKS_TO_TELL: u64 = 12;

fn over(transport: Transport, world: WorldId) -> Config {
    let mut config = Config::new(world);
    config.transport = transport;
    config
}

/// Waits for datagrams, which only WebTransport has, and until an input has gone back as one.
async fn is_on_webtransport(player: &Player) {
    let before = player.view(|session, _| session.stats().datagrams_received);
    player.until("datagrams", |session| session.stats().datagrams_received > before + 2).await;
    player.is_playing().await;
    assert_eq!(player.view(|session, _| session.stats().decode_errors), 0);
}

async fn is_on_websocket(player: &Player) {
    player.is_playing().await;
    let before = player.view(|session, _| session.stats());
    player.until("updates", |session| session.stats().updates > before.updates + TICKS_TO_TELL).await;
    assert_eq!(player.view(|session, _| session.stats().datagrams_received), before.datagrams_received);
}

/// Why a join over WebTransport alone was given up.
async fn failure_without_fallback(cluster: &Cluster, world: WorldId, patience_s: u64) -> String {
    let (account, mut config) = (cluster.account("Bob").await, over(Transport::WebTransport, world));
    config.join_patience = Duration::from_secs(patience_s);
    match in_time("a join to fail", Client::join(&account, config)).await {
        Err(Ending::GaveUp(problem)) => problem,
        Err(ending) => panic!("{ending}"),
        Ok(_) => panic!("the join did not fail"),
    }
}

async fn start_node_without_webtransport(cluster: &mut Cluster, name: &str) {
    let url = cluster.url.clone();
    cluster.start_node_with(name, &["--url", &url, "--webtransport", "off"]).await;
}

/// The node offers a UDP port that never answers, as one behind a firewall would.
async fn with_udp_shut() -> (Cluster, WorldId, UdpSocket) {
    let mute = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let (cluster, world) = one_process(setup().with("advertise_udp", mute.local_addr().unwrap())).await;
    (cluster, world, mute)
}

#[tokio::test]
async fn a_player_on_webtransport_moves_builds_and_chats_with_one_on_websocket() {
    let (cluster, world) = one_process(setup()).await;
    let (ann, bob) = tokio::join!(
        cluster.player("Ann", over(Transport::WebTransport, world)),
        cluster.player("Bob", over(Transport::WebSocket, world))
    );
    tokio::join!(is_on_webtransport(&ann), is_on_websocket(&bob));
    tokio::join!(ann.walk_for(EAST, 1), bob.walk_for(WEST, 1));
    tokio::join!(ann.sees(&bob), bob.sees(&ann));

    let cell = ann.cell(0, 3, 2);
    accepted(ann.place(cell, Block::GOLD)).await;
    bob.sees_block(cell, Block::GOLD).await;
    accepted(bob.remove(cell)).await;
    ann.sees_block(cell, Block::AIR).await;
    tokio::join!(accepted(ann.say("by UDP")), accepted(bob.say("by TCP")));
    tokio::join!(bob.hears("by UDP"), ann.hears("by TCP"));
    assert_eq!((ann.carries(Block::GOLD), ann.reconnections()), (STARTER - 1, 0));
    ann.leave().await;
    cluster.admin.online(1).await;
}

#[tokio::test]
async fn a_player_crosses_between_nodes_over_webtransport_alone() {
    let (cluster, world, _ann) = two_nodes(setup()).await;
    let bob = cluster.player("Bob", over(Transport::WebTransport, world)).await;
    bob.teleport(&cluster.admin, 54.5, 0.5).await;
    is_on_webtransport(&bob).await;

    bob.walk_into(NEXT_DOOR, EAST).await;
    is_on_webtransport(&bob).await;
    accepted(bob.place(bob.cell(0, 0, 2), Block::GOLD)).await;
    assert_eq!((bob.welcome().node.as_str(), bob.reconnections()), ("b", 0));
}

#[tokio::test]
async fn crossing_to_a_node_without_webtransport_and_back_changes_transport_each_time() {
    let (mut cluster, world) = with_world(Cluster::with_nodes(setup(), &["a"]).await).await;
    start_node_without_webtransport(&mut cluster, "b").await;
    let ann = cluster.player("Ann", over(Transport::Auto, world)).await;
    until("the next hex to wake", async || cluster.admin.servers().await.len() == 2).await;
    ann.teleport(&cluster.admin, 54.5, 0.5).await;
    assert_eq!(ann.welcome().node, "a");
    is_on_webtransport(&ann).await;

    ann.walk_into(NEXT_DOOR, EAST).await;
    assert_eq!(ann.welcome().node, "b");
    is_on_websocket(&ann).await;
    ann.walk_into(HOME, WEST).await;
    is_on_webtransport(&ann).await;
    assert_eq!(ann.reconnections(), 0);
}

#[tokio::test]
async fn with_webtransport_off_auto_uses_websocket_and_a_client_that_insists_is_told_why() {
    let (cluster, world) = one_process(setup().with("webtransport", "off")).await;
    let ann = cluster.player("Ann", over(Transport::Auto, world)).await;
    let ((), problem) = tokio::join!(is_on_websocket(&ann), failure_without_fallback(&cluster, world, 3));
    assert!(problem.contains("no WebTransport: the server does not offer it"), "{problem}");
}

#[tokio::test]
async fn with_udp_shut_auto_tries_it_and_falls_back_to_websocket() {
    let (cluster, world, mute) = with_udp_shut().await;
    let ann = cluster.player("Ann", over(Transport::Auto, world)).await;
    in_time("a handshake to be tried", mute.recv_from(&mut [0; 2048])).await.unwrap();
    is_on_websocket(&ann).await;
    accepted(ann.place(ann.cell(2, 0, 0), Block::GOLD)).await;
    assert_eq!(ann.reconnections(), 0);
}

#[tokio::test]
async fn with_udp_shut_a_client_that_insists_on_webtransport_is_told_why() {
    let (cluster, world, _mute) = with_udp_shut().await;
    // A seat starts the hex, so that none of the client's patience goes on that.
    cluster.account("Ann").await.join(world).await.unwrap();
    let problem = failure_without_fallback(&cluster, world, 12).await;
    assert!(problem.contains("no WebTransport: UDP"), "{problem}");
}

#[tokio::test]
async fn a_player_whose_websocket_breaks_resumes_the_same_body_over_webtransport() {
    let (proxy, address) = (Proxy::new().await, format!("127.0.0.1:{}", free_port()));
    let setup = setup().with("advertise", &proxy.url).with("advertise_udp", &address);
    let (cluster, world) = with_world(Cluster::serve_at(setup, &address).await).await;
    proxy.forward_to(&cluster.url);
    // The offer does not come in time for the first connection.
    proxy.set_trap("/transports", Trap::HoldRequest);
    let ann = cluster.player("Ann", over(Transport::Auto, world)).await;
    proxy.release();
    ann.walk_for(WEST, 1).await;
    is_on_websocket(&ann).await;
    let (before, body, cell) = (ann.welcome(), ann.you().body, ann.cell(0, 0, 2));

    proxy.set(Link::OneWay);
    let placing = ann.place(cell, Block::GOLD);
    until("the commit", async || cluster.admin.stored(ann.id(), Block::GOLD).await < STARTER).await;
    proxy.set(Link::Cut);
    ann.until("the break to be felt", |session| session.status() == Status::Reconnecting).await;
    proxy.set(Link::Up);

    accepted(placing).await;
    is_on_webtransport(&ann).await;
    assert_eq!((ann.welcome(), ann.you().body, ann.reconnections()), (before, body, 1));
    assert_eq!(cluster.admin.stored(ann.id(), Block::GOLD).await, STARTER - 1);
}

#[tokio::test]
async fn a_player_on_webtransport_follows_a_drained_hex_to_a_node_without_it() {
    let mut cluster = Cluster::with_nodes(setup().with("checkpoint", "1h"), &["a"]).await;
    let ann = cluster.player("Ann", over(Transport::Auto, island(&cluster).await)).await;
    start_node_without_webtransport(&mut cluster, "b").await;
    is_on_webtransport(&ann).await;
    ann.walk_for(WEST, 1).await;
    let (body, cell) = (ann.you().body, ann.cell(0, 0, 2));

    cluster.node("a").terminate();
    accepted(ann.place(cell, Block::GOLD)).await;
    ann.is_on_node("b").await;
    is_on_websocket(&ann).await;
    assert_eq!((ann.you().body, ann.carries(Block::GOLD)), (body, STARTER - 1));
}
