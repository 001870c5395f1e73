//! Bad input gets a named refusal, and the player next to it notices nothing.

use hexshard_protocol::wire::{ClientMessage, Input, Message, Request, ServerMessage, VERSION};
use hexshard_protocol::{Code, EntityId, ItemId};
use hexshard_testbed::{ADMIN_KEY, Admin, Player, SERVER_KEY, Wire};
use hexshard_world::{Block, BlockPos, Controls, Yaw};
use reqwest::Method;
use serde_json::{Value, json};

use crate::scene::*;

async fn is_undisturbed(bystander: &Player) {
    accepted(bystander.place(bystander.cell(2, 0, 0), Block::GOLD)).await;
    assert_eq!(bystander.reconnections(), 0);
}

#[tokio::test]
async fn a_bad_frame_closes_only_its_own_socket_before_or_after_hello() {
    let (cluster, world) = one_process(setup()).await;
    let (ann, rogue) = (cluster.player("Ann", world).await, cluster.account("Rogue").await);
    let mut cut_short = ClientMessage::Ping { nonce: u32::MAX }.to_frame();
    cut_short.pop();
    let frames = [
        (cut_short, Code::BadMessage),
        (vec![0xff; 64], Code::BadMessage),
        (vec![4, 2, 1, 0, 0], Code::BadMessage),
        (vec![0; (16 << 10) + 1], Code::TooLarge),
        (vec![0; 1 << 20], Code::TooLarge),
    ];
    let url = rogue.join(world).await.unwrap().url;
    let sockets = async || {
        let greeted = Wire::enter(&rogue.join(world).await.unwrap()).await;
        [Wire::open(&url).await, greeted]
    };
    for (frame, code) in frames {
        for mut wire in sockets().await {
            wire.send_raw(frame.clone()).await;
            assert_eq!(wire.closed().await, code, "{:?}", &frame[..5]);
        }
    }
    for mut wire in sockets().await {
        wire.send_raw("{\"hello\": true}").await;
        assert_eq!(wire.closed().await, Code::BadMessage);
    }
    is_undisturbed(&ann).await;
}

#[tokio::test]
async fn a_socket_must_open_with_a_timely_hello_of_this_version() {
    let (cluster, world) = one_process(setup().with("hello_timeout", "2s")).await;
    let join = cluster.account("Ann").await.join(world).await.unwrap();
    let mut silent = Wire::open(&join.url).await;
    let later = ClientMessage::Hello { version: VERSION + 1, session: 1, token: join.visit_token.clone() };
    for (opening, code) in [(later, Code::UnsupportedVersion), (ClientMessage::Bye, Code::BadMessage)] {
        let mut wire = Wire::open(&join.url).await;
        wire.send(&opening).await;
        assert_eq!(wire.closed().await, code);
    }
    assert_eq!(silent.closed().await, Code::HelloTimeout);
    Wire::enter(&join).await;
}

