//! Who builds where in an owned zone: for its servers to enforce, and for a commit to check again.

use std::collections::BTreeMap;

use hexshard_protocol::PlayerId;
use hexshard_protocol::api::{PlayerTerms, Terms};
use hexshard_world::BlockPos;

use super::clearance::Clearance;
use crate::permissions::Permission;
use crate::refusals::Answer;
use crate::store::durable::plots::Plot;
use crate::store::durable::{OwnedZoneRow, Tx};

/// The zone's sub-zones, and the clearances of some players.
pub(crate) struct Charter {
    plots: Vec<Plot>,
    players: BTreeMap<PlayerId, Clearance>,
}

fn builds_in(plot: &Plot, player: PlayerId, clearance: &Clearance) -> bool {
    clearance.has(Permission::BuildAnywhere) || (plot.builders.contains(&player) && clearance.may_enter())
}

impl Charter {
    pub(crate) async fn load(tx: &mut dyn Tx, zone: &OwnedZoneRow, players: &[PlayerId]) -> Answer<Self> {
        let clearances = Clearance::of_players(tx, zone, players).await?;
        Ok(Self {
            plots: tx.plots(zone.id).await?,
            players: players.iter().copied().zip(clearances).collect(),
        })
    }

    pub(crate) fn may_build(&self, player: PlayerId, cell: BlockPos) -> bool {
        let Some(clearance) = self.players.get(&player) else { return false };
        match self.plots.iter().find(|plot| plot.outline.cells().contains(cell)) {
            Some(plot) => builds_in(plot, player, clearance),
            None => clearance.has(Permission::Build),
        }
    }

    pub(crate) fn into_terms(self, zone: &OwnedZoneRow) -> Terms {
        let players = self.players.iter().map(|(&player_id, clearance)| {
            let open = self.plots.iter().filter(|plot| builds_in(plot, player_id, clearance));
            PlayerTerms {
                player_id,
                rights: clearance.rights(),
                sub_zones: open.map(|plot| plot.outline.id).collect(),
                muted: clearance.muted,
                expelled: clearance.check_entry().err(),
            }
        });
        let players = players.collect();
        let sub_zones = self.plots.into_iter().map(|plot| plot.outline).collect();
        Terms { version: zone.terms_version, settings: zone.settings, sub_zones, players }
    }
}
