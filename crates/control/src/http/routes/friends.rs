//! Finding other players, and making friends of them.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::PlayerId;
use hexshard_protocol::api::{Friend, Person};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use crate::context::Context;
use crate::http::callers::{AsPlayer, RetryKey};
use crate::http::input::{Id, Query};
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Reply, done};
use crate::requests::paging::PageQuery;
use crate::zones::people::friends::{self, FriendList};
use crate::zones::people::person_named;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(find_player))
        .routes(routes!(list_friends))
        .routes(routes!(add_friend, remove_friend))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct NameQuery {
    /// The whole name, in any case.
    name: String,
}

/// The player with a name
#[utoipa::path(get, path = "/api/players", params(NameQuery), responses((status = 200, body = Person)))]
async fn find_player(cx: State<Arc<Context>>, _: AsPlayer, query: Query<NameQuery>) -> Reply<Person> {
    Ok(Json(person_named(&cx, &query.0.name).await?))
}

/// The caller's friends and friend requests
#[utoipa::path(get, path = "/api/friends", params(PageQuery), responses((status = 200, body = FriendList)))]
async fn list_friends(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    page: Query<PageQuery>,
) -> Reply<FriendList> {
    Ok(Json(friends::list(&cx, player.id, page.0.short(cx.limits())?).await?))
}

/// Ask a player to be a friend, or accept their request
#[utoipa::path(
    put,
    path = "/api/friends/{player}",
    params(("player" = String, Path)),
    responses((status = 200, body = Friend))
)]
async fn add_friend(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    key: RetryKey,
    other: Id<PlayerId>,
) -> Reply<Friend> {
    Ok(Json(friends::ask(&cx, player.id, key.0, other.0).await?))
}

/// End a friendship, or drop a request
#[utoipa::path(
    delete,
    path = "/api/friends/{player}",
    params(("player" = String, Path)),
    responses((status = 200, body = Done))
)]
async fn remove_friend(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    key: RetryKey,
    other: Id<PlayerId>,
) -> Reply<Done> {
    done(friends::end(&cx, player.id, key.0, other.0).await?)
}
