//! The vectors that hold other languages' ports to every mode of the step.

use hexshard_world::*;
use serde_json::{Value, json};

use super::scene::*;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/movement-modes.json");
const SHAPES: [Shape; 6] = [Shape::Cube, Shape::Slab, Shape::Stairs, Shape::Panel, Shape::Door, Shape::Post];

#[derive(Clone)]
struct Run {
    name: String,
    scene: Scene,
    /// Each with the impulse that comes before it.
    inputs: Vec<(Controls, Option<[i16; 3]>)>,
}

impl Run {
    fn new(name: impl Into<String>, scene: Scene) -> Self {
        Self { name: name.into(), scene, inputs: Vec::new() }
    }

    fn hold(mut self, controls: Controls, steps: usize) -> Self {
        self.inputs.extend(std::iter::repeat_n((controls, None), steps));
        self
    }

    fn throw(mut self, impulse: [i16; 3], controls: Controls, steps: usize) -> Self {
        self.inputs.push((controls, Some(impulse)));
        self.hold(controls, steps)
    }

    fn restless(name: &str, scene: Scene, seed: u64, blocks: usize) -> Self {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (mut run, mut controls) = (Self::new(name, cluttered(scene, random, blocks)), AHEAD);
        for _ in 0..100 {
            let impulse = fidget(&mut controls, random);
            run.inputs.push((controls, impulse));
        }
        run
    }

    fn path(&self) -> Vec<(Body, Stance)> {
        let mut scene = self.scene.clone();
        let step = |&(controls, impulse): &(Controls, Option<[i16; 3]>)| {
            if let Some(impulse) = impulse {
                scene.body.add_impulse(impulse);
            }
            let stance = scene.step(controls);
            (scene.body, stance)
        };
        self.inputs.iter().map(step).collect()
    }

    fn to_json(&self) -> Value {
        let steps = self.inputs.iter().zip(self.path()).map(|((controls, impulse), (body, stance))| {
            let Controls { forward, right, yaw, jump, run, lift, crouch, .. } = controls;
            let controls = json!([forward, right, yaw, jump, run, lift, crouch]);
            json!([controls, impulse, body.position, body.velocity, body.yaw, body.grounded, stance])
        });
        json!({"name": self.name, "scene": self.scene, "steps": steps.collect::<Vec<_>>()})
    }
}

fn variants() -> impl Iterator<Item = Material> {
    SHAPES.into_iter().flat_map(|shape| (0..shape.variants()).map(move |variant| solid(shape, variant)))
}

/// A run into a field of the block, nearly the way that it faces: up slabs and stairs, and against any other shape.
fn meeting(material: Material) -> Run {
    let Material { shape, variant, .. } = material;
    let top = if matches!(shape, Shape::Slab | Shape::Stairs) { 0 } else { 1 };
    let scene = Scene::player().fill(material, WIDE, 0..=top, WIDE).fill(AIR, 0..=0, 0..=top, 0..=0);
    let facing = (variant + variant / Shape::OPEN) % 4;
    let slanted = Controls { yaw: Yaw((facing << 14) + 2000), run: true, ..AHEAD };
    Run::new(format!("{shape:?} {variant}").to_lowercase(), scene).hold(slanted, 10)
}

