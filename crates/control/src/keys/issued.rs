//! Server keys for one zone or world. Only a digest is stored, and it is looked up for every request, so a
//! revocation holds on every process at once.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hexshard_protocol::KeyId;
use hexshard_protocol::api::{IssuedServerKey, KeyScope, NewServerKey, ServerKey, ServerKeyList};
use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};

use crate::context::Context;
use crate::names;
use crate::refusals::{ServiceResult, internal, not_found};
use crate::requests::operator::{AdminAction, Operator};
use crate::requests::paging::Page;
use crate::store::durable::Counter;
use crate::store::durable::keys::ServerKeyRow;
use crate::system::clock::Time;
use crate::system::random;
use crate::worlds;
use crate::worlds::zone_info::ZoneInfo;

/// Tells these keys from tokens without a lookup, and lets a scanner find a leaked one.
pub(crate) const PREFIX: &str = "hsk_";
const STREAM_CHECK_EVERY: Duration = Duration::from_secs(1);

impl From<ServerKeyRow> for ServerKey {
    fn from(ServerKeyRow { id, name, scope, created_at, revoked_at }: ServerKeyRow) -> Self {
        Self { id, name, scope, created_at: created_at.into(), revoked_at: revoked_at.map(Into::into) }
    }
}

pub(crate) async fn issue(
    cx: &Context,
    mut by: Operator,
    request: NewServerKey,
) -> ServiceResult<IssuedServerKey> {
    let (name, scope) = (names::check(&request.name, 1..=cx.limits().zone_name_chars)?, request.scope);
    match scope {
        KeyScope::World(world) => drop(worlds::find(cx, world).await?),
        KeyScope::Zone(zone) => drop(ZoneInfo::find(cx, zone).await?),
    }
    let mut tx = cx.durable.write().await?;
    if let Some((key, salt)) = by.retry.stored_reply::<(ServerKey, String)>(&mut *tx, &request).await? {
        return Ok(IssuedServerKey { secret: derive(cx, &salt)?, key });
    }
    let id = KeyId(tx.take_numbers(Counter::Epoch, 1).await?);
    let act = AdminAction {
        action: "issue_server_key",
        target: id.to_string(),
        detail: format!("{name}, for {scope}"),
    };
    let (row, salt) =
        (ServerKeyRow { id, name, scope, created_at: Time::now(), revoked_at: None }, random::token());
    let secret = derive(cx, &salt)?;
    tx.add_server_key(&row, &Sha256::digest(&secret)).await?;
    let key = ServerKey::from(row);
    by.finish(tx, act, &(&key, salt)).await?;
    Ok(IssuedServerKey { secret, key })
}

/// A retry must get the same secret, yet the store must not hold it. So it is derived from a stored value and the
/// admin key.
fn derive(cx: &Context, salt: &str) -> ServiceResult<String> {
    let mac = Hmac::<Sha256>::new_from_slice(cx.admin_key.expose().as_bytes()).map_err(internal)?;
    Ok(format!("{PREFIX}{}", BASE64.encode(mac.chain_update(salt).finalize().into_bytes())))
}

pub(crate) async fn list(cx: &Context, page: Page) -> ServiceResult<ServerKeyList> {
    let (rows, total) = cx.durable.snapshot().await?.server_keys(page.span()).await?;
    Ok(ServerKeyList { keys: rows.into_iter().map(Into::into).collect(), pagination: page.of(total) })
}

/// Doing it again changes nothing.
pub(crate) async fn revoke(cx: &Context, mut by: Operator, id: KeyId) -> ServiceResult<ServerKey> {
    let mut tx = cx.durable.write().await?;
    let mut key = tx.server_key(id).await?.ok_or_else(|| not_found("server key", id))?;
    if by.retry.stored_reply::<()>(&mut *tx, &id).await?.is_none() && key.revoked_at.is_none() {
        tx.revoke_server_key(id, *key.revoked_at.insert(Time::now())).await?;
        by.finish(
            tx,
            AdminAction { action: "revoke_server_key", target: id.to_string(), detail: key.name.clone() },
            &(),
        )
        .await?;
    }
    Ok(key.into())
}

/// The key with this secret, unless it is revoked.
pub(crate) async fn bearer(cx: &Context, secret: &str) -> ServiceResult<Option<ServerKeyRow>> {
    let key = cx.durable.peek().await?.server_key_by_digest(&Sha256::digest(secret)).await?;
    Ok(key.filter(|key| key.revoked_at.is_none()))
}

/// Returns once the key is revoked, to end an event stream. It also returns if the store cannot be read.
pub(crate) async fn until_revoked(cx: &Context, id: KeyId) -> ServiceResult<()> {
    loop {
        tokio::time::sleep(STREAM_CHECK_EVERY).await;
        if cx.durable.peek().await?.server_key(id).await?.is_none_or(|key| key.revoked_at.is_some()) {
            return Ok(());
        }
    }
}
