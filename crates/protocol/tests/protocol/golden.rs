//! The golden messages of the wire.

use std::borrow::Cow;

use hexshard_protocol::api::ServedChunk;
use hexshard_protocol::wire::*;
use hexshard_protocol::*;
use hexshard_world::*;
use serde_json::json;

use crate::fixture::{check, hex};

pub(crate) fn client_messages() -> Vec<ClientMessage> {
    let controls = Controls {
        forward: 127,
        right: -64,
        yaw: Yaw(49_152),
        jump: true,
        run: false,
        lift: Some(-3),
        ..Controls::default()
    };
    let cell = BlockPos::new(-33, 40, 1_000_000);
    let requests = [
        Request::Place { cell, block: Block::BRICK },
        Request::Remove { cell },
        Request::Give { to: EntityId(5_000_000_000), item: ItemId(11), count: 300 },
        Request::Say { text: "héllo <b>世界</b>".into() },
        Request::Whisper { to: "Ada".into(), text: "over here".into() },
        Request::Group { number: 4_000_000_000 },
        Request::Interact { entity: EntityId(5_000_000_001) },
        Request::Game { name: "enlist".into(), json: r#""red""#.into() },
        Request::Dismount,
    ];
    let mut messages = vec![
        ClientMessage::Hello { version: VERSION, session: 0xdead_beef, token: "t".repeat(200) },
        ClientMessage::Input(Input { number: 300, controls, ..Input::default() }),
        ClientMessage::Input(Input { number: 301, swing: Some(250), ..Input::default() }),
    ];
    messages.extend(requests.into_iter().zip(126..).map(|(request, id)| ClientMessage::Request {
        id,
        again: id % 2 == 0,
        request,
    }));
    messages.extend([ClientMessage::Ping { nonce: 7 }, ClientMessage::Bye]);
    messages
}

/// A thing with every type of value.
fn truck() -> Description {
    let properties = vec![
        (Property::FACTION, Value::Number(2)),
        (Property::CARGO, Value::Items(vec![(ItemId(100), 7), (ItemId(200), 150)])),
        (Property(16), Value::Number(-9_000_000_000_000_000)),
        (Property(17), Value::Flag(true)),
        (Property(300), Value::Nothing),
    ];
    Description { entity: EntityId(5_000_000_001), kind: 2, parent: None, properties }
}

pub(crate) fn server_messages() -> Vec<ServerMessage<'static>> {
    let (entity, hex, chunk, page) = (EntityId(14), Hex::new(-2, 1), ChunkPos::new(-21, 1, 12), PageId(130));
    let entry = Entry { entity, pose: Pose { x: -66_510, y: 4200, z: 38_400, yaw: 200 }, drift: [-128, 3] };
    let position = Position::new(-665_100, 42_000, 90_000_000_000);
    let body = Body { position, velocity: [-320, 380, 0], yaw: Yaw(51_200), grounded: false };
    let welcome = Welcome {
        version: VERSION,
        server_id: ServerId(1_798_000_000_000_001),
        zone_id: ZoneId::Hex(WorldId(1), hex),
        node: "north".into(),
        entity,
        epoch: Epoch(1_798_000_000_000_002),
        rights: Rights { is_owner: false, can_build: true, can_moderate: false },
        place: Some(HexPlace { hex, radius_m: 256, rings: 3 }),
        movement: Movement::default(),
        passable: vec![Block::AIR, Block::WATER],
        build_reach_mm: 20_000,
        max_health: 100,
    };
    let properties = vec![(Property::NAME, Value::Text("Ada".into())), (Property::HEALTH, Value::Number(80))];
    let open = BorderState::Open {
        server_id: ServerId(9),
        url: "ws://127.0.0.1:7700/play".into(),
        token: "a.b.c".into(),
    };
    let (min, max) = (BlockPos::new(0, 0, 8), BlockPos::new(15, 9, 200));
    let stall = Outline { id: SubZoneId(4), name: "Stall".into(), min, max, is_leased: true };
    let movement = Movement { flight: true, bounds: Some([256, 128, 256]), ..Movement::default() };
    let terms = Terms { rights: Rights::default(), movement, pvp: false, sub_zones: vec![(stall, true)] };
    let full = Refusal::new(Code::ZoneFull, "the next hex is full");
    vec![
        ServerMessage::Close(Refusal::new(Code::Replaced, "this account has logged in somewhere else")),
        ServerMessage::Welcome(Box::new(welcome)),
        ServerMessage::Tick(Tick { number: 70_000, period_ms: 50, key_age: 4, is_key: true }),
        ServerMessage::You(You {
            last_input: 301,
            body,
            open_edges: 0b10_0001,
            health: 80,
            warps: 255,
            ride: None,
            driven: None,
        }),
        ServerMessage::You(You {
            body,
            ride: Some(Ride { vehicle: truck().entity, seat: 3 }),
            ..You::default()
        }),
        ServerMessage::Describe(Cow::Owned(Description {
            entity,
            kind: 0,
            parent: Some(EntityId(3)),
            properties,
        })),
        ServerMessage::Describe(Cow::Owned(truck())),
        ServerMessage::Snapshot { page, entries: Cow::Owned(vec![entry]) },
        ServerMessage::Key { page, removed: &[0], deltas: &[], added: Cow::Owned(vec![entry]) },
        ServerMessage::Motion { page, deltas: &[0x00, 0xf0] },
        ServerMessage::Forget { page },
        ServerMessage::Edits {
            hex,
            chunk,
            version: 41,
            cells: Cow::Owned(vec![(32_767, Block::GOLD), (0, Block::AIR)]),
        },
        ServerMessage::Version { hex, chunk, version: 42 },
        ServerMessage::Accepted { id: 126 },
        ServerMessage::Refused { id: 128, refusal: Refusal::new(Code::TooFar, "that is 25 m away") },
        ServerMessage::Inventory { items: vec![(ItemId(1), 200), (ItemId(11), 4_000_000_000)] },
        ServerMessage::Chat {
            from: entity,
            name: "Ada",
            text: "héllo <b>世界</b>",
            whisper: true,
            channel: "",
        },
        ServerMessage::Swing { attacker: entity, target: Some(EntityId(16)), damage: 20 },
        ServerMessage::Swing { attacker: entity, target: None, damage: 0 },
        ServerMessage::Border { direction: 0, state: BorderState::Far },
        ServerMessage::Border { direction: 1, state: open },
        ServerMessage::Border { direction: 5, state: BorderState::Shut { reason: full, place: 3 } },
        ServerMessage::Doubt,
        ServerMessage::Pong { nonce: 7 },
        ServerMessage::notice("You were given 5 gold."),
        ServerMessage::Terms(Box::new(terms)),
        ServerMessage::GameEvent { json: r#"{"round":2}"# },
        ServerMessage::GameChanged { movement, max_health: 250 },
    ]
}

pub(crate) fn described<M: Message>(messages: &[M]) -> Vec<serde_json::Value> {
    messages.iter().map(|message| json!({"frame": hex(&message.to_frame()), "message": message})).collect()
}

/// Frames that move one page through every kind of update, with the poses that a reader must get.
pub(crate) fn page_stream(seed: u64, spread_cm: i64) -> Vec<(Vec<u8>, Vec<Sample>)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let page = PageId(1);
    let newcomer = |id| Entry {
        entity: EntityId(id),
        pose: Pose { x: -9_000_000_000, y: 4000, z: 700, yaw: 250 },
        drift: [-90, 41],
    };
    let mut entries: Vec<_> = (1..6).map(newcomer).collect();
    let mut poses: Vec<_> = entries.iter().map(|entry| entry.pose).collect();
    let samples = |entries: &[Entry], poses: &[Pose], tick| -> Vec<_> {
        entries.iter().zip(poses).map(|(entry, &pose)| Sample { entity: entry.entity, tick, pose }).collect()
    };
    let mut stream = Vec::new();
    for number in 101..=116 {
        let tick =
            Tick { number, period_ms: 50, key_age: (number - 1) as u8 % 4 + 1, is_key: number % 4 == 0 };
        let (mut frame, mut expected) = (ServerMessage::Tick(tick).to_frame(), Vec::new());
        if number == 101 {
            ServerMessage::Snapshot { page, entries: Cow::Borrowed(&entries) }.write(&mut frame);
            expected = samples(&entries, &poses, 100);
        }
        for pose in &mut poses[1..] {
            let mut step = || random.i64(-spread_cm..=spread_cm);
            *pose = Pose {
                x: pose.x + step(),
                y: pose.y + step() / 8,
                z: pose.z + step(),
                yaw: pose.yaw.wrapping_add(step() as u8),
            };
        }
        let removed: &[u8] = if number == 108 { &[1, 3] } else { &[] };
        for &index in removed.iter().rev() {
            entries.remove(index.into());
            poses.remove(index.into());
        }
        let mut deltas = Vec::new();
        write_deltas(entries.iter().zip(poses.iter().copied()), tick.key_age, &mut deltas);
        if tick.is_key {
            let added = [newcomer(number.into())];
            ServerMessage::Key { page, removed, deltas: &deltas, added: Cow::Borrowed(&added) }
                .write(&mut frame);
            entries =
                entries.iter().zip(&poses).map(|(entry, &pose)| entry.keyed(pose, 4)).chain(added).collect();
            poses.push(added[0].pose);
        } else {
            ServerMessage::Motion { page, deltas: &deltas }.write(&mut frame);
        }
        expected.extend(samples(&entries, &poses, number));
        stream.push((frame, expected));
    }
    stream
}

