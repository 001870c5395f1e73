//! A map in one world: where each build stands, and what it does to the ground.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::builds::FixedBuild;
use super::file::Map;
use crate::block::Block;
use crate::chunk::Chunk;
use crate::cuboid::Cuboid;
use crate::position::{BlockPos, ChunkPos};
use crate::terrain::Terrain;

/// Builds are indexed by squares of `1 << SQUARE_SCALE` metres, each of which holds whole chunks.
const SQUARE_SCALE: u32 = 6;
/// The level ground around a build, so that its doors open on some.
const APRON_M: i32 = 1;
/// Levelled ground meets the land around it by a bank, which rises or falls a block a metre for this far.
const WALKABLE_BANK_M: i32 = 24;
/// Past that it grows steeper, so as to have met any land by here.
const BANK_M: i32 = 32;
/// The ground under a build is sampled on a grid of this many steps each way.
const SAMPLE_STEPS: i32 = 6;

pub(in crate::terrain) struct PlacedMap {
    map: Arc<Map>,
    builds: Vec<PlacedBuild>,
    /// The places of the builds that reach into each square, in order.
    squares: BTreeMap<[i32; 2], Vec<u16>>,
}

struct PlacedBuild {
    cells: usize,
    bounds: Cuboid,
    /// The height to which it levels the ground, if it does.
    ground: Option<i32>,
}

impl PlacedBuild {
    /// `natural` gives the height of a column with no builds.
    fn new(build: &FixedBuild, map: &Map, natural: impl Fn(i32, i32) -> i32, water_level: i32) -> Self {
        let (cells, sink) = (build.cells as usize, i32::from(build.sink));
        let [length, height, width] = map.cells[cells].size().map(|side| side as i32);
        let (x, z) = (build.middle[0] - length / 2, build.middle[1] - width / 2);
        let steps = |side: i32| (0..=SAMPLE_STEPS).map(move |step| (side - 1) * step / SAMPLE_STEPS);
        let samples = steps(width).flat_map(|dz| steps(length).map(move |dx| (x + dx, z + dz)));
        let mut heights = Vec::from_iter(samples.map(|(x, z)| natural(x, z)));
        heights.sort_unstable();
        let ground = build.y.map_or(heights[heights.len() / 2].max(water_level), i32::from);
        let y = (ground - sink).clamp(0, Terrain::BUILD_HEIGHTS.end - height);
        let max = BlockPos::new(x + length - 1, y + height - 1, z + width - 1);
        let ground = build.levels_ground.then_some((y + sink).clamp(1, 250));
        Self { cells, bounds: Cuboid { min: BlockPos::new(x, y, z), max }, ground }
    }

    /// How far a column lies outside its floor plan, along x and along z.
    fn metres_outside(&self, x: i32, z: i32) -> [i32; 2] {
        let Cuboid { min, max } = self.bounds;
        [(min.x - x).max(x - max.x).max(0), (min.z - z).max(z - max.z).max(0)]
    }
}

/// Those that hold the columns of a box, widened by a margin.
fn squares_of(Cuboid { min, max }: Cuboid, margin: i32) -> impl Iterator<Item = [i32; 2]> {
    let span = move |low: i32, high: i32| (low - margin) >> SQUARE_SCALE..=(high + margin) >> SQUARE_SCALE;
    span(min.z, max.z).flat_map(move |z| span(min.x, max.x).map(move |x| [x, z]))
}

impl PlacedMap {
    /// `height` gives the height of a column of the land on a map, which here has no builds yet.
    pub(in crate::terrain) fn new(
        map: Arc<Map>,
        water_level: i32,
        height: impl Fn(&Self, i32, i32) -> i32,
    ) -> Self {
        let bare = Self { map, builds: Vec::new(), squares: BTreeMap::new() };
        let natural = |x, z| height(&bare, x, z);
        let builds = Vec::from_iter(
            bare.map.builds.iter().map(|it| PlacedBuild::new(it, &bare.map, natural, water_level)),
        );
        let mut squares = BTreeMap::<_, Vec<_>>::new();
        for (build, place) in builds.iter().zip(0..) {
            for square in squares_of(build.bounds, APRON_M + BANK_M) {
                squares.entry(square).or_default().push(place);
            }
        }
        Self { map: bare.map, builds, squares }
    }

    fn builds_in(&self, square: [i32; 2]) -> impl DoubleEndedIterator<Item = &PlacedBuild> {
        self.squares.get(&square).into_iter().flatten().map(|&place| &self.builds[usize::from(place)])
    }

