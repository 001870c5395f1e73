//! Sub-zones, leases and rent.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::api::{LeaseChange, LeaseRequest, NewSubZone, SubZone, SubZoneChange};
use hexshard_protocol::{ArchiveId, OwnedZoneId, SubZoneId};
use utoipa_axum::routes;

use crate::context::Context;
use crate::http::callers::{AsAdmin, AsAnyone, AsOperator, AsPlayer, AsRequester, RetryKey};
use crate::http::files::{File, VoxFile};
use crate::http::input::{Body, Id, Query};
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Failure, Reply, done};
use crate::land::archives::{self, ArchiveList};
use crate::land::leases::{self, LeaseList};
use crate::land::notices::{self, NoticeList};
use crate::land::rent;
use crate::land::runs::{self, RentRun, RentRunList};
use crate::land::sub_zones::{self, SubZoneList};
use crate::requests::paging::PageQuery;
use crate::system::clock::Time;

pub(super) fn open_routes() -> Routes {
    Routes::new().routes(routes!(list_sub_zones)).routes(routes!(get_sub_zone))
}

pub(super) fn manager_routes() -> Routes {
    Routes::new()
        .routes(routes!(create_sub_zone))
        .routes(routes!(edit_sub_zone, delete_sub_zone))
        .routes(routes!(edit_lease))
}

pub(super) fn player_routes() -> Routes {
    Routes::new()
        .routes(routes!(sign_lease))
        .routes(routes!(pay_arrears))
        .routes(routes!(list_leases))
        .routes(routes!(list_notices))
        .routes(routes!(list_archives))
        .routes(routes!(download_archive))
}

pub(super) fn admin_routes() -> Routes {
    Routes::new().routes(routes!(run_rent)).routes(routes!(list_rent_runs))
}

/// List a zone's sub-zones
///
/// A page has up to 1,000, so that a map can be drawn from one.
#[utoipa::path(
    get,
    path = "/api/zones/{id}/sub-zones",
    params(("id" = String, Path), PageQuery),
    responses((status = 200, body = SubZoneList))
)]
async fn list_sub_zones(
    cx: State<Arc<Context>>,
    by: AsAnyone,
    id: Id<OwnedZoneId>,
    page: Query<PageQuery>,
) -> Reply<SubZoneList> {
    Ok(Json(sub_zones::list(&cx, by.0, id.0, page.0.long(cx.limits())?).await?))
}

/// A sub-zone and its lease
#[utoipa::path(
    get,
    path = "/api/sub-zones/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = SubZone))
)]
async fn get_sub_zone(cx: State<Arc<Context>>, by: AsAnyone, id: Id<SubZoneId>) -> Reply<SubZone> {
    Ok(Json(sub_zones::get(&cx, by.0, id.0).await?))
}

/// Draw a sub-zone
///
/// Needs `manage_land`. Refused with `inverted_box`, `out_of_bounds`, `overlap` or `too_many_sub_zones`.
#[utoipa::path(
    post,
    path = "/api/zones/{id}/sub-zones",
    params(("id" = String, Path)),
    request_body = NewSubZone,
    responses((status = 200, body = SubZone))
)]
async fn create_sub_zone(
    cx: State<Arc<Context>>,
    by: AsRequester,
    id: Id<OwnedZoneId>,
    body: Body<NewSubZone>,
) -> Reply<SubZone> {
    Ok(Json(sub_zones::create(&cx, by.0, id.0, body.0).await?))
}

/// Change a sub-zone
#[utoipa::path(
    patch,
    path = "/api/sub-zones/{id}",
    params(("id" = String, Path)),
    request_body = SubZoneChange,
    responses((status = 200, body = SubZone))
)]
async fn edit_sub_zone(
    cx: State<Arc<Context>>,
    by: AsRequester,
    id: Id<SubZoneId>,
    body: Body<SubZoneChange>,
) -> Reply<SubZone> {
    Ok(Json(sub_zones::change(&cx, by.0, id.0, body.0).await?))
}

/// Remove a sub-zone
///
/// Its blocks stay. Refused with `leased`.
#[utoipa::path(
    delete,
    path = "/api/sub-zones/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Done))
)]
async fn delete_sub_zone(cx: State<Arc<Context>>, by: AsRequester, id: Id<SubZoneId>) -> Reply<Done> {
    done(sub_zones::remove(&cx, by.0, id.0).await?)
}

