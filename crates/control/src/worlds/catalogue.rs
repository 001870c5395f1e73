//! The worlds as a set: their names, the default one, and the names of their games.

use std::sync::Arc;
use std::time::Instant;

use hexshard_protocol::api::{World, WorldStatus};
use hexshard_protocol::{Code, GameId, Refusal, WorldId};

use crate::context::{Context, current_game};
use crate::names;
use crate::refusals::{ServiceResult, not_found, refuse, require};
use crate::store::Stored;
use crate::store::durable::{ReadTx, Span, Tx};

async fn all(tx: &mut dyn ReadTx) -> Stored<Vec<World>> {
    Ok(tx.worlds(Span::ALL).await?.0)
}

/// As it is stored now, whatever the cache has.
pub(crate) async fn stored(tx: &mut dyn ReadTx, id: WorldId) -> ServiceResult<World> {
    tx.world(id)
        .await?
        .filter(|world| world.status != WorldStatus::Deleted)
        .ok_or_else(|| not_found("world", id))
}

/// By its id, or by its name in any case. Its map may not be loaded.
pub(crate) async fn named(cx: &Context, tx: &mut dyn ReadTx, text: &str) -> ServiceResult<Arc<World>> {
    let (id, key) = (text.parse::<WorldId>().ok(), names::key(text));
    let is_meant = |world: &World| {
        world.status != WorldStatus::Deleted
            && id.map_or_else(|| names::key(&world.name) == key, |id| id == world.id)
    };
    if let Some(world) = cx.worlds.find(is_meant) {
        return Ok(world);
    }
    let read_at = Instant::now();
    let worlds = match id {
        Some(id) => Vec::from_iter(tx.world(id).await?),
        None => all(tx).await?,
    };
    let world = worlds.into_iter().find(is_meant).ok_or_else(|| not_found("world", format!("{text:.64}")))?;
    Ok(cx.worlds.put(read_at, world))
}

/// Gives the name as it is to be stored. `id` is the world that is to have it.
pub(crate) async fn check_name(
    cx: &Context,
    tx: &mut dyn ReadTx,
    id: WorldId,
    name: &str,
) -> ServiceResult<String> {
    let name = names::check(name, 1..=cx.limits().zone_name_chars)?;
    require(
        name.parse::<WorldId>().is_err(),
        format_args!("{name} would be taken for a world's id: choose another name"),
    )?;
    let key = names::key(&name);
    match all(tx).await?.into_iter().find(|world| world.id != id && names::key(&world.name) == key) {
        Some(other) => refuse(Code::NameTaken, format!("world {} is already named {}", other.id, other.name)),
        None => Ok(name),
    }
}

/// Open or not. Its map may not be loaded.
pub(crate) async fn default(cx: &Context, tx: &mut dyn ReadTx) -> ServiceResult<Arc<World>> {
    if let Some(world) = cx.worlds.find(|world| world.is_default) {
        return Ok(world);
    }
    let read_at = Instant::now();
    let world = all(tx).await?.into_iter().find(|world| world.is_default);
    Ok(cx.worlds.put(read_at, world.ok_or_else(|| Refusal::new(Code::NotFound, "there is no world"))?))
}

/// Whether players can join it, now or once its reset is over.
pub(crate) fn is_joinable(world: &World) -> bool {
    matches!(world.status, WorldStatus::Open | WorldStatus::Resetting)
}

/// For a player who has no world to return to: the default one, or while that is closed the oldest that is not.
pub(crate) async fn for_newcomers(cx: &Context, tx: &mut dyn ReadTx) -> ServiceResult<WorldId> {
    let default = default(cx, tx).await?;
    if is_joinable(&default) {
        return Ok(default.id);
    }
    let open = all(tx)
        .await?
        .into_iter()
        .find(|it| is_joinable(it) && !it.portals_only && it.hosting == default.hosting);
    Ok(open.map_or(default.id, |world| world.id))
}

/// Takes the mark off the world that has it. The caller gives it to another, and then caches both.
pub(crate) async fn unmark_default(tx: &mut dyn Tx) -> Stored<Option<World>> {
    let Some(world) = all(tx).await?.into_iter().find(|world| world.is_default) else { return Ok(None) };
    let world = World { is_default: false, ..world };
    tx.put_world(&world).await.map(|()| Some(world))
}

/// Writes a game's name into the worlds that run it.
pub(crate) async fn name_game(tx: &mut dyn Tx, game: GameId, name: &str) -> Stored<()> {
    for world in all(tx).await?.into_iter().filter(|world| world.game_id == game && world.game != name) {
        tx.put_world(&World { game: name.into(), ..world }).await?;
    }
    Ok(())
}

/// The first release stored neither a world's game nor a default world. The oldest served as that.
pub(crate) async fn upgrade(cx: &Context) -> Stored<()> {
    let mut tx = cx.durable.write().await?;
    let first = current_game::read(cx, &mut *tx, GameId::FIRST).await?;
    name_game(&mut *tx, first.id, first.title()).await?;
    let worlds = all(&mut *tx).await?;
    if let Some(oldest) = worlds.first().filter(|_| !worlds.iter().any(|world| world.is_default)) {
        tx.put_world(&World { is_default: true, ..oldest.clone() }).await?;
    }
    tx.commit().await
}
