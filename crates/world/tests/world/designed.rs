use hexshard_world::*;
use proptest::prelude::*;
use serde_json::{Value, json};

fn image<Pixel>(
    size: [u32; 2],
    metres: u32,
    beyond: Beyond,
    pixel: impl Fn(u32, u32) -> Pixel,
) -> Image<Pixel> {
    let pixels = (0..size[0] * size[1]).map(|n| pixel(n % size[0], n / size[0])).collect();
    Image { area: ImageArea { middle: [0, 0], size: size.map(|side| side * metres), beyond }, size, pixels }
}

/// Each pixel is a height in metres.
fn drawn(size: [u32; 2], metres: u32, beyond: Beyond, height: impl Fn(u32, u32) -> u32) -> Map {
    let image = image(size, metres, beyond, |x, z| height(x, z) as i16 * 16);
    Map { heightmap: Some(Heightmap { image, heights: [0, 255] }), ..Map::default() }
}

/// Brick walls, floor and roof around an empty room.
fn hut(size: [u32; 3]) -> BuildCells {
    let cells =
        (0..size.iter().product()).map(|n: u32| [n % size[0], n / size[0] / size[2], n / size[0] % size[2]]);
    let walls = cells.filter(|cell| (0..3).any(|axis| cell[axis] == 0 || cell[axis] == size[axis] - 1));
    BuildCells::new(size, &Vec::from_iter(walls.map(|cell| (cell, Block::BRICK))), usize::MAX).unwrap()
}

fn on_ground(x: i32, z: i32) -> FixedBuild {
    FixedBuild { cells: 0, middle: [x, z], y: None, sink: 0, levels_ground: true }
}

fn unloaded(rules: LandRules, file: &[u8], spawn: &[i32]) -> Terrain {
    let (rules, spawn) = (Landscape::new(rules).unwrap(), spawn.to_vec().try_into().ok());
    Terrain::Designed(DesignedLand::new(7, rules, Map::id_of(file), spawn))
}

fn loaded(rules: LandRules, map: Map, spawn: &[i32]) -> Terrain {
    let file = map.encode();
    let terrain = unloaded(rules, &file, spawn);
    terrain.load_map(&file).unwrap();
    terrain
}

fn sea(water_level: u32) -> LandRules {
    LandRules { water_level, water_depth: 250, ..LandRules::default() }
}

fn heights(terrain: &Terrain, along_x: impl IntoIterator<Item = i32>) -> Vec<i32> {
    along_x.into_iter().map(|x| terrain.surface(x, 0).y).collect()
}

fn top(terrain: &Terrain, x: i32, z: i32) -> Block {
    terrain.top(x, z).1
}

/// A map that uses every feature.
fn whole_map(beyond: Beyond) -> Map {
    let mut map = drawn([37, 23], 7, beyond, |x, z| 20 + (x * x + z * 5) % 31);
    let image = image([50, 40], 5, beyond, |x, z| ((x / 3 + z / 4) % 3) as u8);
    map.biome_image = Some(BiomeImage { image, biome_colours: vec![0, 1, 2, 0] });
    map.cells = vec![hut([41, 9, 27]), hut([5, 30, 5])];
    // These lie where `sample` looks, and here and there on each other.
    map.builds = Vec::from_iter((-40..40).flat_map(|n: i32| {
        let hall = FixedBuild { sink: (n & 3) as u8, ..on_ground(n * 96 + 5, (n * n - 900) * 32) };
        let middle = [hall.middle[0] + 18, hall.middle[1] + 10];
        let y = (n % 2 == 0).then_some(20);
        [hall, FixedBuild { cells: 1, middle, y, sink: 0, levels_ground: n % 3 == 0 }]
    }));
    map
}

fn whole_land(beyond: Beyond) -> Terrain {
    loaded(crate::layered::land(7).rules().unwrap().clone(), whole_map(beyond), &[])
}

#[test]
fn designed_land_never_changes() {
    let all = [Beyond::Edge, Beyond::Repeat, Beyond::Mirror, Beyond::Nothing];
    let samples = all.map(|beyond| crate::terrain::sample(&whole_land(beyond)));
    assert_eq!(
        samples[1].1,
        [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 100, 101, 102],
        "the sample holds every block"
    );
    assert_eq!(
        samples.map(|(checksum, _)| checksum),
        [
            10_916_088_785_566_056_757,
            6_091_586_278_279_537_113,
            9_929_885_354_210_767_406,
            16_650_637_906_165_528_274
        ],
        "stored worlds hold only edits: add a generator rather than change this one"
    );
}

