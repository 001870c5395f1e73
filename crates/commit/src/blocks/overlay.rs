//! Laying a build over a hex's chunks, one chunk at a time and without a list of its edits.

use std::collections::BTreeMap;
use std::sync::Arc;

use hexshard_protocol::ItemId;
use hexshard_protocol::api::World;
use hexshard_world::{Block, BlockPos, Chunk, ChunkPos, Hex};

use super::Concealment;
use crate::geometry::ZoneGeometry;

/// A build in a world, with the concealed deposits that it leaves bare.
pub struct Overlay {
    world: Arc<World>,
    /// With [`Block::UNEDITED`] wherever a cell is to stay as it is.
    build: BTreeMap<ChunkPos, Chunk>,
    deposits: BTreeMap<ChunkPos, BTreeMap<BlockPos, Block>>,
}

/// What an overlay does to one hex's part of a chunk.
#[derive(Debug, Clone, Default)]
pub struct OverlayEffect {
    /// Whether the build has a cell in the part.
    pub is_reached: bool,
    /// Whether its edits differ at all.
    pub is_edited: bool,
    /// The cells that held something else before.
    pub changed: u64,
    /// To the hex's count of cells that differ from the terrain.
    pub count_change: i64,
    /// These blocks come from no bag and go into none.
    pub issued: BTreeMap<ItemId, i64>,
}

impl Overlay {
    /// The build must lie within [`hexshard_world::Terrain::BUILD_HEIGHTS`].
    pub fn new(
        world: Arc<World>,
        build: BTreeMap<ChunkPos, Chunk>,
        concealment: Option<&Concealment>,
    ) -> Self {
        let mut overlay = Self { world, build, deposits: BTreeMap::new() };
        if let Some(concealment) = concealment {
            for (cell, block) in overlay.bared_deposits(concealment) {
                overlay.deposits.entry(cell.chunk()).or_default().insert(cell, block);
            }
        }
        overlay
    }

    /// Each hex's part of a chunk that it may change, in order. Some of those hexes may be beyond the world's rim.
    pub fn parts(&self) -> Vec<(Hex, ChunkPos)> {
        let chunks = self.build.keys().chain(self.deposits.keys());
        let owned = |&at: &ChunkPos| self.world.grid().owners_of(at).into_iter().map(move |hex| (hex, at));
        let mut parts = Vec::from_iter(chunks.flat_map(owned));
        parts.sort_unstable();
        parts.dedup();
        parts
    }

    /// Changes a part's stored `edits`.
    pub fn apply(&self, hex: Hex, at: ChunkPos, edits: &mut Chunk) -> OverlayEffect {
        let (terrain, grid) = (&self.world.terrain, self.world.grid());
        let owned: [bool; 1024] =
            std::array::from_fn(|n| grid.owner_of(at.cell(n as i32 & 31, 0, n as i32 >> 5)) == hex);
        let is_own = |&(cell, _): &(BlockPos, Block)| owned[((cell.z & 31) << 5 | (cell.x & 31)) as usize];
        let (land, mut effect) = (terrain.chunk(at), OverlayEffect::default());

        let built =
            self.build.get(&at).into_iter().flat_map(|chunk| chunk.cells_other_than(Block::UNEDITED, at));
        for (cell, block) in built.filter(is_own) {
            // Rock that is part of the build stays edited where it could conceal a deposit, so that none shows in it.
            let natural = land.get(cell);
            let is_natural = block == natural && !(block.is_solid() && terrain.may_conceal(cell));
            effect.is_reached = true;
            effect.write(edits, cell, natural, if is_natural { Block::UNEDITED } else { block });
        }
        let deposits = self.deposits.get(&at).into_iter().flatten().map(|(&cell, &block)| (cell, block));
        for (cell, block) in deposits.filter(is_own) {
            if edits.get(cell) == Block::UNEDITED {
                effect.write(edits, cell, land.get(cell), block);
            }
        }
        effect
    }

    /// Those beside a cell whose cover the build takes away, whether or not they have been dug out since.
    fn bared_deposits(&self, concealment: &Concealment) -> Vec<(BlockPos, Block)> {
        let mut known = BTreeMap::new();
        let mut hides =
            |block: Block| *known.entry(block).or_insert_with(|| concealment.hides_neighbours(block));
        let is_built =
            |cell: BlockPos| self.build.get(&cell.chunk()).is_some_and(|it| it.get(cell) != Block::UNEDITED);
        let mut deposits = Vec::new();
        for (&at, chunk) in &self.build {
            let land = self.world.terrain.chunk(at);
            for (cell, block) in chunk.cells_other_than(Block::UNEDITED, at) {
                if !land.get(cell).is_solid() || hides(block) {
                    continue;
                }
                for beside in cell.face_neighbours().into_iter().filter(|&beside| !is_built(beside)) {
                    let geometry = ZoneGeometry::Hex(self.world.clone(), self.world.grid().owner_of(beside));
                    if geometry.owns(beside) {
                        deposits
                            .extend(concealment.deposit_at(&geometry, beside).map(|block| (beside, block)));
                    }
                }
            }
        }
        deposits
    }
}

impl OverlayEffect {
    fn write(&mut self, edits: &mut Chunk, cell: BlockPos, natural: Block, edit: Block) {
        let old = edits.get(cell);
        if old == edit {
            return;
        }
        edits.set(cell, edit);
        self.is_edited = true;
        let [was, block] = [old, edit].map(|it| if it == Block::UNEDITED { natural } else { it });
        self.changed += u64::from(was != block);
        self.count_change += i64::from(block != natural) - i64::from(was != natural);
        for (block, change) in [(block, 1), (was, -1)] {
            if block.is_solid() {
                *self.issued.entry(block.into()).or_default() += change;
            }
        }
    }
}
