//! Many calls of the server API in one request, for platforms that ration requests.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hexshard_protocol::api::ClaimRequest;
use hexshard_protocol::{Code, Refusal};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::blocks::cells;
use crate::commit;
use crate::context::Context;
use crate::http::callers::{AsAnyServer, IssuedKey};
use crate::http::input::{LargeBody, unreadable};
use crate::http::openapi::Routes;
use crate::http::reply::Reply;
use crate::joining::{admit, crossing, handoff, holding, journey, sync};
use crate::keys::scope::{Bounds, Scoped};
use crate::refusals::{ServiceResult, internal, refuse, require};
use crate::registry::{claims, servers};
use crate::requests::retry::{MAX_KEY_BYTES, Retry};
use crate::zones::broadcast;

const MAX_CALLS: usize = 256;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(call_many))
}

#[derive(Deserialize, ToSchema)]
struct Batch {
    #[schema(max_items = 256)]
    calls: Vec<BatchCall>,
}

#[derive(Deserialize, ToSchema)]
struct BatchCall {
    call: BatchVerb,
    body: Value,
    /// As an `Idempotency-Key`.
    #[serde(default)]
    key: Option<String>,
}

/// The last part of the call's own path.
#[derive(Debug, Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum BatchVerb {
    Abandon,
    Admit,
    Attach,
    Broadcast,
    Cells,
    Claim,
    Commit,
    Deregister,
    Handoff,
    Heartbeat,
    Redeem,
    Register,
    Sync,
    Unreserve,
}

#[derive(Serialize, ToSchema)]
struct BatchReplies {
    /// One for each call, in order.
    replies: Vec<BatchReply>,
}

#[derive(Serialize, ToSchema)]
struct BatchReply {
    /// What the call alone would have got.
    status: u16,
    body: Value,
}

/// Make many calls at once
///
/// They run in order, and one's refusal leaves the others alone.
#[utoipa::path(
    post,
    path = "/api/zones/servers/batch",
    request_body = Batch,
    responses((status = 200, body = BatchReplies))
)]
async fn call_many(cx: State<Arc<Context>>, by: AsAnyServer, body: LargeBody<Batch>) -> Reply<BatchReplies> {
    if body.0.calls.len() > MAX_CALLS {
        refuse::<()>(Code::TooLarge, format!("a batch has at most {MAX_CALLS} calls"))?;
    }
    let mut replies = Vec::new();
    for call in body.0.calls {
        replies.push(match answer(&cx, by.0, call).await {
            Ok(body) => BatchReply { status: 200, body },
            Err(refusal) => BatchReply { status: refusal.code.http_status(), body: json!(refusal) },
        });
    }
    Ok(Json(BatchReplies { replies }))
}

async fn answer(
    cx: &Context,
    by: Option<IssuedKey>,
    BatchCall { call, body, key }: BatchCall,
) -> ServiceResult<Value> {
    let retry = match key {
        Some(key) => {
            let fits = (1..=MAX_KEY_BYTES).contains(&key.len()) && !key.contains(char::is_control);
            require(fits, format!("a key has 1 to {MAX_KEY_BYTES} bytes, and no control characters"))?;
            let path = format!("/api/zones/servers/{call:?}").to_lowercase();
            Retry::new(
                by.map_or_else(|| "server".into(), |by| by.id.to_string()),
                key,
                &path,
                cx.timings().retry_keys,
            )
        }
        None => Retry::default(),
    };
    let bounds = by.map(|by| Bounds { cx, scope: by.scope });
    let trust = AsAnyServer(by).trust();
    let done = |()| json!({});
    match call {
        BatchVerb::Abandon => claims::abandon(cx, read(body, bounds).await?).await.map(done),
        BatchVerb::Admit => write(admit::admit(cx, read(body, bounds).await?).await?),
        BatchVerb::Attach => write(servers::attach(cx, read(body, bounds).await?, trust, retry).await?),
        BatchVerb::Broadcast => write(broadcast::send(cx, read(body, bounds).await?, retry).await?),
        BatchVerb::Cells => write(cells::load(cx, read(body, bounds).await?).await?),
        BatchVerb::Claim => {
            write(claims::claim(cx, read::<ClaimRequest>(body, bounds).await?.zone_id, retry).await?)
        }
        BatchVerb::Commit => write(commit::commit(cx, read(body, bounds).await?, trust).await?),
        BatchVerb::Deregister => servers::deregister(cx, read(body, bounds).await?, retry).await.map(done),
        BatchVerb::Handoff => write(handoff::hand_off(cx, read(body, bounds).await?).await?),
        BatchVerb::Heartbeat => write(journey::heartbeat(cx, read(body, bounds).await?).await?),
        BatchVerb::Redeem => write(holding::redeem(cx, read(body, bounds).await?).await?),
        BatchVerb::Register => write(servers::register(cx, read(body, bounds).await?, trust, retry).await?),
        BatchVerb::Sync => write(sync::sync(cx, read(body, bounds).await?).await?),
        BatchVerb::Unreserve => crossing::unreserve(cx, read(body, bounds).await?).await.map(done),
    }
}

async fn read<T: DeserializeOwned + Scoped>(body: Value, bounds: Option<Bounds<'_>>) -> Result<T, Refusal> {
    let body: T = serde_json::from_value(body).map_err(|error| unreadable("the call's body", error))?;
    if let Some(bounds) = bounds {
        body.check(bounds).await?;
    }
    Ok(body)
}

fn write(reply: impl Serialize) -> ServiceResult<Value> {
    serde_json::to_value(reply).map_err(internal)
}
