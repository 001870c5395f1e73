//! Which game a request means, and which one a zone runs.

use std::sync::Arc;

use hexshard_protocol::api::{GameList, GameSummary, Tier};
use hexshard_protocol::{Code, ZoneId};
use serde::Deserialize;
use utoipa::IntoParams;

use super::catalogue;
use super::zone_info::ZoneInfo;
use crate::context::Context;
use crate::context::current_game::{self, Games};
use crate::game_revision::GameRevision;
use crate::names;
use crate::refusals::{ServiceResult, not_found, refuse};
use crate::store::durable::ReadTx;

/// With neither, the game of the default world.
#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct GameChoice {
    /// A game's name or id.
    pub(crate) game: Option<String>,
    /// The id of a zone that runs the game.
    #[param(value_type = Option<String>)]
    pub(crate) zone: Option<ZoneId>,
}

impl GameChoice {
    pub(crate) fn of(game: Option<String>) -> Self {
        Self { game, zone: None }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.game.is_none() && self.zone.is_none()
    }

    pub(crate) async fn find(&self, cx: &Context) -> ServiceResult<Arc<GameRevision>> {
        self.read(cx, &mut *cx.durable.peek().await?).await
    }

    pub(crate) async fn read(&self, cx: &Context, tx: &mut dyn ReadTx) -> ServiceResult<Arc<GameRevision>> {
        let id = match (&self.game, self.zone) {
            (Some(_), Some(_)) => return refuse(Code::BadRequest, "give game or zone, not both"),
            (Some(game), None) => return named(&*current_game::all(cx, tx).await?, game),
            (None, Some(zone)) => ZoneInfo::lookup_without_map(cx, tx, zone)
                .await?
                .ok_or_else(|| not_found("zone", zone))?
                .game(),
            (None, None) => catalogue::default(cx, tx).await?.game_id,
        };
        Ok(current_game::read(cx, tx, id).await?)
    }
}

/// By its id, or by its name in any case.
pub(crate) fn named(games: &Games, text: &str) -> ServiceResult<Arc<GameRevision>> {
    let by_id = text.parse().ok().and_then(|id| games.get(&id));
    let Some(game) =
        by_id.or_else(|| games.values().find(|game| names::key(game.title()) == names::key(text)))
    else {
        let known = Vec::from_iter(games.values().map(|game| game.title())).join(", ");
        return refuse(
            Code::NotFound,
            format!("there is no game {text:.64}: publish it, or choose from {known}"),
        );
    };
    Ok(game.clone())
}

/// All of them, or the one that is chosen.
pub(crate) async fn list(cx: &Context, choice: GameChoice) -> ServiceResult<GameList> {
    let mut tx = cx.durable.peek().await?;
    let games = match choice.is_empty() {
        true => current_game::all(cx, &mut *tx).await?.values().cloned().collect(),
        false => vec![choice.read(cx, &mut *tx).await?],
    };
    let summary = |game: &Arc<GameRevision>| GameSummary {
        id: game.id,
        name: game.title().into(),
        revision: game.revision,
        version: game.bundle.manifest.version,
    };
    Ok(GameList { games: games.iter().map(summary).collect() })
}

/// The game's, or else the operator's.
pub(crate) fn tiers<'a>(cx: &'a Context, game: &'a GameRevision) -> &'a [Tier] {
    if game.bundle.tiers.is_empty() { &cx.settings.tiers } else { &game.bundle.tiers }
}