#[test]
fn the_layout_of_a_maps_file_never_changes() {
    let file = whole_map(Beyond::Mirror).encode();
    let mut plain = Vec::new();
    let packed = file.strip_prefix(b"hexshard-map 1\n").unwrap();
    std::io::copy(&mut flate2::read::DeflateDecoder::new(packed), &mut plain).unwrap();
    assert_eq!(
        Map::id_of(&plain),
        "1430ad79b5fdb5b004f49a43b6d3276cc8c1f2ed3c210b64e2993af2d1a72fba",
        "worlds keep their maps' files: give a new layout a new number"
    );
}

#[test]
fn a_pixel_of_one_metre_is_a_column_and_wider_ones_make_slopes() {
    let terrain = loaded(sea(0), drawn([4, 2], 1, Beyond::Edge, |x, z| 10 + x * x + z * 100), &[]);
    assert_eq!(heights(&terrain, -2..2), [110, 111, 114, 119]);
    assert_eq!(terrain.surface(-2, -1).y, 10, "the image's top is towards -z");
    let terrain = loaded(sea(0), drawn([2, 1], 8, Beyond::Edge, |x, _| 10 + x * 16), &[]);
    assert_eq!(heights(&terrain, -5..5), [10, 11, 13, 15, 17, 19, 21, 23, 25, 26]);
}

#[test]
fn beyond_its_edge_a_heightmap_goes_on_as_it_is_told_to() {
    let land = |beyond| loaded(sea(0), drawn([3, 1], 1, beyond, |x, _| [10, 20, 104][x as usize]), &[]);
    assert_eq!(heights(&land(Beyond::Edge), -4..5), [10, 10, 10, 10, 20, 104, 104, 104, 104]);
    assert_eq!(heights(&land(Beyond::Repeat), -4..5), [10, 20, 104, 10, 20, 104, 10, 20, 104]);
    assert_eq!(heights(&land(Beyond::Mirror), -4..5), [104, 20, 10, 10, 20, 104, 104, 20, 10]);
    assert_eq!(heights(&land(Beyond::Nothing), [1, 2, 33, 65, 9000]), [104, 103, 72, 40, 40]);
}

#[test]
fn noise_adds_to_a_heightmap_as_it_does_to_level_ground() {
    let layers = vec![NoiseLayer { scale: 32, amplitude: 9, ridged: false }];
    let rules = LandRules { layers, height: 90, ..sea(0) };
    let terrain = loaded(rules.clone(), drawn([1, 1], 1, Beyond::Edge, |_, _| 60), &[]);
    let level = Terrain::Layered { seed: 7, rules: Landscape::new(rules).unwrap() };
    let differences = heights(&level, 0..500).into_iter().zip(heights(&terrain, 0..500)).map(|(a, b)| a - b);
    assert!(differences.into_iter().all(|metres| (29..=30).contains(&metres)));
    assert!(heights(&terrain, 0..500).iter().any(|&height| height > 63));
}

#[test]
fn a_biome_with_a_colour_lies_where_that_is_painted_unless_an_earlier_one_fits() {
    let biome = |top, height| Biome { top, height, ..Biome::default() };
    let biomes = vec![biome(Block::SNOW, [100, 255]), biome(Block::SAND, [0, 255]), Biome::default()];
    let mut map = drawn([4, 2], 2, Beyond::Edge, |_, z| 40 + z * 160);
    let image = image([4, 1], 2, Beyond::Nothing, |x, _| [1, 0, 2, 1][x as usize]);
    map.biome_image = Some(BiomeImage { image, biome_colours: vec![0, 1, 2] });
    let terrain = loaded(LandRules { biomes, ..sea(0) }, map, &[]);
    let [sand, grass] = [Block::SAND, Block::GRASS];
    let row = Vec::from_iter((-5..5).map(|x| top(&terrain, x, -1)));
    assert_eq!(row, [grass, sand, sand, grass, grass, grass, grass, sand, sand, grass]);
    assert_eq!(top(&terrain, -4, 0), Block::SNOW);
}

