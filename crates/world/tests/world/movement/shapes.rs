use hexshard_world::*;

use super::scene::*;

#[test]
fn a_slab_is_half_a_step_and_a_ledge_is_measured_from_the_feet() {
    let ledge = |scene: Scene| scene.fill(CUBE, 4..=20, 0..=0, WIDE).fill(LOWER_SLAB, 4..=20, 1..=1, WIDE);
    assert_eq!(
        ledge(Scene::player()).fill(LOWER_SLAB, 2..=3, 0..=0, WIDE).heights(AHEAD, 30),
        [0, 500, 1500]
    );
    assert_eq!(ledge(Scene::player()).heights(AHEAD, 30), [0]);
}

#[test]
fn stairs_are_two_half_steps_from_their_foot_and_one_whole_from_behind() {
    for (variant, x, z) in [(0, 2, 0), (1, 0, 2), (2, -2, 0), (3, 0, -2)] {
        let walk = |variant, yaw| {
            let mut scene = Scene::player().fill(solid(Shape::Stairs, variant), x..=x, 0..=0, z..=z);
            scene.heights(Controls { yaw, ..AHEAD }, 10)
        };
        assert_eq!(walk(variant, Yaw(variant << 14)), [0, 500, 1000]);
        assert_eq!(walk((variant + 2) % 4, Yaw(variant << 14)), [0, 1000]);
    }
}

#[test]
fn a_thin_shape_stops_a_body_at_its_own_face() {
    let stops =
        [(Shape::Panel, 0, 3875), (Shape::Panel, 2, 3000), (Shape::Door, 0, 3875), (Shape::Post, 0, 3375)];
    for (shape, variant, face) in stops {
        let mut scene = Scene::player().fill(solid(shape, variant), 3..=3, 0..=1, 0..=0);
        scene.hold(AHEAD, 30);
        assert_eq!(scene.position(), [face - 300, 0, 500], "{shape:?} {variant}");
    }
}

#[test]
fn a_body_walks_through_an_open_door_a_passable_block_and_between_posts() {
    let wall = || Scene::player().fill(CUBE, 3..=3, 0..=3, WIDE);
    let ways = [
        wall().fill(solid(Shape::Door, Shape::OPEN), 3..=3, 0..=1, 0..=0),
        wall().fill(Material { nature: Nature::Passable, ..solid(Shape::Door, 0) }, 3..=3, 0..=1, 0..=0),
        wall().fill(solid(Shape::Post, 0), 3..=3, 0..=1, 0..=1).at(500, 0, 1000),
    ];
    for mut scene in ways {
        assert_eq!(scene.heights(AHEAD, 30), [0]);
        assert!(scene.position()[0] > 6000);
    }
}

#[test]
fn a_fall_at_full_speed_ends_on_a_post_and_a_jump_at_a_slab() {
    let mut falling = Scene::player().fill(solid(Shape::Post, 0), 0..=0, 5..=5, 0..=0).at(500, 50_123, 500);
    falling.hold(IDLE, 80);
    assert_eq!((falling.position(), falling.body.grounded), ([500, 6000, 500], true));
    let heights = Scene::player().fill(UPPER_SLAB, 0..=0, 2..=2, 0..=0).heights(JUMP, 20);
    assert_eq!(heights.iter().max(), Some(&700));
}

#[test]
fn a_slab_that_appears_underfoot_lifts_a_body_onto_it() {
    assert_eq!(Scene::player().fill(LOWER_SLAB, 0..=0, 0..=0, 0..=0).heights(IDLE, 3), [500]);
}

#[test]
fn a_door_that_shuts_on_a_body_lets_it_out_and_does_not_raise_it_through_the_roof() {
    let house =
        Scene::player().fill(solid(Shape::Door, 0), 0..=0, 0..=1, 0..=0).fill(CUBE, WIDE, 2..=2, WIDE);
    let mut scene = house.at(900, 0, 500);
    assert_eq!(scene.heights(IDLE, 5), [0]);
    scene.hold(BACK, 10);
    scene.hold(AHEAD, 20);
    assert_eq!(scene.position(), [575, 0, 500]);
}

#[test]
fn a_walker_passes_the_gaps_that_its_size_allows() {
    let passes = |size_mm| {
        let mut scene = Scene::walker(size_mm).at(-20_000, 0, 500);
        scene = scene.fill(CUBE, 3..=3, 0..=40, WIDE).fill(AIR, 3..=3, 0..=1, 0..=0);
        scene.hold(AHEAD, 150);
        scene.position()[0] > 4000
    };
    assert!(passes([200; 3]) && passes([3000, 2000, 1000]));
    assert!(!passes([1002, 2000, 1002]) && !passes([1000, 2600, 1000]) && !passes([32_000; 3]));
}

#[test]
fn a_mover_fits_where_it_overlaps_nothing() {
    let scene = Scene::player().fill(LOWER_SLAB, 0..=0, 0..=0, 0..=0).obstacle([5000, 0, 0], 0, [1000; 3]);
    let fits = |x, y| scene.mover().fits(Position::new(x, y, 0), &mut scene.fills.clone(), &scene.obstacles);
    assert!(fits(0, 500) && fits(1300, 0) && fits(4200, 0) && fits(5000, 1000) && fits(0, 9000));
    assert!(!fits(0, 499) && !fits(1299, 0) && !fits(4201, 0) && !fits(5000, 999));
}
