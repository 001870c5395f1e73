use std::collections::BTreeSet;

use hexshard_world::*;
use proptest::prelude::*;
use serde_json::Value;

#[test]
fn every_reference_point_lies_in_its_hex() {
    let vectors: Vec<Value> = include_str!("../../../../fixtures/hex-vectors.jsonl")
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    assert_eq!(vectors.len(), 160);
    for vector in vectors {
        let number = |value: &Value| value.as_f64().unwrap();
        let (grid, x, z) =
            (HexGrid::new(number(&vector["radius"]) as u32), number(&vector["x"]), number(&vector["z"]));
        let hex = grid.locate(x, z).unwrap();
        let owner = vector["one_of"]
            .as_array()
            .unwrap()
            .iter()
            .find(|owner| owner["q"] == hex.q && owner["r"] == hex.r);
        let owner = owner.unwrap_or_else(|| panic!("{vector} gave {hex:?}"));
        let centre = grid.centre_m(hex);
        assert!((x - centre.0 - number(&owner["local_x"])).abs() < 1e-3, "{vector}");
        assert!((z - centre.1 - number(&owner["local_z"])).abs() < 1e-3, "{vector}");
    }
}

#[test]
fn coordinates_that_are_not_places_are_refused() {
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e9, -1e300] {
        assert!(HexGrid::new(256).locate(bad, 0.0).is_err());
        assert!(HexGrid::new(256).locate(0.0, bad).is_err());
        assert!(
            Position::from_metres(0.0, bad, 0.0).unwrap_err().to_string().contains("finite number of metres")
        );
    }
}

#[test]
fn a_spiral_holds_each_hex_of_its_rings_once_from_the_inside_out() {
    let hexes: Vec<_> = Hex::spiral(5).collect();
    assert_eq!(hexes.len(), 91);
    assert_eq!(hexes.iter().collect::<BTreeSet<_>>().len(), 91);
    assert!(hexes.is_sorted_by_key(|hex| hex.ring()));
    assert_eq!(hexes[90].ring(), 5);
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn a_point_lies_in_the_hex_with_the_nearest_centre(radius in 32..5000u32, x in -1e7..1e7, z in -1e7..1e7) {
        let grid = HexGrid::new(radius);
        let hex = grid.locate(x, z).unwrap();
        let distance = |hex| (grid.centre_m(hex).0 - x).hypot(grid.centre_m(hex).1 - z);
        for direction in Direction::ALL {
            prop_assert!(distance(hex) <= distance(hex.neighbour(direction)) + 1e-6);
        }
    }

    #[test]
    fn each_edge_lies_halfway_to_its_neighbour(radius in 32..5000u32, q in -999..999, r in -999..999) {
        let (grid, hex) = (HexGrid::new(radius), Hex::new(q, r));
        for direction in Direction::ALL {
            let neighbour = hex.neighbour(direction);
            prop_assert_eq!(neighbour.direction_to(hex), Some(direction.opposite()));
            let (a, b) = (grid.centre(hex), grid.centre(neighbour));
            let halfway = Position::new((a.x + b.x) / 2, 0, (a.z + b.z) / 2);
            prop_assert!(Fence::new(grid, hex).depth_mm(direction, halfway).abs() <= 3 + i64::from(radius) / 500);
        }
    }

    #[test]
    fn a_chunk_lists_the_owner_of_each_of_its_cells(radius in 32..300u32, x in -50..50, z in -50..50) {
        let (grid, chunk) = (HexGrid::new(radius), ChunkPos::new(x, 0, z));
        let owners: BTreeSet<_> = (0..1024).map(|n| grid.owner_of(chunk.cell(n % 32, 0, n / 32))).collect();
        prop_assert_eq!(grid.owners_of(chunk), Vec::from_iter(owners));
    }

    #[test]
    fn cells_and_chunks_round_down(x in -1_000_000..1_000_000i64) {
        let cell = Position::new(x, 0, 0).block();
        prop_assert!((0..1000).contains(&(x - i64::from(cell.x) * 1000)));
        prop_assert!((0..32).contains(&(cell.x - cell.chunk().cell(0, 0, 0).x)));
    }
}
