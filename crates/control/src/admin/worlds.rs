//! Making, changing, resetting and deleting worlds.

use std::collections::BTreeSet;
use std::time::Instant;

use hexshard_protocol::api::{World, WorldPart, WorldStatus};
use hexshard_protocol::{Code, WorldId};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::context::Context;
use crate::refusals::{ServiceResult, refuse, require};
use crate::requests::operator::{AdminAction, Operator};
use crate::settings::NewWorld;
use crate::world_jobs::{self, Goal, Job};
use crate::worlds::games::GameChoice;
use crate::worlds::{self, catalogue};

/// What is left out stays as it is.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct WorldChange {
    name: Option<String>,
    free_travel: Option<bool>,
    portals_only: Option<bool>,
    /// Closing a world saves its hexes, and sends its players to the default world.
    closed: Option<bool>,
    /// Only true: the world that was the default then is not.
    is_default: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct WorldReset {
    /// By default all of them.
    #[serde(default = "every_part")]
    parts: BTreeSet<WorldPart>,
}

fn every_part() -> BTreeSet<WorldPart> {
    WorldPart::ALL.into()
}

pub(crate) async fn create(cx: &Context, mut operator: Operator, new: NewWorld) -> ServiceResult<World> {
    let game = GameChoice::of(new.game.clone()).find(cx).await?;
    let terrain = worlds::terrain_for(cx, &game, &new).await?;
    let mut tx = cx.durable.write().await?;
    if let Some(world) = operator.retry.stored_reply(&mut *tx, &new).await? {
        return Ok(world);
    }
    let world = worlds::create(cx, &mut *tx, &game, &new, terrain).await?;
    let act =
        AdminAction { action: "create_world", target: world.id.to_string(), detail: world.name.clone() };
    operator.finish(tx, act, &world).await?;
    worlds::keep_map(cx, &world);
    Ok(world)
}

/// A closing returns once the world has no server.
pub(crate) async fn change(
    cx: &Context,
    mut operator: Operator,
    id: WorldId,
    change: WorldChange,
) -> ServiceResult<World> {
    let mut tx = cx.durable.write().await?;
    if let Some(world) = operator.retry.stored_reply(&mut *tx, &change).await? {
        return Ok(world);
    }
    let mut world = catalogue::stored(&mut *tx, id).await?;
    worlds::check_not_busy(&world)?;
    let (old_name, mut done, mut old_default) = (world.name.clone(), Vec::new(), None);
    if let Some(name) = change.name.filter(|name| *name != world.name) {
        world.name = catalogue::check_name(cx, &mut *tx, id, &name).await?;
        done.push(format!("renamed to {}", world.name));
    }
    if let Some(is_free) = change.free_travel {
        world.free_travel = is_free;
        done.push(format!("free travel {}", if is_free { "on" } else { "off" }));
    }
    if let Some(is_default) = change.is_default.filter(|&is_default| is_default != world.is_default) {
        require(is_default, "there is always a default world: make another one the default instead")?;
        old_default = catalogue::unmark_default(&mut *tx).await?;
        world.is_default = true;
        done.push("made the default".into());
    }
    if let Some(portals_only) = change.portals_only {
        world.portals_only = portals_only;
        done.push(format!("portals only {}", if portals_only { "on" } else { "off" }));
    }
    require(
        !(world.is_default && world.portals_only),
        "the default world takes newcomers, so it cannot be for portals only",
    )?;
    match (change.closed, world.status) {
        (Some(true), WorldStatus::Open) => {
            Job::begin(&mut *tx, &mut world, Goal::Close).await?;
            done.push("closed".into());
        }
        (Some(false), WorldStatus::Closed) => {
            world.status = WorldStatus::Open;
            Job::remove(&mut *tx, id).await?;
            done.push("opened".into());
        }
        _ => {}
    }
    tx.put_world(&world).await?;
    let detail =
        format!("{old_name}: {}", if done.is_empty() { "no change".into() } else { done.join(", ") });
    operator.finish(tx, AdminAction { action: "edit_world", target: id.to_string(), detail }, &world).await?;
    for changed in old_default.into_iter().chain([world.clone()]) {
        cx.worlds.put(Instant::now(), changed);
    }
    if world.status == WorldStatus::Closed {
        world_jobs::finish(cx, id).await?;
    }
    Ok(world)
}

/// Returns once it is done.
pub(crate) async fn reset(
    cx: &Context,
    operator: Operator,
    id: WorldId,
    WorldReset { parts }: WorldReset,
) -> ServiceResult<World> {
    require(!parts.is_empty(), "parts must name something to clear: leave it out to clear everything")?;
    run(cx, operator, id, Goal::Reset(parts)).await?;
    catalogue::stored(&mut *cx.durable.peek().await?, id).await
}

/// Returns once it is done.
pub(crate) async fn delete(cx: &Context, operator: Operator, id: WorldId) -> ServiceResult<()> {
    run(cx, operator, id, Goal::Delete).await
}

async fn run(cx: &Context, mut operator: Operator, id: WorldId, goal: Goal) -> ServiceResult<()> {
    // A job that needs a lost map could never end, so it must not begin.
    let has_land = if goal.clears(WorldPart::Blocks) { worlds::find(cx, id).await.map(drop) } else { Ok(()) };
    let mut tx = cx.durable.write().await?;
    if operator.retry.stored_reply::<()>(&mut *tx, &goal).await?.is_some() {
        drop(tx);
        return world_jobs::finish(cx, id).await;
    }
    has_land?;
    let mut world = catalogue::stored(&mut *tx, id).await?;
    worlds::check_not_busy(&world)?;
    if goal == Goal::Delete && world.is_default {
        let message = format!("{} is the default world: make another one the default first", world.name);
        return refuse(Code::Forbidden, message);
    }
    let (action, detail) = if let Goal::Reset(parts) = &goal {
        let parts = Vec::from_iter(parts.iter().map(|part| part.as_str())).join(", ");
        ("reset_world", format!("{}: {parts}", world.name))
    } else {
        ("delete_world", world.name.clone())
    };
    Job::begin(&mut *tx, &mut world, goal).await?;
    tx.put_world(&world).await?;
    let act = AdminAction { action, target: id.to_string(), detail };
    operator.finish(tx, act, &()).await?;
    cx.worlds.put(Instant::now(), world);
    world_jobs::finish(cx, id).await
}
