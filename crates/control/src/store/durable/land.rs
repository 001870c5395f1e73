//! Sub-zones and leases, with the notices and archives that leases leave.

use async_trait::async_trait;
use hexshard_protocol::api::{Archive, Credits, Notice, Period};
use hexshard_protocol::{ArchiveId, LeaseId, OwnedZoneId, PlayerId, SubZoneId};
use hexshard_world::{ChunkPos, Cuboid};

use super::Span;
use crate::store::Stored;
use crate::system::clock::Time;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SubZoneRow {
    pub(crate) id: SubZoneId,
    pub(crate) zone: OwnedZoneId,
    pub(crate) name: String,
    pub(crate) cells: Cuboid,
    pub(crate) rent: Credits,
    pub(crate) period: Period,
}

/// Periods are numbered from 0, which begins at the signing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct LeaseRow {
    pub(crate) id: LeaseId,
    pub(crate) sub_zone: SubZoneId,
    /// Read from the sub-zone, and empty once that is gone.
    pub(crate) name: String,
    pub(crate) zone: OwnedZoneId,
    pub(crate) tenant: PlayerId,
    pub(crate) rent: Credits,
    pub(crate) period: Period,
    pub(crate) signed_at: Time,
    pub(crate) tenant_renews: bool,
    pub(crate) owner_renews: bool,
    pub(crate) builders: Vec<PlayerId>,
    pub(crate) last_billed: u32,
    pub(crate) last_paid: u32,
    /// Oldest first. After an eviction, what was written off.
    pub(crate) unpaid: Vec<u32>,
    /// When the grace began, while a bill is unpaid.
    pub(crate) notice_at: Option<Time>,
    pub(crate) runs_since_notice: u32,
    /// The slot of the latest run that dealt with it.
    pub(crate) last_run: Time,
    pub(crate) ended_at: Option<Time>,
}

/// When a lease next needs attention.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct LeaseSchedule {
    /// From then a run has work to do on it.
    pub(crate) due_at: Option<Time>,
    /// It ends by itself then.
    pub(crate) ends_at: Option<Time>,
}

#[async_trait]
pub(crate) trait Land: Send {
    async fn sub_zone(&mut self, id: SubZoneId) -> Stored<Option<SubZoneRow>>;
    /// Oldest first.
    async fn sub_zones(&mut self, zone: OwnedZoneId) -> Stored<Vec<SubZoneRow>>;
    /// In order of id.
    async fn leases(&mut self, ids: &[LeaseId]) -> Stored<Vec<LeaseRow>>;
    async fn running_leases(&mut self, sub_zones: &[SubZoneId]) -> Stored<Vec<LeaseRow>>;
    /// Newest first, with the number of all.
    async fn leases_of(
        &mut self,
        tenant: PlayerId,
        ended_too: bool,
        span: Span,
    ) -> Stored<(Vec<LeaseRow>, u64)>;
    /// In order of id.
    async fn leases_after(&mut self, after: LeaseId, limit: u64) -> Stored<Vec<LeaseRow>>;
    /// Newest first, with the number of all.
    async fn notices(&mut self, player: PlayerId, span: Span) -> Stored<(Vec<Notice>, u64)>;
    /// Newest first, with the number of all.
    async fn archives(&mut self, player: PlayerId, span: Span) -> Stored<(Vec<Archive>, u64)>;
    /// Nothing, unless the archive is the player's.
    async fn archived_chunks(&mut self, player: PlayerId, id: ArchiveId) -> Stored<Vec<(ChunkPos, Vec<u8>)>>;
}

#[async_trait]
pub(crate) trait LandMut: Send {
    async fn put_sub_zone(&mut self, sub_zone: &SubZoneRow) -> Stored<()>;
    async fn remove_sub_zone(&mut self, id: SubZoneId) -> Stored<()>;
    /// Fails if a sub-zone would have two running leases.
    async fn put_leases(&mut self, leases: &[(LeaseRow, LeaseSchedule)]) -> Stored<()>;
    /// Each replaces the player's earlier notice of its kind about its lease.
    async fn add_notices(&mut self, notices: &[(PlayerId, Notice)]) -> Stored<()>;
    /// Remembers them until the lease ends. None may be listed twice.
    async fn note_builders(&mut self, lease: LeaseId, players: &[PlayerId]) -> Stored<()>;
    /// Also forgets them.
    async fn take_noted_builders(&mut self, lease: LeaseId) -> Stored<Vec<PlayerId>>;
    /// Chunks are encoded, here and below.
    async fn put_fixtures(&mut self, lease: LeaseId, chunks: &[(ChunkPos, Vec<u8>)]) -> Stored<()>;
    /// Also removes them.
    async fn take_fixtures(&mut self, lease: LeaseId) -> Stored<Vec<(ChunkPos, Vec<u8>)>>;
    async fn add_archive(
        &mut self,
        player: PlayerId,
        archive: &Archive,
        chunks: &[(ChunkPos, Vec<u8>)],
    ) -> Stored<()>;
}
