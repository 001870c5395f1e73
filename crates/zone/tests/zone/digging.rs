//! Digging times, tools, drops, shaped blocks, doors and a game's reach.

use hexshard_protocol::Code;
use hexshard_protocol::Rights;
use hexshard_protocol::api::Manifest;
use hexshard_protocol::wire::{ClientMessage, Input, Message, Request, ServerMessage};
use hexshard_world::{Block, BlockPos, Controls, Shape};
use hexshard_zone::HookError;

use crate::armoury::*;
use crate::movement::EAST;
use crate::stage::*;

const OPEN_DOOR: Block = Block(DOOR.0 + Shape::OPEN);

fn at_a_seam(change: impl FnOnce(&mut Manifest)) -> (Range, usize) {
    let mut range = Range::with(change);
    let miner = range.join(ground(0, 0));
    range.fill(ground(2, 0), ground(2, 3), ORE);
    (range, miner)
}

fn take_pick(range: &mut Range, miner: usize) {
    range.send_input(miner, Input { held: Some(PICK.into()), ..Input::default() });
    range.ticks(1);
}

fn ticks_until_answered(range: &mut Range, miner: usize, id: u32) -> usize {
    let is_answered = |_: &usize| {
        range.ticks(1);
        range.actors[miner].answers.contains_key(&id)
    };
    (1..200).find(is_answered).unwrap()
}

#[test]
fn a_block_takes_its_time_less_with_its_tool_and_gives_its_drops() {
    let (mut range, miner) = at_a_seam(|_| {});
    let id = range.request(miner, Request::Remove { cell: ground(2, 0) });
    assert_eq!(ticks_until_answered(&mut range, miner, id), 40);
    take_pick(&mut range, miner);
    let id = range.request(miner, Request::Remove { cell: ground(2, 1) });
    assert_eq!(ticks_until_answered(&mut range, miner, id), 10);
    assert_eq!((range.count(miner, BULLET), range.count(miner, ORE.into())), (16, 0));
    assert_eq!((range.issued(BULLET), range.issued(ORE.into())), (6, 2));
    let told = ServerMessage::Digging { entity: entity(miner), cell: ground(2, 1), left_ms: 500 };
    assert!(range.actors[miner].news().any(|news| news == told));
}

#[test]
fn asking_for_many_at_once_digs_them_no_sooner() {
    let (mut range, miner) = at_a_seam(|_| {});
    let ids = [0, 1, 2].map(|z| range.request(miner, Request::Remove { cell: ground(2, z) }));
    assert_eq!(ids.map(|id| ticks_until_answered(&mut range, miner, id)), [40; 3]);
}

#[test]
fn digging_that_is_given_up_or_walked_away_from_is_refused_and_starts_afresh() {
    let (mut range, miner) = at_a_seam(|game| game.reach_mm = Some(4500));
    let id = range.request(miner, Request::Remove { cell: ground(2, 0) });
    range.ticks(30);
    range.send(miner, &ClientMessage::StopDigging.to_frame());
    let again = range.request(miner, Request::Remove { cell: ground(2, 0) });
    assert_eq!(ticks_until_answered(&mut range, miner, again), 41);
    assert_eq!([id, again].map(|id| range.actors[miner].answers[&id]), [Err(Code::Cancelled), Ok(())]);

    let id = range.request(miner, Request::Remove { cell: ground(2, 1) });
    for _ in 0..20 {
        range.input(miner, Controls { forward: -127, ..EAST }, None);
        range.ticks(1);
    }
    assert_eq!(range.actors[miner].answers[&id], Err(Code::TooFar));
    let given_up =
        range.actors[miner].news().filter(|it| matches!(it, ServerMessage::Digging { left_ms: 0, .. }));
    assert_eq!(given_up.count(), 2);
}

#[test]
fn a_block_that_needs_its_tool_is_dug_with_nothing_else() {
    let (mut range, miner) = at_a_seam(|game| {
        game.blocks.iter_mut().filter(|it| it.id == ORE).for_each(|it| it.digging.needs_tool = true)
    });
    let dig = |range: &mut Range, z, takes_pick| {
        let id = range.request(miner, Request::Remove { cell: ground(2, z) });
        range.ticks(1);
        if takes_pick {
            take_pick(range, miner);
        }
        ticks_until_answered(range, miner, id);
        range.actors[miner].answers[&id]
    };
    assert_eq!(dig(&mut range, 0, false), Err(Code::NeedsTool));
    let tap = range.request(miner, Request::Remove { cell: ground(2, 0) });
    range.send(miner, &ClientMessage::StopDigging.to_frame());
    ticks_until_answered(&mut range, miner, tap);
    assert_eq!(range.actors[miner].answers[&tap], Err(Code::NeedsTool));
    assert_eq!(dig(&mut range, 0, true), Ok(()), "the request overtook the input");
    range.script(move |scene| scene.issue(entity(miner), PICK, -1));
    assert_eq!(dig(&mut range, 1, true), Err(Code::NeedsTool));
}

