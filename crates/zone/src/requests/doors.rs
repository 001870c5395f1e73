//! Opening and shutting doors. Anyone may, unless the rules refuse.

use hexshard_protocol::{Code, Refusal};
use hexshard_world::{Block, BlockPos, Position, Shape, trace_blocks};

use super::{RequestHandler, commit};
use crate::origin::{RequestKind, Requester};
use crate::rules::Land;

pub(super) const REACH_MM: i64 = 6000;
/// Blocks of one door that stand on each other move together, this far above and below the one that is asked for.
const MAX_RUN: i32 = 7;

impl RequestHandler<'_> {
    /// The check of the player's own server.
    pub(super) fn check_door_in_sight(&mut self, eye: Position, cell: BlockPos) -> Result<(), Refusal> {
        let blocks = self.cx.world.solids();
        let door = blocks.get(cell);
        let leaf = blocks.form_of(door).first;
        let corner = <[i64; 3]>::from(cell.centre()).map(|mm| mm - 500);
        let within = |axis: usize, mm: i64| {
            mm.min(corner[axis] + i64::from(leaf.max[axis]) - 20)
                .max(corner[axis] + i64::from(leaf.min[axis]) + 20)
        };
        let points =
            [eye, cell.centre()].map(|to| Position::new(within(0, to.x), within(1, to.y), within(2, to.z)));
        let is_seen = points.into_iter().any(|point| {
            trace_blocks(eye, point, blocks)
                .is_none_or(|(met, _)| (met.x, met.z) == (cell.x, cell.z) && blocks.get(met) == door)
        });
        if is_seen { Ok(()) } else { Err(Refusal::new(Code::OutOfSight, "there are blocks in the way")) }
    }

    /// The checks of the door's owner, and the rules'.
    pub(super) fn open(&mut self, requester: Requester, cell: BlockPos, open: bool) -> Result<(), Refusal> {
        let (world, opener) = (&mut self.cx.world, requester.id.hold());
        let held = world.area().owns(cell).then(|| world.expected_block(cell));
        let door =
            held.and_then(|held| world.manifest().block(held).filter(|known| known.shape == Shape::Door));
        let Some((held, first)) = held.zip(door.map(|door| door.id)) else {
            return Err(Refusal::new(Code::NotFound, "there is no door there"));
        };
        let wanted = Block(first.0 + (held.0 - first.0) % Shape::OPEN + if open { Shape::OPEN } else { 0 });
        let run = |step: i32| {
            let beyond = (1..=MAX_RUN).map(move |count| BlockPos { y: cell.y + step * count, ..cell });
            beyond.take_while(|&next| world.area().owns(next) && world.peek_expected_block(next) == held)
        };
        let cells: Vec<_> = std::iter::once(cell).chain(run(1)).chain(run(-1)).collect();
        if wanted != held && cells.iter().any(|&cell| world.would_enclose_a_player(cell, wanted)) {
            return Err(Refusal::new(Code::SomeoneInTheWay, "someone is standing in the door's way"));
        }
        let mut tx = world.begin();
        self.cx.scripts.run_for_request(&mut tx, "open", opener, |rules, scene| {
            cells.iter().try_for_each(|&cell| scene.set_block_for_zone(cell, wanted))?;
            if wanted == held { Ok(()) } else { rules.open(scene, opener.player_id.into(), cell, open) }
        })?;
        let kind = if tx.has_writes() { RequestKind::Write } else { RequestKind::ReadOnly };
        commit(tx, self.links, requester, kind);
        Ok(())
    }
}
