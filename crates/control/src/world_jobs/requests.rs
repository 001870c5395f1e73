//! The resets that games ask for. A request waits until its world is open and has no job.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use hexshard_protocol::WorldId;
use hexshard_protocol::api::{WorldPart, WorldStatus};
use serde::{Deserialize, Serialize};

use super::job::{Goal, Job};
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::store::Stored;
use crate::store::durable::game::{RecordRow, RecordTable};
use crate::store::durable::{AdminRow, ReadTx, Span, Tx};
use crate::store::expiring::{self, ExpiringEntry};
use crate::system::clock::Time;
use crate::worlds::{self, catalogue};

/// A game that asks for a reset whenever it starts would otherwise let nobody play.
const BETWEEN_RESETS: Duration = Duration::from_secs(10);

/// Until when a world's next request waits.
#[derive(Serialize, Deserialize)]
struct Pause(u64);

impl ExpiringEntry for Pause {
    const SCOPE: &'static str = "reset of";
}

async fn asked(tx: &mut dyn ReadTx, world: WorldId) -> Stored<BTreeSet<WorldPart>> {
    let row = tx.records(RecordTable::ResetRequests, &[world.to_string()]).await?.pop();
    row.map_or(Ok(BTreeSet::new()), |row| row.read())
}

async fn save(tx: &mut dyn Tx, world: WorldId, parts: &BTreeSet<WorldPart>, not_before: Time) -> Stored<()> {
    if parts.is_empty() {
        return tx.remove_records(RecordTable::ResetRequests, &[world.to_string()]).await;
    }
    tx.put_records(RecordTable::ResetRequests, &[RecordRow::new(world.to_string(), not_before.0, parts)?])
        .await
}

/// In the transaction of the game's commit. It adds to a request that is waiting.
pub(crate) async fn ask_for_reset(
    tx: &mut dyn Tx,
    world: WorldId,
    mut parts: BTreeSet<WorldPart>,
) -> ServiceResult<()> {
    parts.extend(asked(tx, world).await?);
    let pause = expiring::read(tx, world.to_string()).await?;
    Ok(save(tx, world, &parts, pause.map_or(Time::default(), |Pause(until)| Time(until))).await?)
}

/// At the end of a reset or a deletion, whoever began it: what it has cleared is no longer asked for.
pub(super) async fn note_done(tx: &mut dyn Tx, world: WorldId, goal: &Goal) -> ServiceResult<()> {
    let (mut parts, until) = (asked(tx, world).await?, Time::now() + BETWEEN_RESETS);
    parts.retain(|&part| !goal.clears(part));
    save(tx, world, &parts, until).await?;
    expiring::write(tx, world.to_string(), &Pause(until.0), until).await
}

/// Makes a job of each request that is due.
pub(super) async fn begin_due(cx: &Context) -> ServiceResult<()> {
    let rows = cx.durable.peek().await?.scan_records(RecordTable::ResetRequests, 0, Span::ALL).await?;
    for id in
        rows.iter().filter(|row| Time(row.number) <= Time::now()).filter_map(|row| row.name.parse().ok())
    {
        let world = worlds::lookup_without_map(cx, &mut *cx.durable.peek().await?, id).await?;
        if world.is_some_and(|world| world.status == WorldStatus::Open) {
            begin(cx, id).await?;
        }
    }
    Ok(())
}

async fn begin(cx: &Context, id: WorldId) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    let parts = asked(&mut *tx, id).await?;
    if parts.is_empty() {
        return Ok(());
    }
    let mut world = catalogue::stored(&mut *tx, id).await?;
    if world.status == WorldStatus::Open {
        Job::begin(&mut *tx, &mut world, Goal::Reset(parts)).await?;
        tx.put_world(&world).await?;
        let (action, target) = ("reset_world".into(), id.to_string());
        let detail = format!("{}: asked for by its game", world.name);
        tx.log_admin(&AdminRow { at: Time::now(), action, target, detail, address: String::new() }).await?;
        tx.commit().await?;
    }
    cx.worlds.put(Instant::now(), world);
    Ok(())
}
