//! An owned zone's members, roles and invites.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::api::{Membership, NewRole, RoleEdit, ZonePlayer};
use hexshard_protocol::{OwnedZoneId, PlayerId};
use utoipa_axum::routes;

use crate::access::permissions::Role;
use crate::context::Context;
use crate::http::callers::{AsManager, AsRequester};
use crate::http::input::{Body, Id, Ids, Query};
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Reply, done};
use crate::requests::paging::PageQuery;
use crate::store::durable::Relation;
use crate::zones::people::relations::{self, Change, ZonePlayerList};
use crate::zones::people::roles::{self, RoleList};

type Target = Ids<OwnedZoneId, PlayerId>;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_members))
        .routes(routes!(set_member, remove_member))
        .routes(routes!(list_roles, create_role))
        .routes(routes!(edit_role, remove_role))
        .routes(routes!(list_invites))
        .routes(routes!(invite, uninvite))
}

/// A zone's members
///
/// Needs `manage_members` or `moderate`.
#[utoipa::path(
    get,
    path = "/api/zones/{id}/members",
    params(("id" = String, Path), PageQuery),
    responses((status = 200, body = ZonePlayerList))
)]
async fn list_members(
    cx: State<Arc<Context>>,
    caller: AsManager,
    id: Id<OwnedZoneId>,
    page: Query<PageQuery>,
) -> Reply<ZonePlayerList> {
    Ok(Json(relations::list(&cx, caller.0, id.0, Relation::Member, page.0.short(cx.limits())?).await?))
}

/// Make a player a member, or set their roles
///
/// Needs `manage_members`, and every permission of each role that is given or taken.
#[utoipa::path(
    put,
    path = "/api/zones/{id}/members/{player}",
    params(("id" = String, Path), ("player" = String, Path)),
    request_body = Membership,
    responses((status = 200, body = ZonePlayer))
)]
async fn set_member(
    cx: State<Arc<Context>>,
    request: AsRequester,
    Ids(zone, player): Target,
    body: Body<Membership>,
) -> Reply<ZonePlayer> {
    Ok(Json(relations::change(&cx, request.0, (zone, player), Change::Join(body.0)).await?))
}

/// End a membership
///
/// Needs `manage_members`, unless it is the caller's own.
#[utoipa::path(
    delete,
    path = "/api/zones/{id}/members/{player}",
    params(("id" = String, Path), ("player" = String, Path)),
    responses((status = 200, body = ZonePlayer))
)]
async fn remove_member(
    cx: State<Arc<Context>>,
    request: AsRequester,
    Ids(zone, player): Target,
) -> Reply<ZonePlayer> {
    Ok(Json(relations::change(&cx, request.0, (zone, player), Change::Leave).await?))
}

/// A zone's roles
#[utoipa::path(
    get,
    path = "/api/zones/{id}/roles",
    params(("id" = String, Path), PageQuery),
    responses((status = 200, body = RoleList))
)]
async fn list_roles(
    cx: State<Arc<Context>>,
    caller: AsManager,
    id: Id<OwnedZoneId>,
    page: Query<PageQuery>,
) -> Reply<RoleList> {
    Ok(Json(roles::list(&cx, caller.0, id.0, page.0.short(cx.limits())?).await?))
}

/// Make a role
///
/// Needs `manage_roles`, and every permission of the role.
#[utoipa::path(
    post,
    path = "/api/zones/{id}/roles",
    params(("id" = String, Path)),
    request_body = NewRole,
    responses((status = 200, body = Role))
)]
async fn create_role(
    cx: State<Arc<Context>>,
    request: AsRequester,
    id: Id<OwnedZoneId>,
    body: Body<NewRole>,
) -> Reply<Role> {
    Ok(Json(roles::create(&cx, request.0, id.0, body.0).await?))
}

/// Change a role
#[utoipa::path(
    patch,
    path = "/api/zones/{id}/roles/{role}",
    params(("id" = String, Path), ("role" = String, Path)),
    request_body = RoleEdit,
    responses((status = 200, body = Role))
)]
async fn edit_role(
    cx: State<Arc<Context>>,
    request: AsRequester,
    Ids(zone, role): Ids<OwnedZoneId, String>,
    body: Body<RoleEdit>,
) -> Reply<Role> {
    Ok(Json(roles::edit(&cx, request.0, (zone, role), body.0).await?))
}

/// Remove a role from the zone and its members
#[utoipa::path(
    delete,
    path = "/api/zones/{id}/roles/{role}",
    params(("id" = String, Path), ("role" = String, Path)),
    responses((status = 200, body = Done))
)]
async fn remove_role(
    cx: State<Arc<Context>>,
    request: AsRequester,
    Ids(zone, role): Ids<OwnedZoneId, String>,
) -> Reply<Done> {
    done(roles::remove(&cx, request.0, (zone, role)).await?)
}

/// Who is invited
///
/// Needs `invite`.
#[utoipa::path(
    get,
    path = "/api/zones/{id}/invites",
    params(("id" = String, Path), PageQuery),
    responses((status = 200, body = ZonePlayerList))
)]
async fn list_invites(
    cx: State<Arc<Context>>,
    caller: AsManager,
    id: Id<OwnedZoneId>,
    page: Query<PageQuery>,
) -> Reply<ZonePlayerList> {
    Ok(Json(relations::list(&cx, caller.0, id.0, Relation::Invited, page.0.short(cx.limits())?).await?))
}

/// Invite a player
///
/// Needs `invite`. An invite opens any zone but a private one.
#[utoipa::path(
    put,
    path = "/api/zones/{id}/invites/{player}",
    params(("id" = String, Path), ("player" = String, Path)),
    responses((status = 200, body = ZonePlayer))
)]
async fn invite(
    cx: State<Arc<Context>>,
    request: AsRequester,
    Ids(zone, player): Target,
) -> Reply<ZonePlayer> {
    Ok(Json(relations::change(&cx, request.0, (zone, player), Change::Invite(true)).await?))
}

/// Take back an invite, or decline one
#[utoipa::path(
    delete,
    path = "/api/zones/{id}/invites/{player}",
    params(("id" = String, Path), ("player" = String, Path)),
    responses((status = 200, body = ZonePlayer))
)]
async fn uninvite(
    cx: State<Arc<Context>>,
    request: AsRequester,
    Ids(zone, player): Target,
) -> Reply<ZonePlayer> {
    Ok(Json(relations::change(&cx, request.0, (zone, player), Change::Invite(false)).await?))
}
