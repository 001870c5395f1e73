//! A zone's assets, served so that none can run as a page of ours.

use std::ops::Range;
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hexshard_protocol::api::Asset;
use hexshard_protocol::{Code, OwnedZoneId, Refusal};
use http_range_header::parse_range_header;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use crate::assets::{self, AssetList};
use crate::context::Context;
use crate::http::callers::{AsRequester, AsVisitor};
use crate::http::files::{BINARY, File, Upload, attachment, is_cached};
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
    let (etag, size) = (format!("\"{id}\""), asset.bytes);
    // The content never changes, but the right to it may. So a cache keeps it and asks each time.
    let always = [
        (header::ETAG, etag.as_str()),
        (header::CACHE_CONTROL, "private, no-cache"),
        (header::ACCEPT_RANGES, "bytes"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
    ];
    if is_cached(&headers, &etag) {
        return Ok((StatusCode::NOT_MODIFIED, always).into_response());
    }
    let range = match wanted_range(&headers, &etag, size) {
        Ok(range) => range,
        Err(refusal) => {
            return Ok(([(header::CONTENT_RANGE, format!("bytes */{size}"))], Failure::from(refusal))
                .into_response());
        }
    };
    let content = Body::from_stream(assets::read(&cx, &asset, range.clone()).await?);
    let (content_type, disposition) = match asset.image {
        Some(image) => (image.content_type, "inline".into()),
        None => (BINARY.into(), attachment(asset.name.as_deref().unwrap_or(id.as_str()))),
    };
    let length = range.as_ref().map_or(size, |range| range.end - range.start);
    let described = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_DISPOSITION, disposition),
        (header::CONTENT_LENGTH, length.to_string()),
    ];
    let status = if range.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    let part = range
        .map(|Range { start, end }| [(header::CONTENT_RANGE, format!("bytes {start}-{}/{size}", end - 1))]);
    Ok((status, always, described, part, content).into_response())
}

/// `None` means all of it. HTTP lets that be the answer to several ranges, or to one that makes no sense.
fn wanted_range(headers: &HeaderMap, etag: &str, size: u64) -> Result<Option<Range<u64>>, Refusal> {
    let asked = headers.get(header::RANGE).and_then(|value| parse_range_header(value.to_str().ok()?).ok());
    let is_current = headers.get(header::IF_RANGE).is_none_or(|tag| tag == etag);
    let Some(asked) = asked.filter(|ranges| ranges.len() == 1 && is_current) else { return Ok(None) };
    match asked.validate(size).as_deref() {
        Ok([range]) => Ok(Some(*range.start()..range.end() + 1)),
        _ => Err(Refusal::new(Code::RangeNotSatisfiable, format!("the asset has only {size} bytes"))),
    }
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
