//! Clients on slow, stalled and broken links.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::join_all;
use hexshard_client::{Event, Failure};
use hexshard_protocol::Code;
use hexshard_protocol::api::Join;
use hexshard_protocol::wire::{ClientMessage, ServerMessage};
use hexshard_testbed::{Link, Wire, until};
use hexshard_world::{Block, BlockPos};
use tokio::time::sleep;

use crate::scene::*;

#[tokio::test]
async fn a_distant_client_that_stalls_or_is_teleported_is_neither_kicked_nor_snapped_back() {
    let (cluster, proxy, _) = proxied_node(setup()).await;
    proxy.set_round_trip(Duration::from_millis(300));
    let ann = cluster.player("Ann", cluster.admin.flat_world(100).await).await;
    ann.walk(WEST);
    ann.is_playing().await;

    let mut westmost = i64::MAX;
    let never_back = ann.until("the server to catch up", |session| {
        let x = session.body().position.x;
        assert!(x <= westmost, "pulled back from {westmost} to {x}");
        westmost = x;
        session.confirmed().unwrap().body.position.x < -3000
    });
    tokio::join!(never_back, async {
        proxy.set(Link::Stalled);
        sleep(Duration::from_secs(2)).await;
        proxy.set(Link::Up);
    });

    // Inputs from before the teleport are still on their way when it happens.
    ann.teleport(&cluster.admin, 10.5, 30.5).await;
    ann.until("a walk from the new place", |session| {
        let (predicted, confirmed) = (session.body().position, session.confirmed().unwrap().body.position);
        assert_eq!([predicted.z, confirmed.z], [30_500; 2]);
        confirmed.x < 5000
    })
    .await;
    assert_eq!((ann.reconnections(), ann.count(|event| *event == Event::Warped)), (0, 1));
}

#[tokio::test]
async fn after_ten_seconds_cut_off_from_a_full_hex_a_player_resumes_and_an_edit_applies_once() {
    let (cluster, proxy, direct) =
        proxied_node(setup().with("soft_cap_percent", 100).with("silence", "1h")).await;
    let world = cluster.admin.flat_world(2).await;
    let ann = cluster.player("Ann", world).await;
    let seat = cluster.account("Bob").await.join(world).await.unwrap();
    let _bob = Wire::enter(&Join { url: direct, ..seat }).await;
    ann.walk_for(WEST, 1).await;
    let (before, body, cell) = (ann.welcome(), ann.you().body, ann.cell(0, 0, 2));

    proxy.set(Link::OneWay);
    let placing = ann.place(cell, Block::GOLD);
    until("the commit", async || cluster.admin.stored(ann.id(), Block::GOLD).await < STARTER).await;
    proxy.set(Link::Cut);
    sleep(Duration::from_secs(10)).await;
    let newcomer = cluster.account("Cat").await.join(home(world)).await;
    assert!(matches!(newcomer, Err(Failure::Refused(refusal)) if refusal.code == Code::ZoneFull));
    proxy.set(Link::Up);

    accepted(placing).await;
    ann.sees_block(cell, Block::GOLD).await;
    assert_eq!((ann.welcome(), ann.you().body, ann.reconnections()), (before, body, 1));
    assert_eq!(
        [ann.carries(Block::GOLD), cluster.admin.stored(ann.id(), Block::GOLD).await],
        [STARTER - 1; 2]
    );
}

/// Reads exactly this many edits.
async fn read_edits(wire: &mut Wire, count: u64) {
    let mut seen = 0;
    let read = wire.find(|message| {
        if let ServerMessage::Edits { cells, .. } = message {
            seen += cells.len() as u64;
        }
        (seen >= count).then_some(())
    });
    read.await.unwrap();
    assert_eq!(seen, count);
}

#[tokio::test]
async fn of_a_hundred_clients_only_the_one_that_stops_reading_is_dropped() {
    let (cluster, _) = one_process(setup().with("unsent_bytes", 64 << 10).with("silence", "1h")).await;
    let world = cluster.admin.flat_world(200).await;
    let join = async || cluster.account("Guest").await.join(world).await.unwrap();
    let mut readers = join_all((0..99).map(async |_| Wire::enter(&join().await).await)).await;
    let seat = join().await;
    let mut deaf = Wire::open_narrow(&seat.url).await;
    deaf.hello(&seat.visit_token).await.unwrap();

    // Over four chunks, since a larger change to one is announced as a mere version.
    let cells: Vec<_> =
        (0..10_000).map(|n| BlockPos::new(n % 25 - 12, 40 + n / 625, n / 25 % 25 - 12)).collect();
    let (pastes, memory_mib) = (Cell::new(0_u16), cluster.control.resident_mib());
    // The kernel's buffers hold an unknown number of pastes.
    until("the deaf client to be dropped", async || {
        let block = Block(1 + pastes.replace(pastes.get() + 1) % 2);
        deaf.send(&ClientMessage::Ping { nonce: 0 }).await;
        let reading = join_all(readers.iter_mut().map(|reader| read_edits(reader, 10_000)));
        tokio::join!(cluster.admin.paste(home(world), &cells, block), reading);
        cluster.control.log().contains("too_slow")
    })
    .await;

    for reader in &mut readers {
        reader.send(&ClientMessage::Ping { nonce: 7 }).await;
    }
    for reader in &mut readers {
        reader.find(|message| (message == ServerMessage::Pong { nonce: 7 }).then_some(())).await.unwrap();
    }
    assert_eq!(cluster.control.log().matches("dropped a client").count(), 1);
    assert!(cluster.control.resident_mib() < memory_mib + 100.0);
}
