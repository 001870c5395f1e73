//! What is written reads back the same, and nothing that can be read causes a panic.

use hexshard_protocol::wire::*;
use hexshard_protocol::*;
use hexshard_world::Hex;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::golden::{client_messages, page_stream, server_messages};

fn frame_of(messages: &[impl Message]) -> Vec<u8> {
    messages.iter().flat_map(Message::to_frame).collect()
}

fn follow(mirror: &mut Mirror, frame: &[u8]) -> Result<Vec<Sample>, WireError> {
    let mut samples = Vec::new();
    for message in read_frame::<ServerMessage>(frame) {
        mirror.apply(&message?, |sample| samples.push(sample))?;
    }
    Ok(samples)
}

#[test]
fn every_message_reads_back_from_one_frame() {
    let (client, server) = (frame_of(&client_messages()), frame_of(&server_messages()));
    assert_eq!(read_frame(&client).collect::<Result<Vec<ClientMessage>, _>>(), Ok(client_messages()));
    assert_eq!(read_frame(&server).collect::<Result<Vec<ServerMessage>, _>>(), Ok(server_messages()));
}

#[test]
fn later_kinds_and_later_fields_are_skipped() {
    let frame = [&[3, 99, 1, 2][..], &[4, 3, 7, 0xaa, 0xbb], &ClientMessage::Bye.to_frame()].concat();
    let messages: Result<Vec<ClientMessage>, _> = read_frame(&frame).collect();
    assert_eq!(messages, Ok(vec![ClientMessage::Ping { nonce: 7 }, ClientMessage::Bye]));
}

#[test]
fn a_cut_message_is_an_error() {
    for frame in client_messages().iter().map(Message::to_frame) {
        for end in 1..frame.len() {
            assert_eq!(
                read_frame::<ClientMessage>(&frame[..end]).collect::<Vec<_>>(),
                [Err(WireError::Truncated)]
            );
        }
    }
}

#[test]
fn a_lost_motion_harms_no_later_update() {
    let mut mirror = Mirror::default();
    for (index, (frame, expected)) in page_stream(3, 40).into_iter().enumerate() {
        if index % 4 != 1 {
            assert_eq!(follow(&mut mirror, &frame), Ok(expected));
        }
    }
}

#[test]
fn a_full_page_that_jumps_kilometres_still_fits_a_datagram() {
    let entries = [Entry { entity: EntityId(2), pose: Pose::default(), drift: [0, 0] }; Entry::MAX_PER_PAGE];
    let mut deltas = Vec::new();
    let far = Pose { x: 1_000_000, y: 50_000, z: -1_000_000, yaw: 128 };
    write_deltas(entries.iter().map(|entry| (entry, far)), 3, &mut deltas);
    assert!(ServerMessage::Motion { page: PageId(u32::MAX), deltas: &deltas }.to_frame().len() < 1150);
}

#[test]
fn a_code_from_a_later_version_reads_as_unknown() {
    let refusal: Refusal = serde_json::from_str(r#"{"error": "not_yet_invented", "message": "no"}"#).unwrap();
    assert_eq!(refusal, Refusal::new(Code::Unknown, "no"));
}

#[test]
fn game_state_survives_json_and_the_binary_form() {
    let state = GameState(serde_json::json!({"quest": [1, null, "é"]}));
    assert_eq!(serde_json::to_value(&state).unwrap(), state.0);
    assert_eq!(postcard::from_bytes::<GameState>(&postcard::to_stdvec(&state).unwrap()), Ok(state));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn pages_arrive_exactly(seed: u64, spread_bits in 0..24u32) {
        let mut mirror = Mirror::default();
        for (frame, expected) in page_stream(seed, (1 << spread_bits) - 1) {
            prop_assert_eq!(follow(&mut mirror, &frame), Ok(expected));
        }
    }

    #[test]
    fn damaged_frames_never_panic_or_grow_a_page_unasked(seed: u64, damage: Vec<(prop::sample::Index, u8)>) {
        let (mut mirror, mut bytes) = (Mirror::default(), 0);
        for ((mut frame, _), (place, byte)) in page_stream(seed, 40).into_iter().zip(damage) {
            *place.get_mut(&mut frame) = byte;
            bytes += frame.len();
            drop(follow(&mut mirror, &frame));
            prop_assert!(read_frame::<ClientMessage>(&frame).count() <= frame.len());
        }
        prop_assert!(mirror.entries().count() * 7 <= bytes);
    }

    #[test]
    fn ids_read_back_from_their_text(number in 0..1u64 << 53, q: i32, r: i32) {
        let zone = ZoneId::Hex(WorldId(number), Hex::new(q, r));
        prop_assert_eq!(zone.to_string().parse(), Ok(zone));
        prop_assert_eq!(PlayerId(number).to_string().parse(), Ok(PlayerId(number)));
        prop_assert!(PlayerId(number).to_string().parse::<ServerId>().is_err());
        prop_assert_eq!(EntityId::from(PlayerId(number)).player(), Some(PlayerId(number)));
    }
}

#[test]
fn control_events_are_read_wherever_their_stream_is_cut() {
    let stream = b": still here\n\ndata: {\"event\": \"ready\"}\n\ndata: {\"event\": \"drain\"}\n\n";
    for cut in 0..stream.len() {
        let mut lines = EventLines::default();
        let events = [&stream[..cut], &stream[cut..]].map(|bytes| lines.read(bytes).unwrap()).concat();
        assert_eq!(events, [api::ControlEvent::Ready, api::ControlEvent::Drain]);
    }
    assert_eq!(EventLines::default().read(&vec![b'x'; 2 << 20]), None);
}

#[test]
fn a_printed_hello_shows_no_token() {
    let hello = ClientMessage::Hello { version: VERSION, session: 1, token: "a.secret.c".into() };
    assert!(!format!("{hello:?}").contains("secret"));
}
