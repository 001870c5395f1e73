//! Closing, resetting and deleting a world.
//!
//! Each is a job: a stored record of how far it has got. A step is one short transaction that does a piece of the work
//! and moves the record on, with the audit's totals in balance. So other worlds play on between steps, any process can
//! take the next one, and a job survives a crash.

mod blocks;
mod hexes;
mod job;
mod players;
mod steps;

use std::collections::BTreeSet;
use std::time::Duration;

use hexshard_protocol::WorldId;
use hexshard_protocol::api::{WorldPart, WorldStatus};
pub(crate) use job::{Goal, Job};
use tokio::time::sleep;

use self::steps::Progress;
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::store::durable::game::RecordTable;
use crate::store::durable::{Span, Tx};
use crate::system::clock::Time;
use crate::worlds::catalogue;

const LOOK_FOR_JOBS: Duration = Duration::from_millis(250);
const LOOK_AGAIN: Duration = Duration::from_millis(50);
/// A job that has failed is left alone for this long, so that its cause does not fill the log.
const REST: Duration = Duration::from_secs(5);

/// For a game's own request, in the transaction of its commit. It begins within [`LOOK_FOR_JOBS`].
pub(crate) async fn ask_for_reset(
    tx: &mut dyn Tx,
    id: WorldId,
    parts: BTreeSet<WorldPart>,
) -> ServiceResult<()> {
    if Job::read(tx, id).await?.is_none() && catalogue::stored(tx, id).await?.status == WorldStatus::Open {
        let not_before = job::next_reset_by_game(tx, id).await?;
        Job::asked_by_game(id, parts, not_before).save(tx).await?;
    }
    Ok(())
}

/// Takes the steps of the world's job until it has none.
pub(crate) async fn finish(cx: &Context, id: WorldId) -> ServiceResult<()> {
    loop {
        match steps::take(cx, id).await? {
            Progress::Done => return Ok(()),
            Progress::Waiting => sleep(LOOK_AGAIN).await,
            Progress::Made => {}
        }
    }
}

/// Sees to the jobs that games have asked for, and those that a process has left unfinished.
pub(crate) async fn keep(cx: &Context) {
    loop {
        sleep(LOOK_FOR_JOBS).await;
        if round(cx).await.is_err() {
            sleep(REST).await;
        }
    }
}

async fn round(cx: &Context) -> ServiceResult<()> {
    let rows = cx.durable.peek().await?.scan_records(RecordTable::WorldJobs, 0, Span::ALL).await?;
    let due =
        rows.iter().filter(|row| Time(row.number) <= Time::now()).filter_map(|row| row.name.parse().ok());
    futures_util::future::join_all(due.map(|id| finish(cx, id))).await.into_iter().collect()
}
