//! A player whom their zone has let go through a portal.
//!
//! The zone saves them where they stood, and posts them a pass. Their next join follows it, and only its redeem moves
//! them. So a portal that fails has nothing to undo: the pass becomes a ruling for the game, and they join where they were.

use hexshard_commit::avatars::last_in_a_world;
use hexshard_protocol::api::{Join, Mail, Portal};
use hexshard_protocol::{Code, MailId, PlayerId, Refusal, ZoneId};
use hexshard_world::Body;

use super::join;
use crate::accounts::credentials::Requester;
use crate::context::Context;
use crate::mail;
use crate::refusals::ServiceResult;
use crate::store::Stored;
use crate::store::durable::{MailRow, Party, PlayerRow, Tx};
use crate::system::clock::Time;

pub(super) type Pass<'a> = (MailId, &'a Portal);

/// `waiting` is a player's mail.
pub(super) fn pass_in(waiting: &[MailRow]) -> Option<Pass<'_>> {
    waiting.iter().find_map(|letter| match &letter.mail {
        Mail::PortalPass(portal) => Some((letter.id, &**portal)),
        _ => None,
    })
}

/// A seat beyond the player's portal. Nothing if they have no pass, or have been turned back.
pub(super) async fn follow(cx: &Context, by: Requester) -> ServiceResult<Option<Join>> {
    let mailbox = [Party::Player(by.player)];
    let waiting = cx.durable.peek().await?.mail_for(&mailbox).await?;
    let Some((_, portal)) = pass_in(&waiting) else { return Ok(None) };
    let refusal = match join::through(cx, portal, by).await {
        Err(refusal) if is_of_the_destination(refusal.code) => refusal,
        answer => return answer.map(Some),
    };
    let mut tx = cx.durable.write().await?;
    let waiting = tx.mail_for(&mailbox).await?;
    if let Some((mut player, pass)) = tx.player(by.player).await?.zip(pass_in(&waiting)) {
        fail(&mut *tx, &player, pass, refusal).await?;
        // They count as reconnecting, so they may use the seats that newcomers cannot.
        player.resume_until = Time::now() + cx.timings().seat;
        tx.update_players(&[player]).await?;
        tx.commit().await?;
    }
    Ok(None)
}

fn is_of_the_destination(code: Code) -> bool {
    matches!(
        code,
        Code::ZoneFull | Code::NoServer | Code::Forbidden | Code::Banned | Code::NotFound | Code::Internal
    )
}

/// For a player whom a server of the zone `to` is about to take, with their mail. It fails a pass that leads elsewhere,
/// and the portals that their last zone had yet to let them through.
pub(super) async fn cancel_others(
    tx: &mut dyn Tx,
    player: &PlayerRow,
    waiting: &[MailRow],
    to: ZoneId,
) -> Stored<()> {
    for letter in waiting {
        let portal = match &letter.mail {
            Mail::PortalPass(portal) if !portal.leads_to(to) => portal,
            Mail::Portal(portal) if player.zone != Some(to) => portal,
            _ => continue,
        };
        let why = Refusal::new(Code::Cancelled, "the player went elsewhere first");
        fail(tx, player, (letter.id, portal), why).await?;
    }
    Ok(())
}

/// The game that opened the portal hears of it when the player is next there.
async fn fail(tx: &mut dyn Tx, player: &PlayerRow, (id, portal): Pass<'_>, why: Refusal) -> Stored<()> {
    tx.remove_mail(&[id]).await?;
    let ruling = Mail::Ruling(Portal::failure(why, portal.note.clone()).into());
    mail::post_all(tx, player.scope, vec![(Party::Player(player.id), ruling)]).await
}

/// Uses the pass up, and puts the player at its place if it has one.
pub(super) async fn arrive(
    tx: &mut dyn Tx,
    player: PlayerId,
    (id, portal): Pass<'_>,
    zone: ZoneId,
) -> Stored<()> {
    tx.remove_mail(&[id]).await?;
    let Some(position) = portal.position else { return Ok(()) };
    let Some((_, mut state)) = tx.states(&[player]).await?.pop() else { return Ok(()) };
    state.home = last_in_a_world(&state).filter(|_| zone.world().is_none());
    (state.zone_id, state.body) = (zone, Body { position, yaw: state.body.yaw, ..Body::default() });
    tx.put_states(&[(player, state)]).await
}
