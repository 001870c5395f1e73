//! `maps/`, and the keys of `[terrain]` that name its files.

use std::collections::BTreeMap;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use hexshard_builds::{Palette, write_vox_in};
use hexshard_protocol::api::GameBundle;
use hexshard_rules::{Mistakes, read_files};
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos, Terrain};

/// PNG's colour types.
const GREY: u8 = 0;
const RGB: u8 = 2;
const INDEXED: u8 = 3;
const GREY_ALPHA: u8 = 4;
const RGBA: u8 = 6;

/// A PNG file made by hand, as the libraries write no interlaced ones. `rows` are the unpacked scanlines.
fn png_of(
    size: [u32; 2],
    [depth, colour, interlace]: [u8; 3],
    more: &[(&str, Vec<u8>)],
    rows: &[u8],
) -> Vec<u8> {
    let header =
        [&size[0].to_be_bytes()[..], &size[1].to_be_bytes(), &[depth, colour, 0, 0, interlace]].concat();
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(rows).unwrap();
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (name, data) in
        [&[("IHDR", header)], more, &[("IDAT", packer.finish().unwrap()), ("IEND", vec![])]].concat()
    {
        let (named, mut crc) = ([name.as_bytes(), &data].concat(), flate2::Crc::new());
        crc.update(&named);
        file.extend([&(data.len() as u32).to_be_bytes()[..], &named, &crc.sum().to_be_bytes()].concat());
    }
    file
}

/// Of 8 by 8 pixels. An indexed one has every grey, from white to black.
fn png(depth: u8, colour: u8, is_interlaced: bool, pixel: impl Fn(usize, usize) -> Vec<u8>) -> Vec<u8> {
    let adam7 =
        [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];
    let mut rows = Vec::new();
    for &[left, top, across, down] in if is_interlaced { &adam7[..] } else { &[[0, 0, 1, 1]] } {
        for z in (top..8).step_by(down) {
            rows.push(0);
            rows.extend((left..8).step_by(across).flat_map(|x| pixel(x, z)));
        }
    }
    let palette = [("PLTE", Vec::from_iter((0..=255).rev().flat_map(|grey| [grey; 3])))];
    png_of(
        [8, 8],
        [depth, colour, is_interlaced.into()],
        if colour == INDEXED { &palette } else { &[] },
        &rows,
    )
}

fn vox(cells: &[([i32; 3], Block)]) -> Vec<u8> {
    let mut chunks = BTreeMap::<ChunkPos, Chunk>::new();
    for &(cell, block) in cells {
        let cell = BlockPos::from(cell);
        chunks.entry(cell.chunk()).or_insert_with(|| Chunk::filled(Block::UNEDITED)).set(cell, block);
    }
    write_vox_in(&chunks, &Shaped)
}

/// Has a `.vox` file name the blocks from 100 up.
struct Shaped;

impl Palette for Shaped {
    fn colour(&self, block: Block) -> Option<u32> {
        (block.0 >= 100).then_some(block.0.into())
    }

    fn name(&self, block: Block) -> Option<&str> {
        ["steps:3", "gate:5", "ledge:1"].get(usize::from(block.0.checked_sub(100)?)).copied()
    }

    fn block_named(&self, _: &str) -> Option<Block> {
        None
    }
}

fn game(settings: &str, maps: &[(&str, Vec<u8>)]) -> Result<GameBundle, Mistakes> {
    let maps = maps.iter().map(|(name, content)| (format!("maps/{name}"), content.clone()));
    read_files(maps.chain([("game.toml".into(), settings.into())]))
}

fn land(settings: &str, maps: &[(&str, Vec<u8>)]) -> Terrain {
    let GameBundle { terrain, contents, map_files, .. } = game(settings, maps).unwrap();
    let terrain = terrain.unwrap();
    assert_eq!(Vec::from_iter(map_files.values().map(|file| &*file.id)), [terrain.map_id().unwrap()]);
    terrain.load_map(&contents.0[terrain.map_id().unwrap()]).unwrap();
    terrain
}

