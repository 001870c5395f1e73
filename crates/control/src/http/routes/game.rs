//! Games: what they are, publishing them, their faults, and what they have made of a world.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hexshard_protocol::api::{
    FaultReport, GameBundle, GameList, Manifest, MarkList, Model, Published, PublishedGame,
};
use hexshard_protocol::{GameId, MailId, WorldId};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::context::Context;
use crate::context::current_game;
use crate::game::faults::{self, FaultList};
use crate::game::publishing::{self, Succession};
use crate::game::state::{self, WorldValueList};
use crate::http::callers::{AsAdmin, AsOperator, AsServer, RetryKey};
use crate::http::files::is_cached;
use crate::http::input::{Body, Id, LargeBody, Query};
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Failure, Reply, done};
use crate::mail::dead_letters::{self, DeadLetter, DeadLetterList, Remedy};
use crate::refusals::{internal, not_found};
use crate::requests::paging::PageQuery;
use crate::worlds::games::{self, GameChoice};

pub(super) fn open_routes() -> Routes {
    Routes::new()
        .routes(routes!(list_games))
        .routes(routes!(get_game))
        .routes(routes!(get_model))
        .routes(routes!(list_marks))
}

pub(super) fn server_routes() -> Routes {
    Routes::new().routes(routes!(get_bundle)).routes(routes!(report_fault))
}

pub(super) fn admin_routes() -> Routes {
    Routes::new()
        .routes(routes!(publish_game))
        .routes(routes!(list_faults))
        .routes(routes!(list_dead_letters))
        .routes(routes!(retry_dead_letter))
        .routes(routes!(return_dead_letter))
        .routes(routes!(list_world_values))
}

/// The tag follows from the content, as a restore may give one revision two meanings.
pub(super) fn tagged(headers: &HeaderMap, body: &impl Serialize) -> Result<Response, Failure> {
    let json = serde_json::to_vec(body).map_err(internal)?;
    let etag = format!("\"{:x}-{:x}\"", json.len(), crc32fast::hash(&json));
    let response = if is_cached(headers, &etag) {
        StatusCode::NOT_MODIFIED.into_response()
    } else {
        ([(header::CONTENT_TYPE, "application/json")], json).into_response()
    };
    Ok(([(header::CACHE_CONTROL, "no-cache")], [(header::ETAG, etag)], response).into_response())
}

#[derive(Serialize, ToSchema)]
struct Game {
    id: GameId,
    /// Grows whenever the game is published with a change.
    revision: u64,
    #[serde(flatten)]
    manifest: Manifest,
}

/// List the games
///
/// With `game` or `zone`, that one alone.
#[utoipa::path(get, path = "/api/games", params(GameChoice), responses((status = 200, body = GameList)))]
async fn list_games(cx: State<Arc<Context>>, choice: Query<GameChoice>) -> Reply<GameList> {
    Ok(Json(games::list(&cx, choice.0).await?))
}

/// A game's blocks, items, factions and kinds
#[utoipa::path(
    get,
    path = "/api/game",
    params(GameChoice),
    responses((status = 200, body = Game), (status = 304, description = "It still has the ETag in If-None-Match"))
)]
async fn get_game(
    cx: State<Arc<Context>>,
    choice: Query<GameChoice>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    let game = choice.0.find(&cx).await?;
    tagged(&headers, &Game { id: game.id, revision: game.revision, manifest: game.bundle.manifest.clone() })
}

/// One of a game's models
#[utoipa::path(
    get,
    path = "/api/game/models/{name}",
    params(("name" = String, Path), GameChoice),
    responses((status = 200, body = Model), (status = 304, description = "It still has the ETag in If-None-Match"))
)]
async fn get_model(
    cx: State<Arc<Context>>,
    name: Id<String>,
    choice: Query<GameChoice>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    let game = choice.0.find(&cx).await?;
    let unknown = || not_found("model", name.0.chars().take(64).collect::<String>());
    tagged(&headers, game.bundle.models.get(&name.0).ok_or_else(unknown)?)
}

/// Who owns and contests a world's hexes
#[utoipa::path(
    get,
    path = "/api/worlds/{id}/marks",
    params(("id" = String, Path), PageQuery),
    responses(
        (status = 200, body = MarkList),
        (status = 304, description = "It still has the ETag in If-None-Match"),
    )
)]
async fn list_marks(
    cx: State<Arc<Context>>,
    id: Id<WorldId>,
    page: Query<PageQuery>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    tagged(&headers, &state::marks(&cx, id.0, page.0.long(cx.limits())?).await?)
}

