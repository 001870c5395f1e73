//! Bodies, paths and queries, with a named refusal for each way that they can be wrong.

use std::future::ready;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{BodyDataStream, HttpBody};
use axum::extract::{self, FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use futures_util::StreamExt;
use hexshard_protocol::{Code, Refusal};
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use super::reply::Failure;
use crate::context::Context;
use crate::refusals::{ServiceResult, refuse};

const BODY_PATIENCE: Duration = Duration::from_secs(30);
const DISCARD_PATIENCE: Duration = Duration::from_secs(2);
/// A parser's message quotes its input, which can be any length.
const QUOTED_CHARS: usize = 300;

/// Among a request's extensions, it has [`json`] refuse a field that it would otherwise ignore.
#[derive(Clone, Copy)]
pub(super) struct Strict;

/// JSON, whatever the `Content-Type`. No body at all reads as `{}`.
pub(super) struct Body<T>(pub(super) T);
/// For a route to which `{}` means much, so that a forgotten body must not be taken for it.
pub(super) struct GivenBody<T>(pub(super) T);
/// As [`Body`], with a commit's limit.
pub(super) struct LargeBody<T>(pub(super) T);
/// The path's one parameter. Ids are opaque, so a malformed one is merely not found.
pub(super) struct Id<T>(pub(super) T);
/// The path's two parameters.
pub(super) struct Ids<A, B>(pub(super) A, pub(super) B);
pub(super) struct ThreeIds<A, B, C>(pub(super) A, pub(super) B, pub(super) C);
pub(super) struct Query<T>(pub(super) T);

pub(super) fn unreadable(what: &str, cause: impl ToString) -> Refusal {
    let cause: String = cause.to_string().chars().take(QUOTED_CHARS).collect();
    Refusal::new(Code::BadRequest, format!("{what} cannot be read: {cause}"))
}

pub(super) fn unknown_field(place: &str, name: &str) -> Refusal {
    let message = format!("{place} has the field `{name:.QUOTED_CHARS$}`, which this route does not know");
    Refusal::new(Code::BadRequest, message)
}

async fn json_text(request: Request, limit: usize) -> ServiceResult<Vec<u8>> {
    let stream = request.into_body().into_data_stream();
    let late =
        |_| Refusal::new(Code::TooSlow, format!("a body must arrive within {} s", BODY_PATIENCE.as_secs()));
    let bytes = timeout(BODY_PATIENCE, read(stream, limit)).await.map_err(late)??;
    Ok(if bytes.is_empty() { b"{}".into() } else { bytes })
}

/// For servers' calls, which may have fields from a later release. Each type is read by this or by [`json`] alone, as
/// each of the two compiles a whole parser for it.
pub(super) async fn lenient_json<T: DeserializeOwned>(request: Request, limit: usize) -> ServiceResult<T> {
    serde_json::from_slice(&json_text(request, limit).await?)
        .map_err(|error| unreadable("the JSON body", error))
}

pub(super) async fn json<T: DeserializeOwned>(request: Request, limit: usize) -> ServiceResult<T> {
    let is_strict = request.extensions().get::<Strict>().is_some();
    let bytes = json_text(request, limit).await?;
    let (mut parser, mut ignored) = (serde_json::Deserializer::from_slice(&bytes), None);
    let body = serde_ignored::deserialize(&mut parser, |path| {
        // The field's path has a `?` for each `Option` that it passes through.
        ignored.get_or_insert_with(|| path.to_string().replace("?.", ""));
    });
    // This goes first, as a field that is missing may be this one, misspelt.
    if let Some(name) = ignored.filter(|_| is_strict) {
        return Err(unknown_field("the body", &name));
    }
    body.and_then(|body| parser.end().map(|()| body)).map_err(|error| unreadable("the JSON body", error))
}

async fn read(mut stream: BodyDataStream, limit: usize) -> ServiceResult<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() as u64 + HttpBody::size_hint(&stream).lower().min(1 << 60) <= limit as u64 {
        match stream.next().await {
            Some(piece) => bytes.extend_from_slice(&piece.map_err(|error| unreadable("the body", error))?),
            None => return Ok(bytes),
        }
    }
    discard(stream);
    refuse(Code::TooLarge, format!("the body is over the limit of {limit} bytes"))
}

/// Were the socket closed on a client that is still sending, it would see a reset and not the refusal.
pub(super) fn discard(stream: BodyDataStream) {
    tokio::spawn(timeout(DISCARD_PATIENCE, stream.take_while(|piece| ready(piece.is_ok())).count()));
}

impl<T: DeserializeOwned> FromRequest<Arc<Context>> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, cx: &Arc<Context>) -> Result<Self, Failure> {
        Ok(Self(json(request, cx.limits().body_bytes).await?))
    }
}

impl<T: DeserializeOwned> FromRequest<Arc<Context>> for GivenBody<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, cx: &Arc<Context>) -> Result<Self, Failure> {
        if request.body().size_hint().exact() == Some(0) {
            return Err(
                Refusal::new(Code::BadRequest, "this route needs a JSON body, though it may be {}").into()
            );
        }
        Ok(Self(json(request, cx.limits().body_bytes).await?))
    }
}

impl<T: DeserializeOwned> FromRequest<Arc<Context>> for LargeBody<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, cx: &Arc<Context>) -> Result<Self, Failure> {
        Ok(Self(json(request, cx.limits().commit_bytes).await?))
    }
}

impl<T: FromStr<Err: ToString>, S: Send + Sync> FromRequestParts<S> for Id<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let path = extract::Path::<String>::from_request_parts(parts, state).await;
        let text = path.map_err(|error| unreadable("the path", error))?;
        Ok(Self(id(&text)?))
    }
}

impl<A: FromStr<Err: ToString>, B: FromStr<Err: ToString>, S: Send + Sync> FromRequestParts<S> for Ids<A, B> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let path = extract::Path::<(String, String)>::from_request_parts(parts, state).await;
        let (first, second) = path.map_err(|error| unreadable("the path", error))?.0;
        Ok(Self(id(&first)?, id(&second)?))
    }
}

impl<A, B, C, S: Send + Sync> FromRequestParts<S> for ThreeIds<A, B, C>
where
    A: FromStr<Err: ToString>,
    B: FromStr<Err: ToString>,
    C: FromStr<Err: ToString>,
{
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let path = extract::Path::<(String, String, String)>::from_request_parts(parts, state).await;
        let (first, second, third) = path.map_err(|error| unreadable("the path", error))?.0;
        Ok(Self(id(&first)?, id(&second)?, id(&third)?))
    }
}

pub(super) fn id<T: FromStr<Err: ToString>>(text: &str) -> ServiceResult<T> {
    text.parse().map_err(|error: T::Err| Refusal::new(Code::NotFound, error.to_string()))
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let query = extract::Query::try_from_uri(&parts.uri).map_err(|error| {
            unreadable(
                "the query",
                error.body_text().trim_start_matches("Failed to deserialize query string: "),
            )
        })?;
        Ok(Self(query.0))
    }
}
