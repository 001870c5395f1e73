//! Who builds where in an owned zone: for its servers to enforce, and for a commit to check again.

use std::collections::BTreeMap;

use hexshard_protocol::PlayerId;
use hexshard_protocol::api::{PlayerTerms, Terms};

use super::effective_access::EffectiveAccess;
use crate::access::permissions::Permission;
use crate::refusals::ServiceResult;
use crate::store::durable::sub_zone_terms::SubZoneTerms;
use crate::store::durable::{OwnedZoneRow, ReadTx};

/// The zone's sub-zones, and what some players may do in it.
pub(crate) struct AccessList {
    sub_zones: Vec<SubZoneTerms>,
    players: BTreeMap<PlayerId, EffectiveAccess>,
}

fn builds_in(sub_zone: &SubZoneTerms, player: PlayerId, access: &EffectiveAccess) -> bool {
    access.has(Permission::BuildAnywhere) || (sub_zone.builders.contains(&player) && access.may_enter())
}

impl AccessList {
    pub(crate) async fn load(
        tx: &mut dyn ReadTx,
        zone: &OwnedZoneRow,
        players: &[PlayerId],
    ) -> ServiceResult<Self> {
        let accesses = EffectiveAccess::of_players(tx, zone, players).await?;
        Ok(Self {
            sub_zones: tx.sub_zone_terms(zone.id).await?,
            players: players.iter().copied().zip(accesses).collect(),
        })
    }

    /// With every player who was loaded.
    pub(crate) fn terms(&self, zone: &OwnedZoneRow) -> Terms {
        self.terms_with(zone, self.players.iter())
    }

    /// With this player alone.
    pub(crate) fn terms_for(&self, zone: &OwnedZoneRow, player: PlayerId) -> Terms {
        self.terms_with(zone, self.players.range(player..=player))
    }

    fn terms_with<'a>(
        &self,
        zone: &OwnedZoneRow,
        players: impl Iterator<Item = (&'a PlayerId, &'a EffectiveAccess)>,
    ) -> Terms {
        let players = players.map(|(&player_id, access)| {
            let open = self.sub_zones.iter().filter(|sub_zone| builds_in(sub_zone, player_id, access));
            PlayerTerms {
                player_id,
                rights: access.rights(),
                sub_zones: open.map(|sub_zone| sub_zone.outline.id).collect(),
                muted: access.muted,
                expelled: access.check_entry().err(),
                permissions: access.permissions(),
            }
        });
        Terms {
            version: zone.terms_version,
            settings: zone.settings,
            sub_zones: self.sub_zones.iter().map(|sub_zone| sub_zone.outline.clone()).collect(),
            players: players.collect(),
            owner_id: Some(zone.owner),
        }
    }
}
