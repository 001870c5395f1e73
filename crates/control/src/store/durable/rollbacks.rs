//! The rollbacks of owned zones, kept so that they can be undone.

use async_trait::async_trait;
use hexshard_protocol::{OwnedZoneId, PlayerId};
use hexshard_world::{Block, BlockPos};
use serde::{Deserialize, Serialize};

use super::Span;
use crate::store::Stored;
use crate::system::clock::Time;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RollbackRow {
    /// The number of its entry in the zone's log.
    pub(crate) id: u64,
    pub(crate) at: Time,
    /// Whose edits it took back.
    pub(crate) player: PlayerId,
    pub(crate) changed: u64,
    /// Whether it has cells left to undo.
    pub(crate) can_undo: bool,
}

/// A cell that a rollback changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RevertedCell {
    pub(crate) cell: BlockPos,
    /// What the player had left there.
    pub(crate) before: Block,
    pub(crate) after: Block,
    /// After the rollback.
    pub(crate) placer: Option<PlayerId>,
}

#[async_trait]
pub(crate) trait Rollbacks: Send {
    /// Newest first, with the number of all.
    async fn rollbacks(&mut self, zone: OwnedZoneId, span: Span) -> Stored<(Vec<RollbackRow>, u64)>;
    /// Whose edits it took back, and the cells that are left to undo.
    async fn rollback(&mut self, zone: OwnedZoneId, id: u64)
    -> Stored<Option<(PlayerId, Vec<RevertedCell>)>>;
}

#[async_trait]
pub(crate) trait RollbacksMut: Send {
    async fn add_rollback(
        &mut self,
        zone: OwnedZoneId,
        id: u64,
        at: Time,
        player: PlayerId,
        cells: &[RevertedCell],
    ) -> Stored<()>;
    async fn set_rollback_cells(&mut self, zone: OwnedZoneId, id: u64, cells: &[RevertedCell]) -> Stored<()>;
}
