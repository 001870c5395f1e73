//! Turning HTTP responses into bodies or failures.

use std::error::Error;

use bytes::Bytes;
use hexshard_protocol::{Code, Refusal};
use reqwest::{Response, StatusCode};
use serde::de::DeserializeOwned;

use crate::io::Failure;

/// What to make of an error that is not in control's words, but in those of a proxy on the way.
pub(super) type Foreign = fn(StatusCode) -> Failure;

pub(super) async fn body(response: reqwest::Result<Response>, foreign: Foreign) -> Result<Bytes, Failure> {
    let response = response.map_err(unreachable)?;
    let status = response.status();
    let body = response.bytes().await.map_err(unreachable)?;
    if status.is_success() {
        return Ok(body);
    }
    Err(serde_json::from_slice(&body).map_or_else(|_| foreign(status), Failure::Refused))
}

pub(super) fn as_refusal(status: StatusCode) -> Failure {
    let code = match status.as_u16() {
        401 => Code::Unauthorized,
        403 => Code::Forbidden,
        404 => Code::NotFound,
        429 => Code::RateLimited,
        408 | 500.. => Code::Unavailable,
        _ => Code::BadRequest,
    };
    Failure::Refused(Refusal::new(code, format!("the server answered {status}")))
}

pub(super) fn as_no_answer(status: StatusCode) -> Failure {
    Failure::Unreachable(format!("something other than control answered {status}"))
}

pub(super) fn json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(body).map_err(unreadable)
}

pub(super) fn unreadable(error: impl Error) -> Failure {
    Failure::Unreachable(format!("the server's answer cannot be read: {error}"))
}

pub(super) fn unreachable(error: reqwest::Error) -> Failure {
    let cause = std::iter::successors(Some(&error as &dyn Error), |&error| error.source()).last();
    let origin = error.url().map_or("the server".into(), |url| url.origin().ascii_serialization());
    Failure::Unreachable(format!("cannot reach {origin}: {}", cause.unwrap_or(&error)))
}
