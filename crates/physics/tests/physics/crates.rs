use hexshard_physics::Shape;
use hexshard_world::{BlockPos, Body, Direction, Edges, Fence, Hex, HexGrid, Position};

use crate::yard::{CRATE, TRUCK, Yard, at, facing, resting};

#[test]
fn a_crate_falls_and_rests_exactly_on_the_ground_even_far_from_the_origin() {
    let origin = Position::new(90_000_000_000, 0, -90_000_000_000);
    for offset in [0.0, 4000.0] {
        let mut yard = Yard::around(origin, |cell| cell.y < 10);
        let start = facing(5000, at(90e6 + offset + 0.25, 200.0, -90e6 - offset));
        yard.put(1, CRATE, start);
        yard.settle();
        assert!(
            yard.position(1).distance_mm(Position { y: 10_000, ..start.position }) < 10,
            "{:?}",
            yard.bodies
        );
        assert_eq!(yard.position(1).y, 10_000);
        assert!(yard.bodies[&1].yaw.0.abs_diff(5000) < 50);
    }
}

#[test]
fn resting_bodies_cost_nothing_while_another_moves_elsewhere() {
    let (mut crowded, mut empty) = (Yard::flat(), Yard::flat());
    (0..1000).for_each(|n| crowded.put(n, CRATE, resting((n % 40) as f64, 10.0, (n / 40) as f64)));
    assert_eq!((crowded.tick(), crowded.ground.lookups), (vec![], 0));
    for yard in [&mut crowded, &mut empty] {
        yard.put(5000, CRATE, at(-9.0, 12.0, 0.0));
        assert_eq!(yard.tick(), [5000]);
        yard.settle();
    }
    assert_eq!(crowded.ground.lookups, empty.ground.lookups);
}

#[test]
fn crates_stack_and_the_stack_drops_when_the_lowest_is_taken() {
    let mut yard = Yard::flat();
    for n in 0..5 {
        yard.put(n, CRATE, at(0.1 * n as f64, 17.0, 0.0));
        yard.settle();
    }
    let levels = |yard: &Yard| Vec::from_iter(yard.bodies.values().map(|body| (body.position.y + 50) / 100));
    assert_eq!(levels(&yard), [100, 110, 120, 130, 140]);
    yard.physics.remove(0);
    yard.bodies.remove(&0);
    yard.settle();
    assert_eq!(levels(&yard), [100, 110, 120, 130]);
}

#[test]
fn a_pushed_crate_slides_straight_over_the_seams_of_the_ground() {
    for yaw in [0, 3000, 8192] {
        let mut yard = Yard::flat();
        yard.put(1, CRATE, facing(yaw, resting(0.5, 10.0, 0.2)));
        yard.physics.push(1, [20_000, 0, 0]);
        yard.settle();
        let end = yard.position(1);
        assert!((15_000..19_000).contains(&end.x) && (end.z - 200).abs() < 300 && end.y == 10_000, "{end:?}");
    }
}

#[test]
fn a_crate_that_is_struck_wakes_and_moves() {
    let mut yard = Yard::flat();
    yard.put(1, CRATE, resting(0.0, 10.0, 0.0));
    yard.put(2, CRATE, resting(3.0, 10.0, 0.0));
    yard.physics.push(1, [15_000, 0, 0]);
    yard.settle();
    assert!(yard.position(2).x > 4000 && yard.position(1).x < yard.position(2).x - 950, "{:?}", yard.bodies);
}

#[test]
fn a_walker_pushes_a_crate_along_but_not_a_truck_or_what_they_stand_on() {
    let walk = |shape: Shape, height: f64| {
        let mut yard = Yard::flat();
        yard.put(1, shape, resting(4.0, 10.0, 0.0));
        for step in 0..60 {
            yard.physics.shove(&Body { velocity: [220, 0, 0], ..at(0.22 * f64::from(step), height, 0.1) });
            yard.tick();
        }
        yard.settle();
        yard.position(1).x
    };
    assert!((13_500..16_000).contains(&walk(CRATE, 10.0)), "{}", walk(CRATE, 10.0));
    assert!(walk(TRUCK, 10.0) < 4300);
    assert_eq!(walk(CRATE, 11.0), 4000);
}