fn player_runs() -> Vec<Run> {
    let (creep, swim) = (Controls { crouch: true, ..AHEAD }, Controls { jump: true, ..AHEAD });
    let tunnel = Scene::player().fill(UPPER_SLAB, 1..=1, 1..=2, WIDE);
    let lake = || Scene::player().fill(WATER, -9..=3, -5..=-1, WIDE).at(500, 3000, 500);
    let tower = Scene::player().fill(CUBE, 2..=9, 0..=3, WIDE).fill(LADDER, 1..=1, 0..=3, 0..=0);
    let yard = Scene::player().obstacle([2000, 0, 500], 3000, [1501, 701, 2001]).obstacle(
        [7000, 0, 0],
        9000,
        TRUCK_MM,
    );
    let inside =
        Scene::player().obstacle([0, 0, 0], 700, TRUCK_MM).obstacle([0, -900, 0], 0, [9000, 1000, 9000]);
    let doorway = Scene::player().fill(solid(Shape::Door, 0), 0..=0, 0..=1, 0..=0).at(900, 0, 500);
    let overrides = MovementOverrides {
        walk_speed: Some(90),
        run_speed: Some(2000),
        jump_speed: Some(200),
        gravity: Some(10),
    };
    let mut outside = Scene::player().at(-40_000, 0, 500);
    outside.movement.bounds = Some([8, 8, 8]);
    let mut flier = Scene::player().fill(WATER, WIDE, 1..=1, WIDE).fill(LADDER, 1..=1, 0..=3, WIDE);
    (flier.movement.flight, flier.movement.bounds) = (true, Some([9, 2, 9]));
    vec![
        Run::new("crouch", tunnel).hold(AHEAD, 3).hold(creep, 4).hold(JUMP, 3).hold(AHEAD, 22),
        Run::new("swim", lake())
            .hold(IDLE, 22)
            .hold(CROUCH, 6)
            .hold(Controls { crouch: true, ..JUMP }, 4)
            .hold(JUMP, 30),
        Run::new("bank", lake().fill(CUBE, 4..=9, 0..=0, WIDE).at(3000, -1500, 500)).hold(swim, 18),
        Run::new("climb", tower)
            .hold(AHEAD, 10)
            .hold(IDLE, 3)
            .hold(CROUCH, 12)
            .hold(JUMP, 3)
            .throw([0, 500, 0], IDLE, 7)
            .hold(AHEAD, 12),
        Run::new("obstacles", yard).hold(AHEAD, 50),
        Run::new("inside obstacles", inside).hold(AHEAD, 16).hold(BACK, 12),
        Run::new("lifted", Scene::player().fill(LOWER_SLAB, 0..=0, 0..=0, 0..=0)).hold(AHEAD, 8),
        Run::new("inside a door", doorway).hold(BACK, 5).hold(AHEAD, 10),
        Run::new("impulses", Scene::player().fill(solid(Shape::Panel, 0), 4..=4, 0..=9, WIDE))
            .throw([300, 0, -70], BACK, 8)
            .throw([0, -200, 100], IDLE, 2)
            .throw([i16::MAX, 600, 0], swim, 20),
        Run::new("overrides", Scene { overrides, ..Scene::player() })
            .hold(AHEAD, 3)
            .hold(Controls { run: true, ..AHEAD }, 10)
            .hold(JUMP, 8),
        Run::new("flight", flier)
            .hold(Controls { lift: Some(100), ..creep }, 14)
            .hold(Controls { lift: Some(-128), run: true, ..IDLE }, 8),
        Run::new("outside the bounds", outside).hold(AHEAD, 6),
    ]
}

fn driven_runs() -> Vec<Run> {
    let (left, right) = (Controls { right: -128, ..AHEAD }, Controls { right: 90, ..AHEAD });
    let gallop = Controls { yaw: Yaw(2000), run: true, ..AHEAD };
    let ramp = |scene| (0..5).fold(scene, |scene: Scene, y| scene.fill(CUBE, 6 + y..=12, y..=y, WIDE));
    let racer =
        Scene { drive: Some(Drive::Vehicle { speed: 3000 }), ..ramp(Scene::truck()).at(-52_000, 0, 0) };
    let alley = Scene::truck().fill(CUBE, WIDE, 0..=3, -1..=-1).fill(CUBE, 8..=8, 0..=1, WIDE).at(0, 0, 1160);
    let mut garage = Scene::truck().at(5000, -3000, 5000);
    garage.movement.bounds = Some([12, 9, 9]);
    vec![
        Run::new("mount", ramp(Scene::horse())).hold(AHEAD, 6).hold(gallop, 20).hold(JUMP, 6),
        Run::new("vehicle", Scene::truck())
            .hold(right, 30)
            .hold(left, 12)
            .hold(IDLE, 5)
            .hold(JUMP, 5)
            .hold(Controls { right: 50, ..BACK }, 25),
        Run::new("vehicle on a ramp", racer).hold(AHEAD, 85).hold(right, 15),
        Run::new("vehicle by walls", alley).hold(right, 40).hold(BACK, 5),
        Run::new("vehicle in bounds", garage).hold(right, 45),
    ]
}

fn restless_runs() -> Vec<Run> {
    let far = FencedHex { radius: 32, hex: Hex::new(900_000, -400_000), open_edges: 0b1 };
    let centre = HexGrid::new(far.radius).centre(far.hex);
    let fenced = |scene| Scene { fence: Some(far), ..scene }.at(centre.x + 24_000, 0, centre.z + 14_000);
    let mut in_zone = Scene::player().at(4000, 0, 4000);
    in_zone.movement.bounds = Some([9, 4, 9]);
    vec![
        Run::restless("restless player", fenced(Scene::player()), 1, 60),
        Run::restless("restless player in bounds", in_zone, 2, 60),
        Run::restless("restless small walker", Scene::walker([301, 250, 450]), 3, 60),
        Run::restless("restless large walker", Scene::walker([3001, 4000, 3500]), 4, 24),
        Run::restless("restless mount", fenced(Scene::horse()), 5, 40),
        Run::restless("restless vehicle", fenced(Scene::truck()), 6, 16),
    ]
}