#[test]
fn a_heightmap_gives_the_same_land_however_it_was_saved() {
    let grey = |x: usize, z: usize| (3 + x * 4 + z * 30) as u8;
    type Pixel = fn(u8) -> Vec<u8>;
    let forms: [(u8, u8, Pixel); 9] = [
        (8, GREY, |grey| vec![grey]),
        (16, GREY, |grey| vec![grey; 2]),
        (8, GREY_ALPHA, |grey| vec![grey, 255]),
        (16, GREY_ALPHA, |grey| vec![grey, grey, 255, 255]),
        (8, RGB, |grey| vec![grey; 3]),
        (16, RGB, |grey| vec![grey; 6]),
        (8, RGBA, |grey| vec![grey, grey, grey, 255]),
        (16, RGBA, |grey| [[grey; 6].as_slice(), &[255; 2]].concat()),
        (8, INDEXED, |grey| vec![255 - grey]),
    ];
    for (depth, colour, pixel) in forms {
        for is_interlaced in [false, true] {
            let file = png(depth, colour, is_interlaced, |x, z| pixel(grey(x, z)));
            let terrain = land("terrain.heightmap.file = 'Land'", &[("Land.PNG", file)]);
            for (x, z) in (0..64).map(|n| (n % 8, n / 8)) {
                let height = terrain.surface(x as i32 - 4, z as i32 - 4).y;
                assert_eq!(height, i32::from(grey(x, z)), "{depth} bits of type {colour}, {is_interlaced}");
            }
        }
    }
    let one_bit = png_of([2, 1], [1, GREY, 0], &[], &[0, 0b0100_0000]);
    let terrain = land("terrain.heightmap = { file = 'a.png', heights = [30, 90] }", &[("a.png", one_bit)]);
    assert_eq!([-1, 0].map(|x| terrain.surface(x, 0).y), [30, 90]);
}

#[test]
fn a_heightmap_is_scaled_and_moved_and_its_sea_is_as_deep_as_drawn() {
    let ramp = [("ramp.png", png(16, GREY, false, |x, _| (x as u16 * 9362).to_be_bytes().into()))];
    let settings = "[terrain]\nheight = 200\nwater_level = 50\n[terrain.heightmap]\nfile = 'ramp.png'\n\
        heights = [10, 80]\nmetres_per_pixel = 5\nmiddle = [1000, -500]\nbeyond = 'none'";
    let terrain = land(settings, &ramp);
    assert_eq!(
        [980, 982, 983, 987, 1017, 1100].map(|x| terrain.surface(x, -500).y),
        [10, 10, 12, 20, 80, 200]
    );
    assert_eq!((terrain.top(982, -500), terrain.top(982, 0).0), ((50, Block::WATER), 200));
}

#[test]
fn a_biome_image_covers_the_heightmap_and_a_blurred_colour_goes_to_the_nearest_biome() {
    let paint =
        [[0, 200, 0, 255], [40, 170, 30, 255], [200, 200, 60, 200], [255, 255, 0, 255], [0, 200, 0, 0]];
    let maps = [
        ("paint.png", png(8, RGBA, false, |x, _| paint[x.min(4)].into())),
        ("level.png", png_of([1, 1], [8, GREY, 0], &[], &[0, 40])),
    ];
    let settings = r##"[terrain]
        heightmap = { file = "level.png", metres_per_pixel = 16, middle = [108, 0] }
        biome_image.file = "paint.png"
        biomes = [{ colour = "#00c800" }, { colour = "#ffff00", top = "sand" }, { top = "slate" }]"##;
    let terrain = land(settings, &maps);
    let tops = [100, 103, 104, 107, 108].map(|x| terrain.top(x, 0).1);
    assert_eq!(tops, [Block::GRASS, Block::GRASS, Block::SAND, Block::SAND, Block::SLATE]);
}

#[test]
fn a_build_turns_by_quarters_about_its_middle() {
    let arrow = vox(&[([0, 0, 0], Block::BRICK), ([4, 0, 0], Block::GOLD), ([0, 1, 2], Block::SLATE)]);
    for (yaw, gold, slate) in
        [(0, [2, -1], [-2, 1]), (90, [1, 2], [-1, -2]), (180, [-2, 1], [2, -1]), (-90, [-1, -2], [1, 2])]
    {
        let settings = format!("terrain.builds = [{{ file = 'arrow', at = [100, 0], yaw = {yaw} }}]");
        let terrain = land(&settings, &[("arrow.vox", arrow.clone())]);
        let block = |[x, z]: [i32; 2], y| terrain.block_at(BlockPos::new(100 + x, y, z));
        assert_eq!((block(gold, 40), block(slate, 41)), (Block::GOLD, Block::SLATE), "{yaw}");
    }
}

#[test]
fn stairs_and_doors_turn_with_their_build() {
    let stack = [("stack.vox", vox(&[0, 1, 2].map(|y| ([0, y, 0], Block(100 + y as u16)))))];
    for (yaw, ids) in [(0, [203, 215, 221]), (90, [200, 216, 221]), (270, [202, 214, 221])] {
        let settings = format!(
            "blocks.steps = {{ id = 200, colour = '#101010', shape = 'stairs' }}
            blocks.gate = {{ id = 210, colour = '#202020', shape = 'door' }}
            blocks.ledge = {{ id = 220, colour = '#303030', shape = 'slab' }}
            terrain.builds = [{{ file = 'stack', at = [0, 90, 0], yaw = {yaw} }}]"
        );
        let terrain = land(&settings, &stack);
        assert_eq!([90, 91, 92].map(|y| terrain.block_at(BlockPos::new(0, y, 0)).0), ids, "{yaw}");
    }
}