#[test]
fn a_build_on_a_slope_stands_on_level_ground_that_can_be_walked_to_and_has_no_trees() {
    let scatter = Scatter { spacing: 4, chance: 100, biomes: Vec::new() };
    let post = Structure { size: [1, 3, 1], runs: vec![(3, Block::WOOD)], sink: 0, scatter };
    let mut map = drawn([2, 1], 200, Beyond::Edge, |x, _| 20 + x * 100);
    (map.cells, map.builds) = (vec![hut([21, 5, 11])], vec![FixedBuild { sink: 1, ..on_ground(0, 0) }]);
    let terrain = loaded(LandRules { structures: vec![post], ..sea(0) }, map, &[]);
    for (x, z) in (-11..=11i32).flat_map(|x| (-6..=6i32).map(move |z| (x, z))) {
        let column = Vec::from_iter((68..75).map(|y| terrain.block_at(BlockPos::new(x, y, z))));
        let [air, brick, dirt] = [Block::AIR, Block::BRICK, Block::DIRT];
        let expected = match (x.abs() - 10).max(z.abs() - 5) {
            1 => [dirt, Block::GRASS, air, air, air, air, air],
            0 => [dirt, brick, brick, brick, brick, brick, air],
            _ => [dirt, brick, air, air, air, brick, air],
        };
        assert_eq!(column, expected, "{x} {z}");
    }
    let path = heights(&terrain, -60..60);
    assert!(path.windows(2).all(|pair| (pair[0] - pair[1]).abs() <= 1), "{path:?}");
    assert_eq!((path[0], path[119]), (40, 100), "further out the land is as it was drawn");
    let posts = (20..60).filter(|&x| (0..4).any(|z| terrain.block_at(terrain.surface(x, z)) == Block::WOOD));
    assert_eq!(posts.count(), 10);
}

#[test]
fn a_build_at_a_given_height_keeps_out_rock_and_water_and_holds_no_concealed_deposit() {
    let scatter = Scatter { spacing: 65, chance: 100, biomes: Vec::new() };
    let gold = Deposit { block: Block::GOLD, radius: 32, depth: 1, thickness: 32, scatter, concealed: true };
    let mut map = drawn([1, 1], 1, Beyond::Edge, |_, _| 30);
    let at_height = |y| FixedBuild { y: Some(y), levels_ground: false, ..on_ground(32, 32) };
    (map.cells, map.builds) = (vec![hut([5, 3, 5])], vec![at_height(20), at_height(32), at_height(255)]);
    let terrain = loaded(LandRules { deposits: vec![gold], ..sea(36) }, map, &[]);
    let column =
        |heights: &[i32]| Vec::from_iter(heights.iter().map(|&y| terrain.block_at(BlockPos::new(32, y, 32))));
    assert_eq!(
        column(&[19, 20, 21, 22, 23]),
        [Block::STONE, Block::BRICK, Block::AIR, Block::BRICK, Block::STONE]
    );
    assert_eq!(column(&[31, 33, 35]), [Block::WATER, Block::AIR, Block::WATER]);
    assert_eq!(column(&[253, 255, 256]), [Block::BRICK, Block::BRICK, Block::AIR], "it is lowered to fit");
    let concealed = [19, 20, 22, 23].map(|y| terrain.concealed_at(BlockPos::new(32, y, 32), |_| 0));
    assert_eq!(concealed, [Some(Block::GOLD), None, None, Some(Block::GOLD)]);
}

#[test]
fn newcomers_appear_where_the_designer_says_or_else_on_gentle_dry_land() {
    // A deep sea with a needle of rock at the centre, and a low island to the south-west.
    let map = drawn([512, 512], 1, Beyond::Edge, |x, z| match (x, z) {
        (255..258, 255..258) => 120,
        (100..130, 300..330) => 42,
        _ => 5,
    });
    let (grid, home, east) = (HexGrid::new(256), Hex::default(), Hex::new(1, 0));
    let terrain = loaded(sea(40), map.clone(), &[]);
    let spawn = terrain.spawn(grid, home);
    assert_eq!((spawn.y, terrain.spawn_hex(grid)), (42, home));
    assert_eq!(terrain.spawn(grid, east), BlockPos::new(443, 5, 0), "a hex of sea has only its bed");
    assert_eq!(loaded(sea(40), map.clone(), &[0, 0]).spawn(grid, home), BlockPos::new(0, 120, 0));
    let terrain = loaded(sea(40), map, &[400, 77, 9]);
    assert_eq!((terrain.spawn_hex(grid), terrain.spawn(grid, east)), (east, BlockPos::new(400, 77, 9)));
    assert_eq!(terrain.spawn(grid, home), spawn);
}

