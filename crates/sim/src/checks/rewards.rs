//! The check that no reward outlives what it was for.

use std::collections::BTreeMap;

use hexshard_protocol::api::{Action, Operation};
use hexshard_protocol::{ItemId, PlayerId, ZoneId};
use hexshard_world::Terrain;

use super::breach::{Breach, require};
use crate::control::Tables;
use crate::haulage::{CART, Finding};
use crate::tally::{Feat, Tally};

#[derive(Default)]
pub(super) struct Rewards {
    /// What neighbours have done to each bag since its holder last changed, oldest first. The holder hears of those
    /// changes late, so a survey counts as having come before any number of the latest.
    from_abroad: BTreeMap<(PlayerId, ItemId), Vec<i64>>,
}

impl Rewards {
    /// `tables` are as the action has left them.
    pub(super) fn check(
        &mut self,
        zone: ZoneId,
        action: &Action,
        (tables, terrain): (&Tables, &Terrain),
        tally: &mut Tally,
    ) -> Result<(), Breach> {
        for operation in &action.operations {
            match operation {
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
                    let is_true = self.is_true(&finding, zone, actor.player_id, tables, terrain);
                    require!(RewardsAreEarned, is_true, "{name} paid {} for {finding:?}", actor.player_id);
                    tally.add(Feat::Reward);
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
        tables: &Tables,
        terrain: &Terrain,
    ) -> bool {
        match finding {
            &Finding::Cell(cell, block) => {
                tables.cells.get(&cell).copied().unwrap_or_else(|| terrain.block_at(cell)) == block
            }
            &Finding::Bag(item, found) => {
                let stored =
                    i64::from(tables.players[&player].inventory.items.get(&item).copied().unwrap_or(0));
                let unheard = self.from_abroad.get(&(player, item)).into_iter().flatten().rev();
                let earlier = unheard.scan(stored, |count, change| {
                    *count -= change;
                    Some(*count)
                });
                // A count that has been spent both here and abroad reads as none.
                std::iter::once(stored).chain(earlier).any(|count| count.max(0) == i64::from(found))
            }
            Finding::Carts(found) => {
                let things =
                    tables.game.things.values().filter(|(hex, thing)| *hex == zone && thing.kind == CART);
                things.map(|(_, thing)| thing.id).eq(found.iter().copied())
            }
        }
    }
}
