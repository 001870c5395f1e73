//! A map in one world: where each build stands, and what it does to the ground.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::builds::FixedBuild;
use super::map::Map;
use crate::block::Block;
use crate::chunk::Chunk;
use crate::cuboid::Cuboid;
use crate::position::{BlockPos, ChunkPos};
use crate::terrain::Terrain;
use crate::terrain::layered::{Land, Landscape};

/// Sites are indexed by squares of `1 << SQUARE_SCALE` metres, each of which holds whole chunks.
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
    sites: Vec<Site>,
    /// The places of the sites that reach into each square, in order.
    squares: BTreeMap<[i32; 2], Vec<u16>>,
}

struct Site {
    cells: usize,
    bounds: Cuboid,
    /// The height to which it levels the ground, if it does.
    ground: Option<i32>,
}

impl Site {
    /// `land` is as it would be with no builds.
    fn new(build: &FixedBuild, map: &Map, land: Land, water_level: i32) -> Self {
        let (cells, sink) = (build.cells as usize, i32::from(build.sink));
        let [length, height, width] = map.cells[cells].size().map(|side| side as i32);
        let (x, z) = (build.middle[0] - length / 2, build.middle[1] - width / 2);
        let steps = |side: i32| (0..=SAMPLE_STEPS).map(move |step| (side - 1) * step / SAMPLE_STEPS);
        let mut heights = Vec::from_iter(
            steps(width).flat_map(|dz| steps(length).map(move |dx| land.height(x + dx, z + dz))),
        );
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
    pub(super) fn new(map: Arc<Map>, seed: u64, rules: &Landscape) -> Self {
        let bare = Self { map, sites: Vec::new(), squares: BTreeMap::new() };
        let (land, water_level) = (rules.land(seed, Some(&bare)), rules.rules().water_level as i32);
        let sites =
            Vec::from_iter(bare.map.builds.iter().map(|it| Site::new(it, &bare.map, land, water_level)));
        let mut squares = BTreeMap::<_, Vec<_>>::new();
        for (site, place) in sites.iter().zip(0..) {
            for square in squares_of(site.bounds, APRON_M + BANK_M) {
                squares.entry(square).or_default().push(place);
            }
        }
        Self { map: bare.map, sites, squares }
    }

    fn sites_in(&self, square: [i32; 2]) -> impl DoubleEndedIterator<Item = &Site> {
        self.squares.get(&square).into_iter().flatten().map(|&place| &self.sites[usize::from(place)])
    }

    fn sites_near(&self, x: i32, z: i32) -> impl DoubleEndedIterator<Item = &Site> {
        self.sites_in([x >> SQUARE_SCALE, z >> SQUARE_SCALE])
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
        for site in self.sites_near(x, z) {
            let Some(ground) = site.ground else { continue };
            let outside = site.metres_outside(x, z);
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
        let mut sites = squares_of(near, 0).flat_map(|square| self.sites_in(square));
        sites.any(|site| site.bounds.overlaps(if site.ground.is_some() { columns } else { near }))
    }

    /// The height at which a site's column begins, and its blocks from there up.
    fn column(&self, site: &Site, x: i32, z: i32) -> (i32, &[Block]) {
        let corner = site.bounds.min;
        let (lowest, blocks) = self.map.cells[site.cells].column(x - corner.x, z - corner.z);
        (corner.y + lowest, blocks)
    }

    /// `None` unless the cell is a build's.
    pub(in crate::terrain) fn built_at(&self, cell: BlockPos) -> Option<Block> {
        self.sites_near(cell.x, cell.z).filter(|site| site.bounds.contains(cell)).find_map(|site| {
            let (lowest, blocks) = self.column(site, cell.x, cell.z);
            blocks.get(usize::try_from(cell.y - lowest).ok()?).copied()
        })
    }

    pub(super) fn build_in(&self, chunk: &mut Chunk, at: ChunkPos) {
        let (low, high) = (at.cell(0, 0, 0), at.cell(31, 31, 31));
        let sites =
            self.sites_near(low.x, low.z).filter(|it| it.bounds.overlaps(Cuboid { min: low, max: high }));
        // The earlier are laid over the later.
        for site in sites.rev() {
            let Cuboid { min, max } = site.bounds;
            for z in min.z.max(low.z)..=max.z.min(high.z) {
                for x in min.x.max(low.x)..=max.x.min(high.x) {
                    let (lowest, blocks) = self.column(site, x, z);
                    for y in lowest.max(low.y)..(lowest + blocks.len() as i32).min(high.y + 1) {
                        chunk.set(BlockPos::new(x, y, z), blocks[(y - lowest) as usize]);
                    }
                }
            }
        }
    }
}
