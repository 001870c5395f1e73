//! Blocks, and an owned zone's terms.

use hexshard_protocol::api::{Operation, Permission, Read};
use hexshard_protocol::{EntityId, PlayerId};
use hexshard_world::{Block, BlockPos, Form, Position, Solids};

use super::Transaction;
use crate::area::ZoneTerms;
use crate::placement::{Placing, find_place};
use crate::world::journal::{Entry, Key, Write};

impl Solids for Transaction<'_> {
    fn is_solid(&mut self, cell: BlockPos) -> bool {
        self.form(cell).is_solid()
    }

    fn form(&mut self, cell: BlockPos) -> Form {
        let uncommitted = self.world.uncommitted_block(cell).inspect(|_| self.read(Key::Cell(cell)));
        let block = uncommitted.unwrap_or_else(|| self.world.blocks.get(cell));
        self.world.blocks.form_of(block)
    }
}

impl Transaction<'_> {
    pub(crate) fn block(&self, cell: BlockPos) -> Block {
        self.read(Key::Cell(cell));
        self.world.peek_expected_block(cell)
    }

    /// In an owned zone: the cells that it has read, as they were before it began, for the store to check.
    pub(super) fn cells_read(&self) -> Vec<Read> {
        let as_read = |key: &Key| match *key {
            Key::Cell(cell) if self.area().is_owned() && self.area().owns(cell) => {
                let mut entries = self.world.journal.entries(key);
                let block = match entries.rfind(|entry| entry.author.transaction != self.author.transaction) {
                    Some(&Entry { write: Write::Cell(block), .. }) => block,
                    _ => self.world.blocks.peek(cell),
                };
                Some(Read::Cell { cell, block })
            }
            _ => None,
        };
        self.reads.borrow().iter().filter_map(as_read).take(Read::MAX_CELLS).collect()
    }

    /// The store checks that the cell holds what it is expected to, so this is no read. With `is_for_zone`, the actor
    /// needs no right to build there.
    pub(crate) fn set_block(&mut self, cell: BlockPos, block: Block, is_for_zone: bool) {
        let expect = Some(self.world.peek_expected_block(cell));
        self.operate(if is_for_zone {
            Operation::SetCellForZone { cell, block, expect }
        } else {
            Operation::SetCell { cell, block, expect }
        });
        self.write(Key::Cell(cell), Write::Cell(block));
    }

    /// Whether a body can stand on the block.
    pub(crate) fn is_ground(&self, block: Block) -> bool {
        self.world.blocks.form_of(block).is_solid()
    }

    pub(crate) fn would_pass_block_limit(&self, cell: BlockPos) -> bool {
        self.world.passed_block_limit(cell, self.world.peek_expected_block(cell)).is_some()
    }

    pub(crate) fn find_place(&mut self, wish: Position, placing: Placing<'_>) -> Option<Position> {
        let bounds = self.area().bounds();
        find_place(self, bounds, wish, placing)
    }

    /// Where a player ends up who is sent to `wish`, which is in this zone.
    pub(crate) fn destination(&mut self, player_id: PlayerId, wish: Position) -> Position {
        let crowd = self.world.crowd_at_spawn(player_id, wish);
        self.find_place(wish, Placing::for_player(crowd.as_ref())).unwrap_or(wish)
    }

    /// False for a rider who is walled in.
    pub(crate) fn can_dismount(&mut self, player_id: PlayerId) -> bool {
        self.world
            .dismount_position(player_id)
            .is_none_or(|(wish, placing)| self.find_place(wish, placing).is_some())
    }

    /// `None` in a hex.
    pub(crate) fn terms(&self) -> Option<&ZoneTerms> {
        self.area().terms().inspect(|terms| self.read(Key::Terms(terms.version)))
    }

    /// `None` if the player is neither here nor in sight.
    pub(crate) fn may(&self, id: EntityId, permission: Permission, cell: Option<BlockPos>) -> Option<bool> {
        let Some(zone) = self.terms() else {
            return self.world.entities.get(id).map(|_| permission == Permission::Build);
        };
        let player = self.world.entities.player(id.player()?)?;
        self.read(Key::Terms(zone.version.min(player.terms_version())));
        Some(match (permission, cell) {
            (Permission::Build, Some(cell)) => self.area().owns(cell) && self.world.may_build(player, cell),
            (Permission::Build, None) => player.rights.can_build,
            _ => player.terms().is_some_and(|terms| terms.permissions.contains(&permission)),
        })
    }
}