fn runs() -> Vec<Run> {
    variants().map(meeting).chain(player_runs()).chain(driven_runs()).chain(restless_runs()).collect()
}

#[test]
fn every_mode_matches_its_vectors() {
    let shapes = variants().map(|Material { shape, variant, nature }| {
        json!({"shape": shape, "variant": variant, "boxes": shape.form(variant, nature).solid_boxes().collect::<Vec<_>>()})
    });
    let seats = (0..=u16::MAX).step_by(9001).map(|yaw| {
        let (body, seat_mm) = (Scene::truck().at(-70_001, 12, 5003).facing(yaw).body, [-1201, 1000, 503]);
        json!({"body": body, "seat_mm": seat_mm, "position": body.seat(seat_mm)})
    });
    let legend = json!({
        "scene": "Cells below y = 0 are cubes, and a later fill replaces an earlier one. With no size_mm it is a player.",
        "step": "[[forward, right, yaw, jump, run, lift, crouch], impulse before it, position, velocity, yaw, grounded, stance]",
    });
    let section = |key: &str, items: Vec<Value>| {
        let lines: Vec<_> = items.iter().map(|item| format!("    {item}")).collect();
        format!("  \"{key}\": [\n{}\n  ]", lines.join(",\n"))
    };
    let sections = [
        section("legend", vec![legend]),
        section("shapes", shapes.collect()),
        section("seats", seats.collect()),
        section("runs", runs().iter().map(Run::to_json).collect()),
    ];
    let text = format!("{{\n{}\n}}\n", sections.join(",\n"));
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        std::fs::write(FIXTURE, &text).unwrap();
    }
    let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    assert!(
        parsed(&std::fs::read_to_string(FIXTURE).unwrap()) == parsed(&text),
        "{FIXTURE} no longer matches the code"
    );
}

/// So a port that lacks a feature, or mistakes it for another, cannot pass.
#[test]
fn the_vectors_depend_on_every_feature() {
    let runs = runs();
    let matters = |change: &dyn Fn(&mut Run)| {
        runs.iter().any(|run| {
            let mut changed = run.clone();
            change(&mut changed);
            changed.path() != run.path()
        })
    };
    for material in variants().chain([WATER, LADDER]) {
        for mistaken in [AIR, CUBE].into_iter().filter(|&other| other != material) {
            let replace = |run: &mut Run| {
                for fill in run.scene.fills.0.iter_mut().filter(|fill| fill.material == material) {
                    fill.material = mistaken;
                }
            };
            assert!(matters(&replace), "{material:?} as {mistaken:?}");
        }
    }
    type Removal = fn(&mut Run);
    let removals: [(&str, Removal); 16] = [
        ("crouching", |run| run.scene.modes.crouch_speed = 0),
        ("swimming", |run| run.scene.modes.swim_speed = 0),
        ("climbing", |run| run.scene.modes.climb_speed = 0),
        ("obstacles", |run| run.scene.obstacles.clear()),
        ("obstacles' yaw", |run| run.scene.obstacles.iter_mut().for_each(|it| it.yaw = Yaw(0))),
        ("impulses", |run| run.inputs.iter_mut().for_each(|input| input.1 = None)),
        ("walk override", |run| run.scene.overrides.walk_speed = None),
        ("run override", |run| run.scene.overrides.run_speed = None),
        ("jump override", |run| run.scene.overrides.jump_speed = None),
        ("gravity override", |run| run.scene.overrides.gravity = None),
        ("walkers' sizes", |run| run.scene.size_mm = run.scene.drive.and(run.scene.size_mm)),
        ("mounts", |run| run.scene.drive = run.scene.drive.filter(|it| !matches!(it, Drive::Mount { .. }))),
        ("vehicles", |run| {
            run.scene.drive = run.scene.drive.filter(|it| !matches!(it, Drive::Vehicle { .. }))
        }),
        ("flight", |run| run.scene.movement.flight = false),
        ("bounds", |run| run.scene.movement.bounds = None),
        ("the fence", |run| run.scene.fence = None),
    ];
    for (feature, remove) in removals {
        assert!(matters(&remove), "{feature}");
    }
    let stances: Vec<_> = runs.iter().flat_map(Run::path).map(|(_, stance)| stance).collect();
    for stance in Stance::ALL {
        assert!(stances.iter().filter(|&&it| it == stance).count() >= 30, "{stance:?}");
    }
}
