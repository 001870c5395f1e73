//! Prediction among shaped blocks and solid things, and blocks that take time to dig.

use hexshard_client::protocol::Code;
use hexshard_client::protocol::wire::{
    ClientMessage, Entry, KindBody, Mechanics, Pose, Request, ServerMessage,
};
use hexshard_client::world::{
    Block, BlockPos, Controls, Form, Modes, Movement, Nature, Obstacle, Position, Shape, Stance, Yaw,
};

use crate::entities::{PAGE, snapshot};
use crate::game::{TRUCK, describe};
use crate::harness::{HOME, START, Script, refusal, welcome};
use crate::model::Model;
use crate::moving::RUN_BACK;

const SLAB: Block = Block(100);
const UPPER_SLAB: Block = Block(101);
const LADDER: Block = Block(102);
const BEHIND: BlockPos = BlockPos { x: START.x - 2, ..START };
const BELOW: BlockPos = BlockPos { y: START.y - 1, ..BEHIND };

fn among(edits: impl IntoIterator<Item = (BlockPos, Block)>) -> Script {
    let mechanics = Mechanics {
        modes: Modes { crouch_speed: 100, swim_speed: 120, climb_speed: 150 },
        forms: vec![
            (SLAB, Shape::Slab.form(0, Nature::Solid)),
            (UPPER_SLAB, Shape::Slab.form(1, Nature::Solid)),
            (LADDER, Shape::Panel.form(2, Nature::Climbable)),
        ],
        slow_blocks: vec![Block::GRASS],
        kinds: vec![KindBody { kind: 2, size_mm: [2000; 3], is_solid: true, drive: None, seat_mm: [0; 3] }],
        build_reach_mm: Some(5000),
    };
    Script::playing_in(Model { mechanics, edits: edits.into_iter().collect(), ..Model::default() })
}

fn column(block: Block, x: i32) -> impl Iterator<Item = (BlockPos, Block)> {
    (START.y..START.y + 12).map(move |y| (BlockPos { x, y, ..START }, block))
}

#[test]
fn crouching_is_slow_and_low_and_needs_no_correction() {
    let mut script = among([]);
    script.session.set_controls(Controls { crouch: true, ..RUN_BACK });
    script.play(12, 4);
    let (session, body) = (&script.session, script.session.body());
    assert_eq!((session.stance(), body.velocity[0]), (Stance::Crouching, -100));
    assert_eq!(
        (session.eye(), session.me(script.now).unwrap().stance),
        (body.position.raised(1220), Stance::Crouching)
    );
    script.session.set_controls(RUN_BACK);
    script.play(12, 4);
    assert_eq!((script.session.stance(), script.corrections()), (Stance::Standing, 0));
}

#[test]
fn swimming_and_climbing_need_no_correction() {
    let pool = among(column(Block::WATER, START.x));
    let ladder = among(column(LADDER, START.x).chain(column(Block::BRICK, START.x - 1)));
    for (mut script, stance) in [(pool, Stance::Swimming), (ladder, Stance::Climbing)] {
        script.session.set_controls(Controls { jump: true, ..Controls::default() });
        script.play(30, 4);
        assert!(script.you.body.position.y > 42_000, "{stance:?}: {:?}", script.you.body);
        assert_eq!((script.session.stance(), script.corrections()), (stance, 0));
    }
}

#[test]
fn slab_that_has_just_been_placed_is_walked_on_by_its_form() {
    let mut script = among([]);
    script.session.request(Request::Place { cell: BEHIND, block: SLAB }).unwrap();
    script.model.edits.push((BEHIND, SLAB));
    assert_eq!(script.session.form(BEHIND), Some(Shape::Slab.form(0, Nature::Solid)));
    script.session.set_controls(RUN_BACK);
    script.play(7, 4);
    assert_eq!(script.session.body().position.y, 40_500);
    script.play(15, 4);
    assert_eq!((script.you.body.position.y, script.corrections()), (40_000, 0));
}

