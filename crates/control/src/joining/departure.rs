//! Asking a player's zone before another server takes them, so that its game can refuse and can save them first.
//!
//! The question and the answer are letters to the player. A node that lets the player go releases them in the action
//! that posts its answer, and any later login voids the answer, so nothing can change between the two.

use hexshard_protocol::api::{Hosting, Mail, WorldStatus};
use hexshard_protocol::{Code, PlayerId, Refusal, ZoneId};

use crate::access;
use crate::context::Context;
use crate::game::running;
use crate::mail;
use crate::refusals::{ServiceResult, not_found, refuse};
use crate::store::durable::{MailRow, Party, PlayerRow, ReadTx, ServerPhase, ServerRow, Tx};
use crate::worlds::zone_info::ZoneInfo;

/// What must happen before a server may take a player.
pub(super) enum Step {
    None,
    /// The holder has been asked, or is to be asked now.
    AskHolder(ServerRow),
    /// The player has logged out. This server of their zone is to hold them, and be asked.
    Hold(ServerRow),
    /// The player has logged out, and their zone has no server with room.
    Start(ZoneInfo),
}

pub(super) fn is_question_or_answer(mail: &Mail) -> bool {
    matches!(mail, Mail::Departure { .. } | Mail::DepartureAnswer { .. })
}

/// Refused if the player's zone has said no to this ticket. `waiting` is the player's mail.
pub(super) async fn next_step(
    cx: &Context,
    tx: &mut dyn ReadTx,
    player: &PlayerRow,
    waiting: &[MailRow],
    (to, ticket): (ZoneId, u64),
) -> ServiceResult<Step> {
    for letter in waiting {
        match &letter.mail {
            Mail::DepartureAnswer { ticket: asked, refusal: Some(Refusal { message, .. }), .. }
                if *asked == ticket =>
            {
                // Clients take this code as final, whatever the game's own was.
                return refuse(Code::Forbidden, message);
            }
            Mail::DepartureAnswer { to: allowed, refusal: None, .. }
                if *allowed == to && player.holder.is_none() =>
            {
                return Ok(Step::None);
            }
            Mail::PortalPass(portal) if portal.leads_to(to) && player.holder.is_none() => {
                return Ok(Step::None);
            }
            _ => {}
        }
    }
    let Some(from) = player.zone.filter(|&from| from != to || player.holder.is_some()) else {
        return Ok(Step::None);
    };
    let Some(zone_info) = ZoneInfo::lookup_without_map(cx, tx, from).await? else {
        return Err(not_found("zone", from));
    };
    let Some(game) = running::read(tx, zone_info.game()).await? else { return Ok(Step::None) };
    if let Some(holder) = player.holder {
        return Ok(tx
            .server(holder)
            .await?
            .filter(|it| it.node.is_some())
            .map_or(Step::None, Step::AskHolder));
    }
    if !game.has_travel_hook {
        return Ok(Step::None);
    }
    if let ZoneInfo::Hex(world, _) = &zone_info {
        if world.status == WorldStatus::Resetting {
            return refuse(
                Code::Unavailable,
                format!("the player's world, {}, is being reset: try again", world.name),
            );
        }
        match cx.map_loads.require(world).await {
            // No hex of a world that has lost its map can start, and so none can be asked.
            Err(refusal) if refusal.code == Code::Internal => return Ok(Step::None),
            loaded => loaded?,
        }
    }
    if zone_info.hosting() != Hosting::Nodes
        || !zone_info.is_open()
        || !may_enter(tx, &zone_info, player.id).await?
    {
        return Ok(Step::None);
    }
    let servers = tx.zone_servers(from).await?;
    let is_full = |server: &ServerRow| server.held >= server.max_players;
    if zone_info.as_owned().is_none() && servers.iter().any(is_full) {
        return refuse(
            Code::ZoneFull,
            format!("your journey begins in hex {from}, which is full: try again"),
        );
    }
    let usable =
        servers.into_iter().find(|it| it.phase == ServerPhase::Active && it.node.is_some() && !is_full(it));
    Ok(usable.map_or(Step::Start(zone_info), Step::Hold))
}

/// A zone that has shut a player out cannot keep them either.
async fn may_enter(tx: &mut dyn ReadTx, zone_info: &ZoneInfo, player: PlayerId) -> ServiceResult<bool> {
    match access::admit(tx, zone_info, player).await {
        Err(refusal) if matches!(refusal.code, Code::Forbidden | Code::Banned) => Ok(false),
        admitted => admitted.map(|_| true),
    }
}

/// Posts the question in place of any earlier one, unless it or a later one is waiting. Says whether it did.
pub(super) async fn ask(
    tx: &mut dyn Tx,
    player: &PlayerRow,
    waiting: &[MailRow],
    (to, ticket): (ZoneId, u64),
    was_offline: bool,
) -> ServiceResult<bool> {
    let is_asked = |letter: &MailRow| match letter.mail {
        Mail::Departure { ticket: asked, epoch, .. } => asked >= ticket && epoch == player.epoch,
        _ => false,
    };
    if waiting.iter().any(is_asked) {
        return Ok(false);
    }
    // A zone may hold the player only to answer an earlier question.
    let is_offline = was_offline
        || waiting.iter().any(|letter| matches!(letter.mail, Mail::Departure { is_offline: true, .. }));
    let earlier = waiting.iter().filter(|letter| is_question_or_answer(&letter.mail)).map(|letter| letter.id);
    tx.remove_mail(&earlier.collect::<Vec<_>>()).await?;
    let question = Mail::Departure { to, ticket, epoch: player.epoch, is_offline };
    mail::post(tx, Party::Player(player.id), question).await?;
    Ok(true)
}
