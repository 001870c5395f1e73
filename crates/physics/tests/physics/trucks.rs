//! Trucks that the movement step drives among the engine's bodies, and that the engine moves when nobody does.

use hexshard_physics::Shape;
use hexshard_world::{BlockPos, Controls, Position, Terrain};

use crate::yard::{CRATE, TRUCK, Yard, facing, resting};

fn holding(forward: i8, right: i8) -> Controls {
    Controls { forward, right, ..Controls::default() }
}

fn driving(mut yard: Yard, controls: Controls) -> Yard {
    yard.put(1, TRUCK, resting(0.0, 10.0, 0.0));
    yard.drivers.insert(1, controls);
    yard
}

fn slope(run: i32) -> impl Fn(BlockPos) -> bool {
    move |cell| cell.y < 10 + (cell.x - 20).max(0) / run
}

#[test]
fn a_truck_reaches_its_top_speed_and_brakes_sooner_than_it_rolls_to_a_stop() {
    let stopping_mm = |brake| {
        let mut yard = driving(Yard::flat(), holding(127, 0));
        yard.run(60);
        assert_eq!(yard.bodies[&1].velocity, [600, 0, 0]);
        let from = yard.position(1).x;
        yard.drivers.insert(1, Controls { jump: brake, ..Controls::default() });
        yard.settle();
        yard.position(1).x - from
    };
    assert!((3000..6000).contains(&stopping_mm(true)) && (12_000..16_000).contains(&stopping_mm(false)));
}

#[test]
fn the_wheel_turns_it_to_the_right_and_only_while_it_rolls() {
    let mut yard = driving(Yard::flat(), holding(0, 127));
    assert_eq!(yard.tick(), []);
    yard.drivers.insert(1, holding(127, 127));
    yard.run(30);
    let truck = yard.bodies[&1];
    assert!((10_000..20_000).contains(&truck.yaw.0) && truck.position.z > 3000, "{truck:?}");
}

#[test]
fn it_climbs_steps_at_speed_and_stays_where_it_stops_on_them() {
    for run in [1, 2, 5] {
        let mut yard = driving(Yard::new(slope(run)), holding(127, 0));
        yard.run(120);
        assert!(yard.position(1).x > 55_000, "a step every {run} m: {:?}", yard.bodies);
        yard.drivers.insert(1, Controls::default());
        yard.settle();
        let Position { x, y, .. } = yard.position(1);
        assert_eq!(y / 1000, 10 + ((x + 2399) / 1000 - 20) / i64::from(run));
    }
}

#[test]
fn it_crosses_hills_in_any_direction() {
    for n in 0..8 {
        let terrain = Terrain::Hills { seed: n };
        let start = terrain.surface(0, 0).y + 1;
        let mut yard = Yard::new(move |cell| cell.y < terrain.surface(cell.x, cell.z).y);
        yard.put(1, TRUCK, facing(n as u16 * 7500, resting(0.0, start.into(), 0.0)));
        yard.drivers.insert(1, holding(127, 0));
        yard.run(400);
        let end = Position { y: 0, ..yard.position(1) };
        assert!(end.distance_mm(Position::default()) > 220_000, "seed {n}: {:?}", yard.bodies);
    }
}

#[test]
fn a_wall_of_two_blocks_stops_it_and_it_backs_away() {
    let mut yard = driving(Yard::new(|cell| cell.y < if cell.x == 30 { 12 } else { 10 }), holding(127, 0));
    yard.run(150);
    assert!(yard.position(1).distance_mm(Position::new(27_600, 10_000, 0)) < 100, "{:?}", yard.bodies);
    yard.drivers.insert(1, holding(-127, 0));
    yard.run(40);
    assert_eq!(yard.bodies[&1].velocity, [-240, 0, 0]);
}

#[test]
fn it_pushes_a_crate_and_cannot_crush_it_through_a_wall() {
    let mut yard = driving(Yard::new(|cell| cell.y < if cell.x == 30 { 20 } else { 10 }), holding(127, 0));
    yard.put(2, CRATE, resting(8.0, 10.0, 0.0));
    yard.run(120);
    yard.drivers.insert(1, holding(-127, 0));
    yard.run(20);
    yard.drivers.insert(1, Controls::default());
    yard.settle();
    assert!((28_000..29_600).contains(&yard.position(2).x), "{:?}", yard.bodies);
}

#[test]
fn it_drives_on_unchanged_in_the_next_zone() {
    let mut here = driving(Yard::new(slope(4)), holding(127, 10));
    here.run(75);
    let mut there = Yard::around(Position::new(3_000_000, 0, 500_000), slope(4));
    there.put(1, TRUCK, here.bodies[&1]);
    there.drivers.insert(1, holding(127, 10));
    for _ in 0..5 {
        here.tick();
        there.tick();
        assert_eq!(here.bodies, there.bodies);
    }
    assert!(there.bodies[&1].velocity[0] > 500);
}

#[test]
fn a_crate_does_not_slow_it() {
    let [mut alone, mut yard] = [(); 2].map(|()| driving(Yard::flat(), holding(127, 0)));
    yard.put(2, CRATE, resting(20.0, 10.0, 0.0));
    alone.run(80);
    yard.run(80);
    assert_eq!((yard.bodies[&1], yard.jolts), (alone.bodies[&1], 0));
    assert!(yard.position(2).x > yard.position(1).x + 2700, "{:?}", yard.bodies);
}

#[test]
fn it_shunts_a_parked_truck_and_is_stopped_by_something_far_heavier() {
    let meet = |other: Shape| {
        let mut yard = driving(Yard::flat(), holding(127, 0));
        yard.put(2, other, resting(30.0, 10.0, 0.0));
        for _ in 0..120 {
            yard.tick();
            assert!(yard.position(2).x - yard.position(1).x > 4000, "{:?}", yard.bodies);
        }
        yard.position(2).x
    };
    assert!(meet(TRUCK) > 45_000);
    assert!(meet(Shape::new(TRUCK.size_mm, 1_000_000)) < 30_500);
}

#[test]
fn two_that_are_driven_head_on_do_not_pass_through_each_other() {
    let mut yard = driving(Yard::flat(), holding(127, 0));
    yard.put(2, TRUCK, facing(32_768, resting(40.0, 10.0, 0.0)));
    yard.drivers.insert(2, holding(127, 0));
    for _ in 0..150 {
        yard.tick();
        assert!(yard.position(2).x - yard.position(1).x > 3000, "{:?}", yard.bodies);
    }
    assert!((4400..5200).contains(&(yard.position(2).x - yard.position(1).x)), "{:?}", yard.bodies);
}

#[test]
fn it_rolls_on_when_its_driver_gets_out_and_stays_on_a_slope() {
    let mut yard = driving(Yard::flat(), holding(127, 0));
    yard.run(60);
    let from = yard.position(1).x;
    yard.leave(1);
    yard.tick();
    assert!((580..600).contains(&yard.bodies[&1].velocity[0]), "{:?}", yard.bodies);
    yard.settle();
    assert!((12_000..16_000).contains(&(yard.position(1).x - from)), "{:?}", yard.bodies);

    let mut yard = driving(Yard::new(slope(2)), holding(127, 0));
    yard.run(90);
    let from = yard.position(1);
    yard.leave(1);
    yard.settle();
    assert!(from.y > 15_000 && yard.position(1).y == from.y && yard.position(1).distance_mm(from) < 2100);
}
