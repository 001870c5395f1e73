//! Scripts' rays.

use hexshard_protocol::Code;
use hexshard_protocol::wire::Input;
use hexshard_world::{Block, BlockPos, Controls, Position, Yaw};
use hexshard_zone::{RayHit, RayOptions};

use crate::armoury::*;
use crate::stage::*;

const EAST: [f64; 3] = [1.0, 0.0, 0.0];

fn cast(range: &mut Range, from: Position, direction: [f64; 3]) -> Option<RayHit> {
    range.script(move |scene| scene.raycast(from, direction, 128_000, RayOptions::default()))
}

#[test]
fn a_ray_gives_the_first_face_that_it_meets_and_passes_the_body_that_it_starts_in() {
    let mut range = Range::new();
    let (viewer, other) = (range.join(ground(0, 0)), range.join(ground(30, 0)));
    range.ticks(2);
    let eye = range.actors[viewer].you.body.eye();
    let hit = cast(&mut range, eye, [7.0, 0.0, 0.0]).unwrap();
    assert_eq!((hit.entity, hit.position.x, hit.normal), (Some(entity(other)), 30_200, [-1.0, 0.0, 0.0]));
    let ignoring = move |scene: &mut dyn hexshard_zone::Scene| {
        scene.raycast(eye, EAST, 128_000, RayOptions { ignore: &[entity(other)], seen_by: None })
    };
    assert_eq!(range.script(ignoring), None);

    // The hook's own block counts at once.
    let hit = range.script(move |scene| {
        scene.set_block(above(ground(9, 0), 1), DOOR)?;
        scene.raycast(eye, EAST, 128_000, RayOptions::default())
    });
    assert_eq!(
        hit.map(|hit| (hit.block, hit.position.x)),
        Some((Some((above(ground(9, 0), 1), DOOR)), 9875))
    );
}

#[test]
fn a_thing_is_met_by_its_turned_box() {
    for (yaw, x) in [(0, Some(18_500)), (16_384, Some(20_200))] {
        let mut range = Range::new();
        range.join(ground(0, 9));
        range.script(move |scene| scene.spawn(DUMMY, ground(20, 0).centre().raised(-500), Yaw(yaw)));
        assert_eq!(cast(&mut range, ground(0, 0).centre(), EAST).map(|hit| hit.position.x), x);
        assert_eq!(cast(&mut range, ground(0, 1).centre(), EAST).is_some(), yaw != 0);
    }
}

#[test]
fn a_ray_in_any_direction_meets_the_one_whom_it_is_aimed_at() {
    let (mut range, mut random) = (Range::new(), fastrand::Rng::with_seed(17));
    let (_, target) = (range.join(ground(200, 0)), range.join(ground(15, -1)));
    range.ticks(2);
    let chest = range.chest(target);
    let hits = range.script(move |scene| {
        let mut cast = |_| {
            let offset = [random.i64(-80_000..80_000), random.i64(0..20_000), random.i64(-80_000..80_000)];
            let from = Position::new(chest.x + offset[0], chest.y + offset[1], chest.z + offset[2]);
            Ok(scene
                .raycast(from, offset.map(|mm| -mm as f64), 128_000, RayOptions::default())?
                .and_then(|it| it.entity))
        };
        (0..500).map(&mut cast).collect::<Result<Vec<_>, _>>()
    });
    assert_eq!(hits, [Some(entity(target)); 500]);
}

#[test]
fn a_ray_seen_by_a_player_meets_a_runner_where_they_drew_it() {
    let mut range = Range::new();
    let (viewer, runner) = (range.join(ground(0, 0)), range.join(ground(20, 0)));
    range.ticks(10);
    let mut trail = Vec::new();
    for _ in 0..20 {
        range.input(
            runner,
            Controls { forward: 127, run: true, yaw: Yaw(16_384), ..Controls::default() },
            None,
        );
        let seen = Some(((range.actors[viewer].mirror.tick().number + 1 - 6) * 256) as u16);
        range.send_input(viewer, Input { seen, ..Input::default() });
        range.ticks(1);
        trail.push(range.chest(runner));
    }
    let from = Position { x: 500, ..trail[20 - 6] };
    let met = range.script(move |scene| {
        let mut cast = |seen_by| scene.raycast(from, EAST, 50_000, RayOptions { ignore: &[], seen_by });
        Ok([cast(Some(entity(viewer)))?, cast(None)?].map(|hit| hit.and_then(|hit| hit.entity)))
    });
    assert_eq!(met, [Some(entity(runner)), None]);
}

#[test]
fn a_ray_that_is_too_long_or_has_no_direction_is_a_named_error() {
    let mut range = Range::new();
    range.join(ground(0, 0));
    let from = BlockPos::new(0, 50, 0).centre();
    for (direction, distance_mm, words) in [
        (EAST, 1_000_000_000, "from 0 to 128 m long, not 1000000"),
        (EAST, -1, "from 0 to 128 m long"),
        ([0.0; 3], 1000, "direction needs a length"),
        ([f64::NAN, 0.0, 0.0], 1000, "direction needs a length"),
    ] {
        let cast =
            range.try_script(move |scene| scene.raycast(from, direction, distance_mm, RayOptions::default()));
        assert_eq!(cast, Err(Code::ScriptFailed));
        assert!(
            range.faults.iter().any(|fault| fault.message.contains(words)),
            "{words} in {:?}",
            range.faults
        );
        range.ticks(FAULT_REPEAT_TICKS);
    }
    assert_eq!(
        cast(&mut range, Position { x: 9000, ..from }, [0.0, -1e-300, 0.0])
            .and_then(|hit| hit.block)
            .map(|it| it.1),
        Some(Block::GRASS)
    );
}
