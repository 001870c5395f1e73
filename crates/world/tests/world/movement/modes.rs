use hexshard_world::*;

use super::scene::*;

const CREEP: Controls = Controls { crouch: true, ..AHEAD };

/// 1.5 m high, from x = 2 m to 6 m.
fn tunnel() -> Scene {
    Scene::player().fill(UPPER_SLAB, 2..=5, 1..=1, WIDE).fill(CUBE, 2..=5, 2..=3, WIDE)
}

/// 8 m deep with its surface at y = 0, and a bank at x = 4 m.
fn lake() -> Scene {
    Scene::player().fill(WATER, -50..=3, -8..=-1, WIDE).at(500, -4000, 500)
}

/// A wall 6 m high at x = 3 m, with a ladder.
fn tower() -> Scene {
    Scene::player().fill(CUBE, 3..=30, 0..=5, WIDE).fill(LADDER, 2..=2, 0..=5, 0..=0)
}

#[test]
fn a_croucher_is_slow_enters_a_low_tunnel_and_stands_only_once_out_of_it() {
    let mut scene = tunnel();
    assert_eq!((scene.hold(AHEAD, 20), scene.position()[0]), (Stance::Standing, 1700));
    assert_eq!((scene.hold(CREEP, 10), scene.position()[0]), (Stance::Crouching, 2500));
    assert_eq!(scene.hold(Controls { run: true, ..AHEAD }, 40), Stance::Crouching);
    assert_eq!(scene.position(), [5700, 0, 500]);
    assert_eq!((scene.hold(AHEAD, 15), scene.body.velocity), (Stance::Standing, [220, 0, 0]));
}

#[test]
fn a_mode_whose_speed_is_zero_is_off() {
    let modes = Modes { crouch_speed: 0, swim_speed: 0, climb_speed: 0 };
    let ends = [(tunnel(), CREEP, [1700, 0]), (lake(), AHEAD, [3700, -8000]), (tower(), AHEAD, [2700, 0])];
    for (scene, controls, [x, y]) in ends {
        let mut scene = Scene { modes, ..scene };
        assert_eq!((scene.hold(controls, 80), scene.position()), (Stance::Standing, [x, y, 500]));
    }
}

#[test]
fn a_player_who_is_held_still_cannot_creep_away_and_overrides_replace_the_games_settings() {
    let mut scene = Scene::player();
    scene.overrides = MovementOverrides { walk_speed: Some(0), run_speed: Some(0), ..scene.overrides };
    scene.hold(CREEP, 10);
    assert_eq!(scene.position(), [500, 0, 500]);
    scene.overrides = MovementOverrides { jump_speed: Some(200), gravity: Some(10), ..scene.overrides };
    assert_eq!(scene.heights(JUMP, 30).iter().max(), Some(&1900));
}

#[test]
fn a_swimmer_sinks_slowly_dives_and_floats_with_its_eyes_above_the_surface() {
    let mut scene = lake();
    assert_eq!((scene.hold(IDLE, 10), scene.body.velocity), (Stance::Swimming, [0, -25, 0]));
    assert_eq!((scene.hold(CREEP, 10), scene.body.velocity), (Stance::Swimming, [120, -120, 0]));
    scene.hold(JUMP, 60);
    for _ in 0..20 {
        assert_eq!((scene.step(JUMP), scene.position()[1]), (Stance::Swimming, -1201));
    }
    assert!(scene.body.eye().y > 0);
}

#[test]
fn water_breaks_a_fall_and_a_metre_of_it_is_waded() {
    let mut diver = lake().at(500, 40_000, 500);
    diver.hold_until(IDLE, |_, stance| stance == Stance::Swimming);
    diver.hold(IDLE, 10);
    assert!(diver.body.velocity[1] == -25 && diver.position()[1] > -5000, "{:?}", diver.body);
    let mut wader = Scene::player().fill(WATER, WIDE, 0..=0, WIDE);
    assert_eq!((wader.hold(AHEAD, 10), wader.body.velocity), (Stance::Standing, [220, 0, 0]));
}

#[test]
fn a_swimmer_climbs_a_bank_that_is_up_to_a_block_above_the_water() {
    let swim_at = |mut scene: Scene| {
        scene.hold_until(JUMP, |body, _| body.position.y == -1201);
        scene.hold(Controls { jump: true, ..AHEAD }, 40);
        scene.hold(AHEAD, 20);
        (scene.position()[0] > 5000 && scene.body.grounded).then_some(scene.position()[1])
    };
    let raised = || lake().fill(CUBE, 4..=50, 0..=0, WIDE);
    assert_eq!(swim_at(lake()), Some(0));
    assert_eq!(swim_at(raised()), Some(1000));
    assert_eq!(swim_at(raised().fill(LOWER_SLAB, 4..=50, 1..=1, WIDE)), None);
}

#[test]
fn a_climber_goes_up_holds_on_goes_down_and_steps_off_at_the_top() {
    let mut scene = tower();
    assert_eq!((scene.hold(AHEAD, 25), scene.body.velocity), (Stance::Climbing, [0, 150, 0]));
    let height = scene.position()[1];
    assert_eq!((scene.heights(IDLE, 20), scene.step(IDLE)), (vec![height], Stance::Climbing));
    assert_eq!((scene.hold(JUMP, 2), scene.position()[1]), (Stance::Climbing, height + 300));
    assert_eq!((scene.hold(CROUCH, 3), scene.position()[1]), (Stance::Climbing, height - 150));
    scene.hold(CROUCH, 30);
    assert_eq!((scene.step(IDLE), scene.position()[1]), (Stance::Standing, 0));
    assert_eq!((scene.hold(AHEAD, 60), scene.position()[1]), (Stance::Standing, 6000));
    assert!(scene.body.grounded && scene.position()[0] > 5000);
}

#[test]
fn a_ladder_catches_a_fall_and_backing_off_it_lets_go() {
    let mut scene = tower().at(2500, 30_000, 500);
    assert_eq!(scene.hold(IDLE, 60), Stance::Climbing);
    assert!((5000..6000).contains(&scene.position()[1]));
    assert_eq!((scene.hold(BACK, 30), scene.position()[1]), (Stance::Standing, 0));
}

#[test]
fn an_impulse_throws_a_body_whatever_it_holds() {
    let thrown_mm = |impulse, controls| {
        let mut scene = Scene::player();
        scene.body.add_impulse(impulse);
        let mut distance_after_step = |_| {
            scene.step(controls);
            scene.position()[0] - 500
        };
        (0..40).map(&mut distance_after_step).max().unwrap()
    };
    for controls in [IDLE, Controls { run: true, ..BACK }, Controls { jump: true, ..BACK }, CROUCH] {
        assert!(thrown_mm([400, 0, 0], controls) > 1500, "{controls:?}");
        assert!(thrown_mm([900, 0, 0], controls) > 5000, "{controls:?}");
    }
}

#[test]
fn an_impulse_adds_to_the_velocity_within_the_limit_and_outlasts_a_jump() {
    let mut body = Body { velocity: [100, -50, -800], ..Body::default() };
    body.add_impulse([20, 30, i16::MIN]);
    assert_eq!(body.velocity, [120, -20, -900]);
    let mut scene = Scene::player();
    scene.body.add_impulse([0; 3]);
    assert_eq!(scene.body, Scene::player().body);
    scene.body.add_impulse([0, i16::MAX, 0]);
    assert_eq!(scene.heights(JUMP, 20).iter().max(), Some(&6300));
}
