use hexshard_world::*;
use proptest::prelude::*;

const AT: ChunkPos = ChunkPos::new(-1, 0, 3);

fn cell(index: i32) -> BlockPos {
    AT.cell(index & 31, index >> 10, index >> 5 & 31)
}

fn random_chunk(seed: u64, kinds: u16, cells: i32) -> Chunk {
    let (mut random, mut chunk) = (fastrand::Rng::with_seed(seed), Chunk::filled(Block::AIR));
    (0..cells).for_each(|index| chunk.set(cell(index), Block(random.u16(1..=kinds))));
    chunk
}

#[test]
fn a_slab_of_eight_random_kinds_is_stored_near_its_entropy() {
    let bytes = random_chunk(1, 8, 8 * 1024).encode().len();
    assert!((3072..3300).contains(&bytes), "{bytes}");
}

#[test]
fn edits_replace_terrain_only_where_they_are() {
    let (mut chunk, mut edits) = (Chunk::filled(Block::STONE), Chunk::filled(Block::UNEDITED));
    edits.set(cell(5), Block::AIR);
    edits.set(cell(30_000), Block::GOLD);
    chunk.apply(&edits);
    let changed: Vec<_> = chunk.cells_other_than(Block::STONE, AT).collect();
    assert_eq!(changed, [(cell(5), Block::AIR), (cell(30_000), Block::GOLD)]);
}

#[test]
fn an_edit_that_is_undone_leaves_no_trace_in_the_bytes() {
    let mut chunk = Chunk::filled(Block::UNEDITED);
    chunk.set(cell(77), Block::GOLD);
    chunk.set(cell(77), Block::UNEDITED);
    assert_eq!(chunk.encode(), Chunk::filled(Block::UNEDITED).encode());
}

#[test]
fn damage_is_named() {
    let bytes = random_chunk(2, 5, 1500).encode();
    for end in 0..bytes.len() {
        assert_eq!(Chunk::decode(&bytes[..end]), Err(ChunkError::Truncated));
    }
    assert_eq!(Chunk::decode(&[9]), Err(ChunkError::UnknownFormat(9)));
    assert!(matches!(Chunk::decode(&[&bytes[..], &[0]].concat()), Err(ChunkError::Damaged(_))));
}

proptest! {
    #![proptest_config(crate::seeded(96))]

    #[test]
    fn a_chunk_reads_back_the_same(seed: u64, kind_bits in 1..=16u32, cells in 0..5000, sparse: Vec<(u16, u16)>) {
        let mut chunk = random_chunk(seed, ((1u32 << kind_bits) - 1) as u16, cells);
        sparse.into_iter().for_each(|(index, block)| chunk.set(cell(i32::from(index >> 1)), Block(block)));
        prop_assert_eq!(Chunk::decode(&chunk.encode()), Ok(chunk));
    }

    #[test]
    fn damaged_bytes_give_an_error_or_a_sound_chunk(seed: u64, place: prop::sample::Index, byte: u8) {
        let mut bytes = random_chunk(seed, 3, 1030).encode();
        *place.get_mut(&mut bytes) = byte;
        if let Ok(chunk) = Chunk::decode(&bytes) {
            prop_assert_eq!(Chunk::decode(&chunk.encode()), Ok(chunk));
        }
    }
}

#[test]
fn a_colour_comes_back_from_its_block_within_one_step() {
    for rgb in (0..=0xff_ffff).step_by(997).chain([0xff_ffff]) {
        let (block, channels) = (Block::of_colour(rgb), u32::to_be_bytes);
        let back = block.colour().unwrap();
        assert!(block.is_solid() && Block::of_colour(back) == block);
        assert!(channels(rgb).iter().zip(channels(back)).all(|(a, b)| a.abs_diff(b) <= 8), "{rgb:06x}");
    }
}
