use hexshard_world::*;

use super::scene::*;

const FULL_RIGHT: Controls = Controls { right: 127, ..AHEAD };

#[test]
fn a_mount_faces_its_riders_yaw_walks_at_half_its_speed_and_jumps() {
    let mut horse = Scene::horse();
    let south = Controls { yaw: Yaw(16_384), ..AHEAD };
    horse.hold(south, 10);
    assert_eq!((horse.body.velocity, horse.body.yaw), ([0, 0, 250], south.yaw));
    horse.hold(Controls { run: true, crouch: true, ..south }, 10);
    assert_eq!(horse.body.velocity, [0, 0, 500]);
    assert_eq!(horse.heights(JUMP, 14).iter().max(), Some(&1400));
}

#[test]
fn a_mount_is_too_big_for_a_doorway_and_climbs_no_ladder() {
    let wall = || Scene::horse().fill(CUBE, 3..=3, 0..=9, WIDE);
    for mut horse in [wall().fill(AIR, 3..=3, 0..=1, 0..=0), wall().fill(LADDER, 2..=2, 0..=9, WIDE)] {
        horse.hold(AHEAD, 30);
        assert_eq!(horse.position(), [2400, 0, 500]);
    }
}

#[test]
fn a_seat_turns_with_its_body() {
    let seat = |yaw| Scene::truck().at(10, 20, 30).facing(yaw).body.seat([700, 1000, -500]);
    assert_eq!(seat(0), Position::new(710, 1020, -470));
    assert_eq!(seat(16_384), Position::new(510, 1020, 730));
}

#[test]
fn a_truck_reaches_its_top_speed_at_any_yaw_and_brakes_sooner_than_it_rolls_to_a_stop() {
    for yaw in (0..=u16::MAX).step_by(4999) {
        let stopping_mm = |controls| {
            let mut truck = Scene::truck().facing(yaw);
            truck.hold(AHEAD, 36);
            let [x, _, z] = truck.body.velocity.map(f64::from);
            assert!((599.0..=601.0).contains(&x.hypot(z)));
            let from = truck.body.position;
            truck.hold(controls, 60);
            assert_eq!((truck.body.velocity, truck.body.yaw), ([0; 3], Yaw(yaw)));
            truck.body.position.distance_mm(from)
        };
        assert!((3000..6000).contains(&stopping_mm(JUMP)) && (12_000..16_000).contains(&stopping_mm(IDLE)));
    }
}

#[test]
fn the_wheel_turns_a_truck_only_while_it_rolls_and_the_other_way_in_reverse() {
    let mut truck = Scene::truck();
    truck.hold(Controls { right: 127, yaw: Yaw(9000), ..IDLE }, 5);
    assert_eq!(truck.body, Scene::truck().body);
    truck.hold(FULL_RIGHT, 30);
    assert!((10_000..20_000).contains(&truck.body.yaw.0) && truck.position()[2] > 3000, "{:?}", truck.body);
    let mut reversing = Scene::truck();
    reversing.hold(Controls { right: 127, ..BACK }, 30);
    assert!(reversing.body.yaw.0 > 50_000);
}

#[test]
fn a_truck_climbs_steps_at_speed_and_stays_where_it_stops_on_them() {
    for (run, speed) in [(1, 600), (2, 600), (5, 600), (1, 1500)] {
        let mut truck = Scene { drive: Some(Drive::Vehicle { speed }), ..Scene::truck() };
        for step in 1..300 / run {
            truck = truck.fill(CUBE, 20 + step * run..=500, step - 1..=step - 1, WIDE);
        }
        truck.hold(AHEAD, 120);
        assert_eq!(truck.body.velocity[0], speed as i16);
        assert!(truck.position()[0] > 55_000);
        truck.hold(IDLE, 140);
        let [x, y, _] = truck.position();
        assert_eq!((y, truck.body.velocity), (((x + 2399) / 1000 - 20) / i64::from(run) * 1000, [0; 3]));
    }
}

