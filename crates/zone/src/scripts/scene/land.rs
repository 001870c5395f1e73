//! The zone as hooks see it: its place, its blocks, its mark, its owner, and all who are in it.

use std::sync::Arc;

use hexshard_protocol::api::{Manifest, Mark, Operation, Permission, SubZoneOutline, ZoneEvent};
use hexshard_protocol::wire::{Message, ServerMessage};
use hexshard_protocol::{EntityId, GameState, PlayerId, ZoneId};
use hexshard_world::{Block, BlockPos, Body, Hex, HexGrid, Position, Yaw};
use serde_json::Value;

use super::{HookScene, check_position};
use crate::placement::{Footprint, Placing};
use crate::rules::{HookError, HookResult, Land, Ownership};
use crate::world::Effect;

const MAX_LABEL_CHARS: usize = 64;
/// Higher than any zone.
const MAX_CLIMB: i32 = 1024;

impl HookScene<'_, '_> {
    pub(super) fn check_hex(&self, hex: Hex) -> HookResult {
        match self.world() {
            Some((_, rings)) if hex.ring() <= rings.into() => Ok(()),
            Some(_) => Err(HookError::fail(format!("hex {},{} is beyond the world's rim", hex.q, hex.r))),
            None => Err(HookError::fail("an owned zone is in no world")),
        }
    }

    fn set_cell(&mut self, cell: BlockPos, block: Block, is_for_zone: bool) -> HookResult {
        if !self.tx.area().owns(cell) {
            let BlockPos { x, y, z } = cell;
            return Err(HookError::fail(format!("cell {x},{y},{z} is not this zone's to change")));
        }
        if block.is_solid() && !self.tx.manifest().is_placeable(block) {
            return Err(HookError::fail(format!("the game has no block {}", block.0)));
        }
        let held = self.block(cell)?;
        if held == block {
            self.tx.skip_write();
            return Ok(());
        }
        self.change()?.set_block(cell, block, is_for_zone);
        // In a hex a block is an item, which a player could take.
        for (block, change) in [(block, 1), (held, -1)] {
            if block.is_solid() && self.world().is_some() {
                self.operate(Operation::Issue { item: block.into(), change })?;
            }
        }
        Ok(())
    }

    /// `event` is the same message for the zone's other instances.
    fn tell(
        &mut self,
        to: Option<EntityId>,
        message: &ServerMessage<'_>,
        event: impl FnOnce() -> ZoneEvent,
    ) -> HookResult {
        let to =
            to.map(|id| id.player().ok_or_else(|| HookError::fail("only a player can be told something")));
        let (to, frame) = (to.transpose()?, message.to_frame());
        self.count_bytes(frame.len())?;
        if to.is_none() && self.cause.is_for_all_instances {
            self.operate(Operation::Announce { event: event() })?;
        }
        self.change()?.cause(Effect::Show(to, frame));
        Ok(())
    }
}

impl Land for HookScene<'_, '_> {
    fn manifest(&self) -> Arc<Manifest> {
        self.tx.manifest().clone()
    }

    fn zone_id(&self) -> ZoneId {
        self.tx.zone_id()
    }

    fn world(&self) -> Option<(HexGrid, u32)> {
        self.tx.area().as_hex().map(|area| (area.grid, area.rings))
    }

    fn now_ms(&self) -> u64 {
        self.tx.time_ms()
    }

    fn spawn_point(&self, hex: Hex) -> Position {
        let area = self.tx.area();
        match area.as_hex().filter(|own| own.hex != hex && hex.ring() <= own.rings.into()) {
            Some(own) => Body::standing_in(area.terrain().spawn(own.grid, hex)).position,
            None => area.spawn_point(),
        }
    }

    fn ground(&mut self, x: i32, z: i32) -> HookResult<BlockPos> {
        self.block(BlockPos::new(x, 0, z))?;
        let mut cell = self.tx.area().terrain().surface(x, z);
        while cell.y < MAX_CLIMB && self.tx.is_ground(self.tx.block(cell)) {
            cell.y += 1;
        }
        while cell.y > 0 && !self.tx.is_ground(self.tx.block(BlockPos { y: cell.y - 1, ..cell })) {
            cell.y -= 1;
        }
        Ok(cell)
    }

    fn find_place(&mut self, near: Position, kind: Option<u16>, yaw: Yaw) -> HookResult<Option<Position>> {
        check_position(near)?;
        let footprint = match kind {
            Some(kind) => Footprint { size_mm: self.kind(kind)?.size_mm, yaw },
            None => Footprint::PLAYER,
        };
        Ok(self
            .tx
            .area()
            .has_room_at(near)
            .then(|| self.tx.find_place(near, Placing::Ground(footprint)))
            .flatten())
    }

    fn block(&mut self, cell: BlockPos) -> HookResult<Block> {
        if !cell.is_in_range() {
            return Err(HookError::fail("that position is beyond the edge of space"));
        }
        Ok(self.tx.block(cell))
    }

    fn set_block(&mut self, cell: BlockPos, block: Block) -> HookResult {
        self.set_cell(cell, block, false)
    }

    fn set_block_for_zone(&mut self, cell: BlockPos, block: Block) -> HookResult {
        self.set_cell(cell, block, true)
    }

    fn mark(&mut self, hex: Hex, mark: Option<Mark>) -> HookResult {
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
            return Err(HookError::fail(rule));
        }
        self.operate(Operation::Mark { hex, mark })
    }

    fn notice(&mut self, to: Option<EntityId>, text: &str) -> HookResult {
        self.tell(to, &ServerMessage::notice(text), || ZoneEvent::Notice(text.into()))
    }

    fn emit(&mut self, to: Option<EntityId>, event: &Value) -> HookResult {
        let message = ServerMessage::GameEvent { json: &event.to_string() };
        self.tell(to, &message, || ZoneEvent::Game(GameState(event.clone())))
    }
}

impl Ownership for HookScene<'_, '_> {
    fn owner(&self) -> Option<PlayerId> {
        self.tx.terms()?.owner
    }

    fn may(&self, player: EntityId, permission: Permission, cell: Option<BlockPos>) -> HookResult<bool> {
        if player.player().is_none() {
            return Err(HookError::fail("only a player has permissions, and this is a thing"));
        }
        self.tx.may(player, permission, cell).ok_or_else(|| self.absent(player))
    }

    fn sub_zone_at(&self, cell: BlockPos) -> Option<SubZoneOutline> {
        self.tx.terms()?.sub_zone_at(cell).cloned()
    }
}