#[test]
fn solid_thing_stops_the_body_at_its_latest_pose() {
    let mut script = among([]);
    let position = BlockPos { x: START.x - 4, ..START }.centre().raised(-500);
    script.model.obstacles.push(Obstacle { position, yaw: Yaw(0), size_mm: [2000; 3] });
    let entry = Entry { entity: TRUCK, pose: Pose::new(position, Yaw(0)), drift: [0; 2] };
    script.update(&[describe(TRUCK, None, &[]), snapshot(PAGE, &[entry])]);
    script.session.set_controls(RUN_BACK);
    script.play(20, 4);
    assert_eq!((script.session.body().position.x, script.corrections()), (position.x + 1300, 0));

    script.update(&[ServerMessage::Forget { page: PAGE }]);
    assert!(script.session.body().position.x < position.x + 1000, "the replay knows that it has gone");
}

#[test]
fn picking_goes_by_the_boxes_of_a_block_and_no_further_than_the_reach() {
    let (slab, ladder) =
        (BlockPos { y: START.y + 1, ..BEHIND }, BlockPos { x: BEHIND.x - 1, y: START.y + 1, ..START });
    let mut script = among([(slab, SLAB), (ladder, LADDER)]);
    let mut pick = |x, y| {
        script.session.aim_at(script.now, Position::new(x, y, 16_500));
        script.session.pick(script.now).map(|pick| (pick.cell, pick.position.x, pick.beside))
    };
    assert_eq!(pick(215_000, 41_200), Some((slab, 215_000, BlockPos { x: slab.x + 1, ..slab })));
    let (cell, _, beside) = pick(214_500, 41_500).unwrap();
    assert_eq!((cell, beside), (slab, BlockPos { y: slab.y + 1, ..slab }));
    assert_eq!(pick(200_000, 41_620), Some((ladder, 213_125, slab)), "it passes over the slab");
    assert_eq!(pick(219_500, 40_000).map(|pick| pick.0), Some(BlockPos::new(219, 39, 16)));
    assert_eq!(pick(223_500, 40_000), None);
}

#[test]
fn mechanics_give_the_reach_and_end_with_their_game_or_their_connection() {
    let mut script = among([]);
    let known =
        |script: &Script| (script.session.welcome().unwrap().build_reach_mm, script.session.form_of(SLAB));
    assert_eq!(known(&script), (5000, Shape::Slab.form(0, Nature::Solid)));
    let changed = ServerMessage::GameChanged { movement: Movement::default(), max_health: 100 };
    script.update(&[changed, ServerMessage::Mechanics(Box::default())]);
    assert_eq!(known(&script), (20_000, Form::CUBE));

    let mut script = among([]);
    let standby = script.open_border();
    script.admit(standby, welcome(2, HOME, 6));
    assert_eq!((known(&script), script.session.mechanics()), ((20_000, Form::CUBE), &Mechanics::default()));
}

#[test]
fn slow_block_stays_until_it_is_dug_and_edits_that_wait_behind_it_do_not_show() {
    let mut script = among([]);
    let digging = script.session.request(Request::Remove { cell: BELOW }).unwrap();
    script.session.request(Request::Place { cell: BEHIND, block: SLAB }).unwrap();
    assert_eq!(script.session.predicted_edits().count(), 0);
    script.update(&[ServerMessage::Refused { id: digging.0, refusal: refusal(Code::Cancelled) }]);
    let dirt = BlockPos { y: BELOW.y - 1, ..BELOW };
    script.session.request(Request::Remove { cell: dirt }).unwrap();
    assert_eq!([BELOW, dirt].map(|cell| script.session.block(cell)), [Some(Block::GRASS), Some(Block::AIR)]);
}

#[test]
fn digging_that_was_given_up_is_not_taken_up_by_the_next_server() {
    let mut script = among([]);
    let request = Request::Remove { cell: BELOW };
    let id = script.session.request(request.clone()).unwrap().0;
    script.session.stop_digging();
    script.collect();
    assert_eq!(script.sent[&script.active].last(), Some(&ClientMessage::StopDigging));
    let standby = script.open_border();
    script.admit(standby, welcome(2, HOME, 6));
    let again = [ClientMessage::Request { id, again: true, request }, ClientMessage::StopDigging];
    assert_eq!(script.sent[&standby][1..3], again);
}