#[test]
fn a_stored_terrain_names_its_map_and_shares_it_while_another_holds_it() {
    let file = drawn([1, 1], 1, Beyond::Edge, |_, _| 201).encode();
    let first = unloaded(sea(0), &file, &[3, -4]);
    let stored = serde_json::to_value(&first).unwrap();
    assert_eq!((&stored["generator"], &stored["spawn"]), (&json!("designed"), &json!([3, -4])));
    let again = || serde_json::from_value::<Terrain>(stored.clone()).unwrap();
    assert_eq!(again().missing_map(), stored["map"].as_str());
    assert!(std::panic::catch_unwind(|| again().surface(0, 0)).is_err(), "it gives no other land");

    first.load_map(&file).unwrap();
    let second = again();
    assert_eq!((second.missing_map(), second.surface(0, 0).y), (None, 201));
    assert_eq!(first, second);
    drop((first, second));
    assert!(again().missing_map().is_some());

    for (key, value, said) in [
        ("map", json!("../secrets"), "map must be a file's SHA-256"),
        ("spawn", json!([0, 300, 0]), "spawn must be"),
        ("spawn", json!([i32::MIN, 0]), "spawn must be"),
        ("builds", Value::Null, "unknown field"),
    ] {
        let mut changed = stored.clone();
        changed[key] = value;
        assert!(serde_json::from_value::<Terrain>(changed).unwrap_err().to_string().contains(said), "{key}");
    }
}

#[test]
fn a_file_that_is_not_the_map_or_is_out_of_bounds_is_refused() {
    let load = |file: &[u8]| unloaded(sea(0), file, &[]).load_map(file).unwrap_err().to_string();
    let file = whole_map(Beyond::Edge).encode();
    assert_eq!(unloaded(sea(0), &file, &[]).load_map(&Map::default().encode()), Err(BadMap::OtherContent));
    assert!(load(b"\x89PNG").contains("not a map"));
    assert!(load(&file[..file.len() / 2]).contains("damaged"));
    let spoilers: [fn(&mut Map); 8] = [
        |map| map.heightmap.as_mut().unwrap().image.size[0] += 1,
        |map| map.heightmap.as_mut().unwrap().image.pixels[5] = i16::MIN,
        |map| map.biome_image.as_mut().unwrap().image.area.size[1] = 0,
        |map| map.builds[0].cells = 2,
        |map| map.builds[0].sink = 9,
        |map| map.builds[0].middle[0] = i32::MAX,
        |map| map.builds = vec![map.builds[0]; 1001],
        |map| map.cells = vec![map.cells[0].clone(); 1001],
    ];
    for spoil in spoilers {
        let mut map = whole_map(Beyond::Edge);
        spoil(&mut map);
        assert!(load(&map.encode()).contains("damaged"));
    }
}

proptest! {
    #![proptest_config(crate::seeded(40))]

    #[test]
    fn a_chunk_agrees_with_each_of_its_cells(
        beyond in prop::sample::select(vec![Beyond::Edge, Beyond::Repeat, Beyond::Mirror, Beyond::Nothing]),
        [x, z] in prop_oneof![
            3 => (-40..40, -1..2, -1..2).prop_map(|(n, dx, dz)| [n * 3 + dx, n * n - 900 + dz]),
            1 => [-6..6, -6..6],
            1 => Just([3_125_000, -3_125_000]),
        ],
        y in 0..2,
    ) {
        let (terrain, at) = (whole_land(beyond), ChunkPos::new(x, y, z));
        let chunk = terrain.chunk(at);
        for cell in (0..32_768).map(|index| at.cell_at(index)) {
            prop_assert_eq!(chunk.get(cell), terrain.block_at(cell));
        }
    }
}
