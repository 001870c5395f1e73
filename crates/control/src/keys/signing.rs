//! Rotating the key that signs visit and login tokens.

use std::time::Duration;

use hexshard_protocol::Code;
use hexshard_protocol::api::{Rotation, SigningKeyList};

use crate::auth::tokens::KeyRing;
use crate::context::Context;
use crate::refusals::{ServiceResult, refuse};
use crate::requests::operator::{AdminAction, Operator};
use crate::system::clock::Time;

const MOST_KEYS: usize = 16;
/// How long a process may go on trusting a key that another has revoked.
const RELOAD_EVERY: Duration = Duration::from_secs(1);
/// For processes that learn of the new key late, or whose clocks are behind.
const SLACK: Duration = Duration::from_secs(60);

pub(crate) async fn list(cx: &Context) -> ServiceResult<SigningKeyList> {
    cx.key_ring.reload(&*cx.durable).await?;
    Ok(cx.key_ring.list())
}

pub(crate) async fn rotate(
    cx: &Context,
    mut by: Operator,
    rotation: Rotation,
) -> ServiceResult<SigningKeyList> {
    let mut tx = cx.durable.write().await?;
    if by.retry.stored_reply::<()>(&mut *tx, &rotation).await?.is_some() {
        drop(tx);
        return list(cx).await;
    }
    let (now, timings, mut keys) = (Time::now(), cx.timings(), tx.signing_keys().await?);
    keys.retain(|key| !rotation.revoke_old && key.expires_at.is_none_or(|end| now < end));
    if keys.len() >= MOST_KEYS {
        return refuse(
            Code::LimitReached,
            format!("{MOST_KEYS} signing keys are in force: let the oldest expire"),
        );
    }
    let signs_from = if rotation.revoke_old { now } else { now + timings.key_notice };
    if let Some(newest) = keys.last_mut() {
        newest.expires_at = Some(signs_from + timings.login_token.max(timings.seat) + SLACK);
    }
    let key = KeyRing::generate(&mut *tx, signs_from).await?;
    let detail = if rotation.revoke_old { "the older keys are revoked" } else { "" };
    let act = AdminAction { action: "rotate_signing_key", target: key.id.to_string(), detail: detail.into() };
    keys.push(key);
    tx.replace_signing_keys(&keys).await?;
    by.finish(tx, act, &()).await?;
    list(cx).await
}

pub(crate) async fn follow_store(cx: &Context) {
    loop {
        tokio::time::sleep(RELOAD_EVERY).await;
        cx.key_ring.reload(&*cx.durable).await.ok();
    }
}