/// All of a game, with its scripts
///
/// With neither `game` nor `zone`, the first game.
#[utoipa::path(get, path = "/api/game/bundle", params(GameChoice), responses((status = 200, body = PublishedGame)))]
async fn get_bundle(cx: State<Arc<Context>>, _: AsServer, choice: Query<GameChoice>) -> Reply<PublishedGame> {
    let game = match choice.0.is_empty() {
        true => current_game::find(&cx, GameId::FIRST).await?,
        false => choice.0.find(&cx).await?,
    };
    Ok(Json(PublishedGame { revision: game.revision, bundle: game.bundle.clone() }))
}

/// Report a script that would not load, threw or overran
#[utoipa::path(
    post,
    path = "/api/zones/servers/report",
    request_body = FaultReport,
    responses((status = 200, body = Done))
)]
async fn report_fault(
    cx: State<Arc<Context>>,
    _: AsServer,
    retry: RetryKey,
    body: Body<FaultReport>,
) -> Reply<Done> {
    done(faults::report(&cx, body.0, retry.0).await?)
}

/// Publish a game
///
/// It follows the game of its name, or else is a new game. Nodes take it up with their next heartbeat. Refused with
/// `bad_game` if it is out of bounds, moves or reuses an id, or has a lower `version`.
#[utoipa::path(
    put,
    path = "/api/admin/game",
    params(Succession),
    request_body = GameBundle,
    responses((status = 200, body = Published))
)]
async fn publish_game(
    cx: State<Arc<Context>>,
    by: AsOperator,
    succession: Query<Succession>,
    body: LargeBody<GameBundle>,
) -> Reply<Published> {
    Ok(Json(publishing::upload(&cx, by.0, body.0, succession.0).await?))
}

/// List the latest faults of the game's scripts
#[utoipa::path(
    get,
    path = "/api/admin/game/faults",
    params(PageQuery),
    responses((status = 200, body = FaultList))
)]
async fn list_faults(cx: State<Arc<Context>>, _: AsAdmin, page: Query<PageQuery>) -> Reply<FaultList> {
    Ok(Json(faults::list(&cx, page.0.short(cx.limits())?).await?))
}

/// List the mail that zones have set aside
#[utoipa::path(
    get,
    path = "/api/admin/game/dead-letters",
    params(PageQuery),
    responses((status = 200, body = DeadLetterList))
)]
async fn list_dead_letters(
    cx: State<Arc<Context>>,
    _: AsAdmin,
    page: Query<PageQuery>,
) -> Reply<DeadLetterList> {
    Ok(Json(dead_letters::list(&cx, page.0.short(cx.limits())?).await?))
}

/// Put a dead letter back into its zone's mail
#[utoipa::path(
    post,
    path = "/api/admin/game/dead-letters/{id}/retry",
    params(("id" = String, Path)),
    responses((status = 200, body = DeadLetter))
)]
async fn retry_dead_letter(cx: State<Arc<Context>>, by: AsOperator, id: Id<MailId>) -> Reply<DeadLetter> {
    Ok(Json(dead_letters::remedy(&cx, by.0, id.0, Remedy::Retry).await?))
}

/// Send a shipment that was set aside back to its sender
#[utoipa::path(
    post,
    path = "/api/admin/game/dead-letters/{id}/return",
    params(("id" = String, Path)),
    responses((status = 200, body = DeadLetter))
)]
async fn return_dead_letter(cx: State<Arc<Context>>, by: AsOperator, id: Id<MailId>) -> Reply<DeadLetter> {
    Ok(Json(dead_letters::remedy(&cx, by.0, id.0, Remedy::Return).await?))
}

/// List the values that the game keeps for a world
#[utoipa::path(
    get,
    path = "/api/admin/worlds/{id}/values",
    params(("id" = String, Path), PageQuery),
    responses((status = 200, body = WorldValueList))
)]
async fn list_world_values(
    cx: State<Arc<Context>>,
    _: AsAdmin,
    id: Id<WorldId>,
    page: Query<PageQuery>,
) -> Reply<WorldValueList> {
    Ok(Json(state::world_values(&cx, id.0, page.0.short(cx.limits())?).await?))
}
