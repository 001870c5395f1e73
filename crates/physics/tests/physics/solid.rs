//! Solid things: those that the caller moves, and rigid bodies that stop whoever pushes them.

use hexshard_physics::{Physics, Shape};
use hexshard_world::Body;

use crate::yard::{CRATE, Yard, at, resting};

const PLATFORM: Shape = Shape { is_solid: true, ..Shape::new([4000, 1000, 4000], 0) };
const PLAYER: Shape = Shape::new([600, 1800, 600], Physics::WALKER_KG);

/// Moves the platform by `velocity` in each of some ticks.
fn glide(yard: &mut Yard, platform: &mut Body, velocity: [i16; 3], ticks: u32) {
    for _ in 0..ticks {
        let [x, y, z] = velocity.map(i64::from);
        let position = &mut platform.position;
        (position.x, position.y, position.z) = (position.x + x, position.y + y, position.z + z);
        yard.physics.move_kinematic(9, PLATFORM, Body { velocity, ..*platform });
        yard.tick();
    }
}

#[test]
fn a_crate_rests_on_a_platform_rides_with_it_and_falls_when_it_goes() {
    let (mut yard, mut platform) = (Yard::flat(), resting(0.0, 12.0, 0.0));
    yard.physics.move_kinematic(9, PLATFORM, platform);
    yard.put(1, CRATE, at(0.0, 20.0, 0.0));
    yard.settle();
    assert_eq!(yard.position(1).y, 13_000);

    glide(&mut yard, &mut platform, [100, 50, 0], 100);
    yard.settle();
    assert!((yard.position(1).x - 10_000).abs() < 400 && yard.position(1).y == 18_000, "{:?}", yard.bodies);

    yard.physics.move_kinematic(9, PLATFORM, resting(50.0, 12.0, 0.0));
    yard.settle();
    assert!((yard.position(1).x - 10_000).abs() < 400 && yard.position(1).y == 10_000, "{:?}", yard.bodies);
}

#[test]
fn a_platform_stops_a_crate_and_pushes_it_and_costs_nothing_by_itself() {
    let (mut yard, mut platform) = (Yard::flat(), resting(6.0, 10.0, 0.0));
    yard.put(1, CRATE, resting(0.0, 10.0, 0.0));
    yard.put(2, CRATE, resting(6.0, 10.0, 30.0));
    glide(&mut yard, &mut platform, [0, 0, 10], 5);
    assert_eq!(yard.ground.lookups, 0);

    yard.physics.push(1, [25_000, 0, 0]);
    yard.settle();
    assert!((3300..3550).contains(&yard.position(1).x), "{:?}", yard.bodies);
    glide(&mut yard, &mut platform, [-100, 0, 0], 50);
    yard.settle();
    assert!((-2000..-1450).contains(&yard.position(1).x), "{:?}", yard.bodies);
}

#[test]
fn a_platform_that_appears_wakes_what_it_overlaps_and_not_what_lies_on_it() {
    let mut yard = Yard::flat();
    yard.put(1, CRATE, resting(0.0, 11.0, 0.0));
    yard.put(2, CRATE, resting(0.0, 10.0, 2.2));
    yard.physics.move_kinematic(9, PLATFORM, resting(0.0, 10.0, 0.0));
    assert_eq!(yard.tick(), [2]);
    yard.settle();
    assert!(yard.position(2).z > 2450, "{:?}", yard.bodies);
    yard.physics.remove(9);
    yard.settle();
    assert_eq!(yard.position(1).y, 10_000);
}

#[test]
fn a_solid_crate_moves_for_one_who_presses_on_it_and_not_for_one_on_it_beside_it_or_in_the_air() {
    let is_moved = |mass_kg, player: Body| {
        let mut yard = Yard::flat();
        yard.put(1, Shape { is_solid: true, mass_kg, ..CRATE }, resting(0.0, 10.0, 0.0));
        let player = Body { velocity: [220, 0, 0], ..player };
        yard.physics.shove(&player);
        yard.physics.press(PLAYER, &player);
        yard.settle();
        yard.position(1).x != 0
    };
    assert!(is_moved(40, resting(-0.8, 10.0, 0.0)));
    assert!(!is_moved(2000, resting(-0.8, 10.0, 0.0)));
    for player in
        [resting(-0.7, 11.0, 0.0), resting(-0.5, 10.0, 0.8), resting(0.8, 10.0, 0.0), at(-0.8, 10.4, 0.0)]
    {
        assert!(!is_moved(40, player), "{player:?}");
    }
}
