//! One step of a job.

use std::time::{Duration, Instant};

use hexshard_protocol::api::{World, WorldPart, WorldStatus};
use hexshard_protocol::{PlayerId, WorldId};
use hexshard_world::Terrain;
use serde_json::json;

use super::job::{Goal, Job, Stage};
use super::{blocks, hexes, players, requests};
use crate::context::Context;
use crate::leaderboards;
use crate::refusals::ServiceResult;
use crate::registry::draining;
use crate::registry::ending::{Cause, Ending};
use crate::store::durable::{ReadTx, ServerRow, Tx};
use crate::system::clock::Time;
use crate::webhooks::{self, Event};
use crate::worlds::{self, catalogue, deposits};

/// How long a world's servers have to save and deregister.
const DRAIN_TIME: Duration = Duration::from_secs(5);

pub(super) enum Progress {
    Made,
    /// For servers to stop.
    Waiting,
    /// The world has no job.
    Done,
}

/// What follows a step's commit.
#[derive(Default)]
struct Aftermath {
    draining: Vec<ServerRow>,
    ending: Ending,
    changed_world: Option<World>,
}

async fn servers_of(tx: &mut dyn ReadTx, world: WorldId) -> ServiceResult<Vec<ServerRow>> {
    Ok(tx.servers().await?.into_iter().filter(|server| server.zone.world() == Some(world)).collect())
}

pub(super) async fn take(cx: &Context, id: WorldId) -> ServiceResult<Progress> {
    let mut peek = cx.durable.peek().await?;
    let Some(job) = Job::read(&mut *peek, id).await? else { return Ok(Progress::Done) };
    if let Stage::Draining { deadline } = job.stage
        && Time::now() < Time(deadline)
        && !servers_of(&mut *peek, id).await?.is_empty()
    {
        return Ok(Progress::Waiting);
    }
    drop(peek);
    // Loading a map must not hold the write lock.
    let with_map =
        if job.goal.clears(WorldPart::Blocks) { worlds::find(cx, id).await.map(Some) } else { Ok(None) };

    let mut tx = cx.durable.write().await?;
    let Some(mut latest) = Job::read(&mut *tx, id).await? else { return Ok(Progress::Done) };
    if (&latest.goal, latest.stage) != (&job.goal, job.stage) {
        return Ok(Progress::Made);
    }
    let mut aftermath = Aftermath::default();
    let next = advance(cx, &mut *tx, &latest, with_map?.as_deref(), &mut aftermath).await?;
    if let Some(stage) = next {
        latest.stage = stage;
        latest.save(&mut *tx).await?;
    }
    tx.commit().await?;

    if let Some(world) = aftermath.changed_world {
        cx.worlds.put(Instant::now(), world);
    }
    for server in &aftermath.draining {
        draining::announce(cx, server).await?;
    }
    aftermath.ending.announce(cx).await?;
    Ok(Progress::Made)
}

/// Gives the job's next stage, or nothing at its end. `with_map` is given if blocks are cleared.
async fn advance(
    cx: &Context,
    tx: &mut dyn Tx,
    job: &Job,
    with_map: Option<&World>,
    aftermath: &mut Aftermath,
) -> ServiceResult<Option<Stage>> {
    let goal = &job.goal;
    Ok(Some(match job.stage {
        Stage::Begun => {
            for server in servers_of(tx, job.world).await? {
                aftermath.draining.push(draining::order(cx, tx, server).await?);
            }
            Stage::Draining { deadline: (Time::now() + DRAIN_TIME).0 }
        }
        Stage::Draining { .. } => {
            for server in servers_of(tx, job.world).await? {
                aftermath.ending.server(cx, tx, server, Cause::Lost).await?;
            }
            if *goal == Goal::Close { Stage::Ending } else { Stage::Blocks { after: None } }
        }
        Stage::Blocks { after } => {
            let last = match with_map {
                Some(world) => blocks::clear_some(cx, tx, world, after).await?,
                None => None,
            };
            last.map_or(Stage::Hexes { after: None }, |last| Stage::Blocks { after: Some(last) })
        }
        Stage::Hexes { after } => {
            let world = catalogue::stored(tx, job.world).await?;
            let last = hexes::clear_some(tx, &world, goal, after).await?;
            last.map_or(Stage::Keys, |last| Stage::Hexes { after: Some(last) })
        }
        Stage::Keys => {
            let may_have_more =
                goal.clears(WorldPart::Values) && hexes::forget_some_keys(tx, job.world).await?;
            if may_have_more { Stage::Keys } else { Stage::Players { after: PlayerId(0) } }
        }
        Stage::Players { after } if goal.clears(WorldPart::Players) => {
            let world = catalogue::stored(tx, job.world).await?;
            let last = players::clear_some(cx, tx, &world, goal, after, &mut aftermath.ending).await?;
            last.map_or(Stage::Scores, |after| Stage::Players { after })
        }
        Stage::Players { .. } => Stage::Scores,
        Stage::Scores => {
            let may_have_more =
                goal.clears(WorldPart::Scores) && leaderboards::clear_some(tx, job.world).await?;
            if may_have_more { Stage::Scores } else { Stage::Ending }
        }
        Stage::Ending => {
            aftermath.changed_world = Some(end(tx, job).await?);
            return Ok(None);
        }
    }))
}

async fn end(tx: &mut dyn Tx, job: &Job) -> ServiceResult<World> {
    let mut world = catalogue::stored(tx, job.world).await?;
    match &job.goal {
        Goal::Close => {}
        Goal::Reset(parts) => {
            world.status = if job.stays_closed { WorldStatus::Closed } else { WorldStatus::Open };
            world.resets += 1;
            // What players learned of the old deposits is then of no use.
            if parts.contains(&WorldPart::Blocks) {
                deposits::make_secret(tx, &world).await?;
            }
            let event =
                json!({"world_id": world.id, "name": world.name, "parts": parts, "resets": world.resets});
            webhooks::publish(tx, &[Event::platform("world.reset", event)]).await?;
            tracing::info!(world = %world.id, "a world has been reset");
        }
        Goal::Delete => {
            (world.status, world.terrain) = (WorldStatus::Deleted, Terrain::OWNED_ZONE);
            tx.remove_world_lines(world.id).await?;
            tracing::info!(world = %world.id, "a world has been deleted");
        }
    }
    if job.goal != Goal::Close {
        requests::note_done(tx, world.id, &job.goal).await?;
    }
    tx.put_world(&world).await?;
    Job::remove(tx, world.id).await?;
    Ok(world)
}
