//! Owned zones, and who placed their blocks.

use std::collections::BTreeMap;

use async_trait::async_trait;
pub(crate) use hexshard_protocol::api::Visibility;
use hexshard_protocol::api::{Hosting, PlaySettings};
use hexshard_protocol::{GameId, OwnedZoneId, PlayerId, ZoneId};
use hexshard_world::{ChunkPos, Cuboid};

use super::Span;
use crate::store::Stored;
use crate::system::clock::Time;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct OwnedZoneRow {
    pub(crate) id: OwnedZoneId,
    pub(crate) owner: PlayerId,
    pub(crate) name: String,
    pub(crate) description: String,
    /// The name, then the description, with case and Unicode form folded away.
    pub(crate) search_key: String,
    pub(crate) tier: String,
    /// Cells along `[x, y, z]`.
    pub(crate) size: [u32; 3],
    pub(crate) block_limit: u64,
    pub(crate) coord: [i32; 2],
    pub(crate) visibility: Visibility,
    pub(crate) everyone_builds: bool,
    pub(crate) max_players: u32,
    pub(crate) hosting: Hosting,
    pub(crate) settings: PlaySettings,
    /// Block id to asset id.
    pub(crate) textures: BTreeMap<u16, String>,
    pub(crate) created_at: Time,
    pub(crate) archived_at: Option<Time>,
    /// Only [`OwnedZonesMut::amend_terms`] changes it.
    pub(crate) terms_version: u64,
    /// Only [`OwnedZones::count_visit`] changes it.
    pub(crate) visits: u64,
    pub(crate) game: GameId,
}

impl OwnedZoneRow {
    pub(crate) fn zone_id(&self) -> ZoneId {
        ZoneId::Owned(self.id)
    }

    pub(crate) fn bounds(&self) -> Cuboid {
        Cuboid::of_size(self.size)
    }
}

/// Archived zones never match.
#[derive(Debug, Clone, Default)]
pub(crate) struct ZoneFilter {
    /// Also the zones that are not public.
    pub(crate) sees_all: bool,
    /// Also the zones that this player may see.
    pub(crate) viewer: Option<PlayerId>,
    pub(crate) owner: Option<PlayerId>,
    /// Text that the search key contains.
    pub(crate) search: Option<String>,
    pub(crate) tier: Option<String>,
    pub(crate) order: ZoneOrder,
}

#[derive(Debug, Clone, Default)]
pub(crate) enum ZoneOrder {
    #[default]
    Newest,
    Name,
    Nearest([i32; 2]),
    /// By these numbers of players, then by visits.
    Busiest(Vec<(OwnedZoneId, u64)>),
}

/// Who placed the blocks of one chunk.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PlacerRow {
    pub(crate) position: ChunkPos,
    pub(crate) players: Vec<PlayerId>,
    /// A chunk in the compact form, in which 0 is nobody and n is the nth of `players`.
    pub(crate) cells: Vec<u8>,
}

#[async_trait]
pub(crate) trait OwnedZones: Send {
    /// Archived or not.
    async fn owned_zone(&mut self, id: OwnedZoneId) -> Stored<Option<OwnedZoneRow>>;
    async fn is_occupied(&mut self, coord: [i32; 2]) -> Stored<bool>;
    /// With the number that match.
    async fn find_zones(&mut self, filter: &ZoneFilter, span: Span) -> Stored<(Vec<OwnedZoneRow>, u64)>;
    async fn placers(&mut self, zone: OwnedZoneId, chunks: &[ChunkPos]) -> Stored<Vec<PlacerRow>>;
}

#[async_trait]
pub(crate) trait OwnedZonesMut: Send {
    /// Fails if another zone that is not archived has the coordinate.
    async fn put_owned_zone(&mut self, zone: &OwnedZoneRow) -> Stored<()>;
    /// Raises the version of the zone's terms. Call `nudge_zone` after the commit, so that its servers sync.
    async fn amend_terms(&mut self, id: OwnedZoneId) -> Stored<()>;
    async fn count_visit(&mut self, id: OwnedZoneId) -> Stored<()>;
    /// A row that names no player is removed.
    async fn put_placers(&mut self, zone: OwnedZoneId, rows: &[PlacerRow]) -> Stored<()>;
}
