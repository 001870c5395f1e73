//! What a zone is: a hex of a world, or a zone that a player owns.

use std::sync::Arc;

use hexshard_commit::ZoneGeometry;
use hexshard_protocol::api::{Hosting, Space, World, WorldStatus};
use hexshard_protocol::{GameId, ZoneId};
use hexshard_world::Hex;

use crate::context::Context;
use crate::refusals::{ServiceResult, not_found};
use crate::settings::Limits;
use crate::store::durable::{InventoryScope, OwnedZoneRow, ReadTx};
use crate::worlds;

#[derive(Debug, Clone)]
pub(crate) enum ZoneInfo {
    Hex(Arc<World>, Hex),
    Owned(Arc<OwnedZoneRow>),
}

impl ZoneInfo {
    /// Refuses an archived zone. A hex usually costs no read.
    pub(crate) async fn find(cx: &Context, zone: ZoneId) -> ServiceResult<Self> {
        let zone_info = match zone {
            ZoneId::Hex(world, hex) => Self::hex(worlds::find(cx, world).await?, hex),
            ZoneId::Owned(id) => {
                let read = async { Ok(cx.durable.peek().await?.owned_zone(id).await?.map(Arc::new)) };
                cx.owned_zones.or_read(&*cx.durable, &id, read).await?.map(Self::Owned)
            }
        };
        zone_info.filter(|zone_info| !zone_info.is_archived()).ok_or_else(|| not_found("zone", zone))
    }

    /// As [`Self::find`], for a caller in a transaction.
    pub(crate) async fn find_in(cx: &Context, tx: &mut dyn ReadTx, zone: ZoneId) -> ServiceResult<Self> {
        let zone_info = Self::lookup(cx, tx, zone).await?;
        zone_info.filter(|zone_info| !zone_info.is_archived()).ok_or_else(|| not_found("zone", zone))
    }

    /// For a live server, which must still save and release its players once its zone is archived.
    pub(crate) async fn served(cx: &Context, tx: &mut dyn ReadTx, zone: ZoneId) -> ServiceResult<Self> {
        Self::lookup(cx, tx, zone).await?.ok_or_else(|| not_found("zone", zone))
    }

    /// Archived or not.
    async fn lookup(cx: &Context, tx: &mut dyn ReadTx, zone: ZoneId) -> ServiceResult<Option<Self>> {
        let zone_info = Self::lookup_without_map(cx, tx, zone).await?;
        if let Some(Self::Hex(world, _)) = &zone_info {
            cx.map_loads.require(world).await?;
        }
        Ok(zone_info)
    }

    /// Archived or not, for a caller who asks it for no land. One world's lost map then fails no other zone's work.
    pub(crate) async fn lookup_without_map(
        cx: &Context,
        tx: &mut dyn ReadTx,
        zone: ZoneId,
    ) -> ServiceResult<Option<Self>> {
        Ok(match zone {
            ZoneId::Hex(world, hex) => {
                worlds::lookup_without_map(cx, tx, world).await?.and_then(|it| Self::hex(it, hex))
            }
            ZoneId::Owned(id) => tx.owned_zone(id).await?.map(Self::from),
        })
    }

    /// Nothing beyond the last ring.
    pub(crate) fn hex(world: Arc<World>, hex: Hex) -> Option<Self> {
        worlds::has_hex(&world, hex).then_some(Self::Hex(world, hex))
    }

    pub(crate) fn id(&self) -> ZoneId {
        match self {
            Self::Hex(world, hex) => ZoneId::Hex(world.id, *hex),
            Self::Owned(zone) => zone.zone_id(),
        }
    }

    pub(crate) fn as_owned(&self) -> Option<&OwnedZoneRow> {
        match self {
            Self::Hex(..) => None,
            Self::Owned(zone) => Some(zone),
        }
    }

    /// A hex of a world that is deleted, or being deleted, counts as archived.
    pub(crate) fn is_archived(&self) -> bool {
        match self {
            Self::Hex(world, _) => matches!(world.status, WorldStatus::Deleting | WorldStatus::Deleted),
            Self::Owned(zone) => zone.archived_at.is_some(),
        }
    }

    /// Whether it may have a server.
    pub(crate) fn is_open(&self) -> bool {
        match self {
            Self::Hex(world, _) => world.status == WorldStatus::Open,
            Self::Owned(zone) => zone.archived_at.is_none(),
        }
    }

    pub(crate) fn game(&self) -> GameId {
        self.inventory_scope().game
    }

    pub(crate) fn inventory_scope(&self) -> InventoryScope {
        match self {
            Self::Hex(world, _) => (&**world).into(),
            Self::Owned(zone) => zone.game.into(),
        }
    }

    pub(crate) fn geometry(&self) -> ZoneGeometry {
        match self {
            Self::Hex(world, hex) => ZoneGeometry::Hex(world.clone(), *hex),
            Self::Owned(zone) => ZoneGeometry::Owned(zone.id, zone.bounds()),
        }
    }

    pub(crate) fn block_limit(&self, limits: &Limits) -> u64 {
        self.as_owned().map_or(limits.hex_blocks, |zone| zone.block_limit)
    }

    /// For each server.
    pub(crate) fn max_players(&self) -> u32 {
        match self {
            Self::Hex(world, _) => world.max_players,
            Self::Owned(zone) => zone.max_players,
        }
    }

    pub(crate) fn hosting(&self) -> Hosting {
        match self {
            Self::Hex(world, _) => world.hosting,
            Self::Owned(zone) => zone.hosting,
        }
    }

    pub(crate) fn space(&self) -> Space {
        match self {
            Self::Hex(world, _) => Space::Hex { world: World::clone(world) },
            Self::Owned(zone) => Space::Owned { size: zone.size, settings: zone.settings },
        }
    }
}

impl From<OwnedZoneRow> for ZoneInfo {
    fn from(zone: OwnedZoneRow) -> Self {
        Self::Owned(Arc::new(zone))
    }
}
