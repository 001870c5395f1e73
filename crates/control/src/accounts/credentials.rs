//! Giving a guest a password, changing it, and logging out everywhere.

use hexshard_protocol::api::{Login, Mail, PasswordChange, Upgrade};
use hexshard_protocol::{Code, PlayerId, Refusal};

use super::{in_good_standing, logged_in, open_session, passwords};
use crate::context::Context;
use crate::refusals::{Answer, refuse, require};
use crate::retry::Retry;
use crate::store::durable::{Party, Tx};
use crate::{mail, names, random};

/// The account keeps its id, its tokens and all that it has.
pub(crate) async fn upgrade(cx: &Context, id: PlayerId, request: Upgrade, mut retry: Retry) -> Answer<Login> {
    let most = cx.limits().player_name_chars;
    let name = request.name.as_deref().map(|name| names::check(name, 1..=most)).transpose()?;
    let hash = passwords::hash(cx, &request.password).await?;
    let mut tx = cx.durable.write().await?;
    let player = in_good_standing(&mut *tx, id).await?;
    if retry.recall::<()>(&mut *tx, &name).await?.is_none() {
        require(
            player.guest,
            "the account is no guest: if it has a password, change it at /api/me/password",
        )?;
        if let Some(name) = name {
            let key = names::key(&name);
            if tx.player_named(&key).await?.is_some_and(|(other, _)| other != id) {
                return refuse(Code::NameTaken, format!("the name {name} is taken: choose another"));
            }
            tx.rename_player(id, &name, &key).await?;
        }
        tx.set_password_hash(id, &hash).await?;
        retry.remember(&mut *tx, &()).await?;
    }
    open_session(cx, tx, id, random::token()).await
}

/// Every earlier token stops working, and the caller gets new ones.
pub(crate) async fn change_password(cx: &Context, id: PlayerId, request: PasswordChange) -> Answer<Login> {
    let wrong = || Refusal::new(Code::WrongPassword, "the current password is wrong");
    let current = password_hash(&mut *cx.durable.peek().await?, id).await?;
    if !passwords::opens(cx, id, &request.current_password, current.clone()).await? {
        return Err(wrong());
    }
    let hash = passwords::hash(cx, &request.new_password).await?;
    let mut tx = cx.durable.write().await?;
    in_good_standing(&mut *tx, id).await?;
    if password_hash(&mut *tx, id).await? != current {
        return Err(wrong());
    }
    tx.set_password_hash(id, &hash).await?;
    tx.end_sessions(id).await?;
    open_session(cx, tx, id, random::token()).await
}

/// Ends login, refresh and unused visit tokens, and puts the player out of the game. A guest could never come
/// back, and is refused.
pub(crate) async fn log_out(cx: &Context, id: PlayerId) -> Answer<()> {
    let mut tx = cx.durable.write().await?;
    let mut player = logged_in(&mut *tx, id).await?;
    password_hash(&mut *tx, id).await?;
    tx.end_sessions(id).await?;
    player.ticket = cx.visit_tokens.next_ticket(player.ticket);
    tx.update_players(std::slice::from_ref(&player)).await?;
    if player.holder.is_some() {
        let mail = Mail::Kick { reason: "you have logged out everywhere".into() };
        mail::post(&mut *tx, Party::Player(id), mail).await?;
    }
    tx.commit().await?;
    if let Some(holder) = player.holder {
        cx.nudge(holder).await?;
    }
    Ok(())
}

async fn password_hash(tx: &mut dyn Tx, id: PlayerId) -> Answer<String> {
    let guest = || Refusal::new(Code::GuestAccount, "a guest has no password: set one at /api/me/upgrade");
    tx.password_hash(id).await?.ok_or_else(guest)
}