#[test]
fn a_game_without_a_map_keeps_the_released_generator_and_a_changed_file_makes_another_map() {
    let level = |grey| [("a.png", png_of([1, 1], [8, GREY, 0], &[], &[0, grey]))];
    let bundle = game("terrain.height = 9", &level(1)).unwrap();
    assert!(matches!(bundle.terrain, Some(Terrain::Layered { .. })) && bundle.map_files.is_empty());
    let heights = [60, 60, 61].map(|grey| land("terrain.heightmap.file = 'a'", &level(grey)).surface(0, 0).y);
    assert_eq!(heights, [60, 60, 61]);
}

#[test]
fn a_missing_damaged_or_oversized_map_is_named_at_its_line() {
    let sound = png(8, GREY, false, |x, z| vec![(x * z) as u8]);
    let mut flipped = sound.clone();
    flipped[sound.len() - 24] ^= 0x55;
    let post = vox(&[([0, 0, 0], Block::BRICK), ([0, 9, 0], Block::BRICK)]);
    let maps = [
        ("island.png", sound.clone()),
        ("cut.png", sound[..sound.len() - 30].into()),
        ("flipped.png", flipped),
        ("photo.png", b"\xff\xd8\xff\xe0".into()),
        ("photo.jpg", Vec::new()),
        ("bomb.png", png_of([60_000, 60_000], [16, RGBA, 0], &[], &vec![0; 1 << 20])),
        ("cut.vox", post[..60].into()),
        ("long.vox", vox(&[([0, 0, 0], Block::BRICK), ([1500, 0, 0], Block::BRICK)])),
        ("post.vox", post),
    ];
    let green = "colour = '#00ff00'";
    for (settings, words) in [
        (
            "heightmap.file = 'iland.png'",
            "names maps/iland.png, which is not there; did you mean island.png?",
        ),
        ("heightmap.file = 'cut.png'", "names maps/cut.png, which is damaged (it ends early)"),
        ("heightmap.file = 'flipped.png'", "which is damaged"),
        ("heightmap.file = 'photo.png'", "which is not a PNG image"),
        ("heightmap.file = 'photo.jpg'", "which is not a PNG image"),
        ("heightmap.file = 'bomb.png'", "is 60000×60000 pixels, and no side may be more than 4097"),
        ("heightmap = 'island.png'", "must be a table"),
        ("heightmap = {}", "needs a line such as file ="),
        ("heightmap = { file = 'island', heights = [0, 300] }", "from 0 to 255"),
        ("heightmap = { file = 'island', metres_per_pixel = 0 }", "from 0.01 to 1024 metres"),
        ("heightmap = { file = 'island', beyond = 'sea' }", "choose from edge, repeat, mirror, none"),
        ("biome_image.file = 'island'", "paints nothing"),
        (&format!("biomes = [{{ {green} }}]"), "means nothing without a [terrain.biome_image]"),
        (&format!("biomes = [{{}}, {{ {green} }}]\nbiome_image.file = 'island'"), "is never used"),
        (&format!("biome_image.file = 'bomb'\nbiomes = [{{ {green} }}]"), "no side may be more than 4097"),
        ("spawn = [1]", "must be [x, z] for a place on the ground, or [x, y, z]"),
        ("builds = [{ file = 'island.png', at = [0, 0] }]", "is not a .vox, .schem"),
        ("builds = [{ file = 'cut.vox', at = [0, 0] }]", "names maps/cut.vox, which cannot be used"),
        (
            "builds = [{ file = 'long', at = [0, 0] }]",
            "is 1501×1×1 blocks (x, y up, z), and may be 1024×256×1024",
        ),
        ("builds = [{ file = 'post' }]", "needs a line such as at ="),
        ("builds = [{ file = 'post', at = [0, 0], yaw = 45 }]", "must be 0, 90, 180 or 270"),
        ("builds = [{ file = 'post', at = [0, 0], sink = 10 }]", "is 10 blocks high"),
        ("builds = [{ file = 'post', at = [0, 250, 0] }]", "would reach from y = 250 to 259"),
    ] {
        let said = game(&format!("[terrain]\n{settings}"), &maps).unwrap_err().to_string();
        assert!(said.starts_with("game.toml:2: terrain.") && said.contains(words), "{settings}: {said}");
        assert_eq!(said.lines().count(), 1, "{said}");
    }
}
