//! Closing, resetting and deleting a world.
//!
//! Each is a job: a stored record of how far it has got. A step is one short transaction that does a piece of the work
//! and moves the record on, with the audit's totals in balance. So other worlds play on between steps, any process can
//! take the next one, and a job survives a crash.

mod blocks;
mod hexes;
mod job;
mod players;
mod requests;
mod steps;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use hexshard_protocol::WorldId;
pub(crate) use job::{Goal, Job};
pub(crate) use requests::ask_for_reset;
use tokio::time::sleep;

use self::steps::Progress;
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::store::durable::Span;
use crate::store::durable::game::RecordTable;

const LOOK_FOR_JOBS: Duration = Duration::from_millis(250);
const LOOK_AGAIN: Duration = Duration::from_millis(50);
/// A job that has failed is left alone for this long, so that its cause does not fill the log.
const REST: Duration = Duration::from_secs(5);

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
    let mut failed_at = BTreeMap::new();
    loop {
        if !round(cx, &mut failed_at).await.unwrap_or(false) {
            sleep(LOOK_FOR_JOBS).await;
        }
    }
}

/// Takes one step of each job, so that a long one holds up no other. Says whether any has got further.
async fn round(cx: &Context, failed_at: &mut BTreeMap<WorldId, Instant>) -> ServiceResult<bool> {
    requests::begin_due(cx).await?;
    failed_at.retain(|_, at| at.elapsed() < REST);
    let jobs = cx.durable.peek().await?.scan_records(RecordTable::WorldJobs, 0, Span::ALL).await?;
    let mut has_progress = false;
    for id in jobs.iter().filter_map(|row| row.name.parse().ok()) {
        if failed_at.contains_key(&id) {
            continue;
        }
        match steps::take(cx, id).await {
            Ok(progress) => has_progress |= matches!(progress, Progress::Made),
            Err(_) => failed_at.extend([(id, Instant::now())]),
        }
    }
    Ok(has_progress)
}
