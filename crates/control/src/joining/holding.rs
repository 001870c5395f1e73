//! Which server holds a player: redeeming a visit token.

use std::time::Duration;

use hexshard_protocol::api::{ControlEvent, Mail, Redeemed, Redemption};
use hexshard_protocol::{Code, Epoch, PlayerId, VisitClaims, ZoneId};
use tokio::time::{Instant, sleep};

use super::departure::{self, Step};
use super::sync::describe_one;
use super::{journey, portals};
use crate::access;
use crate::auth::tokens;
use crate::auth::tokens::SignedVisit;
use crate::context::Context;
use crate::context::write_lock;
use crate::inventories;
use crate::refusals::{ServiceResult, banned, refuse, require};
use crate::registry::{servers, starts};
use crate::requests::retry::MAX_KEY_BYTES;
use crate::store::durable::{Counter, MailRow, Party, PlayerRow, ReadTx, ServerPhase, ServerRow, Tx};
use crate::store::live::Moves;
use crate::system::clock::Time;
use crate::worlds::zone_info::ZoneInfo;

/// How long a redeem waits for the player's last zone. Well under a server's timeout, and the server then retries.
const DEPARTURE_WAIT: Duration = Duration::from_secs(3);
const LOOK_AGAIN: Duration = Duration::from_millis(40);

/// A compare-and-swap on the player's last ticket, so a token works once whatever the live store forgets.
pub(crate) async fn redeem(cx: &Context, request: Redemption) -> ServiceResult<Redeemed> {
    require(request.attempt.len() <= MAX_KEY_BYTES, format!("attempt has at most {MAX_KEY_BYTES} bytes"))?;
    let visit = cx.visit_tokens.read(&*cx.durable, &request.visit_token).await;
    let deadline = Instant::now() + DEPARTURE_WAIT;
    loop {
        let redeemed =
            write_lock::optimistically(cx, |tx| redeem_in(cx, tx, request.clone(), visit.clone())).await?;
        match redeemed {
            Some(redeemed) => return Ok(redeemed),
            None if Instant::now() < deadline && !cx.stopping.is_cancelled() => sleep(LOOK_AGAIN).await,
            None => {
                return refuse(
                    Code::Unavailable,
                    "the player's last zone has not let them go yet: try again",
                );
            }
        }
    }
}

/// Nothing while the player's last zone is being asked.
async fn redeem_in(
    cx: &Context,
    mut tx: Box<dyn Tx>,
    request: Redemption,
    visit: ServiceResult<SignedVisit>,
) -> ServiceResult<Option<Redeemed>> {
    let mut server = servers::alive(&mut *tx, request.server_id).await?;
    let SignedVisit { claims, login } = visit?;
    check_audience(&claims, &server)?;
    let ticket = tokens::ticket(&claims)?;
    let Some(mut player) = tx.player(claims.sub).await? else {
        return refuse(Code::TokenInvalid, "the token's player no longer exists");
    };
    let zone_info = ZoneInfo::served(cx, &mut *tx, server.zone).await?;
    let held = player.holder == Some(server.id);
    if held && ticket == player.ticket && request.attempt == player.attempt {
        return describe_one(&mut *tx, &zone_info, player).await.map(Some);
    }
    check_fresh(&claims, ticket, &player)?;
    if login.is_some_and(|login| login.session < player.session) {
        return refuse(Code::TokenSuperseded, "the login that asked for the token has ended: join again");
    }
    access::admit(&mut *tx, &zone_info, player.id).await?;
    let waiting = tx.mail_for(&[Party::Player(player.id)]).await?;
    let pass = portals::pass_in(&waiting);
    let is_by_portal = pass.is_some_and(|(_, portal)| portal.leads_to(server.zone));
    if let ZoneInfo::Hex(world, _) = &zone_info
        && !is_by_portal
    {
        access::check_way_in(&mut *tx, &player, world).await?;
    }
    let has_strayed = !held && !is_by_portal && has_strayed(&mut *tx, &zone_info, &player).await?;
    // A kick lapses with a new login, but not with a handoff, whose tokens also lead to either side of its border.
    let is_crossing = (has_strayed || !waiting.is_empty())
        && journey::latest(&mut *tx, player.id).await?.is_some_and(|journey| journey.number == ticket);
    if has_strayed && !is_crossing {
        return refuse(
            Code::Moved,
            "the player has moved to another hex since this token was issued: join again",
        );
    }
    let mut previous = None;
    if !held {
        check_room(cx, &server, player.id).await?;
        let step = departure::next_step(cx, &mut *tx, &player, &waiting, (server.zone, ticket)).await?;
        if !matches!(step, Step::None) {
            return begin_departure(cx, tx, step, player, &waiting, (server.zone, ticket))
                .await
                .map(|()| None);
        }
        previous = take_over(cx, &mut *tx, &mut server, &mut player, &waiting).await?;
    }
    if let Some(zone) = zone_info.as_owned().filter(|_| player.zone != Some(server.zone)) {
        tx.count_visit(zone.id).await?;
    }
    access::change_world(&mut *tx, &player, server.zone).await?;
    if let Some(pass) = pass.filter(|_| is_by_portal) {
        portals::arrive(&mut *tx, player.id, pass, server.zone).await?;
    }
    (player.ticket, player.attempt, player.zone) = (ticket, request.attempt, Some(server.zone));
    if let Some(login) = login {
        player.playing_login = login.id.map(String::from);
    }
    tx.update_players(std::slice::from_ref(&player)).await?;
    // A new holder learns of a mute and a block list from the player's description.
    let is_void = |mail: &Mail| match mail {
        Mail::Kick { .. } => !is_crossing,
        Mail::Mute { .. } | Mail::Blocks { .. } => !held,
        other => departure::is_question_or_answer(other),
    };
    let void: Vec<_> =
        waiting.iter().filter(|letter| is_void(&letter.mail)).map(|letter| letter.id).collect();
    tx.remove_mail(&void).await?;
    let redeemed = describe_one(&mut *tx, &zone_info, player).await?;
    tx.commit().await?;

    let (moved, now) = (vec![redeemed.player.player_id], Time::now());
    cx.live.put_server(&server, &Moves { arrived: moved.clone(), left: Vec::new() }, now).await?;
    if let Some(previous) = previous {
        cx.live.put_server(&previous, &Moves { arrived: Vec::new(), left: moved }, now).await?;
        cx.tell(&previous, ControlEvent::Changed { server_id: previous.id }).await?;
    }
    Ok(Some(redeemed))
}