#[tokio::test]
async fn far_off_and_absurd_requests_are_refused_by_name() {
    let (cluster, world) = one_process(setup()).await;
    let ann = cluster.player("Ann", world).await;
    let mut rogue = Wire::enter(&cluster.account("Rogue").await.join(world).await.unwrap()).await;
    let (near, gold) = (ann.cell(0, 0, 3), ItemId::from(Block::GOLD));
    let requests = [
        (
            Request::Place { cell: BlockPos::new(i32::MAX, i32::MAX, i32::MAX), block: Block::GOLD },
            Code::TooFar,
        ),
        (Request::Remove { cell: BlockPos::new(i32::MIN, i32::MIN, i32::MIN) }, Code::TooFar),
        (Request::Remove { cell: ann.cell(21, -1, 0) }, Code::TooFar),
        (Request::Place { cell: near, block: Block::UNEDITED }, Code::UnknownBlock),
        (Request::Place { cell: near, block: Block::AIR }, Code::UnknownBlock),
        (Request::Remove { cell: near }, Code::CellEmpty),
        (Request::Give { to: ann.entity(), item: gold, count: u32::MAX }, Code::NotEnoughItems),
        (Request::Give { to: ann.entity(), item: ItemId(u16::MAX), count: 1 }, Code::NotEnoughItems),
        (Request::Give { to: EntityId(u64::MAX - 1), item: gold, count: 1 }, Code::NotFound),
        (Request::Unknown, Code::BadRequest),
        (Request::Say { text: "x".repeat(501) }, Code::TooLarge),
        (Request::Say { text: "\u{1b}[2J".into() }, Code::BadRequest),
        (Request::Whisper { to: "'; DROP TABLE players; --".into(), text: "hi".into() }, Code::NotFound),
    ];
    for (request, code) in requests {
        assert_eq!(rogue.request(request.clone()).await, Err(code), "{request:?}");
    }

    let controls = Controls {
        forward: i8::MIN,
        right: i8::MIN,
        yaw: Yaw(u16::MAX),
        jump: true,
        run: true,
        lift: Some(i8::MIN),
        pitch: hexshard_world::Pitch(i16::MIN),
        crouch: true,
    };
    let own_position = |message: ServerMessage| match message {
        ServerMessage::You(you) => Some(you.body.position),
        _ => None,
    };
    let stood_at = rogue.find(own_position).await.unwrap();
    rogue.send(&ClientMessage::Input(Input { number: u32::MAX, controls, ..Input::default() })).await;
    let applied = |message: ServerMessage| match message {
        ServerMessage::You(you) if you.last_input == u32::MAX => Some(you.body.position),
        _ => None,
    };
    assert!(rogue.find(applied).await.unwrap().distance_mm(stood_at) < 1000);
    is_undisturbed(&ann).await;
    cluster.clean_audit().await;
}

#[tokio::test]
async fn bad_http_requests_are_refused_by_name() {
    let (cluster, world) = one_process(setup()).await;
    let ann = cluster.player("Ann", world).await;
    let (token, zone) = (ann.account.tokens().await.token, home(world));
    let get = |path: &str| cluster.admin.request(Method::GET, path);
    let post =
        |path: &str| cluster.admin.request(Method::POST, path).header("content-type", "application/json");
    let teleport = format!("/api/admin/players/{}/teleport", ann.id());
    let far_chunk = format!("/api/zones/{zone}/blocks?chunk_x=2147483647&chunk_y=0&chunk_z=0");
    let requests = [
        (post("/api/auth/guest").body("{\"name\": "), Code::BadRequest),
        (post("/api/auth/guest").json(&json!({ "name": "x".repeat(1 << 20) })), Code::TooLarge),
        (get(&format!("/api/worlds/{world}/locate?x=NaN&z=0")), Code::BadRequest),
        (get(&format!("/api/worlds/{world}/locate?x=1e300&z=0")), Code::BadRequest),
        (get(&format!("/api/zones/{world}_2147483647_2147483647/join")).bearer_auth(&token), Code::NotFound),
        (get(&far_chunk).bearer_auth(&token), Code::OutOfBounds),
        (get(&format!("/api/zones/{zone}/join")), Code::Unauthorized),
        (get("/api/admin/servers").bearer_auth("a guess"), Code::Unauthorized),
        (get("/api/admin/servers").bearer_auth(&token), Code::Forbidden),
        (get("/api/admin/servers").bearer_auth(SERVER_KEY), Code::Forbidden),
        (
            post(&teleport)
                .bearer_auth(ADMIN_KEY)
                .body(json!({ "world_id": world, "x": 1e18, "z": 0 }).to_string()),
            Code::BadRequest,
        ),
        (get("/api/no/such/route"), Code::NotFound),
    ];
    for (number, (request, code)) in requests.into_iter().enumerate() {
        let refusal = Admin::answer::<Value>(request).await.unwrap_err();
        assert_eq!(refusal.code, code, "request {number}: {refusal}");
    }
    is_undisturbed(&ann).await;
}