/// Lease a sub-zone
///
/// Pays the first period. Refused with `insufficient_credits`, `leased` or `offer_changed`.
#[utoipa::path(
    post,
    path = "/api/sub-zones/{id}/lease",
    params(("id" = String, Path)),
    request_body = LeaseRequest,
    responses((status = 200, body = SubZone))
)]
async fn sign_lease(
    cx: State<Arc<Context>>,
    tenant: AsPlayer,
    id: Id<SubZoneId>,
    retry: RetryKey,
    body: Body<LeaseRequest>,
) -> Reply<SubZone> {
    Ok(Json(leases::sign(&cx, tenant.id, id.0, body.0, retry.0, Time::now()).await?))
}

/// Stop or resume a lease's renewal, or name its builders
///
/// For the tenant, or for someone with `manage_land` on the owner's side.
#[utoipa::path(
    patch,
    path = "/api/sub-zones/{id}/lease",
    params(("id" = String, Path)),
    request_body = LeaseChange,
    responses((status = 200, body = SubZone))
)]
async fn edit_lease(
    cx: State<Arc<Context>>,
    by: AsRequester,
    id: Id<SubZoneId>,
    body: Body<LeaseChange>,
) -> Reply<SubZone> {
    Ok(Json(leases::change(&cx, by.0, id.0, body.0, Time::now()).await?))
}

/// Pay all of a lease's unpaid bills
#[utoipa::path(
    post,
    path = "/api/sub-zones/{id}/lease/pay",
    params(("id" = String, Path)),
    responses((status = 200, body = SubZone))
)]
async fn pay_arrears(
    cx: State<Arc<Context>>,
    tenant: AsPlayer,
    id: Id<SubZoneId>,
    retry: RetryKey,
) -> Reply<SubZone> {
    Ok(Json(leases::pay(&cx, tenant.id, id.0, retry.0, Time::now()).await?))
}

/// List the caller's running leases
#[utoipa::path(get, path = "/api/me/leases", params(PageQuery), responses((status = 200, body = LeaseList)))]
async fn list_leases(cx: State<Arc<Context>>, player: AsPlayer, page: Query<PageQuery>) -> Reply<LeaseList> {
    Ok(Json(leases::list(&cx, player.id, page.0.short(cx.limits())?).await?))
}

/// List the caller's notices
#[utoipa::path(get, path = "/api/me/notices", params(PageQuery), responses((status = 200, body = NoticeList)))]
async fn list_notices(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    page: Query<PageQuery>,
) -> Reply<NoticeList> {
    Ok(Json(notices::list(&cx, player.id, page.0.short(cx.limits())?).await?))
}

/// List what the caller built under leases that have ended
#[utoipa::path(get, path = "/api/me/archives", params(PageQuery), responses((status = 200, body = ArchiveList)))]
async fn list_archives(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    page: Query<PageQuery>,
) -> Reply<ArchiveList> {
    Ok(Json(archives::list(&cx, player.id, page.0.short(cx.limits())?).await?))
}

/// Download one of the caller's archives
#[utoipa::path(
    get,
    path = "/api/archives/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = File, content_type = "model/x-vox"))
)]
async fn download_archive(
    cx: State<Arc<Context>>,
    player: AsPlayer,
    Id(id): Id<ArchiveId>,
) -> Result<VoxFile, Failure> {
    Ok(VoxFile { content: archives::download(&cx, player.id, id).await?, stem: id.to_string() })
}

/// Run the rent that is due
///
/// Replies when that is done. The run of one day takes effect once.
#[utoipa::path(post, path = "/api/admin/rent/run", responses((status = 200, body = RentRun)))]
async fn run_rent(cx: State<Arc<Context>>, by: AsOperator) -> Reply<RentRun> {
    Ok(Json(rent::run_for(&cx, by.0, Time::now()).await?))
}

/// List the rent runs
#[utoipa::path(get, path = "/api/admin/rent/runs", params(PageQuery), responses((status = 200, body = RentRunList)))]
async fn list_rent_runs(cx: State<Arc<Context>>, _: AsAdmin, page: Query<PageQuery>) -> Reply<RentRunList> {
    Ok(Json(runs::list(&cx, page.0.short(cx.limits())?).await?))
}
