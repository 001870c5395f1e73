//! Who builds where in an owned zone: for its servers to enforce, and for a commit to check again.

use std::collections::BTreeMap;

use hexshard_protocol::PlayerId;
use hexshard_protocol::api::{PlayerTerms, Terms};
use hexshard_world::BlockPos;

use super::clearance::Clearance;
use crate::permissions::Permission;
use crate::refusals::Answer;
use crate::store::durable::sub_zone_terms::SubZoneTerms;
use crate::store::durable::{OwnedZoneRow, Tx};

/// The zone's sub-zones, and the clearances of some players.
pub(crate) struct Charter {
    sub_zones: Vec<SubZoneTerms>,
    players: BTreeMap<PlayerId, Clearance>,
}

fn builds_in(sub_zone: &SubZoneTerms, player: PlayerId, clearance: &Clearance) -> bool {
    clearance.has(Permission::BuildAnywhere) || (sub_zone.builders.contains(&player) && clearance.may_enter())
}

impl Charter {
    pub(crate) async fn load(tx: &mut dyn Tx, zone: &OwnedZoneRow, players: &[PlayerId]) -> Answer<Self> {
        let clearances = Clearance::of_players(tx, zone, players).await?;
        Ok(Self {
            sub_zones: tx.sub_zone_terms(zone.id).await?,
            players: players.iter().copied().zip(clearances).collect(),
        })
    }

    pub(crate) fn may_build(&self, player: PlayerId, cell: BlockPos) -> bool {
        let Some(clearance) = self.players.get(&player) else { return false };
        match self.sub_zones.iter().find(|sub_zone| sub_zone.outline.cells().contains(cell)) {
            Some(sub_zone) => builds_in(sub_zone, player, clearance),
            None => clearance.has(Permission::Build),
        }
    }

    pub(crate) fn into_terms(self, zone: &OwnedZoneRow) -> Terms {
        let players = self.players.iter().map(|(&player_id, clearance)| {
            let open = self.sub_zones.iter().filter(|sub_zone| builds_in(sub_zone, player_id, clearance));
            PlayerTerms {
                player_id,
                rights: clearance.rights(),
                sub_zones: open.map(|sub_zone| sub_zone.outline.id).collect(),
                muted: clearance.muted,
                expelled: clearance.check_entry().err(),
            }
        });
        let players = players.collect();
        let sub_zones = self.sub_zones.into_iter().map(|sub_zone| sub_zone.outline).collect();
        Terms { version: zone.terms_version, settings: zone.settings, sub_zones, players }
    }
}
