use hexshard_world::*;
use proptest::prelude::*;

use super::scene::*;

/// A box of any yaw in floating point, so that these checks share no geometry with the step.
struct Solid {
    corners: [(f64, f64); 4],
    heights: (f64, f64),
}

impl Solid {
    fn new([x, y, z]: [f64; 3], yaw: Yaw, [length, height, width]: [f64; 3]) -> Self {
        let (sin, cos) = (f64::from(yaw.0 >> 6) / 1024.0 * std::f64::consts::TAU).sin_cos();
        let corner = |(ahead, right): (f64, f64)| {
            let (ahead, right) = (ahead * length, right * width);
            (x + ahead * cos - right * sin, z + ahead * sin + right * cos)
        };
        Self {
            corners: [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(corner),
            heights: (y, y + height),
        }
    }

    /// By more than the half millimetre that the sine table's rounding accounts for.
    fn overlaps(&self, other: &Self) -> bool {
        self.heights.0 < other.heights.1
            && other.heights.0 < self.heights.1
            && !self.has_wholly_outside_a_side(other)
            && !other.has_wholly_outside_a_side(self)
    }

    fn has_wholly_outside_a_side(&self, other: &Self) -> bool {
        (0..4).any(|side| {
            let ((x, z), (next_x, next_z)) = (self.corners[side], self.corners[(side + 1) % 4]);
            let (dx, dz) = (next_x - x, next_z - z);
            other
                .corners
                .iter()
                .all(|corner| (dx * (corner.1 - z) - dz * (corner.0 - x)) / dx.hypot(dz) < 0.5)
        })
    }
}

fn floats(position: Position) -> [f64; 3] {
    <[i64; 3]>::from(position).map(|mm| mm as f64)
}

fn is_in_a_solid(scene: &mut Scene, stance: Stance) -> bool {
    let Mover { half_width_mm, height_mm, .. } = scene.mover();
    let (side, height) = (2 * half_width_mm, height_mm * stance.height_mm() / Body::HEIGHT_MM);
    let Body { position, yaw, .. } = scene.body;
    let body = match scene.drive.zip(scene.size_mm) {
        Some((Drive::Vehicle { .. }, size_mm)) => Solid::new(floats(position), yaw, size_mm.map(f64::from)),
        _ => Solid::new(floats(position), Yaw(0), [side, height, side].map(|mm| mm as f64)),
    };
    let at = position.block();
    let cells = (0..9 * 9 * 5).map(|n| BlockPos::new(at.x + n % 9 - 4, at.y + n / 81, at.z + n / 9 % 9 - 4));
    let mut blocks =
        cells.flat_map(|cell| scene.fills.form(cell).solid_boxes().map(move |part| (cell, part)));
    let is_in_block = blocks.any(|(cell, CellBox { min, max })| {
        let (min, max) = (min.map(f64::from), max.map(f64::from));
        let [x, y, z] = floats(cell.centre()).map(|mm| mm - 500.0);
        let base = [x + (min[0] + max[0]) / 2.0, y + min[1], z + (min[2] + max[2]) / 2.0];
        body.overlaps(&Solid::new(base, Yaw(0), [0, 1, 2].map(|axis| max[axis] - min[axis])))
    });
    let solid = |it: &Obstacle| Solid::new(floats(it.position), it.yaw, it.size_mm.map(f64::from));
    is_in_block || scene.obstacles.iter().any(|obstacle| body.overlaps(&solid(obstacle)))
}

/// A player, a walker, a mount or a vehicle, with no side longer than `most_mm`.
fn any_body(random: &mut fastrand::Rng, most_mm: u32) -> Scene {
    let walker = Scene::walker([(); 3].map(|()| random.u32(200..=most_mm)));
    let speed = random.u16(100..2000);
    match random.u8(..5) {
        0 => walker,
        1 => Scene { drive: Some(Drive::Mount { speed }), ..walker },
        2 | 3 => Scene { drive: Some(Drive::Vehicle { speed }), ..walker },
        _ => Scene::player(),
    }
}

fn step_restlessly(scene: &mut Scene, controls: &mut Controls, random: &mut fastrand::Rng) -> Stance {
    if let Some(impulse) = fidget(controls, random) {
        scene.body.add_impulse(impulse);
    }
    scene.step(*controls)
}

proptest! {
    #![proptest_config(crate::seeded(96))]

    #[test]
    fn no_body_ends_a_step_in_a_solid_or_past_the_fence(seed: u64, open_edges in 0..64u8) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let hex = FencedHex { radius: 32, hex: Hex::default(), open_edges };
        let scene = Scene { fence: Some(hex), ..any_body(random, 4000) }.at(24_000, 6000, 11_000);
        let (mut scene, mut controls) = (cluttered(scene, random, 50), IDLE);
        for _ in 0..200 {
            let stance = step_restlessly(&mut scene, &mut controls, random);
            prop_assert!(!is_in_a_solid(&mut scene, stance), "{:?}", scene.body);
            for edge in Direction::ALL {
                let limit = if Edges(open_edges).contains(edge) { Fence::OPEN_DEPTH_MM } else { Fence::SHUT_DEPTH_MM };
                prop_assert!(hex.fence().depth_mm(edge, scene.body.position) <= limit);
            }
        }
    }

