//! The step that the first release's clients predict with. Among cubes, today's must agree with it.

use hexshard_world::*;
use proptest::prelude::*;

use super::scene::{AHEAD, IDLE, fidget};

const UNIT: i64 = 1 << 14;

fn step(
    movement: &Movement,
    body: &mut Body,
    controls: Controls,
    fence: Option<&Fence>,
    solids: &mut impl Solids,
) {
    body.yaw = controls.yaw;
    if collides(body.position, solids) {
        // A block appeared around the body: it rises until it is free.
        body.position.y = next_level(body.position.y);
        (body.velocity, body.grounded) = ([0; 3], false);
        return;
    }
    let [dx, mut dy, dz] = accelerate(movement, body, controls);
    let from = body.position;
    let mut to = Position::new(from.x + dx, from.y, from.z + dz);
    if let Some([width, height, depth]) =
        movement.bounds.map(|size| size.map(|metres| i64::from(metres) * 1000))
    {
        let inside = |mm: i64, side: i64| mm.min(side - Body::HALF_WIDTH_MM).max(Body::HALF_WIDTH_MM);
        (to.x, to.z) = (inside(to.x, width), inside(to.z, depth));
        dy = dy.min((height - from.y).max(0));
    }
    if let Some(fence) = fence {
        to = fence.slide(from, to);
    }
    let along_x = walk(from, to.x - from.x, 0, body.grounded, solids);
    let mut walked = walk(along_x, 0, to.z - from.z, body.grounded && along_x.y == from.y, solids);
    if fence.is_some_and(|fence| !fence.allows(from, walked)) {
        walked = from;
    }
    body.position = fall(walked, dy, solids);
    let was_stopped = body.position.y != walked.y + dy;
    body.grounded = was_stopped && dy < 0;
    body.velocity =
        [walked.x - from.x, if was_stopped { 0 } else { dy }, walked.z - from.z].map(|mm| mm as i16);
}

fn accelerate(movement: &Movement, body: &Body, controls: Controls) -> [i64; 3] {
    let (ahead, right) = (i64::from(controls.forward), i64::from(controls.right));
    let speed = i64::from(if controls.run { movement.run_speed } else { movement.walk_speed });
    let scale = (ahead * ahead + right * right).isqrt().max(127) * UNIT;
    let (cos, sin) = (controls.yaw.project(UNIT, 0), controls.yaw.project(0, UNIT));
    let wish_x = (ahead * cos - right * sin) * speed / scale;
    let wish_z = (ahead * sin + right * cos) * speed / scale;

    let [x, y, z] = body.velocity.map(i64::from);
    let lift = controls.lift.filter(|_| movement.flight);
    let most = i64::from(if body.grounded || lift.is_some() {
        movement.ground_acceleration
    } else {
        movement.air_acceleration
    });
    let (change_x, change_z) = (wish_x - x, wish_z - z);
    let change = (change_x * change_x + change_z * change_z).isqrt().max(most).max(1);
    let y = match lift {
        Some(lift) => i64::from(lift.max(-127)) * speed / 127,
        None if body.grounded && controls.jump => {
            i64::from(movement.jump_speed) - i64::from(movement.gravity)
        }
        None => y - i64::from(movement.gravity),
    };
    [x + change_x * most / change, y, z + change_z * most / change].map(|mm| mm.clamp(-900, 900))
}

fn level(mm: i64) -> i64 {
    mm.div_euclid(1000) * 1000
}

fn next_level(mm: i64) -> i64 {
    level(mm) + 1000
}

/// The lowest and highest cells that a body touches. Its box includes its low faces only.
fn corners(at: Position) -> (BlockPos, BlockPos) {
    let half = Body::HALF_WIDTH_MM;
    let low = Position::new(at.x - half, at.y, at.z - half);
    let high = Position::new(at.x + half - 1, at.y + Body::HEIGHT_MM - 1, at.z + half - 1);
    (low.block(), high.block())
}

fn collides(at: Position, solids: &mut impl Solids) -> bool {
    let (low, high) = corners(at);
    (low.y..=high.y)
        .any(|y| (low.z..=high.z).any(|z| (low.x..=high.x).any(|x| solids.is_solid(BlockPos::new(x, y, z)))))
}

/// Moves along one level axis: freely, else up a step of one block, else as far as the block's face.
fn walk(from: Position, dx: i64, dz: i64, may_step: bool, solids: &mut impl Solids) -> Position {
    let to = Position::new(from.x + dx, from.y, from.z + dz);
    if to == from || !collides(to, solids) {
        return to;
    }
    let stepped = Position { y: next_level(from.y), ..to };
    if may_step && !collides(stepped, solids) && !collides(Position { y: stepped.y, ..from }, solids) {
        return stepped;
    }
    let half = Body::HALF_WIDTH_MM;
    let touch = |start: i64, change: i64| match change {
        0 => start,
        1.. => next_level(start + half - 1) - half,
        _ => level(start - half) + half,
    };
    Position::new(touch(from.x, dx), from.y, touch(from.z, dz))
}

fn fall(from: Position, dy: i64, solids: &mut impl Solids) -> Position {
    let to = from.raised(dy);
    if !collides(to, solids) {
        return to;
    }
    let y = if dy < 0 { level(from.y) } else { next_level(from.y + Body::HEIGHT_MM - 1) - Body::HEIGHT_MM };
    Position { y, ..from }
}

#[test]
fn a_step_on_flat_ground_reads_no_more_cells_than_in_the_first_release() {
    let (mut reads, mut first_reads) = (0, 0);
    let (movement, mut body) = (Movement::default(), Body::default());
    for tick in 0..1000 {
        let controls = Controls { yaw: Yaw(tick * 60), ..if tick % 100 < 70 { AHEAD } else { IDLE } };
        step(&movement, &mut { body }, controls, None, &mut |cell: BlockPos| {
            first_reads += 1;
            cell.y < 0
        });
        movement.step(&mut body, controls, None, &mut |cell: BlockPos| {
            reads += 1;
            cell.y < 0
        });
    }
    assert!(reads <= first_reads, "{reads} against {first_reads}");
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn a_player_among_cubes_moves_as_in_the_first_release(seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut setting = |usual| if random.bool() { usual } else { random.u16(..=900) >> random.u8(..4) };
        let mut movement = Movement {
            walk_speed: setting(220),
            run_speed: setting(320),
            jump_speed: setting(440),
            gravity: setting(60),
            ground_acceleration: setting(110),
            air_acceleration: setting(30),
            ..Movement::default()
        };
        let mut fence = None;
        if random.bool() {
            fence = Some(Fence::new(HexGrid::new(32), Hex::default()).with_open(Edges(random.u8(..64))));
        } else {
            (movement.flight, movement.bounds) = (true, Some([27, 6, 15]));
        }
        let mut body = Body::standing_in(BlockPos::new(24, 1, 12));
        let mut controls = IDLE;
        for tick in 0..400u64 {
            // The rubble changes now and then, which buries some bodies.
            let mut rubble = |cell: BlockPos| {
                let place = (cell.x * 7919 + cell.y * 104_729 + cell.z * 31) as u64;
                cell.y < 0 || cell.y < 5 && fastrand::Rng::with_seed(seed ^ place ^ (tick / 100)).u8(..10) == 0
            };
            fidget(&mut controls, &mut random);
            let mut expected = body;
            step(&movement, &mut expected, controls, fence.as_ref(), &mut rubble);
            movement.step(&mut body, controls, fence.as_ref(), &mut rubble);
            prop_assert_eq!(body, expected);
        }
    }
}
