//! Chunks for clients.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hexshard_protocol::ZoneId;
use hexshard_protocol::api::{BlockList, ChunksRequest};
use hexshard_world::ChunkPos;
use serde::Deserialize;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use crate::blocks::chunks;
use crate::context::Context;
use crate::http::callers::AsReader;
use crate::http::files::{BINARY, is_cached};
use crate::http::input::{Body, Id, Query};
use crate::http::openapi::Routes;
use crate::http::reply::Failure;

pub(super) fn routes() -> Routes {
    let gzip = CompressionLayer::new().quality(CompressionLevel::Fastest);
    Routes::new().routes(routes!(get_chunks)).route_layer(gzip).routes(routes!(get_blocks))
}

/// Bytes, as the wire's specification lays them out.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
struct Compact(bytes::Bytes);

impl IntoResponse for Compact {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, BINARY)], self.0).into_response()
    }
}

/// Whole chunks of the zone's world
///
/// Each has its terrain and the edits of every hex that owns a part of it.
#[utoipa::path(
    post,
    path = "/api/zones/{id}/chunks",
    params(("id" = String, Path)),
    request_body = ChunksRequest,
    responses((status = 200, body = Compact, content_type = "application/octet-stream"))
)]
async fn get_chunks(
    cx: State<Arc<Context>>,
    reader: AsReader,
    zone: Id<ZoneId>,
    body: Body<ChunksRequest>,
) -> Result<Compact, Failure> {
    Ok(Compact(chunks::whole(&cx, zone.0, reader.0, body.0).await?.into()))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ChunkQuery {
    chunk_x: i32,
    chunk_y: i32,
    chunk_z: i32,
}

/// The zone's own part of one chunk
///
/// With its terrain. `Accept: application/octet-stream` gets the compact form.
#[utoipa::path(
    get,
    path = "/api/zones/{id}/blocks",
    params(("id" = String, Path), ChunkQuery),
    responses(
        (status = 200, content((BlockList = "application/json"), (Compact = "application/octet-stream"))),
        (status = 304, description = "It still has the ETag in If-None-Match"),
    )
)]
async fn get_blocks(
    cx: State<Arc<Context>>,
    reader: AsReader,
    zone: Id<ZoneId>,
    Query(at): Query<ChunkQuery>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    let listed = |name| {
        let values = headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
        values.flat_map(|value| value.split(',')).map(str::trim)
    };
    let part = chunks::part(&cx, zone.0, reader.0, ChunkPos::new(at.chunk_x, at.chunk_y, at.chunk_z)).await?;
    let compact = listed(header::ACCEPT).any(|kind| kind.starts_with(BINARY));
    let (version, checksum) = part.version_and_checksum();
    let etag = format!("\"{version}-{checksum:x}-{}\"", if compact { "compact" } else { "json" });
    let response = if is_cached(&headers, &etag) {
        StatusCode::NOT_MODIFIED.into_response()
    } else if compact {
        Compact(part.data).into_response()
    } else {
        ([(header::CONTENT_TYPE, "application/json")], chunks::block_list(&cx, part).await?).into_response()
    };
    let caching = [(header::CACHE_CONTROL, "private, no-cache"), (header::VARY, "Accept")];
    Ok((caching, [(header::ETAG, etag)], response).into_response())
}
