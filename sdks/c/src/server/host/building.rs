//! Placing and removing, with the checks of Hexshard's own zones in their order.

use std::time::Duration;

use hexshard_protocol::api::{Action, Operation};
use hexshard_protocol::checks::{Edit, ItemExchange, check_reach};
use hexshard_protocol::{Code, PlayerId, Refusal};
use hexshard_world::{Block, BlockPos, Body};

use super::run::{ActionPurpose, Ask, Run};

const EDITS_PER_SECOND: u32 = 100;

impl Run {
    pub(in crate::server) fn build(
        &mut self,
        Ask { request, key }: Ask,
        player: PlayerId,
        cell: BlockPos,
        placed: Option<Block>,
    ) -> Result<(), Refusal> {
        self.check_open()?;
        let action = self.action_of(player, key)?;
        match self.plan_build(player, cell, placed) {
            Ok(operations) => {
                self.queue(Action { operations, ..action }, ActionPurpose::Request(request, Some(cell)))
            }
            // A copy often fails its checks because the first one succeeded, so the store is asked.
            Err(refusal) if action.key.is_some() => {
                self.queue(action, ActionPurpose::Probe(request, refusal))
            }
            Err(refusal) => return Err(refusal),
        }
        Ok(())
    }

    /// Claims the cell if every check passes.
    fn plan_build(
        &mut self,
        id: PlayerId,
        cell: BlockPos,
        placed: Option<Block>,
    ) -> Result<Vec<Operation>, Refusal> {
        let (now, blocks) = (self.age(), &self.blocks);
        let player = self.players.playing(id)?;
        if !player.may_build(&self.place, cell) {
            return Err(Refusal::new(Code::NoBuildRight, "you may not build here"));
        }
        player.check_alive()?;
        check_reach(player.state.body.eye(), cell.centre())?;
        let is_allowed =
            player.stay.edits.take(now, EDITS_PER_SECOND, Duration::from_secs(1), EDITS_PER_SECOND);
        let held = self.claims.get(&cell).map_or_else(|| blocks.get(cell), |&(block, _)| block);
        let edit = Edit {
            placed,
            is_placeable: placed.is_some_and(|block| self.game.is_placeable(block)),
            passed_limit: (blocks.count >= blocks.limit && held == blocks.natural(cell))
                .then_some(blocks.limit),
            passed_rate: (!is_allowed).then_some(EDITS_PER_SECOND),
            is_in_bounds: self.place.owns(cell),
            is_cell_solid: held.is_solid(),
        };
        let player = player.hold;
        edit.check(|| self.players.0.values().any(|other| Body::overlaps(other.state.body.position, cell)))?;

        let block = placed.unwrap_or(Block::AIR);
        let claim = self.claims.entry(cell).or_default();
        *claim = (block, claim.1 + 1);
        let mut operations = vec![Operation::SetCell { cell, block, expect: Some(held) }];
        if self.place.world().is_some() {
            let ItemExchange { in_bag, issued } =
                ItemExchange::of(&self.game, placed.unwrap_or(held), placed.is_some());
            operations.extend(in_bag.into_iter().map(|(item, change)| Operation::ChangeItems {
                player,
                item,
                change,
            }));
            operations.extend(issued.into_iter().map(|(item, change)| Operation::Issue { item, change }));
        }
        Ok(operations)
    }

    pub(super) fn unclaim(&mut self, cell: BlockPos) {
        self.claims.entry(cell).and_modify(|(_, count)| *count -= 1);
        self.claims.extract_if(cell..=cell, |_, (_, count)| *count == 0).for_each(drop);
    }
}
