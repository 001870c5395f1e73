//! The game's art and maps.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use hexshard_protocol::api::{FileIds, GameFile};
use utoipa_axum::routes;

use crate::context::Context;
use crate::game::files;
use crate::http::callers::AsAdmin;
use crate::http::content::Download;
use crate::http::files::{File, Upload};
use crate::http::input::{Id, LargeBody};
use crate::http::openapi::Routes;
use crate::http::reply::{Failure, Reply};
use crate::store::assets::AssetId;

pub(super) fn open_routes() -> Routes {
    Routes::new().routes(routes!(get_game_file))
}

pub(super) fn admin_routes() -> Routes {
    Routes::new().routes(routes!(list_missing_files)).routes(routes!(upload_game_file))
}

/// One of the game's files
///
/// By the id that the game's `presentation` gives it. Its type follows from its path there.
#[utoipa::path(
    get,
    path = "/api/game/files/{id}",
    params(("id" = String, Path)),
    responses(
        (status = 200, content((File = "*/*"))),
        (status = 206, description = "The one range that the Range header asks for"),
        (status = 304, description = "It has the ETag in If-None-Match"),
    )
)]
async fn get_game_file(
    cx: State<Arc<Context>>,
    id: Id<AssetId>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    let file = files::find(&cx, &id.0).await?;
    let download = Download {
        id: &id.0,
        bytes: file.bytes,
        content_type: file.content_type,
        disposition: "inline".into(),
        cache_control: "public, max-age=31536000, immutable",
    };
    download.answer(&headers, |range| files::open(&cx, &id.0, range)).await
}

/// Find which of a game's files control lacks
#[utoipa::path(
    post,
    path = "/api/admin/game/files/missing",
    request_body = FileIds,
    responses((status = 200, body = FileIds))
)]
async fn list_missing_files(cx: State<Arc<Context>>, _: AsAdmin, body: LargeBody<FileIds>) -> Reply<FileIds> {
    Ok(Json(FileIds { ids: files::missing(&cx, body.0.ids).await? }))
}

/// Upload one of a game's files
///
/// The id is the SHA-256 of the body. A file that no published game lists is removed after an hour.
#[utoipa::path(
    put,
    path = "/api/admin/game/files/{id}",
    params(("id" = String, Path)),
    request_body(content = File, content_type = "application/octet-stream"),
    responses((status = 200, body = GameFile))
)]
async fn upload_game_file(
    cx: State<Arc<Context>>,
    caller: Result<AsAdmin, Failure>,
    id: Result<Id<AssetId>, Failure>,
    file: Upload,
) -> Reply<GameFile> {
    caller?;
    Ok(Json(files::upload(&cx, id?.0, file.pieces()).await?))
}
