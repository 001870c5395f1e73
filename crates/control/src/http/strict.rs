//! Refuses a player's or an operator's write that names a field which its route would ignore.
//!
//! What each route takes comes from the API's description, so a new route needs nothing of its own. The server API is
//! left out, so that a server may be newer than control.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{MatchedPath, Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use serde::Deserialize;
use utoipa::openapi::path::{Operation, ParameterIn};

use super::input::{Strict, discard, json, unknown_field};
use super::reply::Failure;
use crate::context::Context;

/// By method and route.
#[derive(Default)]
pub(super) struct StrictRoutes(HashMap<(Method, String), Inputs>);

struct Inputs {
    query: Vec<String>,
    has_body: bool,
}

#[derive(Deserialize)]
struct NoFields {}

impl StrictRoutes {
    pub(super) fn add(&mut self, method: Method, route: &str, operation: &Operation) {
        let parameters = operation.parameters.iter().flatten();
        let query = parameters.filter(|it| it.parameter_in == ParameterIn::Query).map(|it| it.name.clone());
        let inputs = Inputs { query: query.collect(), has_body: operation.request_body.is_some() };
        self.0.insert((method, route.into()), inputs);
    }
}

pub(super) async fn refuse_unknown_fields(
    State((cx, routes)): State<(Arc<Context>, Arc<StrictRoutes>)>,
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let Some(inputs) = routes.0.get(&(request.method().clone(), route.as_str().into())) else {
        return Ok(next.run(request).await);
    };
    let (mut parts, mut body) = request.into_parts();
    let mut query = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
    if let Some((name, _)) = query.find(|(name, _)| !inputs.query.iter().any(|known| known == name)) {
        discard(body.into_data_stream());
        return Err(unknown_field("the query", &name).into());
    }
    parts.extensions.insert(Strict);
    if !inputs.has_body {
        json::<Option<NoFields>>(Request::from_parts(parts.clone(), body), cx.limits().body_bytes).await?;
        body = Body::empty();
    }
    Ok(next.run(Request::from_parts(parts, body)).await)
}
