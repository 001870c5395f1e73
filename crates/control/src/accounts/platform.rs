//! Accounts for the users of an outside platform, for whom its servers vouch.

use hexshard_protocol::PlayerId;

use super::create_vouched;
use crate::context::Context;
use crate::refusals::{ServiceResult, require};
use crate::store::durable::ReadTx;
use crate::store::durable::keys::Identity;
use crate::system::clock::Time;

/// Gives the player and a login token. The first login makes the account.
pub(crate) async fn log_in(
    cx: &Context,
    platform: &str,
    user_id: &str,
    name: Option<&str>,
) -> ServiceResult<(PlayerId, String)> {
    let is_plain = platform.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    require(is_plain && (1..=32).contains(&platform.len()), "platform has 1 to 32 of a-z, 0-9 and -")?;
    let fits = (1..=128).contains(&user_id.len()) && !user_id.contains(char::is_control);
    require(fits, "user_id has 1 to 128 bytes, and no control characters")?;
    // An OIDC issuer is a URL, which no platform's name can be.
    let identity = Identity { issuer: platform.into(), subject: user_id.into() };
    let known = find(&mut *cx.durable.peek().await?, &identity).await?;
    let (player, session) = match known {
        Some(known) => known,
        None => sign_up(cx, &identity, name).await?,
    };
    Ok((player, cx.login_tokens.issue(player, None, session, Time::now() + cx.timings().login_token)?))
}

/// With the number of their session.
async fn find(tx: &mut dyn ReadTx, identity: &Identity) -> ServiceResult<Option<(PlayerId, u64)>> {
    let Some(player) = tx.player_known_as(identity).await? else { return Ok(None) };
    Ok(tx.session(player).await?.map(|session| (player, session)))
}

async fn sign_up(cx: &Context, identity: &Identity, name: Option<&str>) -> ServiceResult<(PlayerId, u64)> {
    let mut tx = cx.durable.write().await?;
    if let Some(known) = find(&mut *tx, identity).await? {
        return Ok(known);
    }
    let id = create_vouched(cx, &mut *tx, name).await?;
    tx.add_identity(id, identity).await?;
    let session = tx.session(id).await?.unwrap_or_default();
    tx.commit().await?;
    Ok((id, session))
}
