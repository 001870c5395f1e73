//! A zone's assets.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use hexshard_protocol::OwnedZoneId;
use hexshard_protocol::api::Asset;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use crate::assets::{self, AssetList};
use crate::context::Context;
use crate::http::callers::{AsRequester, AsVisitor};
use crate::http::content::Download;
use crate::http::files::{BINARY, File, Upload, attachment};
use crate::http::input::{Id, Ids, Query};
use crate::http::openapi::Routes;
use crate::http::reply::{Done, Failure, Reply, done};
use crate::requests::paging::PageQuery;
use crate::store::assets::AssetId;

pub(super) fn reading_routes() -> Routes {
    Routes::new().routes(routes!(list_assets)).routes(routes!(get_asset))
}

pub(super) fn writing_routes() -> Routes {
    Routes::new().routes(routes!(upload_asset)).routes(routes!(delete_asset))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Naming {
    /// For lists and downloads. It has no say in the type.
    name: Option<String>,
}

/// Upload an asset
///
/// Needs `manage_assets`. The body is the file, whatever the `Content-Type`. Content that the zone already holds
/// changes nothing.
#[utoipa::path(
    post,
    path = "/api/zones/{id}/assets",
    params(("id" = String, Path), Naming),
    request_body(content = File, content_type = "application/octet-stream"),
    responses((status = 200, body = Asset))
)]
async fn upload_asset(
    cx: State<Arc<Context>>,
    caller: Result<AsRequester, Failure>,
    zone: Result<Id<OwnedZoneId>, Failure>,
    naming: Result<Query<Naming>, Failure>,
    file: Upload,
) -> Reply<Asset> {
    Ok(Json(assets::upload(&cx, caller?.0, zone?.0, naming?.0.name, file.pieces()).await?))
}

/// A zone's assets
///
/// For those who may enter it.
#[utoipa::path(
    get,
    path = "/api/zones/{id}/assets",
    params(("id" = String, Path), PageQuery),
    responses((status = 200, body = AssetList))
)]
async fn list_assets(
    cx: State<Arc<Context>>,
    caller: AsVisitor,
    zone: Id<OwnedZoneId>,
    page: Query<PageQuery>,
) -> Reply<AssetList> {
    Ok(Json(assets::list(&cx, caller.0, zone.0, page.0.short(cx.limits())?).await?))
}

/// An asset's content
///
/// For those who may enter the zone. A raster image has its own type, and anything else is an attachment.
#[utoipa::path(
    get,
    path = "/api/zones/{id}/assets/{asset}",
    params(("id" = String, Path), ("asset" = String, Path)),
    responses(
        (status = 200, content(
            (File = "application/octet-stream"),
            (File = "image/png"),
            (File = "image/jpeg"),
            (File = "image/gif"),
            (File = "image/webp"),
        )),
        (status = 206, description = "The one range that the Range header asks for"),
        (status = 304, description = "It has the ETag in If-None-Match"),
    )
)]
async fn get_asset(
    cx: State<Arc<Context>>,
    caller: AsVisitor,
    Ids(zone, id): Ids<OwnedZoneId, AssetId>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    let asset = assets::find(&cx, caller.0, zone, &id).await?;
    let (content_type, disposition) = match &asset.image {
        Some(image) => (image.content_type.clone(), "inline".into()),
        None => (BINARY.into(), attachment(asset.name.as_deref().unwrap_or(id.as_str()))),
    };
    // The content never changes, but the right to it may. So a cache keeps it and asks each time.
    let cache_control = "private, no-cache";
    let download = Download { id: &id, bytes: asset.bytes, content_type, disposition, cache_control };
    download.answer(&headers, |range| assets::read(&cx, &asset, range)).await
}

/// Delete an asset
///
/// Needs `manage_assets`. Other zones that hold the same content keep theirs.
#[utoipa::path(
    delete,
    path = "/api/zones/{id}/assets/{asset}",
    params(("id" = String, Path), ("asset" = String, Path)),
    responses((status = 200, body = Done))
)]
async fn delete_asset(
    cx: State<Arc<Context>>,
    caller: AsRequester,
    Ids(zone, id): Ids<OwnedZoneId, AssetId>,
) -> Reply<Done> {
    done(assets::delete(&cx, caller.0, zone, id).await?)
}
