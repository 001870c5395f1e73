//! The check that no reward outlives what it was for.

use std::collections::BTreeMap;

use hexshard_model::Store;
use hexshard_protocol::api::{Action, Operation};
use hexshard_protocol::{EntityId, ItemId, PlayerId, ZoneId};
use hexshard_world::{Block, BlockPos};

use super::breach::{Breach, require};
use crate::coverage::{Coverage, Probe};
use crate::haulage::{CART, Finding};

/// It follows the actions one by one, as the store shows only how a whole commit has left things.
#[derive(Default)]
pub(super) struct Rewards {
    cells: BTreeMap<BlockPos, Block>,
    carts: BTreeMap<EntityId, ZoneId>,
    /// What neighbours have done to each bag since its holder last changed, oldest first. The holder hears of those
    /// changes late, so a survey counts as having come before any number of the latest.
    from_abroad: BTreeMap<(PlayerId, ItemId), Vec<i64>>,
}

impl Rewards {
    /// `store` has the action, and after it the `later` ones of its commit.
    pub(super) fn check(
        &mut self,
        zone: ZoneId,
        action: &Action,
        later: &[Action],
        store: &Store,
        coverage: &mut Coverage,
    ) -> Result<(), Breach> {
        for operation in &action.operations {
            match operation {
                &Operation::SetCell { cell, block, .. } => {
                    self.cells.insert(cell, block);
                }
                Operation::PutThing { thing } if thing.kind == CART => {
                    self.carts.insert(thing.id, zone);
                }
                Operation::RemoveThing { id } => {
                    self.carts.remove(id);
                }
                &Operation::ChangeItems { player, item, change }
                    if action.partner.is_some() && action.actor == Some(player) =>
                {
                    self.from_abroad.entry((player.player_id, item)).or_default().push(change);
                }
                Operation::HandOff { player, .. } | Operation::ReleasePlayer { player } => {
                    self.from_abroad.retain(|&(other, _), _| other != player.player_id);
                }
                Operation::PutValue { name, saved: Some(saved) }
                    if let Some((finding, actor)) =
                        Finding::stored_as(name, &saved.data.0).zip(action.actor) =>
                {
                    let is_true = self.is_true(&finding, zone, actor.player_id, later, store);
                    require!(RewardsAreEarned, is_true, "{name} paid {} for {finding:?}", actor.player_id);
                    coverage.add(Probe::Reward);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn is_true(
        &self,
        finding: &Finding,
        zone: ZoneId,
        player: PlayerId,
        later: &[Action],
        store: &Store,
    ) -> bool {
        match finding {
            &Finding::Cell(cell, block) => {
                self.cells.get(&cell).copied().unwrap_or_else(|| store.blocks.terrain().block_at(cell))
                    == block
            }
            &Finding::Bag(item, found) => {
                let mut stored =
                    i64::from(store.players[&player].inventory.items.get(&item).copied().unwrap_or(0));
                for operation in later.iter().flat_map(|action| &action.operations) {
                    if let &Operation::ChangeItems { player: whose, item: which, change } = operation
                        && (whose.player_id, which) == (player, item)
                    {
                        stored -= change;
                    }
                }
                let unheard = self.from_abroad.get(&(player, item)).into_iter().flatten().rev();
                let earlier = unheard.scan(stored, |count, change| {
                    *count -= change;
                    Some(*count)
                });
                // A count that has been spent both here and abroad reads as none.
                std::iter::once(stored).chain(earlier).any(|count| count.max(0) == i64::from(found))
            }
            Finding::Carts(found) => {
                self.carts.iter().filter(|(_, at)| **at == zone).map(|(id, _)| id).eq(found)
            }
        }
    }
}