/// A chunk with a layer in each mode, and its blocks as runs of `[length, block]` in order of y, z and x.
fn chunk_vector() -> serde_json::Value {
    let (at, mut chunk) = (ChunkPos::new(-1, 0, 2), Terrain::Flat { height: 5 }.chunk(ChunkPos::default()));
    for n in 0..1024 {
        chunk.set(at.cell(n & 31, 7, n >> 5), Block([1, 9, 300, 0, 11][(n * n / 7 % 5) as usize]));
    }
    chunk.set(at.cell(3, 9, 30), Block::GOLD);
    let cells: Vec<_> = (0..32_768).map(|n| chunk.get(at.cell(n & 31, n >> 10, n >> 5 & 31))).collect();
    let runs: Vec<_> = cells.chunk_by(|a, b| a == b).map(|run| json!([run.len(), run[0]])).collect();
    let served = ServedChunk {
        position: at,
        versions: vec![(Hex::new(0, 0), 3), (Hex::new(-1, 1), 1025)],
        data: chunk.encode(),
    };
    let reply = hex(&ServedChunk::encode_all(std::slice::from_ref(&served)));
    json!({"reply": reply, "position": at, "versions": served.versions, "data": hex(&served.data), "runs": runs})
}

#[test]
fn wire_matches_its_golden_messages() {
    let frames = page_stream(1, 40).into_iter().map(|(frame, samples)| {
        let samples: Vec<_> =
            samples.iter().map(|s| json!({"entity": s.entity, "tick": s.tick, "pose": s.pose})).collect();
        json!({"frame": hex(&frame), "samples": samples})
    });
    let sections = [
        ("client", described(&client_messages())),
        ("server", described(&server_messages())),
        ("pages", frames.collect()),
        ("chunks", vec![chunk_vector()]),
    ];
    check("wire-v1.json", &sections);
}
