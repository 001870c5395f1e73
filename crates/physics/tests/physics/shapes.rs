//! Bodies among blocks that are not cubes.

use hexshard_physics::Shape;
use hexshard_world::{BlockPos, Form, Nature, Shape as BlockShape};

use crate::yard::{CRATE, Yard, at, resting};

const PEBBLE: Shape = Shape::new([200; 3], 1);

fn solid(shape: BlockShape, variant: u16) -> Form {
    shape.form(variant, Nature::Solid)
}

#[test]
fn a_body_lands_on_a_blocks_own_boxes_and_falls_through_what_is_not_solid() {
    let stairs = solid(BlockShape::Stairs, 0);
    let cases = [
        (solid(BlockShape::Slab, 0), 0.5, 10_500),
        (solid(BlockShape::Slab, 1), 0.5, 11_000),
        (stairs, 0.2, 10_500),
        (stairs, 0.8, 11_000),
        (solid(BlockShape::Post, 0), 0.5, 11_000),
        (solid(BlockShape::Post, 0), 0.2, 10_000),
        (solid(BlockShape::Panel, 0), 0.5, 10_000),
        (BlockShape::Cube.form(0, Nature::Passable), 0.5, 10_000),
        (BlockShape::Cube.form(0, Nature::Climbable), 0.5, 10_000),
        (Form::WATER, 0.5, 10_000),
    ];
    for (form, x, height_mm) in cases {
        let mut yard = Yard::flat();
        yard.build([-2, 10, -2], [2, 10, 2], form);
        yard.put(1, PEBBLE, at(x, 13.0, 0.5));
        yard.settle();
        assert_eq!(yard.position(1).y, height_mm, "{form:?} at {x}");
    }
}

#[test]
fn a_crate_slides_straight_over_a_floor_of_slabs() {
    let mut yard = Yard::flat();
    yard.build([-2, 10, -3], [30, 10, 3], solid(BlockShape::Slab, 0));
    yard.put(1, CRATE, resting(0.5, 10.5, 0.2));
    yard.physics.push(1, [20_000, 0, 0]);
    yard.settle();
    let end = yard.position(1);
    assert!((15_000..19_000).contains(&end.x) && (end.z - 200).abs() < 300 && end.y == 10_500, "{end:?}");
}

#[test]
fn a_panel_stops_whatever_is_thrown_at_it_at_any_speed() {
    for shape in [CRATE, PEBBLE, Shape { tumbles: true, ..CRATE }, Shape { tumbles: true, ..PEBBLE }] {
        let mut yard = Yard::flat();
        yard.build([5, 10, -8], [5, 25, 40], solid(BlockShape::Panel, 0));
        for n in 0..10 {
            yard.put(n, shape, at(0.17 * n as f64, 12.0, 3.0 * n as f64));
            yard.physics.push(n, [30_000 - 1500 * n as i32, 0, 0]);
        }
        let mut furthest = 0;
        while !yard.tick().is_empty() {
            furthest = yard.bodies.values().fold(furthest, |most, body| most.max(body.position.x));
        }
        assert!((5300..5875).contains(&furthest), "{shape:?} got to {furthest}");
    }
}

#[test]
fn a_crate_is_lifted_onto_a_slab_and_every_body_wakes_when_all_blocks_may_have_changed() {
    let mut yard = Yard::flat();
    (0..20).for_each(|n| yard.put(n, CRATE, resting(2.0 * n as f64 + 0.5, 10.0, 0.5)));
    yard.build([0, 10, 0], [40, 10, 0], solid(BlockShape::Slab, 0));
    yard.settle();
    assert!(yard.bodies.values().all(|body| body.position.y == 10_500), "{:?}", yard.bodies);

    yard.ground.forms.retain(|cell: &BlockPos, _| cell.x > 38);
    yard.physics.wake_all();
    assert!(yard.tick().len() < 20);
    yard.settle();
    assert!(yard.bodies.values().all(|body| body.position.y == 10_000), "{:?}", yard.bodies);
}