#[test]
fn a_crate_follows_the_blocks_as_they_change() {
    let mut yard = Yard::flat();
    yard.put(1, CRATE, resting(0.5, 10.0, 0.5));
    yard.put(2, CRATE, resting(5.5, 10.0, 0.5));
    // This one keeps the old colliders in use.
    yard.put(3, CRATE, at(3.0, 11.0, 3.0));
    yard.run(8);
    yard.ground.is_cube = Box::new(|cell| cell.y < if (cell.x, cell.z) == (0, 0) { 7 } else { 10 });
    yard.physics.wake_near(BlockPos::new(0, 7, 0), BlockPos::new(0, 9, 0));
    assert_eq!(yard.tick(), [1, 3]);
    yard.settle();
    assert_eq!(yard.position(1).y, 7000);

    yard.ground.is_cube = Box::new(|cell| cell.y < 14);
    let far = BlockPos::LIMIT;
    yard.physics.wake_near(BlockPos::new(-far, 0, -far), BlockPos::new(far, 13, far));
    yard.settle();
    assert!(yard.bodies.values().all(|body| body.position.y == 14_000), "{:?}", yard.bodies);
}

#[test]
fn nothing_passes_through_a_thin_wall_or_floor() {
    throw_about_in_a_shell(false);
}

#[test]
fn nothing_tumbles_through_a_thin_wall_or_floor() {
    throw_about_in_a_shell(true);
}

fn throw_about_in_a_shell(tumbles: bool) {
    let is_shell = |cell: BlockPos| [cell.x, cell.y - 20, cell.z].iter().any(|n| n.abs() == 6);
    let pebble = Shape::new([1; 3], 0);
    let mut yard = Yard::new(is_shell);
    for id in 0..12 {
        let shape = [CRATE, pebble, Shape { mass_kg: 100_000, ..CRATE }][id as usize % 3];
        yard.put(
            id,
            Shape { tumbles, ..shape },
            facing(id as u16 * 999, at((id % 4) as f64 * 2.0 - 3.0, 20.0, (id / 4) as f64 * 2.0)),
        );
    }
    for tick in 0..400u64 {
        let throw =
            |axis: u64| ((tick * 7919 + axis * 104_729).pow(2) % 2001) as i32 * 1_000_000 - 1_000_000_000;
        yard.physics.push(tick % 12, [0, 1, 2].map(throw));
        yard.tick();
        for Position { x, y, z } in yard.bodies.values().map(|body| body.position) {
            assert!(
                [x, y - 20_000, z].iter().all(|mm| (-5200..6000).contains(mm)),
                "tick {tick}: {x} {y} {z}"
            );
        }
    }
}

#[test]
fn nothing_falls_out_of_the_world() {
    let mut yard = Yard::new(|_| false);
    yard.put(1, CRATE, at(0.0, 30.0, 0.0));
    yard.put(2, CRATE, at(5.0, -9000.0, 0.0));
    yard.put(3, TRUCK, at(15.0, 90.0, 0.0));
    yard.settle();
    assert!(yard.bodies.values().all(|body| body.position.y == 0), "{:?}", yard.bodies);
}

#[test]
fn a_shut_edge_holds_a_crate_and_an_open_one_lets_it_a_little_way_out() {
    let (grid, east) = (HexGrid::new(64), Direction::ALL[0]);
    let shut = Fence::new(grid, Hex::new(0, 0));
    for (fence, limit) in
        [(shut, Fence::SHUT_DEPTH_MM), (shut.with_open(Edges::from_iter([east])), Fence::OPEN_DEPTH_MM)]
    {
        let mut yard = Yard { fence: Some(fence), ..Yard::flat() };
        yard.put(1, CRATE, resting(50.0, 10.0, 0.0));
        yard.physics.push(1, [25_000, 0, 0]);
        yard.settle();
        assert!((limit - 20..=limit).contains(&fence.depth_mm(east, yard.position(1))), "{:?}", yard.bodies);
    }
}

#[test]
fn a_heap_settles_the_same_way_every_time_on_any_thread() {
    fn is_send(_: &impl Send) {}
    let heap = || {
        let mut yard = Yard::new(|cell| cell.y < 10 + (cell.x.abs() + cell.z.abs()) / 3);
        for n in 0..30 {
            yard.put(
                n,
                CRATE,
                facing(n as u16 * 2000, at((n % 3) as f64 * 0.8, 15.0 + n as f64 * 1.1, (n % 4) as f64)),
            );
        }
        is_send(&yard.physics);
        yard.settle();
        yard.bodies
    };
    assert_eq!(heap(), heap());
}