/// Whether the token would move the player within a world that has no free travel. It was right when it was issued,
/// but lasts a minute.
async fn has_strayed(tx: &mut dyn ReadTx, zone_info: &ZoneInfo, player: &PlayerRow) -> ServiceResult<bool> {
    match zone_info {
        ZoneInfo::Hex(world, hex) if !world.free_travel => {
            Ok(access::hex_in(tx, player, world.id).await?.is_some_and(|own| own != *hex))
        }
        _ => Ok(false),
    }
}

async fn begin_departure(
    cx: &Context,
    mut tx: Box<dyn Tx>,
    step: Step,
    mut player: PlayerRow,
    waiting: &[MailRow],
    journey: (ZoneId, u64),
) -> ServiceResult<()> {
    match step {
        Step::None => {}
        Step::Start(zone_info) => {
            drop(tx);
            starts::ensure(cx, &zone_info, None).await?;
        }
        Step::AskHolder(holder) => {
            if departure::ask(&mut *tx, &player, waiting, journey, false).await? {
                tx.commit().await?;
                cx.tell(&holder, ControlEvent::Changed { server_id: holder.id }).await?;
            }
        }
        Step::Hold(mut server) => {
            take_over(cx, &mut *tx, &mut server, &mut player, waiting).await?;
            departure::ask(&mut *tx, &player, waiting, journey, true).await?;
            tx.update_players(std::slice::from_ref(&player)).await?;
            tx.commit().await?;
            cx.live.put_server(&server, &Moves::default(), Time::now()).await?;
            cx.tell(&server, ControlEvent::Changed { server_id: server.id }).await?;
        }
    }
    Ok(())
}

fn check_audience(claims: &VisitClaims, server: &ServerRow) -> ServiceResult<()> {
    if claims.crossing {
        refuse(Code::TokenInvalid, "a crossing's token cannot be redeemed: the handoff moves the player")
    } else if claims.zone_id == server.zone && claims.epoch < server.epoch {
        refuse(Code::TokenOldEpoch, "the token is for an earlier server of this zone: join again")
    } else if (claims.aud, claims.epoch) != (server.id, server.epoch) {
        refuse(Code::TokenWrongServer, format!("the token is for server {}, not {}", claims.aud, server.id))
    } else {
        Ok(())
    }
}

fn check_fresh(claims: &VisitClaims, ticket: u64, player: &PlayerRow) -> ServiceResult<()> {
    if ticket == player.ticket {
        refuse(Code::TokenUsed, "the token has been used: join again")
    } else if claims.exp <= Time::now().seconds() {
        refuse(Code::TokenExpired, "the token has expired: join again")
    } else if ticket < player.ticket {
        refuse(Code::TokenSuperseded, "the player has used a later token")
    } else if player.banned {
        Err(banned(&player.name))
    } else {
        Ok(())
    }
}

async fn check_room(cx: &Context, server: &ServerRow, player: PlayerId) -> ServiceResult<()> {
    if server.phase == ServerPhase::Draining {
        return refuse(Code::ZoneDraining, format!("server {} is draining: join again", server.id));
    }
    // A token outlives its seat if the player has joined elsewhere since, and the seat may have been given away.
    if server.held >= server.max_players || !cx.live.confirm_seat(server, player, Time::now()).await? {
        return refuse(
            Code::ZoneFull,
            format!("server {} has given out its {} places", server.id, server.max_players),
        );
    }
    Ok(())
}

/// Gives the server that lost the player, if there was one. `waiting` is the player's mail.
async fn take_over(
    cx: &Context,
    tx: &mut dyn Tx,
    server: &mut ServerRow,
    player: &mut PlayerRow,
    waiting: &[MailRow],
) -> ServiceResult<Option<ServerRow>> {
    portals::cancel_others(tx, player, waiting, server.zone).await?;
    let mut previous = None;
    if let Some(holder) = player.holder
        && let Some(mut holder) = tx.server(holder).await?
    {
        holder.let_go();
        tx.put_server(&holder).await?;
        previous = Some(holder);
    }
    let zone_info = ZoneInfo::served(cx, tx, server.zone).await?;
    inventories::enter(cx, tx, player, &zone_info).await?;
    server.admit();
    tx.put_server(server).await?;
    player.epoch = Epoch(tx.take_numbers(Counter::Epoch, 1).await?);
    (player.holder, player.resume_until) = (Some(server.id), Time::default());
    Ok(previous)
}
