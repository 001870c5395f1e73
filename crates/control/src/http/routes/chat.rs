//! A player's block list and chat groups.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::ChatGroupId;
use hexshard_protocol::api::{BlockedPlayers, ChatGroup, ChatGroups, Person};
use utoipa_axum::routes;

use crate::chat::blocks;
use crate::chat::groups::{self, NewChatGroup, NewInvitation};
use crate::context::Context;
use crate::http::callers::{AsPlayer, RetryKey};
use crate::http::input::{Body, Id, Ids};
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Reply, done};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_blocks))
        .routes(routes!(block_player, unblock_player))
        .routes(routes!(list_groups, create_group))
        .routes(routes!(invite_to_group))
        .routes(routes!(join_group))
        .routes(routes!(remove_group_member))
}

/// The players whom the caller has blocked
#[utoipa::path(get, path = "/api/me/blocks", responses((status = 200, body = BlockedPlayers)))]
async fn list_blocks(cx: State<Arc<Context>>, player: AsPlayer) -> Reply<BlockedPlayers> {
    Ok(Json(blocks::list(&cx, player.id).await?))
}

/// Block a player
///
/// Their chat, whispers, invitations to groups and friend requests no longer reach the caller. A friendship ends.
#[utoipa::path(
    put,
    path = "/api/me/blocks/{player}",
    params(("player" = String, Path, description = "An id or a name")),
    responses((status = 200, body = Person))
)]
async fn block_player(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    key: RetryKey,
    other: Id<String>,
) -> Reply<Person> {
    Ok(Json(blocks::add(&cx, player.id, key.0, &other.0).await?))
}

/// Unblock a player
#[utoipa::path(
    delete,
    path = "/api/me/blocks/{player}",
    params(("player" = String, Path, description = "An id or a name")),
    responses((status = 200, body = Done))
)]
async fn unblock_player(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    key: RetryKey,
    other: Id<String>,
) -> Reply<Done> {
    done(blocks::remove(&cx, player.id, key.0, &other.0).await?)
}

/// The caller's chat groups and invitations
#[utoipa::path(get, path = "/api/groups", responses((status = 200, body = ChatGroups)))]
async fn list_groups(cx: State<Arc<Context>>, player: AsPlayer) -> Reply<ChatGroups> {
    Ok(Json(groups::list(&cx, player.id).await?))
}

/// Make a chat group
#[utoipa::path(post, path = "/api/groups", request_body = NewChatGroup, responses((status = 200, body = ChatGroup)))]
async fn create_group(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    key: RetryKey,
    body: Body<NewChatGroup>,
) -> Reply<ChatGroup> {
    Ok(Json(groups::create(&cx, player.id, key.0, body.0).await?))
}

/// Invite a player to a chat group
#[utoipa::path(
    post,
    path = "/api/groups/{id}/invites",
    params(("id" = String, Path)),
    request_body = NewInvitation,
    responses((status = 200, body = ChatGroup))
)]
async fn invite_to_group(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    key: RetryKey,
    id: Id<ChatGroupId>,
    body: Body<NewInvitation>,
) -> Reply<ChatGroup> {
    Ok(Json(groups::invite(&cx, id.0, player.id, key.0, body.0).await?))
}

/// Accept an invitation to a chat group
#[utoipa::path(
    post,
    path = "/api/groups/{id}/join",
    params(("id" = String, Path)),
    responses((status = 200, body = ChatGroup))
)]
async fn join_group(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    key: RetryKey,
    id: Id<ChatGroupId>,
) -> Reply<ChatGroup> {
    Ok(Json(groups::join(&cx, id.0, player.id, key.0).await?))
}

/// Leave a chat group, decline an invitation, or as its owner remove a player
#[utoipa::path(
    delete,
    path = "/api/groups/{id}/members/{player}",
    params(("id" = String, Path), ("player" = String, Path, description = "An id or a name")),
    responses((status = 200, body = Done))
)]
async fn remove_group_member(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    key: RetryKey,
    Ids(id, other): Ids<ChatGroupId, String>,
) -> Reply<Done> {
    done(groups::remove_member(&cx, id, player.id, key.0, &other).await?)
}
