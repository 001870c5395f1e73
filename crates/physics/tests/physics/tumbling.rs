//! Bodies that turn about every axis.

use std::collections::BTreeSet;

use hexshard_physics::Shape;
use hexshard_world::{Body, Form, Terrain};

use crate::yard::{CRATE, Yard, at, facing, resting};

const DIE: Shape = Shape { tumbles: true, ..CRATE };
const PILLAR: Shape = Shape { tumbles: true, ..Shape::new([600, 3000, 600], 200) };

/// How far each of the body's own axes points up, from -1 to 1.
fn upward([x, y, z, w]: [f32; 4]) -> [f32; 3] {
    [2.0 * (x * y + w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z - w * x)]
}

/// Which of its six sides is on top. It must lie flat.
#[track_caller]
fn top_side(rotation: [f32; 4]) -> (usize, bool) {
    let axis = upward(rotation).iter().position(|part| part.abs() > 0.999).expect("it lies flat");
    (axis, upward(rotation)[axis] > 0.0)
}

#[test]
fn thrown_dice_come_to_rest_flat_on_the_ground_with_any_side_up() {
    let mut yard = Yard::flat();
    for n in 0..32 {
        yard.put(n, DIE, facing(n as u16 * 2000, at(0.0, 12.0, 8.0 * n as f64)));
        yard.physics.push(n, [4000 + 200 * n as i32, 6000, 0]);
    }
    yard.settle();
    assert!(yard.bodies.values().all(|body| body.position.y == 10_000), "{:?}", yard.bodies);
    assert_eq!(BTreeSet::from_iter(yard.rotations.values().copied().map(top_side)).len(), 6);
    let lookups = yard.ground.lookups;
    assert_eq!((yard.tick(), yard.ground.lookups), (vec![], lookups));
}

#[test]
fn a_push_topples_a_pillar_away_from_it_and_only_slides_one_that_does_not_tumble() {
    let mut yard = Yard::flat();
    yard.put(1, PILLAR, resting(0.0, 10.0, 0.0));
    yard.put(2, Shape { tumbles: false, ..PILLAR }, resting(0.0, 10.0, 5.0));
    for id in [1, 2] {
        yard.physics.push(id, [3000, 0, 0]);
    }
    yard.settle();
    // What faced the way of the push now faces down. Its middle is half its width above the ground.
    assert_eq!((top_side(yard.rotations[&1]), yard.position(1).y + 1500), ((0, false), 10_300));
    assert_eq!((yard.rotations.get(&2), yard.position(2).y), (None, 10_000));
}

#[test]
fn one_that_overhangs_a_ledge_falls_off_and_a_plank_leans_on_a_wall() {
    let mut yard = Yard::flat();
    yard.build([-3, 10, -3], [-1, 11, 12], Form::CUBE);
    yard.put(1, DIE, at(0.2, 12.0, 0.0));
    yard.put(2, CRATE, at(0.2, 12.0, 3.0));
    yard.put(3, Shape { tumbles: true, ..Shape::new([5000, 200, 1000], 30) }, at(1.5, 12.0, 8.0));
    yard.settle();
    assert_eq!([1, 2].map(|id| yard.position(id).y), [10_000, 12_000]);
    assert!((-0.7..-0.3).contains(&upward(yard.rotations[&3])[0]), "{:?} {:?}", yard.bodies, yard.rotations);
}

#[test]
fn one_that_is_put_back_on_its_side_lies_there_until_its_kind_stops_tumbling() {
    let mut before = Yard::flat();
    before.put(1, PILLAR, facing(3000, resting(0.0, 10.0, 0.0)));
    before.physics.push(1, [3000, 0, 900]);
    before.settle();
    let (body, rotation) = (before.bodies[&1], before.rotations[&1]);

    let mut yard = Yard::flat();
    yard.physics.put(1, PILLAR, body, Some(rotation));
    assert_eq!(yard.tick(), []);
    yard.physics.wake_all();
    yard.settle();
    assert!(yard.position(1).distance_mm(body.position) < 10, "{body:?} {:?}", yard.bodies);
    assert_eq!(top_side(yard.rotations[&1]), top_side(rotation));

    yard.physics.put(1, Shape { tumbles: false, ..PILLAR }, body, Some(rotation));
    yard.settle();
    assert_eq!(yard.position(1).y, 10_000);
}

#[test]
fn a_heap_of_them_settles_above_the_ground_and_the_same_way_every_time() {
    let heap = || -> (Vec<Body>, Vec<[f32; 4]>) {
        let mut yard = Yard::new(|cell| cell.y < 10 + (cell.x.abs() + cell.z.abs()) / 3);
        for n in 0..16 {
            let start = at((n % 3) as f64 * 0.7, 14.0 + n as f64 * 1.2, (n % 4) as f64 * 0.6);
            yard.put(n, DIE, facing(n as u16 * 2000, start));
        }
        yard.settle();
        (yard.bodies.into_values().collect(), yard.rotations.into_values().collect())
    };
    let first = heap();
    assert!(first.0.iter().all(|body| (9980..15_000).contains(&body.position.y)), "{:?}", first.0);
    assert_eq!(first, heap());
}

#[test]
fn boxes_of_any_proportions_that_are_thrown_over_hills_all_come_to_rest_on_them() {
    const SIDES_MM: [u32; 4] = [200, 700, 2000, 6000];
    let terrain = Terrain::Hills { seed: 3 };
    for n in 0..64 {
        let size_mm = [n % 4, n / 4 % 4, n / 16].map(|side| SIDES_MM[side]);
        let (terrain, x) = (terrain.clone(), 37 * n as i32);
        let surface = terrain.surface(x, 0).y;
        let mut yard = Yard::new(move |cell| cell.y < terrain.surface(cell.x, cell.z).y);
        let start = facing(n as u16 * 1000, at(x.into(), (surface + 4).into(), 0.0));
        yard.put(1, Shape { size_mm, ..DIE }, start);
        yard.physics.push(1, [400 * n as i32 - 9000, 3000, 14_000 - 300 * n as i32]);
        yard.settle();
        let middle = yard.position(1).raised(i64::from(size_mm[1]) / 2);
        let is_ground = |rise_mm| (yard.ground.is_cube)(middle.raised(rise_mm).block());
        assert!(!is_ground(0) && is_ground(-5000), "{size_mm:?} rests at {middle:?}");
    }
}
