//! The time to generate a chunk that the surface passes through, on Frontier's terrain and on a designed map.

use std::time::Instant;

use anyhow::{Context, ensure};
use hexshard_testbed::maps::{biome_image, heightmap};
use hexshard_world::{BlockPos, Terrain};

use crate::output::{self, Times};

/// In chunks.
const SIDE: i32 = 64;
const MAP_PIXELS: u32 = 4096;
/// Along each side of the map.
const BUILDS: i32 = 20;
const OAK: &[u8] = include_bytes!("../../games/frontier/models/oak.vox");
const FACTORY: &[u8] = include_bytes!("../../games/frontier/models/factory.vox");
const MAP_SETTINGS: &str = r##"[terrain]
water_level = 40
heightmap.file = "heights.png"
biome_image.file = "biomes.png"
layers = [{ scale = 16, amplitude = 1 }]
biomes = [
  { height = [0, 42], top = "sand" },
  { colour = "#008000", name = "wood" },
  { colour = "#ffffff", top = "snow" },
  { colour = "#80ff00" },
]
deposits = [{ block = "gold", spacing = 40 }]
structures = [{ model = "oak.vox", spacing = 12, biomes = ["wood"] }]
"##;

#[derive(serde::Serialize)]
struct Figures {
    chunks: usize,
    #[serde(flatten)]
    chunk: Times,
}

#[derive(serde::Serialize)]
struct MapFigures {
    #[serde(flatten)]
    chunks: Figures,
    /// From the game's files to the map's file, as `hexshard check` does it.
    convert_s: f64,
    file_bytes: usize,
    /// Once in each process.
    load_s: f64,
}

pub(crate) fn frontier() -> anyhow::Result<Terrain> {
    Ok(hexshard_rules::frontier().terrain.context("Frontier has no terrain")?.with_seed(7))
}

/// Of a square of chunks, which begins at `first` metres along x and z.
fn time_chunks(terrain: &Terrain, first: i32, metres_apart: i32) -> anyhow::Result<Figures> {
    let mut times = Vec::new();
    for n in 0..SIDE * SIDE {
        let free = terrain.surface(first + n % SIDE * metres_apart, first + n / SIDE * metres_apart);
        let top = BlockPos { y: free.y - 1, ..free };
        let started = Instant::now();
        let chunk = terrain.chunk(top.chunk());
        times.push(started.elapsed());
        ensure!(chunk.get(top).is_solid(), "the chunk has no ground at {top:?}");
    }
    Ok(Figures { chunks: times.len(), chunk: Times::of(times) })
}

/// A game whose map has mountains, seas and woods, with builds all over it.
fn designed_game() -> [(&'static str, Vec<u8>); 5] {
    let wave = |x: i32, z: i32, metres: f64| (f64::from(x) / metres).sin() * (f64::from(z) / metres).cos();
    let height =
        |x, z| (90.0 + 70.0 * wave(x, z, 400.0) + 15.0 * wave(z, x, 47.0) + 2.0 * wave(x, z, 5.0)) as u8;
    let colour = |x, z| match wave(x, z, 130.0) + wave(z, x, 23.0) / 4.0 {
        ..-0.5 => [255; 3],
        -0.5..0.1 => [0, 128, 0],
        _ => [128, 255, 0],
    };
    let mut settings = MAP_SETTINGS.to_owned();
    for [x, z] in
        (0..BUILDS * BUILDS).map(|n| [n % BUILDS, n / BUILDS].map(|place| (place - BUILDS / 2) * 200))
    {
        settings += &format!("[[terrain.builds]]\nfile = 'factory.vox'\nat = [{x}, {z}]\n");
    }
    [
        ("game.toml", settings.into()),
        ("maps/heights.png", heightmap(MAP_PIXELS, height)),
        ("maps/biomes.png", biome_image(MAP_PIXELS, colour)),
        ("maps/factory.vox", FACTORY.into()),
        ("models/oak.vox", OAK.into()),
    ]
}

fn time_map() -> anyhow::Result<MapFigures> {
    let seconds_since = |start: Instant| output::rounded(start.elapsed().as_secs_f64());
    let (files, started) = (designed_game(), Instant::now());
    let game = hexshard_rules::read_files(files)?;
    let convert_s = seconds_since(started);
    let terrain = game.terrain.context("the game has no terrain")?.with_seed(7);
    let (file, started) =
        (&game.contents.0[terrain.map_id().context("the terrain has no map")?], Instant::now());
    terrain.load_map(file)?;
    let load_s = seconds_since(started);
    let chunks = time_chunks(&terrain, 16 - MAP_PIXELS as i32 / 2, MAP_PIXELS as i32 / SIDE)?;
    Ok(MapFigures { chunks, convert_s, file_bytes: file.len(), load_s })
}

pub(crate) fn run() -> anyhow::Result<()> {
    output::print("terrain", &time_chunks(&frontier()?, 16, 32)?)?;
    output::print("terrain_map", &time_map()?)
}
