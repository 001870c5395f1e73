//! Making a bundle the game in force.

use std::sync::Arc;

use hexshard_protocol::api::{GameBundle, Published};
use hexshard_protocol::{Code, Refusal};

use super::{bounds, files};
use crate::context::Context;
use crate::game_revision::GameRevision;
use crate::mail::dead_letters;
use crate::refusals::{ServiceResult, refuse};
use crate::requests::operator::{AdminAction, Operator};
use crate::settings::StartingGame;
use crate::store::durable::game::{RecordRow, RecordTable};
use crate::store::durable::{ReadTx, Tx};

pub(crate) async fn at_start(cx: &Context, game: StartingGame) -> ServiceResult<()> {
    let mut bundle = match game {
        StartingGame::Given(bundle) => return publish(cx, Arc::unwrap_or_clone(bundle)).await.map(drop),
        StartingGame::BuiltIn(bundle) => Arc::unwrap_or_clone(bundle),
    };
    files::put_missing(cx, std::mem::take(&mut bundle.contents)).await?;
    let mut tx = cx.durable.write().await?;
    let stored = stored(&mut *tx).await?;
    if stored.revision > 0 && !stored.is_built_in {
        return Ok(());
    }
    match store(cx, &mut *tx, bundle, true).await {
        Ok(_) => Ok(tx.commit().await?),
        // During an upgrade, an older release may start while a newer one runs.
        Err(refusal) if refusal.code == Code::BadGame && stored.revision > 0 => {
            tracing::warn!("keeping the stored game in place of the built-in one: {}", refusal.message);
            Ok(())
        }
        Err(refusal) => Err(refusal),
    }
}

pub(crate) async fn publish(cx: &Context, mut bundle: GameBundle) -> ServiceResult<Published> {
    files::put_missing(cx, std::mem::take(&mut bundle.contents)).await?;
    let mut tx = cx.durable.write().await?;
    let published = store(cx, &mut *tx, bundle, false).await?;
    tx.commit().await?;
    Ok(published)
}

pub(crate) async fn upload(
    cx: &Context,
    mut operator: Operator,
    bundle: GameBundle,
) -> ServiceResult<Published> {
    let mut tx = cx.durable.write().await?;
    if let Some(published) = operator.retry.stored_reply(&mut *tx, &bundle).await? {
        return Ok(published);
    }
    let target = bundle.manifest.name.clone();
    let published = store(cx, &mut *tx, bundle, false).await?;
    let act =
        AdminAction { action: "publish_game", target, detail: format!("revision {}", published.revision) };
    operator.finish(tx, act, &published).await?;
    Ok(published)
}

async fn store(
    cx: &Context,
    tx: &mut dyn Tx,
    mut bundle: GameBundle,
    is_built_in: bool,
) -> ServiceResult<Published> {
    bounds::check(&bundle).map_err(|problem| Refusal::new(Code::BadGame, problem))?;
    let stored = stored(tx).await?;
    bundle.manifest.dropped_shapes = stored.shapes_dropped_by(&bundle.manifest);
    let changed = stored.revision == 0 || stored.bundle != bundle;
    if !changed && stored.is_built_in == is_built_in {
        return Ok(Published { revision: stored.revision, changed });
    }
    let (old_name, new_name) = (&stored.bundle.manifest.name, bundle.manifest.name.clone());
    let mut game = stored.followed_by(bundle, is_built_in).map_err(|problem| {
        let advice = format!(
            ". The stored data is {old_name}'s: start {new_name} on an empty store, \
             with --game and another --data"
        );
        Refusal::new(Code::BadGame, if *old_name == new_name { problem } else { problem + &advice })
    })?;
    game.revision = stored.revision + u64::from(changed);
    let (row, most) = (RecordRow::new("current", game.revision, &game)?, cx.limits().commit_bytes);
    if row.json.len() > most && !is_built_in {
        let bytes = row.json.len();
        return refuse(Code::BadGame, format!("the game takes {bytes} bytes, and commit_bytes is {most}"));
    }
    files::follow(tx, &stored.bundle, &game.bundle).await?;
    tx.put_records(RecordTable::Game, &[row]).await?;
    if changed {
        dead_letters::retry_all(tx).await?;
        tracing::info!(game = ?new_name, revision = game.revision, "publishing the game");
        if stored.revision > 0 && stored.bundle.terrain != game.bundle.terrain {
            tracing::warn!(
                "the terrain has changed, and each world keeps the land that it was made with. To see the change, \
                 make a new world in the console, or start again with an empty --data folder"
            );
        }
    }
    Ok(Published { revision: game.revision, changed })
}

/// Not the cached one, which misses a change to `is_built_in` alone.
async fn stored(tx: &mut dyn ReadTx) -> ServiceResult<GameRevision> {
    let row = tx.records(RecordTable::Game, &["current".into()]).await?.pop();
    Ok(row.map(|row| row.read()).transpose()?.unwrap_or_default())
}
