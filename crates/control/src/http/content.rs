//! Content of the asset store as a reply, served so that none can run as a page of ours.

use std::ops::Range;

use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hexshard_protocol::{Code, Refusal};
use http_range_header::parse_range_header;

use super::files::is_cached;
use super::reply::Failure;
use crate::refusals::ServiceResult;
use crate::store::assets::{AssetId, Content};

pub(super) struct Download<'a> {
    pub(super) id: &'a AssetId,
    pub(super) bytes: u64,
    pub(super) content_type: String,
    pub(super) disposition: String,
    pub(super) cache_control: &'static str,
}

impl Download<'_> {
    /// `open` gives a range of the content, or all of it.
    pub(super) async fn answer<Opening: Future<Output = ServiceResult<Content>>>(
        self,
        headers: &HeaderMap,
        open: impl FnOnce(Option<Range<u64>>) -> Opening,
    ) -> Result<Response, Failure> {
        let (etag, size) = (format!("\"{}\"", self.id), self.bytes);
        let always = [
            (header::ETAG, etag.as_str()),
            (header::CACHE_CONTROL, self.cache_control),
            (header::ACCEPT_RANGES, "bytes"),
            (header::CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
        ];
        if is_cached(headers, &etag) {
            return Ok((StatusCode::NOT_MODIFIED, always).into_response());
        }
        let range = match wanted_range(headers, &etag, size) {
            Ok(range) => range,
            Err(refusal) => {
                return Ok(([(header::CONTENT_RANGE, format!("bytes */{size}"))], Failure::from(refusal))
                    .into_response());
            }
        };
        let content = Body::from_stream(open(range.clone()).await?);
        let length = range.as_ref().map_or(size, |range| range.end - range.start);
        let described = [
            (header::CONTENT_TYPE, self.content_type),
            (header::CONTENT_DISPOSITION, self.disposition),
            (header::CONTENT_LENGTH, length.to_string()),
        ];
        let status = if range.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
        let part = range.map(|Range { start, end }| {
            [(header::CONTENT_RANGE, format!("bytes {start}-{}/{size}", end - 1))]
        });
        Ok((status, always, described, part, content).into_response())
    }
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
