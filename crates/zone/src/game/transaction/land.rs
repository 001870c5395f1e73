//! The zone as hooks see it: its place, its blocks, its mark, and all who are in it.

use std::sync::Arc;

use hexshard_protocol::api::{Manifest, Mark, Operation};
use hexshard_protocol::wire::{Message, ServerMessage};
use hexshard_protocol::{EntityId, ZoneId};
use hexshard_world::{Block, BlockPos, Body, Hex, HexGrid, Position, Solids, Yaw};
use serde_json::Value;

use super::state::{Transaction, check_position};
use crate::placement::{Footprint, Placing, find_place};
use crate::rules::{Halt, Hooked, Land};
use crate::state::changes::{Effect, Record};

const MAX_LABEL_CHARS: usize = 64;
/// Higher than any zone.
const MAX_CLIMB: i32 = 1024;

impl Transaction<'_> {
    pub(super) fn check_hex(&self, hex: Hex) -> Hooked {
        match self.world() {
            Some((_, rings)) if hex.ring() <= rings.into() => Ok(()),
            Some(_) => Err(Halt::fail(format!("hex {},{} is beyond the world's rim", hex.q, hex.r))),
            None => Err(Halt::fail("an owned zone is in no world")),
        }
    }

    /// The block that an uncommitted edit has put in the cell, if any.
    fn claim_on(&self, cell: BlockPos) -> Option<Block> {
        self.zone.claims.get(cell).inspect(|_| self.read(Record::Cell(cell)))
    }

    pub(super) fn place(&mut self, wish: Position, placing: Placing<'_>) -> Option<Position> {
        let bounds = self.zone.place.bounds();
        find_place(self, bounds, wish, placing)
    }

    pub(super) fn footprint(&self, kind: u16, yaw: Yaw) -> Hooked<Footprint> {
        let known = self.zone.play.manifest.kind(kind);
        let size_mm = known.ok_or_else(|| Halt::fail(format!("the game has no kind {kind}")))?.size_mm;
        Ok(Footprint { size_mm, yaw })
    }

    /// `operation` is given what the cell must hold.
    fn set_cell(
        &mut self,
        cell: BlockPos,
        block: Block,
        operation: impl FnOnce(Block) -> Operation,
    ) -> Hooked {
        if !self.zone.place.owns(cell) {
            return Err(Halt::fail(format!(
                "cell {},{},{} is not this zone's to change",
                cell.x, cell.y, cell.z
            )));
        }
        if block.is_solid() && !self.zone.play.manifest.is_placeable(block) {
            return Err(Halt::fail(format!("the game has no block {}", block.0)));
        }
        let held = self.block(cell)?;
        if held == block {
            return Ok(());
        }
        self.operate(operation(held))?;
        self.zone.claims.add(cell, block);
        self.changes.cells.push((cell, block));
        // In a hex a block is an item, which a player could take.
        for (block, change) in [(block, 1), (held, -1)] {
            if block.is_solid() && self.world().is_some() {
                self.operate(Operation::Issue { item: block.into(), change })?;
            }
        }
        Ok(())
    }

    fn show(&mut self, to: Option<EntityId>, message: &ServerMessage<'_>) -> Hooked {
        let to = to.map(|id| id.player().ok_or_else(|| Halt::fail("only a player can be told something")));
        let frame = message.to_frame();
        self.weigh(frame.len())?;
        self.cause(Effect::Show(to.transpose()?, frame))
    }
}

impl Solids for Transaction<'_> {
    fn is_solid(&mut self, cell: BlockPos) -> bool {
        self.claim_on(cell).unwrap_or_else(|| self.zone.blocks.get(cell)).is_solid()
    }
}

impl Land for Transaction<'_> {
    fn manifest(&self) -> Arc<Manifest> {
        self.zone.play.manifest.clone()
    }

    fn zone_id(&self) -> ZoneId {
        self.zone.identity.zone_id
    }

    fn world(&self) -> Option<(HexGrid, u32)> {
        self.zone.place.as_hex().map(|place| (place.grid, place.rings))
    }

    fn now_ms(&self) -> u64 {
        self.zone.play.time_ms(self.zone.now)
    }

    fn spawn_point(&self, hex: Hex) -> Position {
        let place = &self.zone.place;
        let other = place.as_hex().filter(|place| place.hex != hex && hex.ring() <= place.rings.into());
        Body::standing_in(other.map_or(place.spawn(), |other| place.terrain().spawn(other.grid, hex)))
            .position
    }

    fn ground(&mut self, x: i32, z: i32) -> Hooked<BlockPos> {
        self.block(BlockPos::new(x, 0, z))?;
        let mut cell = self.zone.place.terrain().surface(x, z);
        while cell.y < MAX_CLIMB && self.block(cell)?.is_solid() {
            cell.y += 1;
        }
        while cell.y > 0 && !self.block(BlockPos { y: cell.y - 1, ..cell })?.is_solid() {
            cell.y -= 1;
        }
        Ok(cell)
    }

    fn find_place(&mut self, near: Position, kind: Option<u16>, yaw: Yaw) -> Hooked<Option<Position>> {
        check_position(near)?;
        let footprint = kind.map_or(Ok(Footprint::PLAYER), |kind| self.footprint(kind, yaw))?;
        if !self.zone.place.has_room_at(near) {
            return Ok(None);
        }
        Ok(self.place(near, Placing::Ground(footprint)))
    }

    fn block(&mut self, cell: BlockPos) -> Hooked<Block> {
        if !cell.is_in_range() {
            return Err(Halt::fail("that position is beyond the edge of space"));
        }
        Ok(self.claim_on(cell).unwrap_or_else(|| self.zone.blocks.peek(cell)))
    }

    fn set_block(&mut self, cell: BlockPos, block: Block) -> Hooked {
        self.set_cell(cell, block, |held| Operation::SetCell { cell, block, expect: Some(held) })
    }

    fn set_block_for_zone(&mut self, cell: BlockPos, block: Block) -> Hooked {
        self.set_cell(cell, block, |held| Operation::SetCellForZone { cell, block, expect: Some(held) })
    }

    fn mark(&mut self, hex: Hex, mark: Option<Mark>) -> Hooked {
        self.check_hex(hex)?;
        let is_sound = |mark: &Mark| {
            let fits = |label: &String| {
                label.chars().count() <= MAX_LABEL_CHARS && !label.contains(char::is_control)
            };
            mark.progress <= 100 && mark.label.as_ref().is_none_or(fits)
        };
        if !mark.as_ref().is_none_or(is_sound) {
            let rule =
                format!("a mark's progress is 0 to 100, and its label up to {MAX_LABEL_CHARS} characters");
            return Err(Halt::fail(rule));
        }
        self.operate(Operation::Mark { hex, mark })
    }

    fn notice(&mut self, to: Option<EntityId>, text: &str) -> Hooked {
        self.show(to, &ServerMessage::Notice { text })
    }

    fn emit(&mut self, to: Option<EntityId>, event: &Value) -> Hooked {
        self.show(to, &ServerMessage::GameEvent { json: &event.to_string() })
    }
}
