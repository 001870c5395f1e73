//! Loading chunks, and keeping them current.

use std::time::Duration;

use hexshard_client::protocol::wire::ServerMessage;
use hexshard_client::protocol::{Code, Refusal};
use hexshard_client::world::{Block, BlockPos, ChunkPos};
use hexshard_client::{Event, Failure};

use crate::harness::{HOME, START, Script};

pub(crate) const CELL: BlockPos = BlockPos::new(210, 42, 3);
const OTHER_CELL: BlockPos = BlockPos::new(211, 42, 3);

pub(crate) fn edit(version: u64, cell: BlockPos, block: Block) -> ServerMessage<'static> {
    let index = (cell.y & 31) << 10 | (cell.z & 31) << 5 | cell.x & 31;
    ServerMessage::Edits {
        hex: HOME,
        chunk: cell.chunk(),
        version,
        cells: vec![(index as u16, block)].into(),
    }
}

#[test]
fn chunks_load_once_each_in_a_sphere_nearest_first() {
    let mut script = Script::loading();
    let asked = script.serve_chunks(0, &[]);
    let distances: Vec<_> = asked.iter().map(|at| at.centre().distance_mm(START.chunk().centre())).collect();
    assert!(distances.is_sorted());
    assert_eq!((asked.len(), distances.last()), (33, Some(&64_000)));
    assert_eq!((script.session.chunks().count(), script.session.chunks_outstanding()), (33, 0));
    assert_eq!(script.session.block(BlockPos { y: 39, ..START }), Some(Block::GRASS));
}

#[test]
fn edit_during_a_load_is_not_lost() {
    let mut script = Script::loading();
    script.update(&[edit(4, CELL, Block::BRICK)]);
    script.serve_chunks(3, &[]);
    assert_eq!(script.session.block(CELL), Some(Block::BRICK));
    assert_eq!(script.session.chunks_outstanding(), 0);
}

#[test]
fn edit_during_a_load_does_not_overwrite_a_later_one_that_the_chunk_has() {
    let mut script = Script::loading();
    script.update(&[edit(4, CELL, Block::BRICK)]);
    script.serve_chunks(6, &[(CELL, Block::GOLD)]);
    script.update(&[edit(5, CELL, Block::AIR)]);
    assert_eq!(script.session.block(CELL), Some(Block::GOLD));
    assert_eq!(script.session.chunks_outstanding(), 0);
}

#[test]
fn gap_in_the_versions_fetches_that_chunk_again() {
    let mut script = Script::playing();
    script.update(&[edit(2, CELL, Block::BRICK)]);
    script.update(&[edit(3, CELL, Block::AIR)]);
    assert_eq!(script.serve_chunks(2, &[(OTHER_CELL, Block::GOLD), (CELL, Block::BRICK)]), [CELL.chunk()]);
    assert_eq!(
        [CELL, OTHER_CELL].map(|cell| script.session.block(cell)),
        [Some(Block::AIR), Some(Block::GOLD)]
    );
    assert_eq!(script.session.chunks_outstanding(), 0);
}

#[test]
fn chunk_that_arrives_older_than_announced_is_fetched_again_after_a_pause() {
    let mut script = Script::loading();
    script.update(&[ServerMessage::Version { hex: HOME, chunk: CELL.chunk(), version: 9 }]);
    script.serve_chunks(8, &[]);
    assert_eq!(script.session.chunks_outstanding(), 1);
    script.idle(10);
    assert_eq!(script.serve_chunks(9, &[(CELL, Block::GOLD)]), [CELL.chunk()]);
    assert_eq!(script.session.block(CELL), Some(Block::GOLD));
}

#[test]
fn more_edits_during_a_load_than_are_kept_cost_one_more_fetch() {
    let mut script = Script::loading();
    script.update(&(1..=5000).map(|version| edit(version, CELL, Block::BRICK)).collect::<Vec<_>>());
    script.serve_chunks(0, &[]);
    script.idle(10);
    assert_eq!(script.serve_chunks(5000, &[(CELL, Block::BRICK)]), [CELL.chunk()]);
    assert_eq!(script.session.chunks_outstanding(), 0);
}

#[test]
fn failed_and_unanswered_fetches_are_retried() {
    let mut script = Script::loading();
    let (failed, _) = std::mem::take(&mut script.fetches)[0];
    script.session.handle_chunks(script.now, failed, Err(Failure::Unreachable("cut".into())));
    script.collect();
    assert!(script.fetches.is_empty());
    script.idle(10);
    assert_eq!(script.serve_chunks(0, &[]).len(), 32);
    script.wait(Duration::from_secs(11));
    script.serve_chunks(0, &[]);
    assert_eq!(script.session.chunks_outstanding(), 0);
}

#[test]
fn forbidden_chunk_does_not_keep_nearer_ones_from_loading_and_is_tried_again_later() {
    let mut script = Script::loading();
    let forbidden = ChunkPos { x: START.chunk().x + 1, z: START.chunk().z + 1, ..START.chunk() };
    for _ in 0..6 {
        for (call, chunks) in std::mem::take(&mut script.fetches) {
            let answer = match chunks.contains(&forbidden) {
                true => Err(Refusal::new(Code::Forbidden, "not near you").into()),
                false => Ok(chunks.iter().map(|&at| crate::harness::served(at, 0, &[])).collect()),
            };
            script.session.handle_chunks(script.now, call, answer);
        }
        script.idle(15);
    }
    assert_eq!(script.session.block(BlockPos { y: 39, ..START }), Some(Block::GRASS));
    assert_eq!(script.session.chunks_outstanding(), 0);
    script.idle(200);
    assert!(script.serve_chunks(0, &[]).contains(&forbidden));
    assert_eq!(script.session.chunks().count(), 33);
}

#[test]
fn chunks_left_behind_are_dropped_and_a_late_reply_does_not_bring_them_back() {
    let mut script = Script::loading();
    let (call, chunks) = script.fetches.remove(0);
    let reply = chunks.iter().map(|&at| crate::harness::served(at, 0, &[])).collect();
    script.session.handle_chunks(script.now, call, Ok(reply));
    script.you.body.position.x -= 320_000;
    script.update(&[]);
    script.serve_chunks(0, &[]);
    assert!(script.events.contains(&Event::ChunkUnloaded(START.chunk())));
    assert_eq!(script.session.chunks().count(), 33);
    assert!(script.session.chunk(ChunkPos { x: START.chunk().x - 10, ..START.chunk() }).is_some());
}
