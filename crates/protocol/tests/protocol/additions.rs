//! The golden messages of the kinds and fields that the wire has gained since its first release.

use std::borrow::Cow;

use hexshard_protocol::wire::*;
use hexshard_protocol::*;
use hexshard_world::*;

use crate::fixture::check;
use crate::golden::{self, described};

fn client_messages() -> Vec<ClientMessage> {
    let controls = Controls { yaw: Yaw(300), pitch: Pitch(-9000), crouch: true, ..Controls::default() };
    let held = Held { item: ItemId(200), unique: Some(UniqueId(5_000_000_000)) };
    let requests = [
        Request::Open { cell: BlockPos::new(-33, 40, 1_000_000), open: true },
        Request::GiveUnique { to: EntityId(14), id: UniqueId(5_000_000_000) },
    ];
    let mut messages = vec![
        ClientMessage::Input(Input { number: 1, seen: Some(0), ..Input::default() }),
        ClientMessage::Input(Input {
            number: 302,
            controls,
            swing: None,
            held: Some(held),
            action: Some(ItemAction::Reload),
            seen: Some(65_000),
            adjusted: 200,
        }),
    ];
    messages.extend(requests.map(|request| ClientMessage::Request { id: 9, again: false, request }));
    messages.push(ClientMessage::StopDigging);
    let id = || String::from("shop");
    let requests = [
        Request::Answer { id: id(), action: "buy".into(), json: r#"{"count":2}"#.into(), shared: false },
        Request::Close { id: id() },
        Request::MoveItems {
            id: id(),
            grid: 1,
            item: ItemId(200),
            count: 300,
            unique: Some(UniqueId(5_000_000_000)),
        },
        Request::Rescue,
        Request::Speak { channel: "faction".into(), text: "héllo".into() },
    ];
    messages.extend(requests.map(|request| ClientMessage::Request { id: 10, again: false, request }));
    messages
}

fn server_messages() -> Vec<ServerMessage<'static>> {
    let (entity, item, cell) = (EntityId(14), ItemId(200), BlockPos::new(-33, 40, 1_000_000));
    let position = Position::new(-665_100, 42_000, 90_000_000_000);
    let body = Body { position, velocity: [-320, 380, 0], yaw: Yaw(51_200), grounded: false };
    let kind = |kind, drive| KindBody {
        kind,
        size_mm: [2400, 1600, 900],
        is_solid: kind != 3,
        drive,
        seat_mm: [-200, 1300, 0],
    };
    let mechanics = Mechanics {
        modes: Modes { crouch_speed: 90, swim_speed: 130, climb_speed: 150 },
        forms: vec![
            (Block(101), Shape::Stairs.form(1, Nature::Solid)),
            (Block(300), Shape::Panel.form(2, Nature::Climbable)),
        ],
        slow_blocks: vec![Block::STONE, Block(300)],
        kinds: vec![
            kind(1, None),
            kind(2, Some(Drive::Vehicle { speed: 600 })),
            kind(3, Some(Drive::Mount { speed: 700 })),
        ],
        build_reach_mm: Some(5000),
    };
    let overrides = MovementOverrides { run_speed: Some(700), gravity: Some(10), ..Default::default() };
    let rotation = Value::Number(Rotation::new([0.5, -0.5, 0.5, -0.5]).packed());
    let properties = vec![(Property::ROTATION, rotation)];
    vec![
        ServerMessage::You(You {
            ride: Some(Ride { vehicle: EntityId(15), seat: 0 }),
            driven: Some((3, body)),
            ..You::default()
        }),
        ServerMessage::Describe(Cow::Owned(Description {
            entity: EntityId(15),
            kind: 1,
            parent: None,
            properties,
        })),
        ServerMessage::Mechanics(Box::new(mechanics)),
        ServerMessage::Adjust(Adjust { number: 200, overrides, impulse: [-400, 250, 0] }),
        ServerMessage::Magazine { item, rounds: 0, reload_ms: 1500 },
        ServerMessage::Used { entity, item, ends: Cow::Owned(vec![position, Position::default()]) },
        ServerMessage::Hurt { victim: EntityId(15), by: Some(entity), damage: 300 },
        ServerMessage::Projectile {
            id: 4_000_000_000,
            kind: 2,
            position,
            velocity_mm_s: [-80_000, 20_000, 0],
            gravity_mm_s2: 9800,
        },
        ServerMessage::Impact { id: 4_000_000_000, kind: 2, position },
        ServerMessage::Digging { entity, cell, left_ms: 1500 },
        ServerMessage::Cracked { cell, left_percent: 40 },
        ServerMessage::UniqueItems { items: vec![(UniqueId(5_000_000_000), item, r#"{"wear":3}"#.into())] },
        ServerMessage::Show {
            id: "score",
            json: r#"{"type":"hud","anchor":"top","children":[{"type":"text","text":"3 : 1"}],"plate":true}"#,
            shared: true,
        },
        ServerMessage::Hide { id: "shop", shared: false },
        ServerMessage::Contents {
            entity: EntityId(15),
            items: vec![(item, 300)],
            uniques: vec![(UniqueId(5_000_000_000), item, r#"{"wear":3}"#.into())],
        },
        ServerMessage::Sound { name: "coin.ogg", position: Some(position) },
        ServerMessage::Particles { name: "smoke", position },
        ServerMessage::Animate { entity, name: "Cheer" },
        ServerMessage::Clock { unix_ms: 1_800_000_000_000 },
        ServerMessage::Chat { from: entity, name: "Ada", text: "héllo", whisper: false, channel: "faction" },
        ServerMessage::Notice { text: "The war is won.", channel: "world" },
    ]
}

fn assert_has_every_kind<M: Message>(messages: impl Iterator<Item = M>) {
    let kinds = messages.map(|message| postcard::to_stdvec(&message).unwrap()[0]);
    assert_eq!(std::collections::BTreeSet::from_iter(kinds), (0..M::KINDS).collect());
}

#[test]
fn every_kind_has_a_golden_message() {
    assert_has_every_kind(golden::client_messages().into_iter().chain(client_messages()));
    assert_has_every_kind(golden::server_messages().into_iter().chain(server_messages()));
}

#[test]
fn additions_match_their_golden_messages_and_read_back() {
    let sections = [("client", described(&client_messages())), ("server", described(&server_messages()))];
    check("wire-additions.json", &sections);
    for message in client_messages() {
        assert_eq!(Vec::from_iter(read_frame::<ClientMessage>(&message.to_frame())), [Ok(message)]);
    }
    for message in server_messages() {
        let frame = message.to_frame();
        assert_eq!(Vec::from_iter(read_frame::<ServerMessage>(&frame)), [Ok(message)]);
    }
}

#[test]
fn a_rotation_survives_its_packing() {
    let rotation = Rotation::new([-1.0, 0.25, 0.0, 1.0]);
    assert!((0..1 << 53).contains(&rotation.packed()));
    assert_eq!(Rotation::unpacked(rotation.packed()), rotation);
}
