use hexshard_world::*;
use proptest::prelude::*;

const EAST: Controls = Controls {
    forward: 127,
    right: 0,
    yaw: Yaw(0),
    jump: false,
    run: false,
    lift: None,
    pitch: hexshard_world::Pitch(0),
    crouch: false,
};

/// The body after each step, from standing at the origin on ground that ends at y = 0.
fn path(
    steps: usize,
    controls: Controls,
    fence: Option<Fence>,
    built: impl Fn(BlockPos) -> bool,
) -> Vec<Body> {
    let mut body = Body { grounded: true, ..Body::standing_in(BlockPos::default()) };
    let mut step = |_| {
        Movement::default()
            .step(&mut body, controls, fence.as_ref(), &mut |cell: BlockPos| cell.y < 0 || built(cell));
        body
    };
    (0..steps).map(&mut step).collect()
}

#[test]
fn a_diagonal_is_no_faster_than_straight_ahead() {
    assert_eq!(path(10, EAST, None, |_| false)[9].velocity, [220, 0, 0]);
    let [x, _, z] = path(10, Controls { right: 127, ..EAST }, None, |_| false)[9].velocity.map(f64::from);
    assert!(z > 0.0 && (218.0..222.0).contains(&x.hypot(z)));
}

#[test]
fn a_jump_clears_one_block_and_not_two_and_lands() {
    let path = path(15, Controls { jump: true, ..Controls::default() }, None, |_| false);
    assert!((1000..2000).contains(&path.iter().map(|body| body.position.y).max().unwrap()));
    assert!(path.iter().any(|body| body.grounded && body.position.y == 0));
}

#[test]
fn a_body_steps_up_one_block_and_stops_at_two() {
    let end = path(60, EAST, None, |cell| cell.x >= 3 && cell.y < 1 || cell.x >= 6 && cell.y < 3)[59];
    assert_eq!(end.position, Position::new(5700, 1000, 500));
}

#[test]
fn a_roof_stops_a_jump_and_a_step() {
    let path =
        path(40, Controls { jump: true, ..EAST }, None, |cell| cell.y == 2 || cell.x >= 3 && cell.y == 0);
    assert_eq!(path.iter().map(|body| body.position.y).max(), Some(200));
    assert_eq!(path[39].position.x, 2700);
}

#[test]
fn a_buried_body_rises_free() {
    let end = path(10, Controls::default(), None, |cell| cell.y < 4)[9];
    assert_eq!((end.position.y, end.grounded), (4000, true));
}

#[test]
fn a_body_slides_along_a_shut_edge_and_passes_an_open_one() {
    let (fence, edge) = (Fence::new(HexGrid::new(32), Hex::default()), Direction::ALL[5]);
    let controls = Controls { yaw: Yaw(13_000), ..EAST };
    let shut = path(150, controls, Some(fence), |_| false);
    assert!((-410..=-400).contains(&fence.depth_mm(edge, shut[149].position)));
    assert!(shut[149].position.distance_mm(shut[139].position) > 300);
    let open = path(160, controls, Some(fence.with_open(Edges::from_iter([edge]))), |_| false);
    assert!(fence.depth_mm(edge, open[159].position) > 2000);
}

#[test]
fn a_wall_blocks_a_line_and_a_gap_does_not() {
    let mut wall = |cell: BlockPos| cell.x == -2 && cell.z != 1;
    let from = Position::new(500, 1500, 1500);
    assert!(is_clear_line(from, Position::new(-3500, 200, 1900), &mut wall));
    assert!(!is_clear_line(from, Position::new(-3500, 200, 2900), &mut wall));
    assert!(is_clear_line(from, from, &mut wall));
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn no_input_takes_a_body_into_a_block_past_a_fence_or_over_its_speed(seed: u64, open in 0..64u8) {
        let mut random = fastrand::Rng::with_seed(seed);
        let fence = Fence::new(HexGrid::new(32), Hex::default()).with_open(Edges(open));
        let mut rubble = |cell: BlockPos| {
            let place = (cell.x * 7919 + cell.y * 104_729 + cell.z * 31) as u64;
            cell.y < 0 || cell.y < 3 && fastrand::Rng::with_seed(seed ^ place).u8(..12) == 0
        };
        let (mut body, mut yaw) = (Body::standing_in(BlockPos::new(0, 5, 0)), random.u16(..));
        for _ in 0..600 {
            yaw = yaw.wrapping_add_signed(random.i16(-900..=900));
            let controls = Controls { forward: 127, right: random.i8(..), yaw: Yaw(yaw), jump: random.bool(), run: true, ..EAST };
            Movement::default().step(&mut body, controls, Some(&fence), &mut rubble);
            let at = body.position.block();
            for cell in (0..27).map(|n| BlockPos::new(at.x + n % 3 - 1, at.y + n / 9, at.z + n / 3 % 3 - 1)) {
                prop_assert!(!(Body::overlaps(body.position, cell) && rubble(cell)));
            }
            for edge in Direction::ALL {
                let limit = if Edges(open).contains(edge) { Fence::OPEN_DEPTH_MM } else { Fence::SHUT_DEPTH_MM };
                prop_assert!(fence.depth_mm(edge, body.position) <= limit);
            }
            prop_assert!(f64::from(body.velocity[0]).hypot(body.velocity[2].into()) < 330.0);
        }
    }
}
