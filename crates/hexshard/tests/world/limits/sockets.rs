//! The limits of a client's socket.

use std::time::{Duration, Instant};

use hexshard_protocol::wire::{ClientMessage, Message, Request, ServerMessage};
use hexshard_testbed::Wire;

use super::*;

impl Capped {
    async fn wire(&self) -> Wire {
        Wire::enter(&self.cluster.account("Rogue").await.join(self.world).await.unwrap()).await
    }
}

fn frame_of(ids: impl IntoIterator<Item = u32>, request: &Request) -> Vec<u8> {
    let message = |id| ClientMessage::Request { id, again: false, request: request.clone() }.to_frame();
    ids.into_iter().flat_map(message).collect()
}

/// The refusals among the next answers.
async fn refusals(wire: &mut Wire, mut answers: usize) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    let read = wire.find(|message| {
        match message {
            ServerMessage::Refused { refusal, .. } => refusals.push(refusal),
            ServerMessage::Accepted { .. } => {}
            _ => return None,
        }
        answers -= 1;
        (answers == 0).then_some(())
    });
    read.await.unwrap();
    refusals
}

#[tokio::test]
async fn messages_chat_lines_and_edits_keep_to_their_limits() {
    let scene = Capped::start(setup()).await;
    let message = async |bytes: usize| {
        let (mut wire, mut frame) = (scene.wire().await, ClientMessage::Ping { nonce: 7 }.to_frame());
        // Messages of a kind from the future, two or three bytes long.
        frame.extend([2, 200, 0].repeat((bytes - frame.len()) % 2));
        frame.extend([1, 200].repeat((bytes - frame.len()) / 2));
        wire.send_raw(frame).await;
        wire.find(|message| (message == ServerMessage::Pong { nonce: 7 }).then_some(())).await
    };
    holds(16 << 10, Code::TooLarge, message).await;

    let ask = async |count: usize, request| {
        let mut wire = scene.wire().await;
        wire.send_raw(frame_of(1..=count as u32, &request)).await;
        refusals(&mut wire, count).await
    };
    let line = async |chars| ask(1, Request::Say { text: "é".repeat(chars) }).await.pop().map_or(Ok(()), Err);
    holds(500, Code::TooLarge, line).await;

    let edits = async |count| {
        let mut refused = ask(count, Request::Remove { cell: scene.ann.cell(0, 5, 0) }).await;
        refused.retain(|refusal| refusal.code != Code::CellEmpty);
        assert_eq!(refused.len(), count - 100);
        refused.pop().map_or(Ok(()), Err)
    };
    holds(100, Code::RateLimited, edits).await;
    scene.ann_has_played_on().await;
}

#[tokio::test]
async fn a_client_may_fall_two_mebibytes_behind() {
    const LIMIT: usize = 2 << 20;
    const PER_FRAME: u32 = 500;
    let scene = Capped::start(setup().with("silence", "1h")).await;
    let seat = scene.cluster.account("Deaf").await.join(scene.world).await.unwrap();
    let mut deaf = Wire::open_narrow(&seat.url).await;
    deaf.hello(&seat.visit_token).await.unwrap();
    let blank = Request::Say { text: String::new() };
    deaf.send_raw(frame_of([20_000], &blank)).await;
    let refusal = refusals(&mut deaf, 1).await.remove(0);
    let answer_bytes = ServerMessage::Refused { id: 20_000, refusal }.to_frame().len();

    let mut ids = 20_001..;
    let mut fall_behind = async |wire: &mut Wire, bytes: usize| {
        let mut asked = 0;
        while asked * answer_bytes < bytes && !scene.cluster.control.log().contains("too_slow") {
            wire.send_raw(frame_of(ids.by_ref().take(PER_FRAME as usize), &blank)).await;
            asked += PER_FRAME as usize;
            scene.ann.is_playing().await;
        }
        asked
    };
    let asked = fall_behind(&mut deaf, LIMIT * 9 / 10).await;
    assert_eq!(refusals(&mut deaf, asked).await.len(), asked);
    let behind = fall_behind(&mut deaf, LIMIT * 10).await * answer_bytes;
    assert!((LIMIT * 9 / 10..LIMIT * 2).contains(&behind), "dropped when {behind} bytes behind");
    names(deaf.find(|_| None::<()>).await, Code::TooSlow, LIMIT);
    scene.ann_has_played_on().await;
}

#[tokio::test]
async fn a_socket_has_five_seconds_to_say_hello() {
    let scene = Capped::start(setup()).await;
    let seat = scene.cluster.account("Bob").await.join(scene.world).await.unwrap();
    let began = Instant::now();
    let (mut silent, mut slow) = (Wire::open(&seat.url).await, Wire::open(&seat.url).await);
    tokio::time::sleep(Duration::from_secs(3)).await;
    slow.hello(&seat.visit_token).await.unwrap();
    names(silent.find(|_| None::<()>).await, Code::HelloTimeout, 5);
    assert!(began.elapsed() >= Duration::from_secs(5));
    scene.ann_has_played_on().await;
}
