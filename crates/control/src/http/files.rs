//! Files as the bodies of requests and replies.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{BodyDataStream, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use hexshard_protocol::Code;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::time::{Instant, timeout_at};
use utoipa::openapi::{KnownFormat, ObjectBuilder, RefOr, Schema, SchemaFormat, Type};
use utoipa::{PartialSchema, ToSchema};

use super::input::discard;
use crate::capacity::spool::Incoming;
use crate::context::Context;
use crate::refusals::{ServiceResult, refuse};

pub(super) const BINARY: &str = "application/octet-stream";
const ESCAPED_IN_NAMES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
/// A sender may fall this far behind the slowest pace.
const PATIENCE: Duration = Duration::from_secs(30);
const SLOWEST_BYTES_PER_SECOND: u64 = 16 << 10;

/// A route takes its other inputs as `Result`s, so that their refusals too come after this exists: dropping it
/// reads on for a moment, which lets a client that is still sending see the refusal.
pub(super) struct Upload {
    body: BodyDataStream,
    limit: u64,
    received: u64,
    began: Instant,
}

impl FromRequest<Arc<Context>> for Upload {
    type Rejection = Infallible;

    async fn from_request(request: Request, cx: &Arc<Context>) -> Result<Self, Infallible> {
        let (body, limit) = (request.into_body().into_data_stream(), cx.limits().file_bytes as u64);
        Ok(Self { body, limit, received: 0, began: Instant::now() })
    }
}

impl Upload {
    pub(super) fn pieces(self) -> impl Incoming {
        let next = async |mut upload: Self| Ok(upload.next_piece().await?.map(|piece| (piece, upload)));
        stream::try_unfold(self, next).boxed()
    }

    async fn next_piece(&mut self) -> ServiceResult<Option<Bytes>> {
        if self.received.saturating_add(HttpBody::size_hint(&self.body).lower()) > self.limit {
            return refuse(Code::TooLarge, format!("the file is over the limit of {} bytes", self.limit));
        }
        let deadline = self.began + PATIENCE + Duration::from_secs(self.received / SLOWEST_BYTES_PER_SECOND);
        match timeout_at(deadline, self.body.next()).await {
            Ok(None) => Ok(None),
            Ok(Some(Ok(piece))) => {
                self.received += piece.len() as u64;
                Ok(Some(piece))
            }
            Ok(Some(Err(_))) => refuse(Code::FileTruncated, "the upload broke off before its end"),
            Err(_) => refuse(
                Code::TooSlow,
                format!("a file must arrive at {SLOWEST_BYTES_PER_SECOND} bytes a second or more"),
            ),
        }
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        discard(std::mem::replace(&mut self.body, axum::body::Body::empty().into_data_stream()));
    }
}

/// Stands for a file's bytes in the API's description.
pub(super) struct File;

impl PartialSchema for File {
    fn schema() -> RefOr<Schema> {
        let binary = SchemaFormat::KnownFormat(KnownFormat::Binary);
        ObjectBuilder::new().schema_type(Type::String).format(Some(binary)).into()
    }
}

impl ToSchema for File {}

pub(super) struct VoxFile {
    /// Its name, less the extension.
    pub(super) stem: String,
    pub(super) content: Bytes,
}

impl IntoResponse for VoxFile {
    fn into_response(self) -> Response {
        let disposition = [(header::CONTENT_DISPOSITION, attachment(&format!("{}.vox", self.stem)))];
        (disposition, [(header::CONTENT_TYPE, "model/x-vox")], self.content).into_response()
    }
}

/// The `Content-Disposition` of a download, whatever characters its name has.
pub(super) fn attachment(name: &str) -> String {
    format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(name, ESCAPED_IN_NAMES))
}

pub(super) fn is_cached(headers: &HeaderMap, etag: &str) -> bool {
    let values = headers.get_all(header::IF_NONE_MATCH).into_iter().filter_map(|value| value.to_str().ok());
    let mut tags = values.flat_map(|value| value.split(',')).map(str::trim);
    tags.any(|tag| tag == "*" || tag.trim_start_matches("W/") == etag)
}