#[test]
fn a_variant_is_placed_from_its_first_ones_item_and_gives_that_back() {
    let mut range = Range::new();
    let (builder, cell, upper) = (range.join(ground(0, 0)), ground(2, 0), Block(SLAB.0 + 1));
    range.ask(builder, Request::Place { cell, block: upper }).unwrap();
    assert_eq!(
        (range.count(builder, SLAB.into()), range.issued(SLAB.into()), range.issued(upper.into())),
        (9, -1, 1)
    );
    range.ask(builder, Request::Remove { cell }).unwrap();
    assert_eq!(
        (range.count(builder, SLAB.into()), range.issued(SLAB.into()), range.issued(upper.into())),
        (10, 0, 0)
    );
}

#[test]
fn a_block_goes_where_someone_stands_only_if_its_shape_leaves_them_room() {
    for (block, answer) in [(SLAB, Err(Code::SomeoneInTheWay)), (DOOR, Ok(())), (FERN, Ok(()))] {
        let mut range = Range::new();
        let builder = range.join(ground(0, 0));
        assert_eq!(range.ask(builder, Request::Place { cell: ground(0, 0), block }), answer, "{block:?}");
    }
}

#[test]
fn a_tall_door_opens_whole_and_lets_a_player_through() {
    let mut range = Range::new();
    let (visitor, foot) = (range.join(ground(0, 0)), ground(2, 0));
    range.fill(foot, above(foot, 1), DOOR);
    let walk = |range: &mut Range| {
        for _ in 0..25 {
            range.input(visitor, EAST, None);
            range.ticks(1);
        }
        range.actors[visitor].you.body.position.x
    };
    assert_eq!(walk(&mut range), 2575);
    range.ask(visitor, Request::Open { cell: above(foot, 1), open: true }).unwrap();
    assert_eq!([0, 1].map(|metres| range.block(above(foot, metres))), [OPEN_DOOR; 2]);
    assert_eq!((range.issued(DOOR.into()), range.issued(OPEN_DOOR.into())), (0, 2));
    range.ask(visitor, Request::Open { cell: foot, open: true }).unwrap();
    assert_eq!(range.heard(), [Heard::Open(true)]);

    (0..2).for_each(|_| range.input(visitor, EAST, None));
    range.ticks(2);
    assert_eq!(range.ask(visitor, Request::Open { cell: foot, open: false }), Err(Code::SomeoneInTheWay));
    assert!(walk(&mut range) > 7000);
}

#[test]
fn a_door_is_opened_only_from_near_in_plain_sight_and_if_the_rules_allow() {
    let mut range = Range::new();
    let visitor = range.join(ground(0, 0));
    for cell in [ground(3, 0), ground(0, 8), ground(-4, 0)] {
        range.fill(cell, cell, DOOR);
    }
    range.fill(ground(-2, -1), above(ground(-2, 1), 2), Block::STONE);
    range.set_hook(|_, _| Err(HookError::refuse("it is locked")));
    for (cell, code) in [
        (ground(3, 0), Code::Refused),
        (ground(0, 8), Code::TooFar),
        (ground(-4, 0), Code::OutOfSight),
        (ground(0, 2), Code::NotFound),
        (BlockPos::new(i32::MAX, i32::MIN, 0), Code::TooFar),
    ] {
        assert_eq!(range.ask(visitor, Request::Open { cell, open: true }), Err(code), "{cell:?}");
    }
    assert_eq!(range.block(ground(3, 0)), DOOR);
}

#[test]
fn a_visitor_who_may_not_build_opens_an_owned_zones_door() {
    let mut range = Range::on(Stage::plot(), |_| {});
    let (visitor, cell) =
        (range.join_with(BlockPos::new(5, 0, 5), Rights::default()), BlockPos::new(7, 0, 5));
    range.fill(cell, cell, DOOR);
    range.ask(visitor, Request::Open { cell, open: true }).unwrap();
    assert_eq!(range.block(cell), OPEN_DOOR);
}

#[test]
fn logging_in_at_a_door_leaves_a_player_where_they_were() {
    let mut range = Range::new();
    range.join(ground(9, 9));
    range.fill(ground(0, 0), above(ground(0, 0), 1), DOOR);
    let actor = range.join(ground(0, 0));
    range.ticks(2);
    assert_eq!(range.actors[actor].you.body.position.block(), ground(0, 0));
    assert!(
        range.actors[actor]
            .news()
            .any(|it| matches!(it, ServerMessage::Mechanics(it) if it.slow_blocks == [ORE]))
    );
}
