//! The record of a job, and the order of its stages.

use std::collections::BTreeSet;

use hexshard_protocol::api::{World, WorldPart, WorldStatus};
use hexshard_protocol::{PlayerId, WorldId, ZoneId};
use hexshard_world::ChunkPos;
use serde::{Deserialize, Serialize};

use crate::store::Stored;
use crate::store::durable::game::{RecordRow, RecordTable};
use crate::store::durable::{ReadTx, Tx};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Goal {
    Close,
    Reset(BTreeSet<WorldPart>),
    Delete,
}

impl Goal {
    pub(crate) fn clears(&self, part: WorldPart) -> bool {
        match self {
            Self::Close => false,
            Self::Reset(parts) => parts.contains(&part),
            Self::Delete => true,
        }
    }
}

/// In this order. Each `after` is the last that has been dealt with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    /// The world's servers are to be told to stop.
    Begun,
    /// Those that are left at the deadline are ended.
    Draining {
        deadline: u64,
    },
    Blocks {
        after: Option<(ZoneId, ChunkPos)>,
    },
    Hexes {
        after: Option<ZoneId>,
    },
    Keys,
    Players {
        after: PlayerId,
    },
    Scores,
    Ending,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(super) world: WorldId,
    pub(super) goal: Goal,
    pub(super) stage: Stage,
    /// Whether the world is to be closed afterwards.
    pub(super) stays_closed: bool,
}

impl Job {
    /// Changes the world's status, which keeps players and servers out. It replaces a job that has yet to clear
    /// anything. The caller saves the world.
    pub(crate) async fn begin(tx: &mut dyn Tx, world: &mut World, goal: Goal) -> Stored<()> {
        let stays_closed = world.status == WorldStatus::Closed || goal == Goal::Close;
        world.status = match goal {
            Goal::Close => WorldStatus::Closed,
            Goal::Reset(_) => WorldStatus::Resetting,
            Goal::Delete => WorldStatus::Deleting,
        };
        Self { world: world.id, goal, stage: Stage::Begun, stays_closed }.save(tx).await
    }

    pub(super) async fn read(tx: &mut dyn ReadTx, world: WorldId) -> Stored<Option<Self>> {
        tx.records(RecordTable::WorldJobs, &[world.to_string()])
            .await?
            .pop()
            .map(|row| row.read())
            .transpose()
    }

    pub(super) async fn save(&self, tx: &mut dyn Tx) -> Stored<()> {
        tx.put_records(RecordTable::WorldJobs, &[RecordRow::new(self.world.to_string(), 0, self)?]).await
    }

    pub(crate) async fn remove(tx: &mut dyn Tx, world: WorldId) -> Stored<()> {
        tx.remove_records(RecordTable::WorldJobs, &[world.to_string()]).await
    }
}
