//! Owned zones: their terms, their events, and moves between them and a world.

use hexshard_client::protocol::wire::{Entry, Outline, PageId, Pose, Request, ServerMessage, Terms, Welcome};
use hexshard_client::protocol::{Code, EntityId, OwnedZoneId, Rights, SubZoneId, ZoneId};
use hexshard_client::world::{Block, BlockPos, Body, Controls, Movement};
use hexshard_client::{Ending, Event, Interruption};

use crate::harness::{HOME, RUN_EAST, START, Script, refusal, welcome};

const ZONE: ZoneId = ZoneId::Owned(OwnedZoneId(12));
const OTHER: EntityId = EntityId(4);
const BUILDER: Rights = Rights { is_owner: false, can_build: true, can_moderate: false };

/// Its eastern wall stands 10 m past the place where a hex would end.
fn movement(flight: bool) -> Movement {
    Movement { flight, bounds: Some([232, 64, 64]), ..Movement::default() }
}

fn welcome_to_zone(server: u64, epoch: u64) -> ServerMessage<'static> {
    let ServerMessage::Welcome(hex) = welcome(server, HOME, epoch) else { unreachable!() };
    ServerMessage::Welcome(Box::new(Welcome {
        zone_id: ZONE,
        place: None,
        movement: movement(false),
        ..*hex
    }))
}

fn terms(rights: Rights, flight: bool, sub_zones: &[(Outline, bool)]) -> ServerMessage<'static> {
    let (movement, sub_zones) = (movement(flight), sub_zones.to_vec());
    ServerMessage::Terms(Box::new(Terms { rights, movement, pvp: false, sub_zones }))
}

fn in_zone() -> Script {
    let mut script = Script::joining();
    let socket = script.seat(1).unwrap();
    script.admit(socket, welcome_to_zone(1, 5));
    script.serve_chunks(0, &[]);
    script.events.clear();
    script
}

fn show_another(script: &mut Script) {
    let entry = Entry { entity: OTHER, pose: Pose { x: 21_000, y: 4000, z: 0, yaw: 0 }, drift: [0, 0] };
    script.update(&[ServerMessage::Snapshot { page: PageId(1), entries: vec![entry].into() }]);
    assert!(script.session.entity(script.now, OTHER).is_some());
}

#[test]
fn body_is_stopped_by_the_bounds_and_by_no_fence() {
    let mut script = in_zone();
    script.session.set_controls(RUN_EAST);
    script.idle(60);
    assert_eq!(script.session.hex(), None);
    assert_eq!(script.session.body().position.x, 232_000 - Body::HALF_WIDTH_MM);
}

#[test]
fn flight_is_predicted_only_while_the_terms_allow_it() {
    let mut script = in_zone();
    let height = |script: &Script| script.session.body().position.block().y - START.y;
    script.session.set_controls(Controls { lift: Some(127), ..Controls::default() });
    script.idle(10);
    assert_eq!(height(&script), 0);
    script.update(&[terms(BUILDER, true, &[])]);
    script.idle(10);
    assert!(height(&script) >= 2, "{}", height(&script));
    script.update(&[terms(BUILDER, false, &[])]);
    assert_eq!(height(&script), 0);
    assert_eq!(script.count(|event| *event == Event::TermsChanged), 2);
}

#[test]
fn terms_say_where_the_player_may_build() {
    let mut script = in_zone();
    let stall = |id, x| {
        let (min, max) = (BlockPos::new(x, 0, 0), BlockPos::new(x + 9, 9, 9));
        Outline { id: SubZoneId(id), name: "Stall".into(), min, max, is_leased: true }
    };
    let stalls = [(stall(1, 0), true), (stall(2, 10), false)];
    let allowed =
        |script: &Script| [9, 10, 20, 232].map(|x| script.session.may_build(BlockPos::new(x, 9, 9)));
    script.update(&[terms(Rights::default(), false, &stalls)]);
    assert_eq!(allowed(&script), [true, false, false, false]);
    script.update(&[terms(BUILDER, false, &stalls)]);
    assert_eq!(allowed(&script), [true, false, true, false]);
    assert_eq!(script.session.welcome().unwrap().rights, BUILDER);
}

#[test]
fn game_event_reaches_the_game() {
    let mut script = in_zone();
    script.update(&[ServerMessage::GameEvent { json: r#"{"round":2}"# }]);
    assert_eq!(script.events, [Event::Game { json: r#"{"round":2}"#.into() }]);
}

#[test]
fn player_who_may_no_longer_be_there_does_not_knock_again() {
    let mut script = in_zone();
    script.close(script.active, Code::Forbidden);
    assert_eq!(script.events, [Event::Closed(Ending::Refused(refusal(Code::Forbidden)))]);
    assert_eq!(script.joins, []);
}

#[test]
fn another_instance_of_the_zone_keeps_the_chunks_and_gets_the_unanswered_edit() {
    let mut script = in_zone();
    let cell = BlockPos { y: START.y + 3, ..START };
    script.session.request(Request::Place { cell, block: Block::of_colour(0xff_8800) }).unwrap();
    script.close(script.active, Code::Moved);
    script.events.clear();
    let socket = script.seat(2).unwrap();
    script.admit(socket, welcome_to_zone(2, 6));
    assert_eq!(script.events, [Event::Reconnected]);
    assert_eq!(script.session.block(cell), Some(Block::of_colour(0xff_8800)));
    assert_eq!(script.session.unanswered_requests(), 1);
}

#[test]
fn player_who_is_moved_to_a_world_takes_nothing_of_the_zone_along() {
    let mut script = in_zone();
    script.update(&[terms(BUILDER, true, &[])]);
    show_another(&mut script);
    let (cell, chunks) = (BlockPos { y: START.y + 3, ..START }, script.session.chunks().count());
    let id = script.session.request(Request::Place { cell, block: Block::GOLD }).unwrap();
    script.session.request(Request::Say { text: "hello".into() }).unwrap();
    script.close(script.active, Code::Moved);
    assert_eq!(script.events.last(), Some(&Event::Reconnecting(Interruption::Moved)));

    let socket = script.seat(2).unwrap();
    script.admit(socket, welcome(2, HOME, 6));
    let world = script.session.welcome().unwrap().zone_id;
    for event in [Event::Abandoned { id }, Event::Disappeared(OTHER), Event::Relocated(world)] {
        assert!(script.events.contains(&event), "{event:?}");
    }
    assert_eq!(script.count(|event| matches!(event, Event::ChunkUnloaded(_))), chunks);
    assert_eq!((script.session.terms(), script.session.unanswered_requests()), (None, 1));
    assert_eq!(script.serve_chunks(0, &[]).len(), chunks);
    assert_eq!(script.session.block(cell), Some(Block::AIR));
}