    #[test]
    fn no_speed_takes_a_body_out_of_a_room_with_thin_sides(seed: u64, yaw: u16) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut scene = any_body(random, 1000).at(0, 0, 0);
        let fastest = Some(u16::MAX);
        scene.overrides = MovementOverrides { run_speed: fastest, jump_speed: fastest, ..scene.overrides };
        (scene.movement.ground_acceleration, scene.movement.flight) = (u16::MAX, true);
        scene = scene.obstacle([0, 3000, 0], 0, [20_000, 1, 20_000]);
        let has_panels = random.bool();
        let yaw = if has_panels { 0 } else { yaw };
        for (quarter, x, z) in [(0, 3..=3, WIDE), (1, WIDE, 3..=3), (2, -4..=-4, WIDE), (3, WIDE, -4..=-4)] {
            let side = scene.clone().facing(yaw.wrapping_add(quarter << 14)).body;
            scene = match has_panels {
                true => scene.fill(solid(Shape::Panel, (quarter + 2) % 4), x, 0..=3, z),
                false => scene.obstacle(side.seat([3000, 0, 0]).into(), side.yaw.0, [1, 4000, 20_000]),
            };
        }
        let mut controls = IDLE;
        for _ in 0..400 {
            step_restlessly(&mut scene, &mut controls, random);
            let [x, y, z] = scene.position();
            let furthest = Yaw(yaw).project(x, z).abs().max(Yaw(yaw).project(z, -x).abs());
            prop_assert!(furthest < 3000 && (0..3000).contains(&y), "{:?}", scene.body);
        }
    }

    #[test]
    fn the_order_of_obstacles_does_not_matter(seed: u64) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (mut scene, mut controls) = (any_body(random, 3000), IDLE);
        // On a grid, so that many are met at the same distance.
        for _ in 0..30 {
            let position = [random.i64(-6..6) * 1000, random.i64(0..3) * 500, random.i64(-6..6) * 1000];
            scene = scene.obstacle(position, random.u16(..8) << 13, [(); 3].map(|()| random.u32(1..4) * 500));
        }
        for _ in 0..200 {
            fidget(&mut controls, random);
            let mut shuffled = scene.clone();
            random.shuffle(&mut shuffled.obstacles);
            prop_assert_eq!((scene.step(controls), scene.body), (shuffled.step(controls), shuffled.body));
        }
    }

    #[test]
    fn only_the_obstacles_that_are_near_matter(seed: u64) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (mut scene, mut controls) = (any_body(random, 9000), IDLE);
        for _ in 0..12 {
            let position = [random.i64(-30_000..30_000), random.i64(-20_000..3000), random.i64(-30_000..30_000)];
            scene = scene.obstacle(position, random.u16(..), [(); 3].map(|()| random.u32(200..=32_000)));
        }
        for _ in 0..60 {
            fidget(&mut controls, random);
            let mut near = scene.clone();
            near.obstacles.retain(|it| it.is_near(scene.body.position, scene.size_mm.unwrap_or(Body::SIZE_MM)));
            prop_assert_eq!((scene.step(controls), scene.body), (near.step(controls), near.body));
        }
    }

    #[test]
    fn extreme_settings_sizes_and_bodies_overflow_nothing(seed: u64) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut speed = || [0, 1, 900, u16::MAX, random.u16(..)][random.usize(..5)];
        let mut scene = Scene::player();
        scene.movement = Movement {
            walk_speed: speed(),
            run_speed: speed(),
            jump_speed: speed(),
            gravity: speed(),
            ground_acceleration: speed(),
            air_acceleration: speed(),
            flight: true,
            bounds: None,
        };
        scene.modes = Modes { crouch_speed: speed(), swim_speed: speed(), climb_speed: speed() };
        scene.drive = [None, Some(Drive::Mount { speed: speed() }), Some(Drive::Vehicle { speed: speed() })][seed as usize % 3];
        let size = |random: &mut fastrand::Rng| [(); 3].map(|()| [0, 1, 700, u32::MAX][random.usize(..4)]);
        scene.size_mm = Some(size(random));
        scene.movement.bounds = (random.u8(..4) == 0).then(|| size(random));
        let edge = i64::from(BlockPos::LIMIT) * 1000;
        let x = [0, edge, -edge][random.usize(..3)];
        scene = cluttered(scene.at(x, 0, -x).facing(random.u16(..)), random, 8);
        for position in [[x, 0, -x], [x + 130_000, 0, -x], [-x, edge, x], [i64::MAX, i64::MIN, 0]] {
            scene = scene.obstacle(position, random.u16(..), size(random));
        }
        scene.body.velocity = [(); 3].map(|()| [i16::MIN, i16::MAX, 0][random.usize(..3)]);
        let mut controls = Controls { forward: i8::MIN, right: i8::MIN, lift: Some(i8::MIN), ..IDLE };
        for _ in 0..20 {
            let from = scene.body.position;
            step_restlessly(&mut scene, &mut controls, random);
            prop_assert!(scene.movement.bounds.is_some() || scene.body.position.distance_mm(from) < 10_000);
        }
    }
}
