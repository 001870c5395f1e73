//! Making a bundle a game's latest revision, or a new game.

use std::sync::Arc;

use hexshard_protocol::api::{GameBundle, Published};
use hexshard_protocol::{Code, GameId, Refusal};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{MAX_GAMES, bounds, files};
use crate::context::Context;
use crate::context::current_game::{self, Games};
use crate::game_revision::{GameRevision, record_name};
use crate::mail::dead_letters;
use crate::names;
use crate::refusals::{ServiceResult, refuse};
use crate::requests::operator::{AdminAction, Operator};
use crate::settings::StartingGame;
use crate::store::durable::game::{RecordRow, RecordTable};
use crate::store::durable::{ReadTx, Tx};
use crate::worlds::{catalogue, games};

pub(crate) async fn at_start(cx: &Context, game: StartingGame) -> ServiceResult<()> {
    let mut bundle = match game {
        StartingGame::Given(bundle) => return publish(cx, Arc::unwrap_or_clone(bundle)).await.map(drop),
        StartingGame::BuiltIn(bundle) => Arc::unwrap_or_clone(bundle),
    };
    files::put_missing(cx, std::mem::take(&mut bundle.contents)).await?;
    let mut tx = cx.durable.write().await?;
    let stored = stored(&mut *tx, GameId::FIRST).await?;
    if stored.revision > 0 && !stored.is_built_in {
        return Ok(());
    }
    match store(cx, &mut *tx, GameId::FIRST, bundle, true).await {
        Ok(_) => Ok(tx.commit().await?),
        // During an upgrade, an older release may start while a newer one runs.
        Err(refusal) if refusal.code == Code::BadGame && stored.revision > 0 => {
            tracing::warn!("keeping the stored game in place of the built-in one: {}", refusal.message);
            Ok(())
        }
        Err(refusal) => Err(refusal),
    }
}

/// For the folder that this process watches. In a cluster of one game it is that game, whatever its name.
pub(crate) async fn publish(cx: &Context, mut bundle: GameBundle) -> ServiceResult<Published> {
    files::put_missing(cx, std::mem::take(&mut bundle.contents)).await?;
    let mut tx = cx.durable.write().await?;
    let games = current_game::all(cx, &mut *tx).await?;
    let id = if games.len() > 1 { id_for(&games, &bundle) } else { GameId::FIRST };
    let published = store(cx, &mut *tx, id, bundle, false).await?;
    tx.commit().await?;
    if published.added && id != GameId::FIRST {
        tracing::warn!(
            game = %id,
            "no stored game has this name, so it is a new one, which no world runs. To rename a game, use `hexshard publish --replace`"
        );
    }
    *cx.watched_game.write() = id;
    Ok(published)
}

/// Which game an upload is a revision of, if not the one of its own name.
#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Succession {
    /// The name or id of the game that it follows, if its name has changed.
    replace: Option<String>,
    /// Keeps the built-in game, whose place the first game with another name otherwise takes.
    #[serde(default)]
    add: bool,
}

pub(crate) async fn upload(
    cx: &Context,
    mut operator: Operator,
    bundle: GameBundle,
    succession: Succession,
) -> ServiceResult<Published> {
    let mut tx = cx.durable.write().await?;
    if let Some(published) = operator.retry.stored_reply(&mut *tx, &bundle).await? {
        return Ok(published);
    }
    let games = current_game::all(cx, &mut *tx).await?;
    let id = match succession {
        Succession { replace: Some(_), add: true } => {
            return refuse(Code::BadRequest, "give replace or add, not both");
        }
        Succession { replace: Some(game), .. } => games::named(&games, &game)?.id,
        Succession { add: false, .. }
            if games.len() == 1 && can_replace_built_in(&mut *tx, &bundle).await? =>
        {
            GameId::FIRST
        }
        _ => id_for(&games, &bundle),
    };
    let target = bundle.manifest.name.clone();
    let published = store(cx, &mut *tx, id, bundle, false).await?;
    let act =
        AdminAction { action: "publish_game", target, detail: format!("revision {}", published.revision) };
    operator.finish(tx, act, &published).await?;
    Ok(published)
}