    fn builds_near(&self, x: i32, z: i32) -> impl DoubleEndedIterator<Item = &PlacedBuild> {
        self.builds_in([x >> SQUARE_SCALE, z >> SQUARE_SCALE])
    }

    /// The ground before noise and builds, with a metre as the noise's `ONE`. `plain` is its height where there is no heightmap.
    pub(in crate::terrain) fn drawn_height(&self, x: i32, z: i32, plain: i64) -> i64 {
        self.map.heightmap.as_ref().map_or(plain, |heightmap| heightmap.height(x, z, plain))
    }

    /// Whether each biome, by its place, may lie at a column. `None` if the map leaves that to the rules.
    pub(in crate::terrain) fn allowed_biomes(&self, x: i32, z: i32) -> Option<impl Fn(usize) -> bool> {
        self.map.biome_image.as_ref().map(|image| image.allows(x, z))
    }

    /// The height of a column once the ground has been cut and filled for the builds.
    pub(in crate::terrain) fn levelled(&self, x: i32, z: i32, natural: i32) -> i32 {
        let onto_bank = |height: i32, (metres, ground): (i32, i32)| {
            let most = metres + 4 * (metres - WALKABLE_BANK_M).max(0).pow(2);
            height.clamp(ground - most, ground + most)
        };
        let (mut height, mut nearest) = (natural, None);
        for build in self.builds_near(x, z) {
            let Some(ground) = build.ground else { continue };
            let outside = build.metres_outside(x, z);
            if outside == [0; 2] {
                return ground;
            }
            let [dx, dz] = outside.map(|metres| (metres - APRON_M).max(0));
            let metres = (dx * dx + dz * dz).isqrt();
            if metres < BANK_M {
                height = onto_bank(height, (metres, ground));
                if nearest.is_none_or(|(least, _)| metres < least) {
                    nearest = Some((metres, ground));
                }
            }
        }
        // Where two banks disagree, the nearer build keeps its own.
        nearest.map_or(height, |bank| onto_bank(height, bank))
    }

    /// Whether a scattered structure with these bounds would stand in a build or right beside it.
    pub(in crate::terrain) fn is_built_on(&self, Cuboid { min, max }: Cuboid) -> bool {
        let near = Cuboid {
            min: BlockPos::new(min.x - APRON_M, min.y - 1, min.z - APRON_M),
            max: BlockPos::new(max.x + APRON_M, max.y, max.z + APRON_M),
        };
        let columns =
            Cuboid { min: BlockPos { y: 0, ..near.min }, max: BlockPos { y: i32::MAX, ..near.max } };
        let mut builds = squares_of(near, 0).flat_map(|square| self.builds_in(square));
        builds.any(|build| build.bounds.overlaps(if build.ground.is_some() { columns } else { near }))
    }

    /// The height at which a build's column begins, and its blocks from there up.
    fn column(&self, build: &PlacedBuild, x: i32, z: i32) -> (i32, &[Block]) {
        let corner = build.bounds.min;
        let (lowest, blocks) = self.map.cells[build.cells].column(x - corner.x, z - corner.z);
        (corner.y + lowest, blocks)
    }

    /// `None` unless the cell is a build's.
    pub(in crate::terrain) fn built_at(&self, cell: BlockPos) -> Option<Block> {
        self.builds_near(cell.x, cell.z).filter(|build| build.bounds.contains(cell)).find_map(|build| {
            let (lowest, blocks) = self.column(build, cell.x, cell.z);
            blocks.get(usize::try_from(cell.y - lowest).ok()?).copied()
        })
    }

    pub(in crate::terrain) fn build_in(&self, chunk: &mut Chunk, at: ChunkPos) {
        let (low, high) = (at.cell(0, 0, 0), at.cell(31, 31, 31));
        let builds =
            self.builds_near(low.x, low.z).filter(|it| it.bounds.overlaps(Cuboid { min: low, max: high }));
        // The earlier are laid over the later.
        for build in builds.rev() {
            let Cuboid { min, max } = build.bounds;
            for z in min.z.max(low.z)..=max.z.min(high.z) {
                for x in min.x.max(low.x)..=max.x.min(high.x) {
                    let (lowest, blocks) = self.column(build, x, z);
                    for y in lowest.max(low.y)..(lowest + blocks.len() as i32).min(high.y + 1) {
                        chunk.set(BlockPos::new(x, y, z), blocks[(y - lowest) as usize]);
                    }
                }
            }
        }
    }
}
