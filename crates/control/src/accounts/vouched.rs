//! Accounts that the OIDC issuer vouches for. They have no password here.

use hexshard_protocol::Code;
use hexshard_protocol::api::{Login, OidcLogin};

use super::{create_vouched, grant, in_good_standing};
use crate::auth::oidc::Vouched;
use crate::auth::tokens::LoginId;
use crate::context::Context;
use crate::names;
use crate::refusals::{ServiceResult, refuse};
use crate::system::clock::Time;
use crate::system::random;

/// The first login makes the account, so a retry needs no key.
pub(crate) async fn login(cx: &Context, request: OidcLogin) -> ServiceResult<Login> {
    let Some(issuer) = &cx.issuer else {
        return refuse(Code::BadRequest, "this server has no OIDC issuer: its operator must set oidc_issuer");
    };
    let Vouched { identity, name } = issuer.verify(&request.token).await?;
    let mut tx = cx.durable.write().await?;
    let player = match tx.player_known_as(&identity).await? {
        Some(player) => in_good_standing(&mut *tx, player).await?.id,
        None => {
            // Many issuers put what their user logs in with in this claim, and a name is public.
            let name = name.filter(|name| !names::is_contact(name));
            let player = create_vouched(cx, &mut *tx, name.as_deref()).await?;
            tx.add_identity(player, &identity).await?;
            player
        }
    };
    let refresh_token = random::token();
    tx.put_refresh_token(
        LoginId::of(&refresh_token).digest(),
        player,
        Time::now() + cx.settings.oidc.session,
    )
    .await?;
    grant(cx, tx, player, refresh_token).await
}