/// The built-in game only stands in until a cluster is given its own.
async fn can_replace_built_in(tx: &mut dyn ReadTx, bundle: &GameBundle) -> ServiceResult<bool> {
    let first = stored(tx, GameId::FIRST).await?;
    Ok(first.is_built_in && first.followed_by(bundle.clone(), false).is_ok())
}

fn namesake(games: &Games, bundle: &GameBundle) -> Option<GameId> {
    let key = names::key(&bundle.manifest.name);
    games.values().find(|game| names::key(game.title()) == key).map(|game| game.id)
}

/// That of the game of its name, or else a new one.
fn id_for(games: &Games, bundle: &GameBundle) -> GameId {
    namesake(games, bundle).unwrap_or(GameId(games.len() as u64 + 1))
}

async fn store(
    cx: &Context,
    tx: &mut dyn Tx,
    id: GameId,
    mut bundle: GameBundle,
    is_built_in: bool,
) -> ServiceResult<Published> {
    bounds::check(&bundle).map_err(|problem| Refusal::new(Code::BadGame, problem))?;
    let (games, stored) = (current_game::all(cx, tx).await?, stored(tx, id).await?);
    let (old_name, new_name, added) = (stored.title(), bundle.manifest.name.clone(), stored.revision == 0);
    if let Some(other) = namesake(&games, &bundle).filter(|&other| other != id) {
        return refuse(Code::BadGame, format!("game {other} is already named {new_name}"));
    }
    if added && games.len() >= MAX_GAMES {
        return refuse(Code::BadGame, format!("a cluster holds at most {MAX_GAMES} games"));
    }
    bundle.manifest.dropped_shapes = stored.shapes_dropped_by(&bundle.manifest);
    let changed = added || stored.bundle != bundle;
    if !changed && stored.is_built_in == is_built_in {
        return Ok(Published { revision: stored.revision, changed, added });
    }
    let mut game = stored.followed_by(bundle, is_built_in).map_err(|problem| {
        let advice = format!(
            ". The stored data is {old_name}'s: start {new_name} on an empty store, with --game and another --data, \
             or add it beside {old_name} with `hexshard publish`"
        );
        Refusal::new(Code::BadGame, if old_name == new_name { problem } else { problem + &advice })
    })?;
    game.revision = if changed { tx.latest(RecordTable::Game).await? + 1 } else { stored.revision };
    let (row, most) = (RecordRow::new(record_name(id), game.revision, &game)?, cx.limits().commit_bytes);
    if row.json.len() > most && !is_built_in {
        let bytes = row.json.len();
        return refuse(Code::BadGame, format!("the game takes {bytes} bytes, and commit_bytes is {most}"));
    }
    let others = Vec::from_iter(games.values().filter(|other| other.id != id).map(|other| &other.bundle));
    files::follow(tx, &stored.bundle, &game.bundle, &others).await?;
    tx.put_records(RecordTable::Game, &[row]).await?;
    if changed {
        catalogue::name_game(tx, id, &new_name).await?;
        dead_letters::retry_all(tx, id).await?;
        tracing::info!(game = ?new_name, revision = game.revision, "publishing the game");
        if !added {
            warn_of_what_worlds_keep(&stored.bundle, &game.bundle);
        }
    }
    Ok(Published { revision: game.revision, changed, added })
}

fn warn_of_what_worlds_keep(old: &GameBundle, new: &GameBundle) {
    const ADVICE: &str =
        "To see the change, make a new world in the console, or start again with an empty --data folder";
    if old.terrain != new.terrain {
        tracing::warn!(
            "the terrain has changed, and each world keeps the land that it was made with. {ADVICE}"
        );
    }
    if old.manifest.world_inventories != new.manifest.world_inventories {
        tracing::warn!("world_inventories has changed, and each world keeps what it was made with. {ADVICE}");
    }
}

/// Not the cached one, which misses a change to `is_built_in` alone.
async fn stored(tx: &mut dyn ReadTx, id: GameId) -> ServiceResult<GameRevision> {
    let row = tx.records(RecordTable::Game, &[record_name(id)]).await?.pop();
    Ok(row.map(|row| row.read()).transpose()?.unwrap_or_else(|| GameRevision::empty(id)))
}