#[test]
fn a_truck_crosses_hills_in_any_direction() {
    for seed in 0..8 {
        let terrain = Terrain::Hills { seed };
        let mut land = |cell: BlockPos| cell.y < terrain.surface(cell.x, cell.z).y;
        let start = Body::standing_in(terrain.surface(0, 0));
        let mut body = Body { yaw: Yaw(seed as u16 * 7500), ..start };
        for _ in 0..400 {
            let (drive, movement) = (Drive::Vehicle { speed: 600 }, Movement::default());
            drive.step(TRUCK_MM, movement, Modes::default(), &mut body, AHEAD, None, &mut land, &[]);
        }
        let distance_mm = Position { y: start.position.y, ..body.position }.distance_mm(start.position);
        assert!(distance_mm > 220_000, "seed {seed}: {body:?}");
    }
}

#[test]
fn a_wall_of_two_blocks_stops_a_trucks_nose_and_its_tail() {
    let mut truck =
        Scene::truck().fill(CUBE, 30..=30, 0..=1, WIDE).fill(CUBE, 9..=9, 0..=1, WIDE).at(15_000, 0, 0);
    truck.hold(AHEAD, 60);
    assert_eq!(truck.position(), [27_600, 0, 0]);
    truck.hold(BACK, 40);
    assert_eq!(truck.body.velocity, [-240, 0, 0]);
    truck.hold(BACK, 60);
    assert_eq!(truck.position(), [12_400, 0, 0]);
}

#[test]
fn a_post_and_another_truck_stop_a_truck() {
    let post = Scene::truck().fill(solid(Shape::Post, 0), 20..=20, 0..=1, 1..=1);
    let parked = Scene::truck().obstacle([21_575, 0, 0], 16_384, TRUCK_MM);
    for mut truck in [post, parked] {
        truck.hold(AHEAD, 80);
        assert_eq!(truck.position(), [17_975, 0, 500]);
    }
}

#[test]
fn a_truck_scrapes_along_a_wall_and_can_steer_away_from_it() {
    let beside = || Scene::truck().fill(CUBE, WIDE, 0..=3, -5..=-1).at(0, 0, 1200);
    let mut scraping = beside().at(0, 0, 3000).facing(64_000);
    scraping.hold(AHEAD, 100);
    assert!(scraping.position()[0] > 40_000 && scraping.position()[2] < 1600, "{:?}", scraping.body);
    let mut leaving = beside();
    leaving.hold(FULL_RIGHT, 30);
    assert!(leaving.body.yaw.0 > 10_000 && leaving.position()[2] > 5000, "{:?}", leaving.body);
}

#[test]
fn a_truck_in_the_air_answers_no_controls() {
    let mut truck = Scene::truck().at(0, 20_000, 0);
    truck.body = Body { velocity: [300, 0, 0], grounded: false, ..truck.body };
    truck.hold(Controls { jump: true, ..FULL_RIGHT }, 10);
    assert_eq!((truck.body.velocity, truck.body.yaw), ([300, -600, 0], Yaw(0)));
}

#[test]
fn a_truck_that_is_slightly_in_a_block_comes_out_the_near_way_and_a_buried_one_rises() {
    let yard = || Scene::truck().fill(CUBE, 30..=30, 0..=9, WIDE);
    for (start, end) in [([27_640, 0], [27_590, 0]), ([0, -30], [0, 0]), ([0, -5000], [0, 0])] {
        let mut truck = yard().at(start[0], start[1], 0);
        truck.hold(IDLE, 10);
        assert_eq!(truck.position(), [end[0], end[1], 0]);
    }
}

#[test]
fn a_truck_keeps_its_whole_length_within_an_owned_zone() {
    let mut truck = Scene::truck().at(5000, 0, 5000);
    truck.movement.bounds = Some([20, 10, 20]);
    truck.hold(AHEAD, 80);
    assert_eq!(truck.position(), [17_600, 0, 5000]);
}
