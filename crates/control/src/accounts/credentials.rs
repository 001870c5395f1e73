//! Giving a guest a password, changing it, and logging out.

use std::net::IpAddr;

use hexshard_protocol::api::{Login, Mail, PasswordChange, Upgrade};
use hexshard_protocol::{Code, PlayerId, Refusal, ServerId};

use super::attempts::{self, Origin};
use super::{in_good_standing, logged_in, open_password_session};
use crate::auth::tokens::{CallingLogin, LoginId};
use crate::context::Context;
use crate::mail;
use crate::names::{self, naming};
use crate::refusals::{ServiceResult, require};
use crate::requests::retry::Retry;
use crate::store::durable::{Party, PlayerRow, ReadTx, Tx};
use crate::system::clock::Time;
use crate::system::random;

/// The player who is calling, with the login and the network that they call from.
#[derive(Clone, Copy)]
pub(crate) struct Requester {
    pub(crate) player: PlayerId,
    pub(crate) login: CallingLogin,
    pub(crate) network: IpAddr,
}

impl Requester {
    /// Whether theirs is the login that last entered the game.
    fn is_playing(&self, player: &PlayerRow) -> bool {
        self.login.id.is_some_and(|id| player.playing_login == Some(id.into()))
    }
}

/// The account keeps its id, its tokens and all that it has.
pub(crate) async fn upgrade(
    cx: &Context,
    by: Requester,
    request: Upgrade,
    mut retry: Retry,
) -> ServiceResult<Login> {
    let hash = cx.passwords.hash(&request.password).await?;
    let mut tx = cx.durable.write().await?;
    let player = in_good_standing(&mut *tx, by.player).await?;
    if retry.stored_reply::<()>(&mut *tx, &request.name).await?.is_none() {
        require(
            player.guest,
            "the account is no guest: if it has a password, change it at /api/me/password",
        )?;
        if let Some(name) = request.name.filter(|name| *name != player.name) {
            let name = names::check(&name, 1..=cx.limits().player_name_chars)?;
            naming::require_free(&mut *tx, &name, player.id).await?;
            naming::rename(&mut *tx, player.id, &name).await?;
        }
        tx.set_password_hash(player.id, &hash).await?;
        retry.remember(&mut *tx, &()).await?;
    }
    replace_login(cx, tx, by).await
}

/// Every earlier token stops working, and the caller gets new ones. Any other login is put out of the game.
pub(crate) async fn change_password(
    cx: &Context,
    by: Requester,
    request: PasswordChange,
) -> ServiceResult<Login> {
    let wrong = || Refusal::new(Code::WrongPassword, "the current password is wrong");
    let mut tx = cx.durable.peek().await?;
    let current = password_hash(&mut *tx, by.player).await?;
    let origin = Origin::Session(tx.session(by.player).await?.unwrap_or_default());
    drop(tx);
    if !attempts::opens(cx, by.player, origin, &request.current_password, &current).await? {
        return Err(wrong());
    }
    let hash = cx.passwords.hash(&request.new_password).await?;

    let mut tx = cx.durable.write().await?;
    let player = in_good_standing(&mut *tx, by.player).await?;
    if password_hash(&mut *tx, player.id).await? != current {
        return Err(wrong());
    }
    tx.set_password_hash(player.id, &hash).await?;
    tx.end_sessions(player.id).await?;
    let holder = if by.is_playing(&player) {
        None
    } else {
        put_out(cx, &mut *tx, player, "the account's password was changed: log in with the new one").await?
    };
    let login = replace_login(cx, tx, by).await?;
    if let Some(holder) = holder {
        // The caller must have their new tokens whatever happens, and the server's next sync finds the kick.
        cx.nudge(holder).await.ok();
    }
    Ok(login)
}

/// Commits, and gives the caller a login that takes the place of theirs in the game.
async fn replace_login(cx: &Context, mut tx: Box<dyn Tx>, by: Requester) -> ServiceResult<Login> {
    let (mut player, refresh_token) = (logged_in(&mut *tx, by.player).await?, random::token());
    if by.is_playing(&player) {
        player.playing_login = Some(LoginId::of(&refresh_token).into());
        tx.update_players(&[player]).await?;
    }
    open_password_session(cx, tx, by.player, by.network, refresh_token).await
}

/// Ends a refresh token, and the login tokens that came with it or from it. Doing it again changes nothing.
/// A guest could never come back, and is refused.
pub(crate) async fn log_out(cx: &Context, refresh_token: &str) -> ServiceResult<()> {
    let login = LoginId::of(refresh_token);
    // Checked before taking the write lock, so that callers with a bad token cannot tie it up.
    let player = cx.durable.peek().await?.refresh_token(login.digest(), Time::now()).await?;
    let Some(player) = player else { return Ok(()) };
    let mut tx = cx.durable.write().await?;
    password_hash(&mut *tx, player).await?;
    tx.remove_refresh_token(login.digest()).await?;
    Ok(tx.commit().await?)
}

/// Ends login, refresh and unused visit tokens, and puts the player out of the game. A guest is refused.
pub(crate) async fn log_out_everywhere(cx: &Context, id: PlayerId) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    let player = logged_in(&mut *tx, id).await?;
    password_hash(&mut *tx, id).await?;
    tx.end_sessions(id).await?;
    let holder = put_out(cx, &mut *tx, player, "you have logged out everywhere").await?;
    tx.commit().await?;
    if let Some(holder) = holder {
        cx.nudge(holder).await?;
    }
    Ok(())
}

/// Voids the player's unused visit tokens and kicks them. Gives the server to nudge after the commit.
async fn put_out(
    cx: &Context,
    tx: &mut dyn Tx,
    mut player: PlayerRow,
    reason: &str,
) -> ServiceResult<Option<ServerId>> {
    player.ticket = cx.visit_tokens.next_ticket(player.ticket);
    tx.update_players(std::slice::from_ref(&player)).await?;
    if player.holder.is_some() {
        mail::post(tx, Party::Player(player.id), Mail::Kick { reason: reason.into() }).await?;
    }
    Ok(player.holder)
}

async fn password_hash(tx: &mut dyn ReadTx, id: PlayerId) -> ServiceResult<String> {
    let guest = || Refusal::new(Code::GuestAccount, "a guest has no password: set one at /api/me/upgrade");
    tx.password_hash(id).await?.ok_or_else(guest)
}
