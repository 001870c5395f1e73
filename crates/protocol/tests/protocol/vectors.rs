//! The vectors that hold other languages' hex maths and movement step to this one's.

use hexshard_world::*;
use serde_json::{Value, json};

use crate::fixture::check;

#[test]
fn hex_maths_matches_its_vectors() {
    let mut random = fastrand::Rng::with_seed(2);
    let (mut centres, mut points, mut chunks) = (Vec::new(), Vec::new(), Vec::new());
    for radius in [32, 100, 256, 5000] {
        let grid = HexGrid::new(radius);
        for extent in [3, 3, 3, 3, 200, 10_000] {
            let hex = Hex::new(random.i32(-extent..=extent), random.i32(-extent..=extent) / 2);
            let (centre, inradius_mm) = (grid.centre(hex), grid.inradius_mm());
            centres.push(json!({"radius": radius, "hex": hex, "centre_mm": centre, "inradius_mm": inradius_mm, "sight_m": grid.sight_m(), "ring": hex.ring()}));
            // On an edge, at a corner, and anywhere.
            let reach = i64::from(radius) * 1000;
            for (dx, dz) in
                [(inradius_mm, 0), (0, reach), (random.i64(-reach..reach), random.i64(-reach..reach))]
            {
                let point = Position::new(centre.x + dx, 0, centre.z + dz);
                let cell = point.block();
                points.push(json!({"radius": radius, "point_mm": point, "hex": grid.hex_at(point), "cell": cell, "cell_owner": grid.owner_of(cell)}));
                chunks.push(
                    json!({"radius": radius, "chunk": cell.chunk(), "owners": grid.owners_of(cell.chunk())}),
                );
            }
        }
    }
    check("hexes.json", &[("centres", centres), ("points", points), ("chunks", chunks)]);
}

/// 150 steps among scattered pillars and roofs, starting near a corner of the hex.
fn run(seed: u64, hex: Hex, open_edges: Option<u8>) -> Value {
    let mut random = fastrand::Rng::with_seed(seed);
    let grid = HexGrid::new(32);
    let centre = grid.centre(hex).block();
    let start = BlockPos::new(centre.x + 25, 0, centre.z + 13);
    let near = |random: &mut fastrand::Rng| (start.x + random.i32(-7..=7), start.z + random.i32(-7..=7));
    let mut solid = Vec::from_iter(seed.is_multiple_of(2).then_some(start));
    for _ in 0..60 {
        let ((x, z), heights) = (near(&mut random), [0..1, 0..1, 0..3, 2..3][random.usize(..4)].clone());
        solid.extend(heights.map(|y| BlockPos::new(x, y, z)));
    }
    let fence = open_edges.map(|open| Fence::new(grid, hex).with_open(Edges(open)));
    // The last scenes are owned zones that allow flight.
    let flight = seed > 6;
    let movement = Movement { flight, bounds: flight.then_some([34, 4, 20]), ..Movement::default() };
    let first = Body::standing_in(start);
    let (mut body, mut controls, mut steps) = (first, Controls::default(), Vec::new());
    for step in 0..150 {
        if step % 15 == 0 {
            let outwards = Yaw(random.u16(..22_000).wrapping_sub(5000));
            let forward = if step % 45 == 30 { random.i8(..) } else { 127 };
            controls = Controls {
                forward,
                right: random.i8(..) / 2,
                yaw: outwards,
                jump: false,
                run: random.bool(),
                lift: (step % 60 >= 30).then(|| random.i8(-60..)),
                ..Controls::default()
            };
        }
        controls.jump = random.u8(..8) == 0;
        movement.step(&mut body, controls, fence.as_ref(), &mut |cell: BlockPos| {
            cell.y < 0 || solid.contains(&cell)
        });
        let Controls { forward, right, yaw, jump, run, lift, .. } = controls;
        steps.push(json!([
            [forward, right, yaw, jump, run, lift],
            body.position,
            body.velocity,
            body.grounded
        ]));
    }
    let fence = open_edges.map(|open| json!({"radius": 32, "hex": hex, "open_edges": open}));
    json!({"movement": movement, "fence": fence, "solid_below_y": 0, "solid": solid, "start": first, "steps": steps})
}

#[test]
fn movement_matches_its_vectors() {
    let (home, west, far) = (Hex::new(0, 0), Hex::new(-3, -2), Hex::new(900_000, -400_000));
    let scenes = [
        (home, None),
        (west, None),
        (home, Some(0)),
        (west, Some(1)),
        (far, Some(0b10_0000)),
        (far, Some(0b11_1111)),
        (home, None),
        (home, None),
    ];
    let runs = scenes.into_iter().zip(1..).map(|((hex, open_edges), seed)| run(seed, hex, open_edges));
    let legend = json!({"step": "[[forward, right, yaw, jump, run, lift], position, velocity, grounded]"});
    check("movement.json", &[("legend", vec![legend]), ("runs", runs.collect())]);
}
