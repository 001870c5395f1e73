use hexshard_world::*;

use super::scene::*;

#[test]
fn an_obstacle_stops_a_body_at_the_side_that_its_yaw_turns_to_it() {
    for (yaw, face) in [(0, 7600), (16_384, 8800), (32_768, 7600)] {
        let mut scene = Scene::player().obstacle([10_000, 0, 500], yaw, TRUCK_MM);
        scene.hold(AHEAD, 60);
        assert_eq!(scene.position(), [face - 300, 0, 500]);
    }
}

#[test]
fn a_large_obstacle_is_near_as_far_as_its_box_reaches() {
    let hall = Obstacle { position: Position::default(), yaw: Yaw(0), size_mm: [32_000, 20_000, 2000] };
    let is_near = |x, y| hall.is_near(Position::new(x, y, 0), Body::SIZE_MM);
    assert!(is_near(-24_000, 0) && is_near(0, 28_000));
    assert!(!is_near(-26_000, 0) && !is_near(0, 29_000));
}

#[test]
fn a_body_lands_on_a_tall_obstacle_and_steps_onto_a_low_one() {
    let mut scene = Scene::player().obstacle([500, 0, 500], 5000, TRUCK_MM).at(500, 30_000, 500);
    scene.hold(IDLE, 60);
    assert_eq!((scene.position(), scene.body.grounded), ([500, 2400, 500], true));
    assert_eq!(
        Scene::player().obstacle([4000, 0, 500], 5000, [4000, 730, 4000]).heights(AHEAD, 15),
        [0, 730]
    );
}

#[test]
fn a_body_slides_along_a_slanted_face() {
    for (yaw, least_mm) in [(200, 12_000), (2000, 12_000), (8192, 4000), (57_344, 4000)] {
        let mut scene = Scene::player().obstacle([50_000, 0, 500], yaw, [200_000, 3000, 400]);
        scene.hold_until(AHEAD, |body, _| body.velocity[2] != 0);
        let from = scene.body.position;
        scene.hold(AHEAD, 60);
        let (dx, dz) = (scene.position()[0] - from.x, scene.position()[2] - from.z);
        assert!(Yaw(yaw).project(dx, dz) > least_mm, "{yaw}: {dx} {dz}");
        assert!(Yaw(yaw).project(dz, -dx).abs() < 100, "{yaw}: {dx} {dz}");
    }
}

#[test]
fn a_body_walks_out_of_an_obstacle_that_came_onto_it_and_not_back_in() {
    let mut scene = Scene::player().obstacle([500, 0, 500], 0, TRUCK_MM).fill(CUBE, 1..=1, 0..=5, WIDE);
    scene.hold(IDLE, 5);
    assert_eq!(scene.position(), [500, 0, 500]);
    scene.hold(AHEAD, 10);
    assert_eq!(scene.position(), [700, 0, 500]);
    scene.hold(BACK, 30);
    scene.hold(AHEAD, 40);
    assert_eq!(scene.position(), [-2200, 0, 500]);
}

#[test]
fn a_rising_obstacle_lifts_a_body_as_far_as_the_roof_and_never_through_it() {
    let lift = Scene::player().obstacle([500, -1000, 500], 0, [2000, 1000, 2000]);
    let mut scene = lift.fill(CUBE, WIDE, 5..=5, WIDE);
    let mut heights = Vec::new();
    for _ in 0..80 {
        scene.obstacles[0].position.y += 100;
        scene.step(IDLE);
        heights.push(scene.position()[1]);
    }
    assert_eq!((heights[9], heights.iter().max(), heights[79]), (1000, Some(&3200), 0));
}

#[test]
fn an_obstacle_does_not_make_a_croucher_stand_up_into_the_roof() {
    let crawlway = Scene::player().fill(LOWER_SLAB, WIDE, 0..=0, WIDE).fill(CUBE, WIDE, 2..=2, WIDE);
    let mut scene = crawlway.at(500, 500, 500).obstacle([500, 500, 500], 0, [1400; 3]);
    assert_eq!((scene.hold(IDLE, 5), scene.position()), (Stance::Crouching, [500, 500, 500]));
}

#[test]
fn two_solid_walkers_in_one_place_do_not_lift_each_other() {
    let mut scene = Scene::walker([800; 3]).obstacle([500, 0, 500], 0, [800; 3]);
    assert_eq!(scene.heights(IDLE, 5), [0]);
}
