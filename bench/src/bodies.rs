//! The physics of one zone on Frontier's terrain: crates at rest, trucks that drive and crates that are thrown.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::ensure;
use hexshard_physics::{Moved, Physics, Shape};
use hexshard_world::{BlockPos, Body, Controls, Drive, Fence, Hex, HexGrid, Modes, Movement, Position};

use crate::output::{self, Times};
use crate::terrain;

const CRATE: Shape = Shape::new([1000; 3], 40);
const TRUCK: Shape = Shape { has_wheels: true, ..Shape::new([4800, 2400, 2400], 2000) };
const DRIVE: Drive = Drive::Vehicle { speed: 600 };
const RESTING: u64 = 1000;
const MOVING: u64 = 100;
const WARM_UP_TICKS: u64 = 200;
const TICKS: u64 = 1200;

#[derive(serde::Serialize)]
struct Figures {
    resting: u64,
    moving: u64,
    /// How many changed place in the average tick. A truck may be backing off a tree.
    displaced: f64,
    #[serde(flatten)]
    tick: Times,
}

/// A tick's time includes making the chunks that the bodies reach.
pub(crate) fn run() -> anyhow::Result<()> {
    let (terrain, mut chunks, mut rng) = (terrain::frontier()?, HashMap::new(), fastrand::Rng::with_seed(1));
    let mut solids = |cell: BlockPos| {
        chunks.entry(cell.chunk()).or_insert_with(|| terrain.chunk(cell.chunk())).get(cell).is_solid()
    };
    let fence = Fence::new(HexGrid::new(512), Hex::default());
    let mut physics = Physics::new(Position::default(), Duration::from_millis(50));
    let is_truck = |id| id < MOVING / 2;
    let mut bodies = Vec::from_iter((0..(MOVING + RESTING) as i32).map(|n| {
        let (x, z) =
            if n < MOVING as i32 { (n % 10 * 20, n / 10 * 20) } else { (-300 - n % 32 * 3, n / 32 * 3) };
        Body::standing_in(terrain.surface(x, z))
    }));
    for (id, &body) in (0..).zip(&bodies).filter(|&(id, _)| !is_truck(id)) {
        physics.put(id, CRATE, body, None);
    }

    let (mut times, mut displaced) = (Vec::new(), 0u32);
    for tick in 0..WARM_UP_TICKS + TICKS {
        let (started, mut driven) = (Instant::now(), Vec::new());
        for id in 0..MOVING {
            if is_truck(id) {
                let forward = if (tick + id * 7) % 100 < 80 { 127 } else { -127 };
                let controls = Controls { forward, right: 40 + id as i8, ..Controls::default() };
                let (mut body, movement, modes) =
                    (bodies[id as usize], Movement::default(), Modes::default());
                DRIVE.step(
                    TRUCK.size_mm,
                    movement,
                    modes,
                    &mut body,
                    controls,
                    Some(&fence),
                    &mut solids,
                    &[],
                );
                physics.move_kinematic(id, TRUCK, body);
                driven.push(Moved { id, body, rotation: None });
            } else if bodies[id as usize].velocity[1].abs() < 20 {
                physics.push(id, [rng.i32(-5000..5000), 6500, rng.i32(-5000..5000)]);
            }
        }
        let reported = [driven, physics.step(&mut solids, |_| Some(fence)).moved].concat();
        let is_measured = tick >= WARM_UP_TICKS;
        if is_measured {
            times.push(started.elapsed());
            let is_as_meant = reported.len() as u64 == MOVING && reported.iter().all(|it| it.id < MOVING);
            ensure!(is_as_meant, "in tick {tick} the wrong bodies were awake: {} in all", reported.len());
        }
        for Moved { id, body, .. } in reported {
            let before = std::mem::replace(&mut bodies[id as usize], body);
            displaced += u32::from(is_measured && before.position != body.position);
        }
    }
    let displaced = output::rounded(f64::from(displaced) / TICKS as f64);
    output::print("bodies", &Figures { resting: RESTING, moving: MOVING, displaced, tick: Times::of(times) })
}
