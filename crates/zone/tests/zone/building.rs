use hexshard_protocol::wire::Request;
use hexshard_protocol::{Code, Refusal, Rights};
use hexshard_world::{Block, BlockPos};
use hexshard_zone::CallError;

use crate::stage::*;

fn place(cell: BlockPos) -> Request {
    Request::Place { cell, block: Block::BRICK }
}

#[test]
fn two_players_placing_on_one_cell_in_one_tick_get_one_accept_and_the_same_chunk() {
    let mut stage = Stage::new();
    let (first, second) = (stage.join(ground(0, 0)), stage.join(ground(0, 5)));
    stage.request(first, place(ground(3, 3)));
    stage.request(second, Request::Place { cell: ground(3, 3), block: Block::GOLD });
    stage.ticks(2);
    assert_eq!(stage.actors[first].answers[&1], Ok(()));
    assert_eq!(stage.actors[second].answers[&1], Err(Code::CellOccupied));
    assert!(stage.actors.iter().all(|actor| actor.edits == [(1, Block::BRICK)]));
}

#[test]
fn each_check_is_made_before_those_after_it() {
    let mut stage = Stage::with_block_limit(1);
    let visitor = stage.join_with(ground(0, 0), Rights::default());
    let (builder, flyer) = (stage.join(ground(0, 2)), stage.join(BlockPos::new(50, 250, 0)));
    let (far, sky) = (BlockPos::new(i32::MAX, i32::MIN, 0), BlockPos::new(50, 256, 0));
    assert_eq!(stage.place(visitor, far), Err(Code::NoBuildRight));
    assert_eq!(stage.place(builder, far), Err(Code::TooFar));
    assert_eq!(stage.place(builder, ground(20, 2)), Err(Code::TooFar));
    assert_eq!(stage.place(flyer, sky), Err(Code::OutOfBounds));
    assert_eq!(
        stage.ask(builder, Request::Place { cell: ground(1, 1), block: Block::WATER }),
        Err(Code::UnknownBlock)
    );
    assert_eq!(stage.place(builder, BlockPos::new(1, GROUND - 1, 1)), Err(Code::CellOccupied));
    assert_eq!(stage.place(builder, BlockPos::new(0, GROUND + 1, 0)), Err(Code::SomeoneInTheWay));
    assert_eq!(stage.ask(builder, Request::Remove { cell: ground(1, 1) }), Err(Code::CellEmpty));

    assert_eq!(stage.place(builder, ground(19, 2)), Ok(()));
    assert_eq!(stage.place(builder, ground(20, 2)), Err(Code::TooFar));
    assert_eq!(stage.place(flyer, sky), Err(Code::BlockLimit));
    assert_eq!(stage.ask(builder, Request::Remove { cell: ground(19, 2) }), Ok(()));
    assert_eq!(stage.place(builder, ground(5, 5)), Ok(()), "undoing an edit makes room for another");
}

#[test]
fn the_hundred_and_first_edit_of_a_second_is_refused() {
    let mut stage = Stage::new();
    let actor = stage.join(ground(0, 0));
    (0..101).for_each(|n| _ = stage.request(actor, place(ground(1 + n % 11, n / 11))));
    stage.ticks(2);
    let refused: Vec<_> = stage.actors[actor].answers.iter().filter(|(_, answer)| answer.is_err()).collect();
    assert_eq!(refused, [(&101, &Err(Code::RateLimited))]);
    assert_eq!(stage.place(actor, ground(-3, 0)), Ok(()));
}

#[test]
fn an_edit_that_the_store_refuses_is_never_confirmed_or_shown() {
    let mut stage = Stage::new();
    let actor = stage.join(ground(0, 0));
    stage.store_error = Some(CallError::Refused(Refusal::new(Code::BadRequest, "no")));
    assert_eq!(stage.place(actor, ground(3, 3)), Err(Code::BadRequest));
    assert_eq!(stage.actors[actor].edits, []);
    stage.store_error = None;
    assert_eq!(stage.place(actor, ground(3, 3)), Ok(()));
}

#[test]
fn with_the_store_away_an_edit_waits_and_later_ones_are_refused_by_name() {
    let mut stage = Stage::new();
    let actor = stage.join(ground(0, 0));
    stage.store_error = Some(CallError::Unknown);
    let waiting = stage.request(actor, place(ground(3, 3)));
    stage.ticks(600);
    assert_eq!(stage.place(actor, ground(4, 4)), Err(Code::Unavailable));
    assert!(!stage.actors[actor].answers.contains_key(&waiting));

    stage.store_error = None;
    stage.ticks(10);
    assert_eq!(stage.actors[actor].answers[&waiting], Ok(()));
    assert_eq!(stage.actors[actor].edits, [(1, Block::BRICK)]);
    assert!(stage.commits.len() > 50 && stage.commits.iter().all(|commit| *commit == stage.commits[0]));
}
